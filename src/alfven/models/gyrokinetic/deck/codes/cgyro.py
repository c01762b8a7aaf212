"""CGYRO's input.cgyro. Its references are a, B_unit and sqrt(T/m)."""

import math

from alfven.models.gyrokinetic.deck.codes.keys import Groups, Keys, Switches
from alfven.models.gyrokinetic.deck.codes.problem import (
    GLOBAL,
    SCALED_TERM,
    SHAPING,
    Box,
    Convention,
    Problem,
    Rotation,
    Species,
    Surface,
    miller_surface,
    read_species,
)

MOST_SPECIES = 11
LACKING: Switches = {
    GLOBAL: {"GLOBAL_FLAG": 0},
    "reading the surface from input.gacode": {"PROFILE_MODEL": 1},
    "a test of zonal flows or collisions": {"ZF_TEST_MODE": 0, "COLLISION_TEST_MODE": 0},
    SCALED_TERM: {"STREAM_FACTOR": 1, "ZF_SCALE": 1},
}
SYMMETRIC = ["ZETA", "S_ZETA", *(f"SHAPE_{s}SIN{n}" for s in ("", "S_") for n in range(3, 7))]
ASYMMETRIC = ["DZMAG", *(f"SHAPE_{s}COS{n}" for s in ("", "S_") for n in range(7))]
LORENTZ = (1, 5)
SUGAMA = (4, 7)
OTHER_COLLISIONS = {2: "Connor's", 6: "Landau's"}
WHOLE_OPERATOR: Switches = {
    "Sugama's operator with a part left out": {
        f"COLLISION_{part}": 1 for part in ("MOM_RESTORE", "ENE_RESTORE", "ENE_DIFFUSION")
    }
}


def read(groups: Groups) -> Problem:
    keys = groups.keys("")
    keys.require(LACKING)
    species = [
        read_species(
            keys, f"Z_{n} MASS_{n} DENS_{n} TEMP_{n} DLNNDR_{n} DLNTDR_{n}", (1, 1, 0, 1, 1, 1)
        )
        for n in range(1, keys.count("N_SPECIES", 1, MOST_SPECIES) + 1)
    ]
    # The sign of q times that of B is that of the current.
    convention = Convention(1, -_direction(keys, "IPCCW"), flux_per_area=False)
    problem = Problem(groups, convention, _surface(keys), species)
    if problem.surface.geometry["kind"] != "miller":
        physics, instead = "s-alpha with 1/B in its drifts", "the usual s-alpha"
        problem.offer("geometry.kind", "s-alpha-shift", problem.surface.place, physics, instead)
    electrons = _electrons(keys, problem)
    problem.adiabatic_response = electrons.density / electrons.temperature
    problem.debye_length_squared = keys.number("LAMBDA_STAR", 0) ** 2 * problem.adiabatic_response
    beta = keys.number("BETAE_UNIT", 0) / (electrons.density * electrons.temperature)
    fields = keys.count("N_FIELD", 1, 3)
    bpar = keys.place("N_FIELD") if fields == 3 else None
    problem.set_fields(beta, keys.place("BETAE_UNIT"), fields > 1, bpar)
    gradient = (
        problem.species_gradient + electrons.pressure_gradient * problem.has_adiabatic_species
    )
    problem.beta_gradient = beta * gradient * keys.number("BETA_STAR_SCALE", 1)
    _collisions(keys, problem, electrons)
    _rotation(keys, problem, electrons)
    _modes(keys, problem)
    return problem


def _surface(keys: Keys) -> Surface:
    model = keys.supported("EQUILIBRIUM_MODEL", "2", ("1", "2"), "the equilibrium model")
    r, major = keys.positive("RMIN", 0.5), keys.positive("RMAJ", 3)
    q, shear = abs(keys.number("Q", 2)), keys.number("S", 1)
    if model == "1":
        geometry = {"kind": "s-alpha-shift", "q": q, "shear": shear, "epsilon": r / major}
        return Surface(geometry, major, keys.place("EQUILIBRIUM_MODEL"))
    asymmetric = [] if keys.flag("UDSYMMETRY_FLAG", False) else ASYMMETRIC
    keys.require({SHAPING: dict.fromkeys(SYMMETRIC + asymmetric, 0)})
    surface = miller_surface(
        keys,
        "RMIN",
        r,
        major,
        q,
        shear,
        elongation=keys.number("KAPPA", 1),
        elongation_slope=keys.number("KAPPA", 1) * keys.number("S_KAPPA", 0) / r,
        triangularity=keys.number("DELTA", 0),
        triangularity_slope=keys.number("S_DELTA", 0) / r,
        shift_slope=keys.number("SHIFT", 0),
    )
    surface.field = None
    return surface


def _electrons(keys: Keys, problem: Problem) -> Species:
    kinetic = [one for one in problem.species if one.charge < 0]
    adiabatic = keys.flag("AE_FLAG", False) or len(problem.species) == 1
    if len(kinetic) + adiabatic != 1:
        cure = "CGYRO needs either one species with a negative charge, or ions and AE_FLAG=1"
        raise keys.error("AE_FLAG", f"does not go with these species. {cure}")
    names = "Z_AE MASS_AE DENS_AE TEMP_AE DLNNDR_AE DLNTDR_AE"
    electrons = (
        read_species(keys, names, (-1, 2.724486e-4, 1, 1, 1, 1)) if adiabatic else kinetic[0]
    )
    if not electrons.density:
        raise keys.error(electrons.places["density"], "must be above 0 for the electrons")
    return electrons


def _collisions(keys: Keys, problem: Problem, electrons: Species) -> None:
    valid = sorted(map(str, (*LORENTZ, *SUGAMA, *OTHER_COLLISIONS)))
    model = int(keys.supported("COLLISION_MODEL", "4", valid, "the collision model"))
    ions_collide = model not in LORENTZ and not keys.flag("COLLISION_ION_MODEL", False)
    scale = keys.number("NU_EE", 0.1) / electrons.collisionality
    for one in problem.species:
        one.collision_frequency = scale * one.collisionality * (ions_collide or one is electrons)
        one.places["collision_frequency"] = keys.place("NU_EE")
    if model in LORENTZ:
        problem.operator = "lorentz"
        if keys.integer("Z_EFF_METHOD", 2) == 1:
            problem.effective_charge = keys.number("Z_EFF", 1)
    elif model in OTHER_COLLISIONS:
        problem.set_other_collisions(keys.place("COLLISION_MODEL"), OTHER_COLLISIONS[model])
    elif scale:
        keys.require(WHOLE_OPERATOR)
        if not keys.flag("COLLISION_KPERP", True):
            problem.notes.append("COLLISION_KPERP = 0 is not followed: collisions keep k_perp rho")


def _direction(keys: Keys, key: str) -> int:
    """The sign of the current or the field, along a toroidal angle that runs clockwise."""
    return -1 if keys.number(key, -1) > 0 else 1


def _rotation(keys: Keys, problem: Problem, electrons: Species) -> None:
    mach, shear, direction = (
        keys.number("MACH", 0),
        keys.number("GAMMA_P", 0),
        _direction(keys, "IPCCW"),
    )
    if not (mach or shear):
        return
    model = keys.supported("ROTATION_MODEL", "1", ("1", "2"), "the partial rotation model")
    centrifugal, per_radius = model == "2", direction / keys.positive("RMAJ", 3)
    adiabatic = electrons if centrifugal and mach and problem.has_adiabatic_species else None
    rotation = Rotation(mach * per_radius, shear * per_radius, centrifugal, direction, adiabatic)
    problem.set_rotation(rotation, keys.place("MACH"), keys.place("GAMMA_P"))
    if not adiabatic:
        return
    charges = [one.charge * one.density for one in problem.species]
    ions = sum(q * one.density_gradient for q, one in zip(charges, problem.species, strict=True))
    if not math.isclose(ions, sum(charges) * adiabatic.density_gradient, rel_tol=1e-3):
        problem.notes.append(
            "DLNNDR_AE does not keep the plasma neutral. With the centrifugal terms that makes a "
            "radial electric field, which shifts frequencies and growth rates, as in CGYRO"
        )


def _modes(keys: Keys, problem: Problem) -> None:
    box = Box(
        abs(keys.number("KY", 0.3)),
        max(keys.count("N_TOROIDAL", 1) - 1, 1),
        nkx=(keys.count("N_RADIAL", 4) - 1) | 1,
        twist=keys.count("BOX_SIZE", 1),
    )
    problem.places |= {"grid.ky": keys.place("KY"), "grid.nkx": keys.place("N_RADIAL")}
    if keys.flag("NONLINEAR_FLAG", False):  # CGYRO has flow shear only then
        problem.box, problem.end_time = box, keys.number("MAX_TIME", 100)
        problem.shearing_rate = keys.number("GAMMA_E", 0) * _direction(keys, "BTCCW")
        return
    turn = -_direction(keys, "IPCCW") * math.copysign(2 * math.pi, keys.number("S", 1))
    problem.ky, problem.angles = box.ky, [turn * keys.number("PX0", 0)]
    if box.nky > 1:
        keys.require({"a ballooning angle that differs between the ky": {"PX0": 0}})

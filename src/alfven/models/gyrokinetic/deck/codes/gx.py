"""GX's TOML. Its reference speed is sqrt(T/m)."""

from alfven.case.deck_keys import Entry
from alfven.models.gyrokinetic.deck.codes import gs2_family as family
from alfven.models.gyrokinetic.deck.codes.keys import Groups, Keys, Switches
from alfven.models.gyrokinetic.deck.codes.problem import (
    SCALED_TERM,
    Convention,
    Problem,
    Species,
    Surface,
)

LACKING: Switches = {
    "one of GX's reduced models": dict.fromkeys(
        ("krehm", "cetg", "vp", "ks", "long_wavelength_GK", "local_limit", "hegna"), False
    ),
    "a forced or frozen mode": dict.fromkeys(("forcing_init", "eqfix", "secondary"), False)
    | {"phi_ext": 0},
    "a slab in a deck": {"slab": False, "const_curv": False, "zero_shat": False},
    "a gradient that changes in time": {"tprim0": -1},
    SCALED_TERM: {"fphi": 1, "no_fields": False},
}


def read(groups: Groups) -> Problem:
    keys = groups.all_but("^species$")
    keys.require(LACKING)
    species = _species(groups.keys("species"), keys.count("nspecies", 1, family.MOST_SPECIES))
    problem = Problem(groups, Convention(1, 1, flux_per_area=True), _surface(keys), species)
    beta = keys.number("beta", 0)
    bpar = keys.place("fbpar") + ", by default 1," * ("fbpar" not in keys)
    apar = family.is_on(keys, "fapar", True)
    problem.set_fields(
        beta, keys.place("beta"), apar, bpar if family.is_on(keys, "fbpar", True) else None
    )
    geometry = problem.surface.geometry
    if geometry["kind"] == "miller":
        problem.beta_gradient = -keys.number("betaprim")
    elif geometry["kind"] == "s-alpha-shift":  # where shift is alpha, or from beta if negative
        alpha, scale = keys.number("shift", 0), geometry["q"] ** 2 * keys.positive("Rmaj", 1)
        problem.beta_gradient = alpha / scale if alpha >= 0 else beta * problem.species_gradient
    problem.set_other_collisions(species[0].places["collision_frequency"], "Dougherty's")
    family.refuse_periodic_ends(keys, "boundary", problem)
    nonlinear = keys.flag("nonlinear_mode", False)
    box = family.dealiased_box(keys, "nkx", "nky")
    if nonlinear and geometry["kind"] == "vmec":
        box = box._replace(turns=keys.positive("npol", 1))
    family.set_box(keys, problem, box, nonlinear)
    if nonlinear:
        problem.end_time = keys.number("t_max", 0)
    _flow(keys, problem)
    _adiabatic(keys, problem)
    return problem


def _species(table: Keys, count: int) -> list[Species]:
    columns = {}
    for key in {"z", "mass", "dens", "temp", "fprim", "tprim", "vnewk", "type", "uprim"} & {
        *table.entries
    }:
        if len(words := table.words(key)) < count:
            raise table.error(
                key, f"has {len(words)} values for {count} species. Give one for each"
            )
        columns[key] = table.entries[key][0].line, words
    species = []
    for index in range(count):
        keys = Keys(
            {key: [Entry(line, [words[index]])] for key, (line, words) in columns.items()}, {}
        )
        species.append(one := family.species_of(keys))
        one.collision_frequency = keys.number("vnewk", 0)
        one.places["collision_frequency"] = keys.place("vnewk")
    return species


def _surface(keys: Keys) -> Surface:
    kind = keys.supported("geo_option", "none", ("miller", "s-alpha", "vmec"), "the geometry")
    if kind == "vmec":
        flux = keys.spelling("torflux", "desired_normalized_toroidal_flux")
        return family.vmec_surface(keys, "vmec_file", flux, "alpha")
    shear = keys.number("shat", 0.8)
    if kind == "s-alpha":
        geometry = {"kind": "s-alpha-shift", "q": keys.positive("qinp", 1.4), "shear": shear}
        geometry["epsilon"] = keys.number("eps", 0.167)
        return Surface(geometry, keys.positive("Rmaj"), keys.place("eps"))
    triangularity = keys.number("tri"), keys.number("tripri", 0)
    shift = -abs(keys.number("shift", 0))  # as GX takes it
    return family.local_surface(keys, shear, "Rmaj R_geo akappa akappri", triangularity, shift)


def _flow(keys: Keys, problem: Problem) -> None:
    """`g_exb` is (r / q) d Omega / dr, as in GS2."""
    if (rate := -keys.number("g_exb", 0)) and keys.flag("ExBshear", True):
        problem.shearing_rate, problem.places["plasma.shearing_rate"] = rate, keys.place("g_exb")
        problem.notes.append(
            "g_exb gives the E x B shear alone, as in GX. In a tokamak, plasma.rotation_gradient = "
            "plasma.shearing_rate x q / epsilon adds the parallel flow shear of a toroidal rotation"
        )


def _adiabatic(keys: Keys, problem: Problem) -> None:
    old = keys.integer("iphi00", -2)
    if (keys.flag("add_Boltzmann_species", False) or old > 0) != problem.has_adiabatic_species:
        raise keys.error(
            "add_Boltzmann_species",
            "must be true if all kinetic charges have one sign, and false otherwise",
        )
    ratio = keys.number("tau_fac", -1)
    problem.adiabatic_response = ratio if ratio > 0 else keys.number("TiTe", 1)
    named = keys.option("Boltzmann_type", "electrons").startswith("electron")
    problem.check_zonal_response(keys, "Boltzmann_type", old == 2 if old > 0 else named)

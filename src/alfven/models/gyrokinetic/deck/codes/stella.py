"""stella's namelists, whose keys have moved between groups. Its reference speed is sqrt(2 T/m)."""

from alfven.models.gyrokinetic.deck.codes import gs2_family as family
from alfven.models.gyrokinetic.deck.codes.keys import Groups, Keys, Switches
from alfven.models.gyrokinetic.deck.codes.problem import (
    GLOBAL,
    SCALED_TERM,
    Convention,
    Problem,
    Surface,
)

APART = r"species_parameters|sfincs|zpinch|_response|_range|_box| [0-9]"
"""The groups with a key whose name another group has too."""
TERMS = ("parallel_streaming", "mirror", "xdrift", "ydrift", "drive")
LACKING: Switches = {
    GLOBAL: dict.fromkeys(
        (
            "radial_variation",
            "include_radial_variation",
            "full_flux_surface",
            "include_full_flux_annulus",
        ),
        False,
    ),
    "the parallel nonlinearity": {"include_parallel_nonlinearity": False},
    "a neoclassical equilibrium": {"include_neoclassical_terms": False},
    "the safety factor as radial coordinate": {"q_as_x": False},
    SCALED_TERM: {f"include_{term}": True for term in TERMS}
    | {f"{term}knob": 1 for term in ("xdrift", "ydrift", "wstar", "mirror", "stream")}
    | {"fphi": 1, "suppress_zonal_interaction": False},
}


def read(groups: Groups) -> Problem:
    keys = groups.all_but(APART)
    keys.require(LACKING)
    keys.require({"geometry from a table": {k: False for k in keys.entries if "overwrite_" in k}})
    keys.supported(
        "simulation_domain", "default", ("default", "fluxtube", "flux_tube"), "the domain"
    )
    keys.supported("species_option", "stella", ("default", "stella"), "the source of profiles")
    count = keys.count("nspec", 2, family.MOST_SPECIES)
    each = [groups.keys(f"species_parameters_{n}") for n in range(1, count + 1)]
    species = [family.species_of(one) for one in each]
    problem = Problem(groups, Convention(2, 1, flux_per_area=True), _surface(keys), species)
    problem.beta_gradient = 2 * keys.number("betaprim", 0)  # stella's is -d/dr of mu0 p / B^2
    if not keys.flag("flux_norm", True):
        problem.convention = Convention(2, 1, flux_per_area=False)
    _fields(keys, problem)
    if keys.flag("include_collisions", False):
        for one in species:
            one.collision_frequency = keys.number("vnew_ref") * one.collisionality
            one.places["collision_frequency"] = keys.place("vnew_ref")
        model = keys.option("collision_model", "dougherty")
        problem.set_other_collisions(keys.place("include_collisions"), f"stella's `{model[:40]}`")
    family.set_flow(keys, problem)
    family.refuse_periodic_ends(keys, "boundary_option", problem)
    _modes(keys, problem)
    if problem.has_adiabatic_species:
        _adiabatic(problem)
    return problem


def _surface(keys: Keys) -> Surface:
    key = keys.spelling("geometry_option", "geo_option")
    kind = keys.supported(key, "local", ("default", "local", "miller", "vmec"), "the geometry")
    if kind == "vmec":
        return family.vmec_surface(keys, "vmec_filename", "torflux", "alpha0")
    triangularity = family.triangularity_of_angle(keys, "triprim")
    names = "rmaj rgeo kappa kapprim"
    return family.local_surface(
        keys, keys.number("shat"), names, triangularity, keys.number("shift", 0)
    )


def _fields(keys: Keys, problem: Problem) -> None:
    both = keys.flag("include_electromagnetic", False)
    apar, bpar = keys.flag("include_apar", both), keys.flag("include_bpar", both)
    if (apar or bpar) and not both and "electromagnetic" in problem.groups.groups:
        apar = bpar = False
        problem.notes.append(
            "The run is electrostatic, as in stella: include_apar and include_bpar count only with "
            "include_electromagnetic = .true. in &gyrokinetic_terms"
        )
    place = keys.place(keys.spelling("include_bpar", "include_electromagnetic"))
    problem.set_fields(keys.number("beta", 0), keys.place("beta"), apar, place if bpar else None)


def _modes(keys: Keys, problem: Problem) -> None:
    grids = ("default", "range", "box", "annulus", "nonlinear")
    if keys.supported("grid_option", "default", grids, "the grid of wavenumbers") in grids[:2]:
        its = problem.groups.keys("kt_grids_range_parameters", "kxky_grid_range")
        family.set_range_of_ky(its, problem)
        _angles(its, problem)
        return
    its = problem.groups.keys("kt_grids_box_parameters", "kxky_grid_box")
    nonlinear = keys.flag(keys.spelling("include_nonlinear", "nonlinear"), False)
    box = family.dealiased_box(its, "nakx", "naky")
    if nonlinear and problem.surface.geometry["kind"] == "vmec":
        box = box._replace(field_periods=keys.number("nfield_periods", -1))
    family.set_box(its, problem, box, nonlinear)
    if nonlinear:
        problem.end_time = max(keys.number("tend", 0), 0)


def _angles(keys: Keys, problem: Problem) -> None:
    """All ky share one list of kx, which may be given by the angles of the first."""
    by_angle = keys.number("theta0_max", -1) >= keys.number("theta0_min", 0)
    name = "theta0" if by_angle else "akx"
    if not any(values := family.spread(keys, name, keys.count("nakx", 1))):
        return
    slope = 1 if by_angle else problem.ky[0] * problem.surface.geometry.get("shear", 0)
    if len(problem.ky) > 1 or not slope:
        cure = "Set it to 0, and give grid.ballooning_angle with --set"
        physics = "a kx that several ky share, or one without a tokamak's shear"
        raise keys.lacks(f"{name}_min" if values[0] else f"{name}_max", physics, cure)
    problem.angles = [value / slope for value in values]


def _adiabatic(problem: Problem) -> None:
    first = problem.species[0]
    group = "adiabatic_electron_response" if first.charge > 0 else "adiabatic_ion_response"
    keys = problem.groups.keys(
        "parameters", "parameters_physics", "physics_flags", "dist_fn_knobs", group
    )
    ratio = keys.number("tite", 1) / keys.positive("nine", 1)
    problem.adiabatic_response = ratio * first.density / first.temperature
    if first.charge < 0 and ratio != 1:
        problem.choices["plasma.adiabatic_temperature_ratio"] = (
            "stella's versions differ on tite and nine for adiabatic ions. --set it to T_e / T_i"
        )
    response = family.adiabatic_option(keys)
    if response != "default":
        problem.check_zonal_response(keys, "adiabatic_option", response in family.AVERAGED)

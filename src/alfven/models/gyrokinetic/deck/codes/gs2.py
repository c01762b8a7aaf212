"""GS2's namelists. Its reference speed is sqrt(2 T/m)."""

from alfven.models.gyrokinetic.deck.codes import gs2_family as family
from alfven.models.gyrokinetic.deck.codes.keys import Groups, Keys, Switches
from alfven.models.gyrokinetic.deck.codes.problem import (
    SCALED_TERM,
    SHAPING,
    Convention,
    Problem,
    Surface,
)

LACKING: Switches = {
    SCALED_TERM: dict.fromkeys(("fphi", "driftknob", "tpdriftknob", "apfac", "kxfac"), 1)
    | dict.fromkeys(("vparknob", "wstarknob", "densfac_lin", "uparfac_lin", "phifac_lin"), 1)
    | dict.fromkeys(("tparfac_lin", "tprpfac_lin", "qparfac_lin", "qprpfac_lin"), 1),
    "a Debye length in GS2's form": {"poisfac": 0},
    "a mode of one parity": {"def_parity": False},
    "an external potential": {"phi_ext": 0},
    "an antenna": {"amplitude": 0},
}
MILLER: Switches = {
    SHAPING: {"geotype": 0, "shiftvert": 0, "asym": 0, "asympri": 0},
    "a numerical equilibrium in a deck": {"iflux": 0, "local_eq": True},
    "a radial label other than the half-width": {"irho": 2},
}
COLLISIONS = {
    "the operator with a part changed": {"conserve_moments": True, "cfac": 1}
    | {"const_v": False, "ei_coll_only": False}
}


def read(groups: Groups) -> Problem:
    keys = groups.keys(
        "parameters",
        "knobs",
        "dist_fn_knobs",
        "source_knobs",
        "driver",
        "species_knobs",
        "collisions_knobs",
        "nonlinear_terms_knobs",
        "kt_grids_knobs",
    )
    keys.require(LACKING)
    count = keys.count("nspec", 2, family.MOST_SPECIES)
    each = [groups.keys(f"species_parameters_{n}") for n in range(1, count + 1)]
    surface, beta_gradient = _surface(groups)
    species = [family.species_of(one) for one in each]
    problem = Problem(groups, Convention(2, 1, flux_per_area=True), surface, species)
    problem.beta_gradient, problem.adiabatic_response = beta_gradient, keys.number("tite", 1)
    bpar = keys.spelling("fbpar", "faperp")
    problem.set_fields(
        keys.number("beta", 0),
        keys.place("beta"),
        family.is_on(keys, "fapar", False),
        keys.place(bpar) if family.is_on(keys, bpar, False) else None,
    )
    _collisions(keys, each, problem)
    keys.require({"a slab's flow": {"btor_slab": 0}})
    family.set_flow(keys, problem, keys.number("mach", 0))
    family.refuse_periodic_ends(keys, "boundary_option", problem)
    _modes(keys, problem)
    response = family.adiabatic_option(keys)
    problem.check_zonal_response(keys, "adiabatic_option", response in family.AVERAGED)
    return problem


def _surface(groups: Groups) -> tuple[Surface, float]:
    """The surface, and -d beta / dr on it."""
    keys = groups.keys(
        "theta_grid_parameters",
        "theta_grid_knobs",
        "theta_grid_eik_knobs",
        "theta_grid_salpha_knobs",
    )
    keys.require({"a curvature drift that is set to the grad-B drift": {"gb_to_cv": False}})
    keys.require({SCALED_TERM: {"gbdriftknob": 1, "cvdriftknob": 1}})
    options = ("default", "eik", "s-alpha")
    if keys.supported("equilibrium_option", "default", options, "the equilibrium") == "s-alpha":
        return _s_alpha(keys)
    keys.require(MILLER)
    if keys.integer("bishop", 5) != 4:
        cure = "Use bishop = 4, with s_hat_input and beta_prime_input"
        raise keys.lacks("bishop", "another way to give the shear and the pressure gradient", cure)
    surface = family.local_surface(
        keys,
        keys.number("s_hat_input"),
        "rmaj r_geo akappa akappri",
        family.triangularity_of_angle(keys, "tripri"),
        keys.number("shift", 0),
    )
    return surface, -keys.number("beta_prime_input")


def _s_alpha(keys: Keys) -> tuple[Surface, float]:
    keys.supported("model_option", "default", ("default", "s-alpha"), "the model equilibrium")
    keys.require({SHAPING: {"alpha1": 0, "alpmhdfac": 0}})
    major = 2 / keys.positive("epsl")
    pitch = 2 * keys.positive("kp") if keys.number("kp", -1) > 0 else keys.positive("pk")
    q = 2 / (major * pitch)
    geometry = {"kind": "s-alpha-shift", "q": q, "shear": keys.number("shat")}
    surface = Surface(geometry | {"epsilon": keys.number("eps")}, major, keys.place("eps"))
    return surface, keys.number("shift", 0) / (q**2 * major)


def _collisions(keys: Keys, each: list[Keys], problem: Problem) -> None:
    model = keys.option("collision_model", "default")
    if model in ("none", "collisionless"):
        return
    for one, its in zip(problem.species, each, strict=True):
        one.collision_frequency = its.number("vnewk", 0)
        one.places["collision_frequency"] = its.place("vnewk")
    problem.effective_charge = keys.number("zeff", 1)
    if model not in ("default", "full"):
        problem.set_other_collisions(keys.place("collision_model"), f"GS2's `{model[:40]}`")
    elif any(one.collision_frequency for one in problem.species):
        keys.require(COLLISIONS)
        dragged = not problem.has_adiabatic_species and keys.flag("resistivity", True)
        if dragged and len(problem.species) == 2:
            return  # Sugama's operator differs only by the slow exchange of heat.
        problem.operator = "conserving"
        if dragged and problem.beta:
            problem.notes.append("GS2's electrons are dragged by the ions' flow, and ours are not")


def _modes(keys: Keys, problem: Problem) -> None:
    grids = ("default", "single", "range", "box", "nonlinear")
    grid = keys.supported("grid_option", "default", grids, "the grid of wavenumbers")
    name = {"default": "single", "nonlinear": "box"}.get(grid, grid)
    its = problem.groups.keys(f"kt_grids_{name}_parameters")
    for key in ("n0", "n0_min", "n0_max"):
        if its.integer(key, 0) > 0:
            raise its.lacks(key, "ky by its toroidal mode number", "Give aky or y0 in its place")
    if name == "single":
        its.require({"a kx in place of theta0": {"akx": 0}})
        problem.ky, problem.angles = [its.number("aky")], [its.number("theta0", 0)]
        problem.places["grid.ky"] = its.place("aky")
    elif name == "range":
        its.require({"a kx in place of theta0": {"akx_min": 0, "akx_max": 0}})
        family.set_range_of_ky(its, problem)
        problem.angles = family.spread(its, "theta0", its.count("ntheta0", 1))
    else:
        nonlinear = keys.option("nonlinear_mode", "default") == "on"
        family.set_box(its, problem, family.dealiased_box(its, "ntheta0", "naky"), nonlinear)

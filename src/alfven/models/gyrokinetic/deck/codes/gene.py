"""GENE's parameters. Its reference speed is sqrt(T/m)."""

import math
import re

import numpy as np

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

MOST_SPECIES, MOST_SCANNED = 64, 4096
LACKING: Switches = {
    GLOBAL: {"x_local": True, "y_local": True, "lilo": False},
    "the fields and drifts in an old form": {"bpar_off": True, "pressure_term": False},
    "the parallel nonlinearity": {"parallel_nl": False},
    "an external field or profile": dict.fromkeys(
        ("phi0_ext", "apar0_ext", "omn0_ext", "omt0_ext"), 0
    ),
    "a neoclassical run": {"include_f0_contr": False, "only_neo": False},
    SCALED_TERM: dict.fromkeys(
        ("no_trap", "delzonal", "delzonal_fields", "only_zonal", "no_electron_response"), False
    )
    | {"only_er": False, "parscale": 1},
}
FRAME = {
    "with_coriolis": False,
    "with_centrifugal": False,
    "with_comoving_other": True,
    "with_bxphi0": False,
}
"""The terms of the rotating frame, with their defaults."""
FROM_ELSEWHERE = -1111
DRIFTS = {"on": "full_drift", "off": "gradb_eq_curv"}
_SCAN = re.compile(r"(?:[^!]*\W)?(\w+)\s*=[^!=]*! *(scan\w*) *:([^!]*)", re.IGNORECASE)


def read(groups: Groups) -> Problem:
    keys = groups.all_but(r" [0-9]|^info$|^units$")
    keys.require(LACKING)
    keys.supported("comp_type", "iv", ("iv", "ev"), "the computation")
    count = keys.count("n_spec", most=MOST_SPECIES)
    species = [_species(groups.keys(f"species {n}")) for n in range(1, count + 1)]
    problem = Problem(groups, Convention(1, 1, flux_per_area=False), _surface(keys), species)
    for key in ("beta", "coll", "debye2"):
        if keys.number(key, 0) < 0:
            raise keys.lacks(key, "a value that follows from &units", "Give the number itself")
    bpar = keys.place("bpar") if keys.flag("bpar", False) else None
    problem.set_fields(keys.number("beta", 0), keys.place("beta"), True, bpar)
    problem.debye_length_squared = keys.number("debye2", 0)
    _pressure(keys, problem, bool(bpar))
    _collisions(keys, problem)
    _flow(keys, problem)
    _modes(keys, problem)
    if problem.has_adiabatic_species:
        problem.adiabatic_response = abs(sum(one.charge * one.density for one in species))
        if keys.number("tau", 1) != 1 or species[0].temperature != 1:
            problem.choices["plasma.adiabatic_temperature_ratio"] = (
                "is read from a deck of GENE only if tau and the first temp are 1. Give the first "
                "species' temperature over the adiabatic one's with --set"
            )
    if keys.option("comp_type", "iv") == "ev":
        problem.notes.append("comp_type = 'EV': only the fastest growing mode is found")
    if problem.box and keys.flag("norm_flux_projection", False):
        problem.notes.append("The deck's fluxes are given as without norm_flux_projection")
    return problem


def _species(keys: Keys) -> Species:
    keys.require(
        {"a passive species": {"passive": False}, "profiles from a file": {"prof_type": 0}}
    )
    return read_species(keys, "charge mass dens temp omn omt", (None, None, 1, 1, None, None))


def _surface(keys: Keys) -> Surface:
    kinds = {"miller": "miller", "circular": "circular", "s_alpha": "s-alpha-shift"}
    kind = kinds[keys.supported("magn_geometry", "s_alpha", kinds, "the geometry")]
    major, epsilon = keys.positive("major_r", 1), keys.number("trpeps")
    q, shear = abs(keys.number("q0")), keys.number("shat")
    if kind == "miller":
        keys.require({SHAPING: {"zeta": 0, "s_zeta": 0, "drz": 0}})
        r, kappa, delta = (
            major * keys.positive("trpeps"),
            keys.number("kappa", 1),
            keys.number("delta", 0),
        )
        surface = miller_surface(
            keys,
            "trpeps",
            r,
            major,
            q,
            shear,
            elongation=kappa,
            elongation_slope=kappa * keys.number("s_kappa", 0) / r,
            triangularity=delta,
            triangularity_slope=math.sqrt(max(1 - delta * delta, 0))
            * keys.number("s_delta", 0)
            / r,
            shift_slope=keys.number("drr", 0),
        )
        surface.ky_by_flux = True
    else:
        geometry = {
            "kind": kind,
            "q": keys.as_positive("q0", q),
            "shear": shear,
            "epsilon": epsilon,
        }
        surface = Surface(geometry, major, keys.place("trpeps"))
    surface.minor_radius = max(keys.number("minor_r", 1), 0)
    return surface


def _pressure(keys: Keys, problem: Problem, bpar: bool) -> None:
    """`amhd` shapes the equilibrium, and `dpdx_pm` parts the curvature from the grad-B drift."""
    geometry, own = problem.surface.geometry, problem.beta * problem.species_gradient
    if (alpha := keys.number("amhd", 0) * (geometry["kind"] != "circular")) < 0:
        problem.beta_gradient = own * (2 if len(problem.species) == 1 else 1)
    elif alpha:
        scale = keys.as_positive("q0", geometry["q"]) ** 2 * keys.positive("major_r", 1)
        problem.beta_gradient = alpha / scale
    given = keys.number("dpdx_pm", -2)
    terms = ("full_drift", "gradb_eq_curv", "curv_eq_gradb", *DRIFTS)
    term = keys.supported("dpdx_term", terms[0 if bpar else 1], terms, "the drift")
    term = DRIFTS.get(term, term)
    parting = {-2.0: problem.beta_gradient, -1.0: own}.get(given, given) * (term != "curv_eq_gradb")
    needed = problem.beta_gradient * (geometry["kind"] == "miller")
    if not math.isclose(parting, needed, rel_tol=0.01):
        cure = "Use dpdx_pm = -2 and dpdx_term = 'full_drift' or 'gradB_eq_curv'"
        raise keys.lacks(
            keys.spelling("dpdx_pm", "dpdx_term"),
            "a pressure term in the drifts that is not the equilibrium's",
            cure if geometry["kind"] == "miller" else "Set dpdx_pm = 0 to go without",
        )
    if term == "gradb_eq_curv":
        if bpar and parting and problem.beta:
            physics = "the third field without the pressure's part of the grad-B drift"
            raise keys.lacks("dpdx_term", physics, "Use 'full_drift', or bpar = F")
        problem.grad_b_drift = "curvature"
        if parting > 1.01 * own:
            physics = "the removal of more pressure from the grad-B drift than the species have"
            raise keys.lacks("dpdx_term", physics, "Use 'full_drift', or amhd = -1")


def _collisions(keys: Keys, problem: Problem) -> None:
    if (model := keys.option("collision_op", "none")) == "none":
        return
    for one in problem.species:
        one.collision_frequency = 4 * keys.number("coll", 0) * one.collisionality
        one.places["collision_frequency"] = keys.place("coll")
    if keys.number("zeff", 1) > 1:
        problem.effective_charge = keys.number("zeff")
    if model != "sugama":
        problem.set_other_collisions(keys.place("collision_op"), f"GENE's `{model[:40]}`")


def _flow(keys: Keys, problem: Problem) -> None:
    problem.shearing_rate = keys.number("exbrate", 0)
    problem.places["plasma.shearing_rate"] = keys.place("exbrate")
    for key in ("exbrate", "omega0_tor"):
        if keys.number(key, 0) == FROM_ELSEWHERE:
            raise keys.lacks(key, "a value from a profile", "Give the number itself")
    if (parallel := keys.number("pfsrate", 0)) == FROM_ELSEWHERE:
        parallel = problem.shearing_rate
    frequency, centrifugal = _frame(keys)
    rotation = Rotation(frequency, problem.gradient_of(parallel), centrifugal)
    problem.set_rotation(rotation, keys.place("omega0_tor"), keys.place("pfsrate"))
    signs = ("sign_ip_cw", "sign_bt_cw", "q0") if problem.rotation else ()
    if reversed_key := next((key for key in signs if keys.number(key, 1) < 0), None):
        cure = "Make sign_Ip_CW, sign_Bt_CW and q0 positive, and count rotation along the current"
        raise keys.lacks(reversed_key, "GENE's signs of rotation in a reversed field", cure)


def _frame(keys: Keys) -> tuple[float, bool]:
    """The frequency of the rotating frame, and whether it has the centrifugal terms."""
    if not (frequency := keys.number("omega0_tor", 0)):
        return 0.0, False
    coriolis, *others = (keys.flag(key, default) for key, default in FRAME.items())
    if any(others) and not (coriolis and all(others)):
        cure = f"Set {', '.join(FRAME)} all to T; or only the first, and the others to F"
        raise keys.lacks("omega0_tor", "only some of the terms of a rotating frame", cure)
    if any(others) and keys.number("r0_tor", -1) != -2:
        physics = "densities that are given elsewhere than on the outer side of the surface"
        raise keys.lacks(keys.spelling("r0_tor", "omega0_tor"), physics, "Use R0_tor = -2")
    return frequency * coriolis, any(others)


def _modes(keys: Keys, problem: Problem) -> None:
    ky_min, count, shear = keys.number("kymin"), keys.count("nky0", 1), keys.number("shat")
    problem.places |= {"grid.ky": keys.place("kymin"), "grid.nkx": keys.place("nx0")}
    if keys.flag("nonlinear", False):
        nkx, twist = (keys.count("nx0") - 1) | 1, abs(keys.integer("nexc", 0))
        problem.box = Box(ky_min, count - 1, nkx, twist or None, keys.number("lx", 0))
        problem.end_time = keys.number("simtimelim", 0)
        _scanned(keys, problem, None)
        return
    first = keys.integer("ky0_ind", 1)
    minima = _scanned(keys, problem, "kymin" if count == 1 else None) or [ky_min]
    problem.ky = [ky * n for ky in minima for n in range(first, first + count)]
    if kx := keys.number("kx_center", 0):
        if len(problem.ky) > 1 or not shear * problem.ky[0]:
            raise keys.lacks("kx_center", "one kx with several ky, or without shear", "Set it to 0")
        problem.kx = kx


def _scanned(keys: Keys, problem: Problem, wanted: str | None) -> list[float]:
    """The values that a comment gives one key for GENE's scan script. Other scans are noted."""
    values: list[float] = []
    for scan in filter(None, map(_SCAN.match, problem.groups.lines)):
        key, kind, words = scan[1].lower(), scan[2].lower(), scan[3].replace(",", " ").split()
        if key != wanted or kind not in ("scanlist", "scanrange"):
            problem.notes.append(f"The scan of {key} is not run. `alfven scan` varies any key")
            continue
        values = [keys.as_number(key, word) for word in words]
        if kind == "scanrange":
            steps = (values[2] - values[0]) / values[1] if len(values) == 3 and values[1] else -1
            if not 0 <= steps < MOST_SCANNED:
                raise keys.error(
                    key, f"needs a start, step and end of at most {MOST_SCANNED} values"
                )
            values = (values[0] + values[1] * np.arange(int(steps + 1e-6) + 1)).tolist()
    return values

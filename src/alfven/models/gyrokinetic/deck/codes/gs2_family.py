"""What stella and GX have taken over from GS2: its species, its Miller surface and its grids."""

import math

import numpy as np

from alfven.models.gyrokinetic.deck.codes.keys import Keys
from alfven.models.gyrokinetic.deck.codes.problem import (
    SCALED_TERM,
    Box,
    Problem,
    Rotation,
    Species,
    Surface,
    miller_surface,
    read_species,
)

AVERAGED = ("iphi00=2", "field-line-average-term")
NOT_AVERAGED = ("iphi00=0", "iphi00=1", "no-field-line-average-term")
MOST_SPECIES = 64
NO_SHEAR = 1e-5
"""Below this shear, the three codes take it as 0."""


def species_of(keys: Keys) -> Species:
    keys.supported("type", "default", ("default", "ion", "electron", "e", "trace"), "the species")
    keys.require({"a parallel flow of one species": {"uprim": 0, "uprim2": 0}})
    keys.require({SCALED_TERM: {"bess_fac": 1}})
    return read_species(keys, "z mass dens temp fprim tprim", (1, 1, 1, 1, None, None))


def local_surface(
    keys: Keys, shear: float, names: str, triangularity: tuple[float, float], shift: float
) -> Surface:
    """`names` are the keys of R, of R B_t, and of the elongation and its slope."""
    major, current, kappa, kappa_slope = names.split()
    surface = miller_surface(
        keys,
        "rhoc",
        keys.positive("rhoc"),
        keys.positive(major),
        keys.number("qinp"),
        shear * (abs(shear) > NO_SHEAR),
        elongation=keys.number(kappa, 1),
        elongation_slope=keys.number(kappa_slope, 0),
        triangularity=triangularity[0],
        triangularity_slope=triangularity[1],
        shift_slope=shift,
    )
    surface.field, surface.ky_by_flux = keys.positive(current) / keys.positive(major), True
    return surface


def vmec_surface(keys: Keys, file: str, flux: str, angle: str) -> Surface:
    """The arguments are the deck's keys for the file, the toroidal flux and the field line."""
    keys.require({"a tube centred by its label off zeta = 0": {"zeta_center": 0}})
    geometry = {
        "kind": "vmec",
        "file": keys.word(file),
        "toroidal_flux": keys.number(flux),
        "poloidal_angle": keys.number(angle, 0),
    }
    return Surface(geometry, None, keys.place(file))


def adiabatic_option(keys: Keys) -> str:
    responses = ("default", *AVERAGED, *NOT_AVERAGED)
    return keys.supported("adiabatic_option", "default", responses, "the adiabatic response")


def triangularity_of_angle(keys: Keys, slope: str) -> tuple[float, float]:
    """The triangularity and its slope, where `tri` is its arcsine."""
    angle = keys.number("tri", 0)
    return math.sin(angle), math.cos(angle) * keys.number(slope, 0)


def is_on(keys: Keys, key: str, default: bool) -> bool:
    """Whether a field is evolved. Its multiplier can only be 1, or not above 0."""
    if (factor := keys.number(key, float(default))) > 0:
        keys.require({SCALED_TERM: {key: 1}})
    return factor > 0


def set_flow(keys: Keys, problem: Problem, frequency: float = 0.0) -> None:
    """`g_exb` is (r / q) d Omega / dr. Neither GS2 nor stella has centrifugal terms."""
    parallel = 0.0
    if rate := -keys.number("g_exb", 0):
        parallel = rate * keys.number("omprimfac", 1)
        problem.shearing_rate = rate * keys.number("g_exbfac", 1)
        problem.places["plasma.shearing_rate"] = keys.place("g_exb")
    if (frequency or parallel) and problem.surface.geometry["kind"] != "miller":
        key, switch = ("mach", "it") if frequency else ("g_exb", "omprimfac")
        physics = "this code's toroidal rotation on a surface other than Miller's"
        raise keys.lacks(key, physics, f"Set {switch} to 0 to go without")
    rotation = Rotation(frequency, problem.gradient_of(parallel))
    problem.set_rotation(rotation, keys.place("mach"), keys.place("g_exb"))


def set_range_of_ky(keys: Keys, problem: Problem) -> None:
    spacings = ("default", "linear", "exponential")
    ends, count = (keys.number("aky_min", 0), keys.number("aky_max", 0)), keys.count("naky", 1)
    if keys.supported("kyspacing_option", "default", spacings, "the spacing") == "exponential":
        ky = np.geomspace(keys.positive("aky_min"), keys.positive("aky_max"), count)
    else:
        ky = np.linspace(*ends, count)
    problem.ky, problem.places["grid.ky"] = ky.tolist(), keys.place("aky_min")


def spread(keys: Keys, name: str, count: int) -> list[float]:
    """Evenly spaced values from the key `name_min` to `name_max`."""
    ends = keys.number(f"{name}_min", 0), keys.number(f"{name}_max", 0)
    return [float(value) for value in np.linspace(*ends, count)]


def refuse_periodic_ends(keys: Keys, key: str, problem: Problem) -> None:
    periodic = keys.option(key, "linked") in ("periodic", "self-periodic", "forced periodic")
    if periodic and abs(problem.surface.geometry.get("shear", 1)) > NO_SHEAR:
        raise keys.lacks(key, "periodic ends with shear", 'Use "linked"')


def dealiased_box(keys: Keys, nkx: str, nky: str) -> Box:
    """`nkx` and `nky` are the keys that count modes, where `nx` and `ny` do not count points."""
    x = keys.count(nkx) if keys.integer(nkx, 0) else 2 * ((keys.count("nx") - 1) // 3) + 1
    y = keys.count(nky) if keys.integer(nky, 0) else (keys.count("ny") - 1) // 3 + 1
    length = keys.number("y0")
    ky_min = keys.as_positive("y0", -length if length <= 0 else 1 / length)
    twist = keys.integer("jtwist", -1)
    return Box(ky_min, y - 1, (x - 1) | 1, twist if twist > 0 else None)


def set_box(keys: Keys, problem: Problem, box: Box, nonlinear: bool) -> None:
    problem.places |= dict.fromkeys(("grid.ky", "grid.nky"), keys.place(keys.spelling("ny", "nky")))
    problem.places["grid.nkx"] = keys.place(keys.spelling("nx", "nkx"))
    if nonlinear:
        problem.box = box
        return
    problem.ky = box.ky
    if box.nkx > 1:
        problem.notes.append("Of a linear box, only the modes through kx = 0 are run")

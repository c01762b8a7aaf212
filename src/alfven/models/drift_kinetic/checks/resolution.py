"""The grid, the step and the end that a case needs, from its profiles and from linear theory.

No grid is coarser than the standard screw pinch's, which leaves room for a mode's harmonics.
"""

import math
from collections.abc import Iterator

import numpy as np

from alfven.case.profile import evaluate
from alfven.models.drift_kinetic.dispersion import (
    SEARCH_CELLS,
    Eigenmode,
    fastest_mode,
    radial_error,
)
from alfven.models.drift_kinetic.keys import MOST_POINTS, DriftKineticCase, Grid, smooth_count
from alfven.models.drift_kinetic.setup.profiles import Profiles

STANDARD = Grid()
MOST_CHOSEN = 1024
"""The most points that a default gives along r or v."""
SHAPE_POINTS = 256
RADIAL_ERROR = 0.01
"""The allowed error of the mode's complex frequency, over its growth rate."""
LARGEST_DR = 0.5
REACH, LARGEST_DV = 6.0, 0.3
"""The v grid's extent in thermal speeds of the hottest ions, and its cell in the coldest's."""
PHASE_IN_A_STEP = 0.036
E_FOLDINGS = 7.0
TRANSITS = 8.0
"""The length of a run in which nothing grows, in radians of the thermal ions' phase."""


def chosen_keys(case: DriftKineticCase, wanted: list[str]) -> Iterator[tuple[str, float]]:
    """Defaults of the wanted keys. None depends on `time.end`, so that a restart can change it."""
    profiles = Profiles.of(case, SEARCH_CELLS + 1)
    slowest, usual, fastest = np.quantile(profiles.ion_temperature, [0, 0.5, 1]) ** 0.5
    m, waves = _seeded_harmonics(case)
    for name, least in (("ntheta", 8 * m), ("nz", math.ceil(16 * waves - 1e-6))):
        yield f"grid.{name}", smooth_count(min(max(least, getattr(STANDARD, name)), MOST_POINTS))

    v_max = case.grid.v_max
    if "v_max" not in case.grid.model_fields_set and not 0.95 < v_max / (REACH * fastest) < 1.25:
        v_max = float(f"{REACH * fastest:.2g}")
    yield "grid.v_max", v_max

    if not {"time.step", "time.end", "grid.nv", "grid.nr"} & set(wanted):
        return
    mode = fastest_mode(case)
    transit = abs(case.parallel_mode_number) / case.geometry.major_radius
    if mode:
        end = E_FOLDINGS / mode.growth_rate
        rate = max(math.hypot(mode.frequency, mode.growth_rate), transit * usual)
    else:
        rate = max(transit, 1 / case.geometry.major_radius) * usual
        end = TRANSITS / rate
    step = 2.0 ** math.floor(math.log2(PHASE_IN_A_STEP / rate))
    yield "time.step", step
    yield "time.end", 50 * step * math.ceil(end / (50 * step))

    # Free streaming must not recur within the run.
    dv = min(LARGEST_DV * slowest, math.pi / (transit * end) if transit else math.inf)
    yield "grid.nv", min(max(8 * math.ceil((2 * v_max / dv + 1) / 8), STANDARD.nv), MOST_CHOSEN)
    yield "grid.nr", _radial_points(case, profiles, mode)


def _seeded_harmonics(case: DriftKineticCase) -> tuple[int, float]:
    """The largest |m|, and the most waves across the planes, that hold a tenth of the strongest."""
    named, geometry = (abs(case.perturbation.m), case.waves_across_planes), case.geometry
    if (shape := case.perturbation.shape) is None:
        return named
    angle = np.linspace(0, 2 * np.pi, SHAPE_POINTS, endpoint=False)
    r = np.linspace(geometry.r_min, geometry.r_max, 9)[1:-1, None, None]
    place = {"r": r, "theta": angle[:, None], "z": angle * geometry.major_radius}
    values = evaluate("perturbation.shape", shape, place, case.constants)
    size = abs(np.fft.fft2(np.broadcast_to(values, (len(r), SHAPE_POINTS, SHAPE_POINTS)))).max(
        axis=0
    )
    m, n = np.fft.fftfreq(SHAPE_POINTS, 1 / SHAPE_POINTS)[np.argwhere(size > 0.1 * size.max()).T]
    waves = abs(n + geometry.iota * m * case.aligned)
    return int(abs(m).max(initial=named[0])), float(waves.max(initial=named[1]))


def _radial_points(case: DriftKineticCase, profiles: Profiles, mode: Eigenmode | None) -> int:
    width = case.geometry.r_max - case.geometry.r_min
    steepest = np.abs([profiles.density_slope, profiles.temperature_slope]).max()
    cells = width * max(1 / LARGEST_DR, 4 * steepest, 2 / case.perturbation.width**0.5)
    points = min(max(16 * math.ceil((cells + 1) / 16), STANDARD.nr), MOST_CHOSEN)
    while mode and points < MOST_CHOSEN and radial_error(case, mode, points - 1) > RADIAL_ERROR:
        points = min(16 * math.ceil(1.2 * points / 16), MOST_CHOSEN)
    return points

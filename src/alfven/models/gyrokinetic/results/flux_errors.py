"""Whether the fluxes of a nonlinear run are known well enough for it to stop."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.numerics import timeseries

SMALL_FLUX = 0.25
"""A flux below this share of the whole heat flux is held to the error of that share."""
LEAST_SAMPLES, TRUSTED_SAMPLES = 10, 30
"""Independent ones. With fewer than the second, the error is itself uncertain, and must be smaller
in proportion."""
MARGIN = 0.8
"""The error must be this share of the tolerance, as a run stops when it happens to look small."""
LEAST_WINDOW = 4.0
"""Over `ky_min`. A shorter window may miss the slow changes of the zonal flows."""
DEAD, DYING_SHARE = 1e-6, 0.25
"""Turbulence has died if its |phi|^2 is below this share of its peak, all through this last share
of the run, and falls."""


class Samples(NamedTuple):
    """The columns of the history that decide it."""

    time: Floats
    phi2: Floats
    """Without the zonal part, which may last for ever."""
    heat: Floats
    """As [species][row]."""
    particles: Floats


def columns(case: GyrokineticCase) -> list[str]:
    fluxes = (f"{flux}_flux_{s.name}" for flux in ("heat", "particle") for s in case.species)
    return ["phi2", "phi2_zonal", *fluxes]


def samples_of(time: Floats, values: Floats) -> Samples:
    """`values` has the `columns`, as [column][row]."""
    phi2, zonal, *fluxes = (timeseries.evenly_spaced(time, column) for column in values)
    even = np.linspace(time[0], time[-1], len(time))
    return Samples(even, phi2 - zonal, *np.split(np.array(fluxes), 2))


def has_died(samples: Samples) -> bool:
    last = samples.phi2[int((1 - DYING_SHARE) * len(samples.time)) :]
    if len(last) < timeseries.LEAST_SAMPLES or not last.max() < DEAD * samples.phi2.max():
        return False
    earlier, later = np.array_split(last, 2)
    return bool(later.mean() <= earlier.mean())


def shortfall(case: GyrokineticCase, samples: Samples, tolerance: float) -> float:
    """How many times longer the window must be. At 1 or less the run may stop."""
    if has_died(samples):
        return 0.0
    total = samples.heat.sum(axis=0)
    if not timeseries.has_saturated(total):
        return math.inf
    start = timeseries.end_of_transient(total)
    whole = timeseries.average(total[start:])
    # Particles count by the heat that they carry.
    carried = samples.particles * [[1.5 * one.temperature] for one in case.species]
    averages = [timeseries.average(flux[start:]) for flux in (*samples.heat, *carried)]
    floor = SMALL_FLUX * abs(whole.mean) or math.inf
    allowed = MARGIN * tolerance * min(whole.independent_samples / TRUSTED_SAMPLES, 1)
    return max(
        # A window that has been cut to lower its error may be a calm spell between bursts.
        start / max(timeseries.usual_start(total), 1),
        LEAST_SAMPLES / whole.independent_samples,
        LEAST_WINDOW / case.ky_min / float(samples.time[-1] - samples.time[start]),
        *((one.error / (allowed * max(abs(one.mean), floor))) ** 2 for one in averages),
    )

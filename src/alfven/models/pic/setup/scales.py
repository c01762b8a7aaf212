"""The shortest wave that a case is about, which a default filter must leave as it is.

A wave is measured by s, the sum over the axes of sin^2(k dx / 2). A pass of the filter takes that
share off it.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.setup.sampling import Places

MOST_FILTERED = 0.03
"""The largest share of a wave's field that may be filtered. Its response loses twice that."""
UNRESOLVED = math.sin(math.pi / 6) ** 2
"""A wave of under six cells is noise, or lost on this mesh anyway."""
LEAST_ANISOTROPY = 1.3


def harmless_passes(places: Places) -> float:
    """The most passes that spare the case's waves; infinite if nothing drives a wave."""
    waves = itertools.chain(
        _of_profiles(places), _of_turbulence(places.case), _of_instabilities(places)
    )
    shortest = max((s for s in waves if s < UNRESOLVED), default=0.0)
    return MOST_FILTERED // shortest if shortest else math.inf


def _of_profiles(places: Places) -> Iterator[float]:
    """Each profile's mean s, from its differences across a cell. External fields do not count."""
    case = places.case
    spacing = case.grid.spacing[: case.grid.dimensions]
    shifted = [
        Places(case, [x + dx / 2 * side * (a == axis) for a, x in enumerate(places.coordinates)])
        for axis, dx in enumerate(spacing)
        for side in (-1, 1)
    ]
    for key, profile in case.profiles():
        if isinstance(profile, float) or key.startswith("fields.external"):
            continue
        values = np.array([one.scalar(key, profile) for one in shifted])
        if (spread := values.std()) > 1e-9 * abs(values).max():
            yield float(
                np.mean((values[1::2] - values[::2]) ** 2) * len(spacing) / (2 * spread) ** 2
            )


def _of_turbulence(case: PicCase) -> Iterator[float]:
    if turbulence := case.fields.turbulence:
        yield math.sin(math.pi * min(turbulence.highest / max(case.grid.cells), 1 / 7)) ** 2


def filtered_share(case: PicCase, numbers: Sequence[int]) -> float:
    """What the case's filter takes off the mode that has so many waves along the axes."""
    smoothing, pairs = case.smoothing, zip(numbers, case.grid.cells, strict=False)
    kept = math.prod(1 - 4 * smoothing.weight * math.sin(math.pi * m / n) ** 2 for m, n in pairs)
    return (1 - kept**smoothing.passes) / smoothing.every


def _of_instabilities(places: Places) -> Iterator[float]:
    """The s of unstable waves: k d_s = 1 for an anisotropy, and resonance for a beam."""
    case, indices = places.case, range(len(places.case.species))
    cell = max(case.grid.spacing[: case.grid.dimensions])
    frequency = [
        abs(one.charge) * math.sqrt(places.density(s).mean() / one.mass)
        for s, one in enumerate(case.species)
    ]
    spread = [np.array([v.mean() for v in places.thermal_speed(s)]) for s in indices]
    drift = [np.array([u.mean() for u in places.drift(s)]) for s in indices]
    wavenumbers = [
        frequency[s]
        for s in indices
        if spread[s].max() ** 2 > LEAST_ANISOTROPY * spread[s].min() ** 2
    ]
    for a, b in itertools.combinations(indices, 2):
        if (speed := np.linalg.norm(drift[a] - drift[b])) > max(spread[a].min(), spread[b].min()):
            wavenumbers += [
                min(frequency[a], frequency[b]),
                max(frequency[a], frequency[b]) / speed,
            ]
    yield from (math.sin(min(k * cell, math.pi) / 2) ** 2 for k in wavenumbers)

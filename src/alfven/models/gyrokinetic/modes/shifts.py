"""Where in the complex plane the modes of a plasma can lie."""

import math
from collections.abc import Sequence

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase

SHIFT_RATIO = 3.0
LOWEST_SHIFT, HIGHEST_SHIFT = 0.04, 0.8
"""Over the diamagnetic frequencies."""
MOST_SIZES = 6


def diamagnetic_frequencies(case: GyrokineticCase, ky: float) -> list[float]:
    """Those of the species that can drive a mode. With none the free energy cannot grow."""
    omega, gradient = case.plasma.centrifugal_frequency, abs(case.plasma.rotation[1])
    slopes = (
        (abs(s.density_gradient) + abs(s.temperature_gradient)) * s.temperature
        + gradient * math.sqrt(s.mass * s.temperature)
        + min(omega**2 * s.mass, 1)
        for s in case.species
    )
    charges = [abs(s.charge) * s.density for s in case.species]
    drives = [
        (ky * x / abs(s.charge), n) for x, s, n in zip(slopes, case.species, charges, strict=True)
    ]
    strongest = max(frequency * charge for frequency, charge in drives)
    return [frequency for frequency, charge in drives if frequency * charge > 0.05 * strongest]


def shifts(case: GyrokineticCase, ky: float, least: float, sides: Sequence[int]) -> list[complex]:
    """On the diagonals of the upper half plane with these signs, for growth above `least`."""
    frequencies = diamagnetic_frequencies(case, ky)
    lowest = max(LOWEST_SHIFT * min(frequencies), 2 * least)
    highest = max(HIGHEST_SHIFT * max(frequencies), lowest)
    if case.plasma.beta:  # An ideal mode grows at a rate that does not fall with ky.
        highest = max(highest, math.sqrt(abs(case.species_gradient)) / 4)
    count = min(round(math.log(highest / lowest, SHIFT_RATIO)) + 1, MOST_SIZES)
    edges = np.geomspace(highest, lowest, 2 * count + 1)
    return [size * complex(side, 0.6) for size in edges[1::2].tolist() for side in sides]

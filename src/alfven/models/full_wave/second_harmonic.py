"""The two currents that give the X-mode its warm N^2 near the second harmonic, at one frequency.

A current of strength W that gyrates at G times the wave's frequency, with collisions at nu times
it, adds -W / (1 + i nu - G) to R and -W / (1 + i nu + G) to L. N^2 is 2 R L / (R + L).

The real part of F falls off only as 1 / z, so it reaches far beyond the absorbing layer. It goes
into the cold current's gyration as far as it can, which costs nothing and leaves the O-mode alone.
The hot current, which is kept only in the layer, supplies the rest.
"""

from dataclasses import astuple, dataclass

import numpy as np

from alfven.case.formula import Array
from alfven.models.full_wave import absorption
from alfven.models.full_wave.plasma import Sample

DETUNING = 0.05
"""|1 + i nu - G| of the hot current. A larger one would absorb the O-mode too."""
SQUARED_FACTORS = (0.1, 4.0)
"""The least and the most by which the cold current's Y^2 is multiplied."""


@dataclass(frozen=True)
class SecondHarmonic:
    cold_gyration: Array
    """Over that of the cold plasma."""
    strength: Array
    gyration: Array
    collisions: Array
    """W, G and nu of the hot current."""


ABSENT = SecondHarmonic(*(np.array(value) for value in (1.0, 0.0, 1.0, DETUNING)))


def second_harmonic(sample: Sample, frequency: float) -> SecondHarmonic:
    x, y, temperature, mass = np.broadcast_arrays(
        *sample.stix(frequency, shifted=False), sample.temperature, sample.mass
    )
    fit = SecondHarmonic(*(np.full(x.shape, value) for value in astuple(ABSENT)))
    # Beyond the cut-off there is no wave of this branch, and at the cut-off its warm term is 0.
    reached = (x > 1e-9) & (x < mass - y) & (y > 0.25) & (temperature > 0)
    x, y, temperature, mass = (values[reached] for values in (x, y, temperature, mass))
    shape, layer = absorption.x2_shape(y, temperature), absorption.in_layer("X", y, temperature)
    cold, warm = (absorption.x2_squared_index(x, y, mass, f) for f in (shape.real, shape))

    # N^2 = 1 - X (1 - X) / (1 - X - Y^2), solved for Y.
    x, y = x / mass, y / mass
    squared = (1 - x) * (1 - x / np.maximum(1 - cold.real, x)) / y**2
    fit.cold_gyration[reached] = factor = np.sqrt(np.clip(squared, *SQUARED_FACTORS))

    x, y, warm, reached[reached] = x[layer], (y * factor)[layer], warm[layer], layer
    right, left, of_left = 1 - x / (1 - y), 1 - x / (1 + y), 0j
    for _ in range(3):
        due = warm * (left + of_left) / (2 * (left + of_left) - warm) - right
        pole = DETUNING * np.exp(1j * (np.pi - abs(np.angle(due))))
        of_left = -DETUNING * abs(due) / (2 - pole.conj())
    fit.strength[reached] = DETUNING * abs(due)
    fit.gyration[reached], fit.collisions[reached] = 1 - pole.real, pole.imag
    return fit

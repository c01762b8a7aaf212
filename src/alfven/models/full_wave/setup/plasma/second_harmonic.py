"""The two currents that give the X-mode its warm N^2 near the second harmonic, at one frequency.

A current of strength W that gyrates at G times the wave's frequency, with collisions at nu times
it, adds -W / (1 + i nu - G) to R and -W / (1 + i nu + G) to L. N^2 is 2 R L / (R + L).

The real part of F falls off only as 1 / z, so it reaches far beyond the absorbing layer. It goes
into the cold current's gyration as far as it can, which costs nothing and leaves the O-mode alone.
The hot current, which is kept only in the layer, supplies the rest.
"""

from dataclasses import astuple, dataclass

import numpy as np

from alfven.array_types import Floats
from alfven.models.full_wave.setup.plasma import absorption
from alfven.models.full_wave.setup.plasma.background import Sample
from alfven.models.full_wave.setup.plasma.dispersion import REST_ENERGY, squared_index

DETUNING = 0.05
"""|1 + i nu - G| of the hot current. A larger one would absorb the O-mode too."""
NEAR = 0.1
"""The |1 - 2 Y| beyond which other harmonics cancel this one's term, so that it is faded."""
SQUARED_FACTORS = (0.1, 4.0)
"""The least and the most by which the cold current's Y^2 is multiplied."""


@dataclass(frozen=True)
class SecondHarmonic:
    cold_gyration: Floats
    """The cold current's gyrofrequency, over that of the cold plasma."""
    strength: Floats
    gyration: Floats
    collisions: Floats
    """W, G and nu of the hot current."""


ABSENT = SecondHarmonic(*(np.array(value) for value in (1.0, 0.0, 1.0, DETUNING)))


def second_harmonic(sample: Sample, frequency: float, beam: Floats) -> SecondHarmonic:
    """The two currents. The warm term goes as N^2 across B, for a launch along `beam`."""
    along = sum(k * b for k, b in zip(beam, sample.field, strict=True))
    across = 1 - (along / np.maximum(sample.strength, 1e-30)) ** 2
    given = np.broadcast_arrays(
        *sample.stix(frequency, shifted=False),
        sample.temperature,
        sample.field_spread,
        sample.mass,
        across,
    )
    x, y, temperature, spread, mass, across = given
    near = np.maximum(NEAR, absorption.DEEPEST * temperature / REST_ENERGY)
    fading = np.clip(abs(1 - 2 * y) / near - 1, 0, 1)
    fit = SecondHarmonic(*(np.full(x.shape, value) for value in astuple(ABSENT)))
    # Beyond the cut-off there is no wave of this branch, and at the cut-off its warm term is 0.
    reached = (x > 1e-9) & (x < mass - y) & (fading < 1) & (y > 0) & (temperature > 0)
    x, y, temperature, spread, mass, across = (values[reached] for values in given)
    warm = absorption.cell_mean("X", absorption.x2_squared_index, x, y, temperature, spread, mass)
    cold = squared_index("X", x / mass, y / mass)
    warm = cold + across * np.cos(np.pi / 2 * fading[reached]) ** 2 * (warm - cold)
    layer = absorption.in_layer("X", y, temperature, spread)

    # N^2 = 1 - X (1 - X) / (1 - X - Y^2), solved for Y.
    x, y = x / mass, y / mass
    squared = (1 - x) * (1 - x / np.maximum(1 - warm.real, x)) / y**2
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

"""What ray theory expects along the straight axis of the antenna's beam."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.full_wave.keys.aperture import Aperture
from alfven.models.full_wave.keys.case import WaveCase
from alfven.models.full_wave.setup.plasma import absorption
from alfven.models.full_wave.setup.plasma.background import Plasma, Sample
from alfven.models.full_wave.setup.plasma.dispersion import LIGHT, squared_index

POINTS = 8001


class Sightline:
    """The antenna's axis. Positions are distances from the aperture, up to the box's face."""

    def __init__(self, case: WaveCase, plasma: Plasma, aperture: Aperture) -> None:
        self._plasma, self._used = plasma, np.arange(3) < case.dimensions
        self._start, self.direction = aperture.centre * self._used, aperture.frame[0].copy()
        self._path, self._forward = self.direction.copy(), abs(self.direction[aperture.axes[0]])
        for axis in aperture.axes[1:]:
            self._path[axis] *= case.boundaries.walls(axis)[0] != "periodic"
        self.length = min(
            (ends[int(step > 0)] - start) / step
            for ends, start, step in zip(case.grid.ranges, self._start, self._path, strict=False)
            if abs(step) > 1e-9
        )
        self.distance = np.linspace(0, self.length, POINTS)
        self.sample = self.at(self.distance)
        self.field = np.array([self.along(component) for component in self.sample.field])
        self.cosine = self.direction @ self.field / np.maximum(self.sample.strength, 1e-30)
        self.entry = int(
            np.argmax(self.along(self.sample.density > 1e-4 * self.sample.density.max()))
        )

    def place(self, distance: Floats | float) -> Floats:
        return np.asarray(self._start + np.multiply.outer(distance, self._path * self._used)).T

    def at(self, distance: Floats | float) -> Sample:
        return self._plasma(*map(np.asarray, self.place(distance)))

    def along(self, values: np.typing.ArrayLike) -> Floats:
        return np.broadcast_to(np.asarray(values, float), self.distance.shape)

    def stix(self, frequency: float, shifted: bool = True) -> tuple[Floats, Floats]:
        x, y = self.sample.stix(frequency, shifted)
        return self.along(x), self.along(y)

    def cutoff(self, mode: str, frequency: float) -> float | None:
        """The cut-off's position: for the X-mode the upper, or the lower below the
        gyrofrequency."""
        x, y = self.stix(frequency)
        sign = 0 if mode == "O" else -1 if y[self.entry] < 1 else 1

        def first_beyond(x: Floats, y: Floats) -> int:
            return int(np.argmax((1 + sign * y < x) & (x > 0)))

        if not (first := first_beyond(x, y)):
            return None
        low, high = self.distance[first - 1 : first + 1]
        for _ in range(4):  # each pass narrows the bracket 256 times
            trial = np.linspace(low, high, 257)
            if first := first_beyond(*self.at(trial).stix(frequency)):
                low, high = trial[first - 1 : first + 1]
        return float(low)

    def index(self, mode: str, frequency: float) -> Floats:
        """N, and 0 from the first place where the wave cannot go."""
        squared = squared_index(mode, *self.stix(frequency), self.cosine)
        return np.sqrt(np.clip(squared, 0, 25) * np.logical_and.accumulate(squared > 0))

    def leak(self, mode: str, frequency: float) -> float:
        """The share of the power that gets to the line's end, if need be by tunnelling. A tilted
        beam turns where N is the sine of its angle."""
        squared = squared_index(mode, *self.stix(frequency), self.cosine) - 1 + self._forward**2
        decay = np.sqrt(np.clip(-squared, 0, 100)).sum() * self.distance[1] * self._forward
        return float(np.exp(-4 * np.pi * frequency / LIGHT * decay))

    def phase(self, mode: str, frequency: float) -> float:
        """The WKB phase, one way."""
        path = np.trapezoid(self.index(mode, frequency), self.distance)
        return float(2 * np.pi * frequency / LIGHT * path)

    def rotation(self, frequency: float) -> float:
        """The Faraday rotation of a linear polarisation, in the sense of a right-handed screw."""
        gap = (self.index("O", frequency) - self.index("X", frequency)) * np.sign(self.cosine)
        return float(np.pi * frequency / LIGHT * np.trapezoid(gap, self.distance))

    def round_trip(self, mode: str, frequency: float) -> float:
        """The group delay to the cut-off, or else to the box's far side, and back."""
        low, high = (self.phase(mode, frequency * factor) for factor in (0.995, 1.005))
        delay = 2 * (high - low) / (2 * np.pi * 0.01 * frequency)
        return float(np.clip(delay, 0, 8 * self.length / LIGHT))

    def resonance(self, harmonic: int, frequency: float, mode: str) -> float | None:
        """The first cyclotron resonance in the plasma, if the mode gets there."""
        x, y = self.stix(frequency, shifted=False)
        off = harmonic * y - 1
        crossings = np.flatnonzero((off[:-1] * off[1:] <= 0) & (off[:-1] != off[1:]) & (x[1:] > 0))
        if not len(crossings) or not self.index(mode, frequency)[crossings[0]]:
            return None
        i = crossings[0]
        return float(self.distance[i] + self.distance[1] * off[i] / (off[i] - off[i + 1]))

    def optical_depths(self, mode: str, frequency: float) -> tuple[float, float] | None:
        """The optical depth of a thin layer in closed form, and from the complex index."""
        if (place := self.resonance(absorption.HARMONICS[mode], frequency, mode)) is None:
            return None
        k0, step, here = 2 * np.pi * frequency / LIGHT, self.distance[1], self.at(place)
        below, above = (float(self.at(place + side * step).strength) for side in (-1, 1))
        scale = float(here.strength) * 2 * step / abs(above - below)
        x_here = float(here.stix(frequency, shifted=False)[0])
        closed = absorption.thin_layer_depth(mode, x_here, float(here.temperature), k0 * scale)
        x, y = self.stix(frequency, shifted=False)
        temperature, mass = self.along(self.sample.temperature), self.along(self.sample.mass)
        layer = absorption.in_layer(mode, y, temperature) & (self.index(mode, frequency) > 0)
        index = absorption.warm_index(
            mode, *(values[layer] for values in (x, y, temperature, mass))
        )
        return closed, float(2 * k0 * step * abs(index.imag).sum())

    def reaches_upper_hybrid(self, frequency: float) -> float | None:
        """The upper hybrid layer's position, if over 1e-4 of the X-mode's power tunnels there."""
        x, y = self.stix(frequency)
        off = 1 - x - y**2
        if not len(crossings := np.flatnonzero((off[:-1] * off[1:] < 0) & (x[:-1] > 0))):
            return None
        decay = np.sqrt(np.clip(-squared_index("X", x, y), 0, 100))[: crossings[0]].sum()
        barrier = 4 * np.pi * frequency / LIGHT * decay * self.distance[1]
        return float(self.distance[crossings[0]]) if barrier < np.log(1e4) else None

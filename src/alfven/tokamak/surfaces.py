"""A closed flux surface, and integrals round it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.tokamak.flux import Flux
from alfven.tokamak.rays import Rays


@dataclass(frozen=True)
class Surface:
    """A flux surface, at even angles anticlockwise round the axis. No point is repeated."""

    flux: Flux
    rays: Rays
    distance: Floats

    @property
    def r(self) -> Floats:
        return self.rays.at(self.distance)[0]

    @property
    def z(self) -> Floats:
        return self.rays.at(self.distance)[1]

    @cached_property
    def _gradient(self) -> Floats:
        return self.flux(self.r, self.z)[1:]

    @property
    def grad_psi(self) -> Floats:
        """The modulus of grad psi."""
        return np.asarray(np.hypot(*self._gradient))

    def loop(self, values: Floats) -> float:
        """The integral of values dl / |grad psi|. An X-point itself counts for nothing."""
        by_r, by_z = self._gradient
        slope = abs(by_r * self.rays.directions[0] + by_z * self.rays.directions[1])
        slope[slope < 1e-9 * slope.max()] = np.inf
        return float(2 * np.pi * np.mean(values * self.distance / slope))

    def average(self, values: Floats) -> float:
        """The flux-surface average, over the volume between this surface and the next."""
        return self.loop(values * self.r) / self.loop(self.r)

    @property
    def current(self) -> float:
        """The modulus of the toroidal current inside, by Ampere's law."""
        return float(self.loop(self.grad_psi**2 / self.r) / mu_0)

    @property
    def area(self) -> float:
        return float(np.pi * np.mean(self.distance**2))

    @property
    def volume(self) -> float:
        wedges = self.distance**2 * (
            self.rays.origin.r / 2 + self.distance * np.cos(self.rays.angles) / 3
        )
        return float(4 * np.pi**2 * np.mean(wedges))

    @cached_property
    def _extremes(self) -> tuple[float, float, float, float, float, float]:
        """The least and the largest R; the least Z and R there; the largest Z and R there."""

        def extreme(along: Floats, other: Floats, sign: int) -> tuple[float, float]:
            near = (np.argmax(sign * along) + np.arange(-1, 2)) % len(along)
            parabola = np.polyfit(other[near] - other[near[1]], along[near], 2)
            offset = -parabola[1] / (2 * parabola[0]) if parabola[0] else 0.0
            return float(np.polyval(parabola, offset)), float(other[near[1]] + offset)

        r, z = self.r, self.z
        return extreme(r, z, -1)[0], extreme(r, z, 1)[0], *extreme(z, r, -1), *extreme(z, r, 1)

    @property
    def major_radius(self) -> float:
        return (self._extremes[0] + self._extremes[1]) / 2

    @property
    def minor_radius(self) -> float:
        """Half the width."""
        return (self._extremes[1] - self._extremes[0]) / 2

    @property
    def elongation(self) -> float:
        return (self._extremes[4] - self._extremes[2]) / (2 * self.minor_radius)

    @property
    def triangularity(self) -> float:
        """The mean of the upper and the lower triangularity."""
        return (self.major_radius - (self._extremes[3] + self._extremes[5]) / 2) / self.minor_radius

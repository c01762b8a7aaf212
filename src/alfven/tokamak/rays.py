"""Where rays from a point meet a level of the flux."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Flags, Floats
from alfven.tokamak.flux import Flux, Point, Window


@dataclass(frozen=True)
class Rays:
    origin: Point
    angles: Floats
    """The rays' poloidal angles, anticlockwise from the direction of R."""

    @cached_property
    def directions(self) -> Floats:
        """The angles' cosines and sines."""
        return np.array([np.cos(self.angles), np.sin(self.angles)])

    def at(self, distance: ArrayLike) -> tuple[Floats, Floats]:
        along, (cos, sin) = np.asarray(distance), self.directions
        return self.origin.r + along * cos, self.origin.z + along * sin

    def sample(self, flux: Flux, distance: Floats) -> tuple[Floats, Floats]:
        """The flux, and its slope along the rays."""
        (value, by_r, by_z), (cos, sin) = flux(*self.at(distance)), self.directions
        return value, by_r * cos + by_z * sin

    def reach(self, window: Window, x_points: Iterable[Point] = ()) -> Floats:
        """Each ray's length: to the window's edge, or to the line across an X-point."""
        (r, z), (cos, sin) = self.origin, self.directions
        walls = [
            (window.r_max - r, 0),
            (window.r_min - r, 0),
            (0, window.z_max - z),
            (0, window.z_min - z),
        ]
        walls += [(point.r - r, point.z - z) for point in x_points]
        nearness = [(a * cos + b * sin) / (a**2 + b**2) for a, b in walls]
        distance: Floats = 1 / np.max(nearness, axis=0)
        return distance

    def crossing(
        self, flux: Flux, level: ArrayLike, inside: Floats, outside: Floats, guess: Floats
    ) -> Floats:
        """The distance at which a rising flux crosses the level, by bracketed Newton steps."""
        distance, inside, outside = guess.copy(), inside.copy(), outside.copy()
        levels, left = np.broadcast_to(level, distance.shape), np.arange(len(distance))
        slack = 1e-9 * outside.max(initial=0)
        for _ in range(50):
            now, (cos, sin) = distance[left], self.directions[:, left]
            value, by_r, by_z = flux(self.origin.r + now * cos, self.origin.z + now * sin)
            slope, below = by_r * cos + by_z * sin, value < levels[left]
            inside[left[below]], outside[left[~below]] = now[below], now[~below]
            step = (levels[left] - value) / np.where(slope > 0, slope, np.nan)
            bounded = (now + step >= inside[left]) & (now + step <= outside[left])
            distance[left] = np.where(bounded, now + step, (inside[left] + outside[left]) / 2)
            if not len(left := left[abs(distance[left] - now) > slack]):
                break
        return distance

    def first_crossing(
        self, flux: Flux, level: ArrayLike, reach: Floats, steps: int = 32
    ) -> tuple[Floats, Flags]:
        """The distance to the level, and whether the flux gets there; if not, to its maximum."""
        return Soundings(self, flux, reach, steps).first_crossing(level)


class Soundings:
    """A flux at even steps along rays, which brackets the crossing of any level."""

    def __init__(self, rays: Rays, flux: Flux, reach: Floats, steps: int = 32) -> None:
        self.rays, self._flux = rays, flux
        self._marks = np.linspace(0, 1, steps + 1)[:, None] * reach
        self._values = flux(*rays.at(self._marks[1:]))[0]

    def first_crossing(self, level: ArrayLike) -> tuple[Floats, Flags]:
        """As `Rays.first_crossing`."""
        marks, values = self._marks, self._values
        found: Flags = (values >= level).any(axis=0)
        first = np.where(found, np.argmax(values >= level, axis=0), np.argmax(values, axis=0))
        inside, outside = (np.take_along_axis(marks, first[None] + k, 0)[0] for k in (0, 1))
        inside = np.where(found, inside, outside)
        return self.rays.crossing(self._flux, level, inside, outside, outside), found

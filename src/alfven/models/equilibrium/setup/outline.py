"""The curve that the last closed ring lies on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, permutations

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.equilibrium.keys.fixed_boundary import Cross, Shape
from alfven.models.equilibrium.keys.fixed_boundary import Solovev as SolovevKeys
from alfven.numerics.polygon import closed
from alfven.tokamak import Equilibrium, Solovev
from alfven.tokamak.flux import Point
from alfven.tokamak.rays import Rays

POINTS = 2048
SAME_POINT = 1e-6
"""The share of a polygon's size within which two corners are one, as in a rounded file."""
SHARP = 0.5
"""Radians that a polygon must turn by at a corner for it to count as one."""


@dataclass(frozen=True)
class Outline:
    points: Floats
    """R and Z as [point, axis], anticlockwise from the cut, with the first again at the end."""
    corners: Sequence[int] = ()
    """The points at which surfaces part, as they do at an X-point. Each gets a node."""
    x_points: Sequence[Point] = ()
    """The X-points that lie on it. The cut goes through the first."""
    is_polygon: bool = False
    """Whether it is straight between its points. Otherwise they sample a smooth curve."""

    @cached_property
    def _arc(self) -> Floats:
        lengths = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(self.points, axis=0).T))])
        return np.asarray(lengths / lengths[-1])

    @cached_property
    def _breaks(self) -> Floats:
        return np.unique([0, *self._arc[list(self.corners)], 1])

    def fits(self, rings: int) -> bool:
        """Whether the last of so many rings has a node for each corner."""
        return bool(np.diff(np.round(self._breaks * 6 * rings)).all())

    def at(self, fractions: Floats, rings: int, smooth: bool = False) -> Floats:
        """Points by arc length, stretched so that the last ring has a node on each corner."""
        if not self.fits(rings):
            raise InputError("are too few to put a node on each corner. Add more", "grid.rings")
        arc = np.interp(fractions, np.round(self._breaks * 6 * rings) / (6 * rings), self._breaks)
        if smooth:
            return self._cubic(arc)
        return np.stack([np.interp(arc, self._arc, along) for along in self.points.T])

    def _cubic(self, arc: Floats) -> Floats:
        """Lagrange's interpolation through the four nearest points that no corner parts."""
        ends = np.searchsorted(self._arc, self._breaks)
        piece = np.searchsorted(self._breaks, arc, "right").clip(1, len(ends) - 1)
        first = (np.searchsorted(self._arc, arc) - 2).clip(ends[piece - 1], ends[piece] - 3)
        knots, points = (x[first + np.arange(4)[:, None]] for x in (self._arc, self.points))
        shares = np.ones_like(knots)
        for i, j in permutations(range(4), 2):
            shares[i] *= (arc - knots[j]) / (knots[i] - knots[j])
        return np.asarray(np.einsum("kn,kna->an", shares, points))

    def rays_from(self, origin: Point, count: int) -> tuple[Rays, Floats]:
        """Rays at even angles, and their lengths up to the outline."""
        angles = 2 * np.pi * np.arange(count) / count
        r, z = self.at(np.arange(POINTS) / POINTS, POINTS) - np.array(origin)[:, None]
        lengths = np.interp(angles, np.arctan2(z, r), np.hypot(r, z), period=2 * np.pi)
        return Rays(origin, angles), lengths

    @property
    def area(self) -> float:
        return float(self._wedges.sum())

    @property
    def volume(self) -> float:
        return 2 * np.pi * self.centre.r * self.area

    @property
    def centre(self) -> Point:
        return Point(
            *(self._wedges @ (self.points[1:] + self.points[:-1]) / (3 * self.area)).tolist()
        )

    @property
    def _wedges(self) -> Floats:
        r, z = self.points.T
        return np.asarray((r[:-1] * z[1:] - r[1:] * z[:-1]) / 2)

    @property
    def middle_radius(self) -> float:
        return float(self.points[:, 0].min() + self.points[:, 0].max()) / 2

    @property
    def minor_radius(self) -> float:
        return float(np.ptp(self.points[:, 0])) / 2

    def is_seen_whole_from(self, point: Point) -> bool:
        r, z = (self.points - point).T
        return bool((r[:-1] * z[1:] - r[1:] * z[:-1] > 0).all())


def of_surface(equilibrium: Equilibrium, psi_n: float) -> Outline:
    surface = equilibrium.surface(psi_n, POINTS)
    points, x_points = np.column_stack([surface.r, surface.z]), equilibrium.facing_x_points
    levels = [float(equilibrium.psi_n(*point)) for point in x_points]
    nearest = [int(np.argmin(np.hypot(*(points - point).T))) for point in x_points]
    on_it = [abs(level - psi_n) < 1e-6 for level in levels]
    corners = [index for index, level in zip(nearest, levels, strict=True) if level < psi_n + 0.06]
    corners[: bool(corners)] = [0] * bool(corners)
    nulls = list(compress(x_points, on_it))
    for index, point in zip(compress([0, *nearest[1:]], on_it), nulls, strict=True):
        points[index] = point
    return Outline(closed(points), corners, nulls)


def solovev_of(cross: Shape | SolovevKeys, **more: float) -> Solovev:
    epsilon = cross.minor_radius / cross.major_radius
    sizes = cross.major_radius, epsilon, cross.elongation, cross.triangularity
    return Solovev(*sizes, **more, double_null=cross.x_point == "both")


def miller(shape: Cross, angles: Floats) -> Floats:
    """Points of Miller's curve, as [point, axis]."""
    r = np.cos(angles + np.arcsin(shape.triangularity) * np.sin(angles))
    points = shape.minor_radius * np.column_stack([r, shape.elongation * np.sin(angles)])
    return np.asarray(points + np.array([shape.major_radius, 0]))


def of_shape(shape: Shape) -> Outline:
    if shape.x_point == "none":
        return Outline(closed(miller(shape, 2 * np.pi * np.arange(POINTS) / POINTS)))
    lower = of_surface(solovev_of(shape).shape, 1.0)
    if shape.x_point != "upper":
        return lower
    points = lower.points[::-1] * [1, -1]
    return Outline(points, [0], [Point(*points[0].tolist())])


def of_polygon(corners: Sequence[Sequence[float]]) -> Outline:
    points = np.array(corners)
    points = points[
        np.hypot(*(points - np.roll(points, 1, axis=0)).T) > SAME_POINT * np.ptp(points)
    ]
    if len(points) < 3 or Outline(closed(points)).area == 0:
        raise InputError("enclose no area", "polygon.corners")
    if Outline(closed(points)).area < 0:
        points = points[::-1]
    sides = (np.roll(points, -1, axis=0) - points) @ [1, 1j]
    sharp = np.flatnonzero(abs(np.angle(sides / np.roll(sides, 1))) > SHARP)
    first = int(sharp[0]) if len(sharp) else int(np.argmax(points[:, 0]))
    points = closed(np.roll(points, -first, axis=0))
    outline = Outline(points, (sharp - first).tolist(), is_polygon=True)
    if not outline.is_seen_whole_from(outline.centre):
        raise InputError("must go once round their middle, each in sight of it", "polygon.corners")
    return outline

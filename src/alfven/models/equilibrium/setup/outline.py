"""The curve that the last closed ring lies on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.equilibrium.keys import Cross, Shape
from alfven.tokamak import Equilibrium, Solovev
from alfven.tokamak.flux import Point

POINTS = 2048
SHARP = 0.5
"""Radians that a polygon must turn by at a corner for it to count as one."""


@dataclass(frozen=True)
class Outline:
    points: Floats
    """R and Z as [point, axis], anticlockwise from the cut, with the first again at the end."""
    corners: Sequence[int] = ()
    """The points at which surfaces part, as they do at an X-point. Each gets a node."""
    x_point: Point | None = None

    @cached_property
    def _arc(self) -> Floats:
        lengths = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(self.points, axis=0).T))])
        return np.asarray(lengths / lengths[-1])

    def at(self, fractions: Floats, rings: int) -> Floats:
        """Points by arc length, stretched so that the last ring has a node on each corner."""
        corners = np.unique([0, *self._arc[list(self.corners)], 1])
        nodes = np.round(corners * 6 * rings) / (6 * rings)
        if len(np.unique(nodes)) < len(nodes):
            raise InputError("are too few to put a node on each corner. Add more", "grid.rings")
        arc = np.interp(fractions, nodes, corners)
        return np.stack([np.interp(arc, self._arc, along) for along in self.points.T])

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

    def is_seen_whole_from(self, point: Point) -> bool:
        r, z = (self.points - point).T
        return bool((r[:-1] * z[1:] - r[1:] * z[:-1] > 0).all())


def _closed(points: Floats) -> Floats:
    return np.concatenate([points, points[:1]])


def of_surface(equilibrium: Equilibrium, psi_n: float) -> Outline:
    surface = equilibrium.surface(psi_n, POINTS)
    points, x_points = np.column_stack([surface.r, surface.z]), equilibrium.facing_x_points
    levels = [float(equilibrium.psi_n(*point)) for point in x_points]
    nearest = [int(np.argmin(np.hypot(*(points - point).T))) for point in x_points]
    on_it = bool(levels) and abs(levels[0] - psi_n) < 1e-6
    if on_it:
        points[0] = x_points[0]
    corners = [index for index, level in zip(nearest, levels, strict=True) if level < psi_n + 0.06]
    corners[: bool(corners)] = [0] * bool(corners)
    return Outline(_closed(points), corners, x_points[0] if on_it else None)


def solovev_of(cross: Cross, **more: float) -> Solovev:
    epsilon = cross.minor_radius / cross.major_radius
    return Solovev(cross.major_radius, epsilon, cross.elongation, cross.triangularity, **more)


def of_shape(shape: Shape) -> Outline:
    if shape.x_point == "none":
        angle = 2 * np.pi * np.arange(POINTS) / POINTS
        r = np.cos(angle + np.arcsin(shape.triangularity) * np.sin(angle))
        points = shape.minor_radius * np.column_stack([r, shape.elongation * np.sin(angle)])
        return Outline(_closed(points + np.array([shape.major_radius, 0])))
    lower = of_surface(solovev_of(shape).shape, 1.0)
    if shape.x_point == "lower":
        return lower
    points = lower.points[::-1] * [1, -1]
    return Outline(points, [0], Point(*points[0].tolist()))


def of_polygon(corners: Sequence[Sequence[float]]) -> Outline:
    points = np.array(corners)
    points = points[(points != np.roll(points, 1, axis=0)).any(axis=1)]
    if len(points) < 3 or Outline(_closed(points)).area == 0:
        raise InputError("enclose no area", "polygon.corners")
    if Outline(_closed(points)).area < 0:
        points = points[::-1]
    sides = (np.roll(points, -1, axis=0) - points) @ [1, 1j]
    sharp = np.flatnonzero(abs(np.angle(sides / np.roll(sides, 1))) > SHARP)
    first = int(sharp[0]) if len(sharp) else int(np.argmax(points[:, 0]))
    outline = Outline(_closed(np.roll(points, -first, axis=0)), (sharp - first).tolist())
    if not outline.is_seen_whole_from(outline.centre):
        raise InputError("must go once round their middle, each in sight of it", "polygon.corners")
    return outline

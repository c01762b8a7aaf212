"""The hexagonal grid, and where its nodes go."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np

from alfven.array_types import Flags, Floats, Indices
from alfven.errors import InputError
from alfven.models.equilibrium.setup.outline import Outline
from alfven.native import core
from alfven.tokamak import Equilibrium
from alfven.tokamak.flux import Flux, Point
from alfven.tokamak.rays import Rays

Rings = TypeVar("Rings", int, Indices)


def nodes_up_to(ring: Rings) -> Rings:
    return 1 + 3 * ring * (ring + 1)


@lru_cache(maxsize=8)
def numbering(rings: int) -> tuple[Indices, Floats]:
    """Each node's ring, and its fraction of the way round."""
    ring = np.repeat(np.arange(rings + 1), np.maximum(6 * np.arange(rings + 1), 1))
    index = np.arange(len(ring)) - np.where(ring > 0, 1 + 3 * ring * (ring - 1), 0)
    return ring, index / np.maximum(6 * ring, 1)


@dataclass(frozen=True)
class Grid:
    closed_rings: int
    rings: int
    points: Floats
    """R and Z, as [axis, node]."""

    @property
    def ring(self) -> Indices:
        return numbering(self.rings)[0]

    @property
    def inner(self) -> int:
        """How many nodes lie within the last ring, which holds the boundary values."""
        return nodes_up_to(self.rings - 1)

    @property
    def closed(self) -> Grid:
        count = nodes_up_to(self.closed_rings)
        return Grid(self.closed_rings, self.closed_rings, self.points[:, :count].copy())

    @cached_property
    def neighbours(self) -> Indices:
        """The six round each node, anticlockwise. One beyond the grid is the node itself."""
        count = len(self.ring)
        neighbours, unused = np.empty((count, 6), np.int32), np.empty((count, 6))
        r, z = self.points
        core.equilibrium.assemble(
            self.rings, r, z, False, False, neighbours, unused, *np.empty((2, count))
        )
        return neighbours.astype(np.intp)

    @property
    def spacing(self) -> float:
        """The mean spacing of the rings."""
        last = self.points[:, self.inner :] - self.points[:, :1]
        return float(np.hypot(*last).mean()) / self.rings

    def flux(self, values: Floats) -> Flux:
        r, z = self.points
        nodal = core.equilibrium.NodalFlux(self.rings, r, z, values, self.spacing * self.rings / 12)

        def sample(r: Floats, z: Floats) -> Floats:
            samples = np.empty((3, *np.shape(r)))
            nodal.sample(
                np.array(r, np.float64, order="C"), np.array(z, np.float64, order="C"), samples
            )
            return samples

        return sample


def disk(rings: int) -> Grid:
    ring, fraction = numbering(rings)
    return Grid(rings, rings, np.array(Rays(Point(0, 0), 2 * np.pi * fraction).at(ring / rings)))


@dataclass(frozen=True)
class Placement:
    """Node (k, i) lies on the ray from the axis through the point at i / 6k of the outline."""

    outline: Outline
    blend_angle: float
    beyond: Equilibrium | None = None
    """The equilibrium whose flux the open rings follow."""

    def grid(self, closed: int, opened: int, axis: Point, psi_n: Flux | None) -> Grid:
        """The grid with ring k on psi_n = (k / closed)^2; with no flux, on scaled outlines."""
        ring, fraction = numbering(closed + opened)
        r, z = self.outline.at(fraction, closed) - np.array(axis)[:, None]
        angles, edge, share = np.arctan2(z, r), np.hypot(r, z), ring / closed
        even, aligned = edge * share, edge * share
        if psi_n:
            inner = slice(1, nodes_up_to(closed - 1))
            rays, levels = Rays(axis, angles[inner]), share[inner] ** 2
            aligned[inner] = rays.crossing(psi_n, levels, 0 * edge[inner], edge[inner], even[inner])
        for k in range(closed + 1, closed + opened + 1):
            aligned[ring == k] = self._open_ring(Rays(axis, angles[ring == k]), (k / closed) ** 2)
        weight = np.zeros_like(angles)
        for corner_r, corner_z in self.outline.points[list(self.outline.corners)] - axis:
            apart = (angles - np.arctan2(corner_z, corner_r) + np.pi) % (2 * np.pi) - np.pi
            if self.blend_angle > 0:
                weight = np.maximum(weight, np.exp(-((apart / self.blend_angle) ** 2)))
        distance = aligned + weight * (even - aligned)
        return Grid(closed, closed + opened, np.array(Rays(axis, angles).at(distance)))

    def _open_ring(self, rays: Rays, level: float) -> Floats:
        """A ring on an open surface, closed by a V beyond each X-point that it has passed."""
        beyond = self.beyond
        assert beyond is not None
        reach = rays.reach(beyond.window, beyond.facing_x_points)
        distance, found = rays.first_crossing(beyond.normalised, level, reach, 64)
        for x_point in beyond.facing_x_points:
            if (own := float(beyond.psi_n(*x_point))) < level:
                on_arms, to_arms = _v_across_the_legs(beyond, rays, x_point, level, 2 * own - level)
                distance[on_arms], found[on_arms] = to_arms[on_arms], True
        if not (found.all() and np.isfinite(distance).all()):
            problem = f"reach psi_n = {level:.4g}, which leaves the flux map"
            raise InputError(f"{problem}. Use fewer, or more closed rings", "grid.open_rings")
        return distance


def _v_across_the_legs(
    beyond: Equilibrium, rays: Rays, x_point: Point, level: float, private: float
) -> tuple[Flags, Floats]:
    """Which rays meet the V, and where. Its ends are at psi_n = `level`, and its tip at `private`.

    The distances are NaN if it does not fit in the flux map.
    """
    offset = np.subtract(x_point, rays.origin)
    cut, length = float(np.arctan2(*offset[::-1])), float(np.hypot(*offset))
    across, down = (
        Rays(x_point, cut + np.array([np.pi, -np.pi]) / 2),
        Rays(x_point, np.array([cut])),
    )
    ends, met = across.first_crossing(beyond.normalised, level, across.reach(beyond.window), 256)
    tip, sunk = down.first_crossing(
        lambda r, z: -beyond.normalised(r, z), -private, down.reach(beyond.window), 256
    )
    # With the cut as the first axis, the V's arms are straight lines from (length + tip, 0).
    cos, sin = np.cos(rays.angles - cut), np.sin(rays.angles - cut)
    end = np.where(sin > 0, *ends)
    on_arms = (cos > 0) & (abs(sin) * length <= end * cos)
    slant = np.where(on_arms & met.all() & sunk.all(), cos + abs(sin) * tip / end, np.nan)
    return on_arms, (length + tip) / slant

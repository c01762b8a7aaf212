"""The hexagonal grid as quartic triangles: four rings of nodes make one ring of triangles.

The rings are the outline, scaled about the axis. Towards the axis the triangles' sides straighten,
since polar coordinates are not smooth there.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Floats
from alfven.models.equilibrium.setup.grid import Grid, nodes_up_to, numbering
from alfven.models.equilibrium.setup.outline import Outline
from alfven.tokamak import Equilibrium
from alfven.tokamak.flux import Point

DEGREE = 4
WEIGHTS = np.array([(DEGREE - j - k, j, k) for j in range(5) for k in range(5 - j)])
"""Four times the barycentric coordinates of a triangle's nodes."""
CORNERS = np.argmax(WEIGHTS, axis=0)
MOST_PACKING = 4
"""The largest ratio of two rings' thickness."""


class Triangles(NamedTuple):
    nodes: NDArray[np.int32]
    """As [triangle, node], ring by ring."""
    across: NDArray[np.int32]
    """The triangle opposite each corner, or -1."""


def rounded_up(rings: int) -> int:
    return -(-rings // DEGREE) * DEGREE


@lru_cache(maxsize=8)
def triangles(rings: int) -> Triangles:
    """The first corner of each is the one that is alone on its ring."""
    ring = numbering(rings // DEGREE)[0][1:]
    index = np.arange(1, len(ring) + 1) - nodes_up_to(ring - 1)
    inner, both = index - index // ring, np.column_stack([ring > 0, index % ring < ring - 1])
    k = np.array([[ring - 1, ring, ring], [ring, ring - 1, ring - 1]]).transpose(2, 0, 1)[both]
    i = np.array([[inner, index, index + 1], [index + 1, inner + 1, inner]]).transpose(2, 0, 1)[
        both
    ]
    k, i = k @ WEIGHTS.T, i @ WEIGHTS.T
    nodes = np.where(k > 0, nodes_up_to(k - 1) + i % np.maximum(6 * k, 1), 0)

    # Two triangles that share a side share the node in its middle.
    middles = nodes[:, [WEIGHTS.tolist().index(w) for w in ([0, 2, 2], [2, 0, 2], [2, 2, 0])]]
    own = np.broadcast_to(np.arange(1, len(nodes) + 1)[:, None], middles.shape)
    across = np.bincount(middles.ravel(), own.ravel())[middles] - own - 1
    return Triangles(*(np.ascontiguousarray(table, np.int32) for table in (nodes, across)))


def ring_scales(count: int, before: Equilibrium | None, radius: float) -> Floats:
    """The sizes of so many rings of triangles, from 0 to 1: close where the current is steep."""
    rho = np.linspace(0, 1, 401)
    if before is None:
        return np.linspace(0, 1, count + 1)
    density = before.density_at(rho**2, radius)
    bend = abs(np.diff(density, 2)) / (rho[1] ** 2 * (abs(density).max() or 1))
    bell = np.exp(-(np.linspace(-2, 2, 81) ** 2))
    spread = np.convolve(np.pad(bend, 41, mode="reflect"), bell / bell.sum(), mode="valid")
    closeness = np.clip(np.sqrt(spread / 16), 1, MOST_PACKING)
    marks = np.append(0, np.cumsum(closeness[1:] + closeness[:-1]))
    return np.interp(np.linspace(0, marks[-1], count + 1), marks, rho)


def scaled_mesh(outline: Outline, axis: Point, scales: Floats, closed: int) -> Grid:
    """`scales` has the size of each ring of triangles, of which the `closed` one has 1."""
    rings = DEGREE * (len(scales) - 1)
    ring, fraction = numbering(rings)
    curve, straight = _boundary(outline, closed // DEGREE)
    rho, centre = np.interp(ring / DEGREE, np.arange(len(scales)), scales), np.array(axis)[:, None]
    scaled = centre + rho * (curve(fraction) - centre)
    nodes, points = triangles(rings).nodes, np.empty_like(scaled)
    points[:, nodes] = scaled[:, nodes[:, CORNERS]] @ (WEIGHTS.T / DEGREE)
    if not straight:
        points += np.minimum(rho, 1) ** 2 * (scaled - points)
    return Grid(closed, rings, points)


def _boundary(outline: Outline, count: int) -> tuple[Callable[[Floats], Floats], bool]:
    """The outline over the fraction of the way round, and whether 6 x count chords follow it.

    A corner on one of the grid's six spokes leaves every triangle smooth.
    """
    if outline.is_polygon:
        every = replace(outline, corners=range(len(outline.points) - 1))
        if every.fits(count):
            return lambda fraction: every.at(fraction, count), True
    spokes = 1 if outline.fits(1) else count
    return lambda fraction: outline.at(fraction, spokes, smooth=not outline.is_polygon), False

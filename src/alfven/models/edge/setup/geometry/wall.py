"""The vessel's outline, as a simple polygon."""

from collections.abc import Iterable

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.geometry.polygon import (
    arc_of,
    closed,
    cross,
    nearest,
    norm,
    self_crossings,
)
from alfven.tokamak import Equilibrium

SAME_POINT = 1e-6
"""The distance in m within which two points of an outline are one."""


def limiter_of(equilibrium: Equilibrium) -> Floats | None:
    """A file's limiter, unless it is missing or only repeats the edge of the flux map."""
    r, z = (equilibrium.stored.get(name) for name in ("rlim", "zlim"))
    if r is None or z is None or (outline := simple_outline(np.column_stack([r, z]))) is None:
        return None
    low, high = np.reshape(equilibrium.window, (2, 2)).T
    depth = np.minimum(outline - low, high - outline).min(axis=1)
    return outline if depth.max() > 1e-3 * equilibrium.window.size else None


def simple_outline(points: Floats) -> Floats | None:
    """A polygon through the points that does not cross itself, if they enclose anything.

    Where two edges cross, the path between them is reversed. That shortens the outline, and joins
    pieces that were listed in opposite senses.
    """
    outline = _corners(points)
    for _ in range(len(outline)):
        if len(outline) < 3:
            break
        if not len(pairs := self_crossings(outline)):
            return outline
        first, second = min(pairs.tolist())
        outline[first + 1 : second + 1] = outline[second:first:-1].copy()
        outline = _corners(outline)
    return None


def _corners(points: Floats) -> Floats:
    """Drops points that repeat, and those on a straight line or on a spike of no width."""
    while len(points := points[norm(points - np.roll(points, 1, axis=0)) > SAME_POINT]) > 2:
        before, after = points - np.roll(points, 1, axis=0), np.roll(points, -1, axis=0) - points
        turns = abs(cross(before, after)) > 1e-6 * norm(before) * norm(after)
        if turns.all():
            break
        points = points[turns]
    return points


def through_targets(wall: Floats, targets: Iterable[Floats]) -> Floats:
    """The wall with each target's stretch replaced by its nodes, so that it leaves no gap."""
    ring = closed(wall)
    places, around = arc_of(ring)[:-1], arc_of(ring)[-1]
    kept, nodes = np.ones(len(wall), bool), np.empty((0, 2))
    for target in targets:
        along = np.unwrap(nearest(ring, target)[0], period=around)
        kept &= (places - along.min() + SAME_POINT) % around > np.ptp(along) + 2 * SAME_POINT
        nodes = np.vstack([nodes, target])
    order = np.argsort(np.append(places[kept], nearest(ring, nodes)[0]))
    outline = np.vstack([wall[kept], nodes])[order]
    return np.asarray(outline[norm(outline - np.roll(outline, 1, axis=0)) > 0])

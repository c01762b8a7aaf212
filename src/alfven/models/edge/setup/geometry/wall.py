"""The vessel's outline, as a simple polygon."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from alfven.array_types import Floats
from alfven.numerics.polygon import (
    arc_of,
    at_arc,
    closed,
    cross,
    crossings,
    encloses,
    nearest,
    norm,
    segments,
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


def fitted_to(wall: Floats, targets: Iterable[Floats], rims: Iterable[Floats]) -> Floats:
    """The wall as a mesh needs it: along the chords of its targets, and round any of its other
    boundaries (`rims`, from target to target) where a long chord cuts a corner."""
    for target in targets:
        wall = _rerouted(wall, target)
    for rim in rims:
        edge, _, share = crossings(segments(rim), segments(closed(wall)))
        arc = arc_of(rim)
        cuts = np.sort(np.append(arc[edge] + share * np.diff(arc)[edge], arc[[0, -1]]))
        for begin, end in pairwise(cuts):
            piece = at_arc(rim, np.array([begin, *arc[(arc > begin) & (arc < end)], end]))
            if (
                end - begin > 10 * SAME_POINT
                and not encloses(wall, (piece[:1] + piece[1:2]) / 2)[0]
            ):
                wall = _rerouted(wall, piece)
    return wall


def _rerouted(wall: Floats, path: Floats) -> Floats:
    """The wall with a path in place of the shorter stretch between the path's ends."""
    ring = closed(wall)
    places, (begin, end) = arc_of(ring), nearest(ring, path[[0, -1]])[0]
    around = places[-1]
    if (end - begin) % around > around / 2:
        path, begin, end = path[::-1], end, begin
    after = (places[:-1] - end) % around
    kept = (after > SAME_POINT) & (after < (begin - end) % around - SAME_POINT)
    return np.vstack([path, wall[kept][np.argsort(after[kept])]])

"""Carries a row of nodes across the flux surfaces: along grad psi, and bent to the target."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.geometry.tracing import Course, Curve, Tracer
from alfven.models.edge.setup.geometry.untangling import is_convex, untangled
from alfven.numerics import polygon
from alfven.numerics.polygon import arc_of

NARROWEST = 0.35
"""The least length of a cell over that on the separatrix. Orthogonal lines crowd at an X-point."""
EVENNESS = (1.0, 0.3, 0.03)
"""How much of that is tried in turn: a coarse mesh must be nearly orthogonal to be convex."""
BLENDING = 3.0
"""The length over which columns turn to a target, over the furthest that its ends are shifted."""


class Strip(NamedTuple):
    """Nodes on one surface, from a column that stays orthogonal to a cut or a target."""

    nodes: Floats
    base: float
    levels: Floats
    sense: int
    to_target: bool
    first_column: Floats | None = None
    """The first column's nodes, if it runs into an X-point."""
    tangent: bool = False
    """Whether the `base` only touches the target, as the last closed surface does a limiter."""


def orthogonal(tracer: Tracer, strip: Strip) -> Floats:
    """The nodes on lines along grad psi, as [level, node, axis]."""
    neighbours = np.vstack([strip.nodes[1:], strip.nodes[-2]])
    lines = tracer.across(strip.nodes, neighbours, strip.base, strip.levels)
    if strip.first_column is not None:
        lines[:, 0] = strip.first_column
    return lines


def fitted(tracer: Tracer, strips: Sequence[Strip]) -> list[Floats]:
    """The nodes of each strip, moved along their surfaces so that the last lie on the wall."""
    guides = [orthogonal(tracer, strip) for strip in strips]
    on_wall = [strip.to_target and tracer.wall is not None for strip in strips]
    courses = [
        Course(row[0], level, strip.sense, row[1] - row[0], None if free else row[-1])
        for strip, guide, free in zip(strips, guides, on_wall, strict=True)
        for row, level in zip(guide, strip.levels, strict=True)
    ]
    curves = iter(tracer.along(courses))
    return [
        _placed(tracer, strip, guide, [next(curves) for _ in guide], free)
        for strip, guide, free in zip(strips, guides, on_wall, strict=True)
    ]


def _placed(
    tracer: Tracer, strip: Strip, guide: Floats, curves: list[Curve], on_wall: bool
) -> Floats:
    if not all(curve.arrived for curve in curves):
        return np.full_like(guide, np.nan)
    base, lengths = arc_of(strip.nodes), np.array([arc_of(c.points)[-1] for c in curves])
    levels = np.append(strip.base, strip.levels)
    sense = strip.sense * int(np.sign(levels[1] - levels[0]))
    upright = [_arcs(c, row, base, tracer.size) for c, row in zip(curves, guide, strict=True)]
    for evenness in EVENNESS:
        arcs = np.array([_evened(row, base, evenness) for row in upright])
        if on_wall:
            arcs = _wedged(arcs, lengths) if strip.tangent else arcs
            arcs = _blended(arcs, base, lengths, tracer.size)
        nodes = np.concatenate([strip.nodes[None], _on_curves(tracer, curves, arcs, strip.levels)])
        if is_convex(nodes := untangled(tracer, nodes, levels, sense), sense):
            break
    return nodes[1:]


def _on_curves(tracer: Tracer, curves: list[Curve], arcs: Floats, levels: Floats) -> Floats:
    nodes = np.array([polygon.at_arc(c.points, arc) for c, arc in zip(curves, arcs, strict=True)])
    inner = nodes[:, 1:-1]
    inner[:] = tracer.onto(inner.reshape(-1, 2), levels.repeat(inner.shape[1])).reshape(inner.shape)
    nodes[:, [0, -1]] = [curve.points[[0, -1]] for curve in curves]
    return nodes


def _arcs(curve: Curve, guide: Floats, base: Floats, size: float) -> Floats:
    """The lengths along a surface to the orthogonal nodes. Those that have strayed from it behind
    the wall are spaced as they are on the `base`."""
    arcs, distances = polygon.nearest(curve.beyond[: len(curve.points) + 100], np.nan_to_num(guide))
    found = distances < 2e-3 * size
    return np.asarray(base + np.interp(base, base[found], (arcs - base)[found]))


def _evened(arcs: Floats, base: Floats, evenness: float) -> Floats:
    """Keeps nodes apart by `NARROWEST`, and evens out the stretching of neighbouring cells."""
    least = evenness * NARROWEST * min(arcs[-1] / base[-1], 1) * base
    spare = np.clip(arcs - least, 0, arcs[-1] - least[-1])
    spare[0] = 0
    arcs, cells = least + np.maximum.accumulate(spare), np.diff(base)
    for _ in range(2):
        pull = np.diff(np.diff(arcs) / cells) * np.minimum(cells[1:], cells[:-1])
        arcs[1:-1] += evenness**2 * pull / 4
    return np.asarray(arcs)


def _wedged(arcs: Floats, lengths: Floats) -> Floats:
    """Moves nodes from u to sqrt(u^2 + shift^2) before the contact, which puts the columns
    parallel to a tangent wall. The shift fades upstream."""
    before, shifts = arcs[:, -1:] - arcs, np.maximum(arcs[:, -1] - lengths, 0)[:, None]
    reach = np.minimum(2 * shifts.max() + 1e-12, arcs[:, -1:])
    fading = np.maximum(1 - (before / reach) ** 2, 0)
    return np.asarray(arcs[:, -1:] - np.hypot(before, shifts * fading))


def _blended(arcs: Floats, base: Floats, lengths: Floats, size: float) -> Floats:
    """Scales the cells near the target by exp(k bump), with the k that gives each row its length.
    The bump vanishes on the target, so the last columns are parallel to it."""
    turning = arcs[:, -1] - BLENDING * abs(lengths - arcs[:, -1])
    begin = min(np.interp(at, arc, base) for at, arc in zip(turning, arcs, strict=True))
    begin = max(min(begin, base[-1] - 0.05 * size), 0)
    share = np.clip((base - begin) / (base[-1] - begin), 0, 1)
    bump = np.diff(share**2 * (3 - 2 * share)) / np.diff(base) * (base[-1] - begin)
    cells, rates = np.diff(arcs), np.zeros((len(arcs), 1))
    for _ in range(40):
        scaled = cells * np.exp(rates * bump)
        rates[:, 0] += np.clip((lengths - scaled.sum(axis=1)) / (scaled @ bump), -1, 1)
    return np.asarray(np.pad(scaled.cumsum(axis=1), ((0, 0), (1, 0))))

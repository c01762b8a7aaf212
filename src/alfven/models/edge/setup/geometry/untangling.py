"""Makes cells convex by sliding nodes along their surfaces.

A slanted cell folds if it is long and thin and its surfaces curve: on a coarse mesh, or in a row
that lands on a step of the wall.
"""

from itertools import product

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.geometry.tracing import Tracer
from alfven.numerics.polygon import cross, norm

LEAST_HEIGHT, GOOD_HEIGHT = 0.05, 0.4
"""Nodes move while a corner's triangle has under the first share of the cell's mean one, and aim
at the second."""
MOVES = np.array([0, *np.outer([-1, 1], 0.5 / 2.5 ** np.arange(11)).ravel()])
"""The moves that a node tries, as shares of the way to its neighbour."""
MOST_SWEEPS = 60


def _heights(nodes: Floats, sense: int) -> Floats:
    """The areas at the four corners of each cell over their mean modulus. `nodes` is
    [..., surface, node, axis], and the corner is a new first axis."""
    along, across = np.diff(nodes, axis=-2), np.diff(nodes, axis=-3)
    sides = product(
        (along[..., :-1, :, :], along[..., 1:, :, :]), (across[..., :-1, :], across[..., 1:, :])
    )
    areas = np.array([sense * cross(edge, rung) / norm(edge) for edge, rung in sides])
    return np.asarray(areas / abs(areas).mean(axis=0))


def is_convex(nodes: Floats, sense: int) -> bool:
    return bool((_heights(nodes, sense) > 0).all())


def untangled(tracer: Tracer, nodes: Floats, levels: Floats, sense: int) -> Floats:
    """`nodes` is [surface, node, axis]; those on the first surface and at the ends stay. With
    `sense` = 1 the surfaces follow one another to the left."""
    nodes = np.concatenate([nodes, np.full_like(nodes[:1], np.nan)])
    for _ in range(MOST_SWEEPS):
        heights = _heights(nodes, sense).min(axis=0)
        if not (heights < LEAST_HEIGHT).any():
            break
        poor = heights < GOOD_HEIGHT
        beside = poor[1:, 1:] | poor[1:, :-1] | poor[:-1, 1:] | poor[:-1, :-1]
        found = np.argwhere(beside) + 1
        for parity in product((0, 1), repeat=2):
            rows, columns = found[(found % 2 == parity).all(axis=1)].T
            around = np.arange(-1, 2)
            patches = nodes[rows[:, None, None] + around[:, None], columns[:, None, None] + around]
            nodes[rows, columns] = _best(tracer, patches, levels[rows], sense)
    return nodes[:-1]


def _best(tracer: Tracer, patches: Floats, levels: Floats, sense: int) -> Floats:
    """The best place for the middle node of each patch [patch, 3, 3, axis]."""
    middles, neighbours = patches[:, 1, 1, None], patches[:, 1, np.where(MOVES < 0, 0, 2)]
    places = middles + abs(MOVES)[:, None] * (neighbours - middles)
    places = tracer.onto(places.reshape(-1, 2), np.repeat(levels, len(MOVES))).reshape(places.shape)
    tried = np.repeat(patches[:, None], len(MOVES), axis=1)
    tried[:, :, 1, 1] = places
    lack = np.nansum(np.maximum(GOOD_HEIGHT - _heights(tried, sense), 0) ** 2, axis=(0, 3, 4))
    return np.asarray(places[np.arange(len(places)), (lack + 0.02 * abs(MOVES)).argmin(axis=1)])

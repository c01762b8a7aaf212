"""Bins of lambda = mu / energy, and the cell of the pitch xi = |v| / V that each has at a station.

A bin's edge lies on the boundary between trapped and passing particles. The bins rise in lambda,
so those that reach a station come first.
"""

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.modes.line import Line

NEAR_TURNS = 3
"""Only these turns set the bins, so that a longer line has the same ones."""
THINNEST = 1e-3
"""A cell at the bounce point that is thinner than this joins its neighbour."""


def _edges(lowest: float, highest: float, count: int, trapped_share: float) -> Floats:
    """Even in the pitch at the top of the well, and in the bounce angle; so finest between them."""
    eighths = (0, 2, 5, 6)[np.searchsorted([0, 0.3, 0.85], trapped_share)]
    trapped = max(count * eighths // 8, int(eighths > 0))
    passing = (1 - np.linspace(1, 0, count - trapped + 1) ** 2) / highest
    depth = np.sin(np.linspace(0, np.pi / 2, trapped + 1)[1:]) ** 2
    return np.concatenate([passing, 1 / highest + (1 / lowest - 1 / highest) * depth])


def _lambdas(line: Line, count: int, trapped_share: float) -> Floats:
    """The edges, with one on each lower maximum of B, from the middle of the line outwards.

    An orbit that a maximum turns back differs by a finite step from one that just passes it.
    """
    b = np.concatenate([line.b_around, line.b_samples.reshape(len(line.z), -1)], axis=1)
    distance = abs(line.z - line.middle)
    near = distance < np.pi * NEAR_TURNS
    highest = b[near].max()
    even = _edges(b[near].min(), highest, count, trapped_share)
    edges, taken = even.copy(), {0, int(abs(even - 1 / highest).argmin()), count}
    crests = np.flatnonzero(near & (b[:, 1] > b[:, 0]) & (b[:, 1] >= b[:, 2]))
    for top in b[crests[np.argsort(distance[crests], kind="stable")]].max(axis=1):
        if (nearest := int(abs(even - 1 / top).argmin())) not in taken:
            edges[nearest] = 1 / top
            taken.add(nearest)
    edges[-1] = 1 / b.min()
    return edges


class Pitches:
    """Arrays are [station][bin]."""

    def __init__(self, line: Line, count: int, trapped_share: float) -> None:
        lambdas = _lambdas(line, count, trapped_share)
        shares = line.spans / line.spans.sum(axis=1, keepdims=True) / line.b_samples.shape[-1]
        b = line.b_samples[..., None]
        squares = np.maximum(1 - lambdas * b, 0)

        def mean(values: Floats) -> Floats:
            return np.asarray((shares[..., None] * values.sum(axis=2)).sum(axis=1))

        edges = mean(np.sqrt(squares))
        edges[edges < THINNEST], edges[:, -1] = 0, 0
        self.edges = edges
        self.first_lambdas, self.lambdas = lambdas[:-1], (lambdas[:-1] + lambdas[1:]) / 2
        self.width, self.middle = -np.diff(edges), (edges[:, :-1] + edges[:, 1:]) / 2
        exists = self.width > 0

        # Only those that pass a maximum of B cross the face that holds it.
        top = np.maximum(line.b_samples.max(axis=(1, 2)), line.b_around[:, 1])
        crest = top > line.b_around[:, ::2].max(axis=1)
        crossing = np.where(crest[:, None], _below(lambdas, top), mean(squares / b) / 2)
        joined = exists & np.roll(exists, -1, axis=0)
        joined[1:] &= exists[:-1]
        self.flux: Floats = -np.diff(crossing) * joined * line.odd[:, None]
        """The integral of xi / B over the cell, on a face; 0 elsewhere."""
        self.leaving = -np.diff(_below(lambdas, line.b_around[[0, -1], [0, 2]]))
        """The same at the two ends of the line."""
        self.mean = self.flux * line.geometry.b[:, None] / np.where(exists, self.width, 1)
        """The pitch with which the odd part streams. The current must have the same, or else the
        electrons could not cancel the parallel electric field."""


def _below(lambdas: Floats, b: Floats) -> Floats:
    return np.asarray(np.maximum(1 / b[:, None] - lambdas, 0) / 2)

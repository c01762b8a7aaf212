"""A Cartesian mesh cut into a box for each rank, as in cpp/parallel/subdomain.hpp.

Per-axis values are in the order x, y, z. Arrays are indexed [..., z, y, x].
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Indices
from alfven.parallel.grid import Extent, ProcessGrid

AXES = ("x", "y", "z")
Cuts = Sequence[Sequence[int]]
"""For each axis, the cell numbers at which ranks meet, from 0 to all cells."""


def even_cuts(cells: Sequence[int], parts: Sequence[int]) -> Cuts:
    return [[n * part // p for part in range(p + 1)] for n, p in zip(cells, parts, strict=True)]


def weighted_cuts(weights: Indices, parts: int) -> list[int]:
    """Cuts of one axis into parts of even weight, each with a cell at least."""
    middles = np.cumsum(weights) - weights / 2
    cuts = [0]
    for part in range(1, parts):
        best = int(np.searchsorted(middles, weights.sum() * part / parts))
        cuts.append(min(max(best, cuts[-1] + 1), len(weights) - (parts - part)))
    return [*cuts, len(weights)]


class Run(NamedTuple):
    """Local cells, by number, whose values follow each other in global cell order too."""

    first: int
    end: int
    offset: int
    """Of the first value, among those of all ranks."""
    size: int


@dataclass(frozen=True)
class Subdomain:
    grid: ProcessGrid
    cuts: Cuts
    walls: Sequence[bool]
    """Between walls there is one node more than cells, and the last rank owns it."""

    def extents(self, place: Sequence[int] | None = None, nodes: bool = False) -> list[Extent]:
        """The cells or nodes that this rank owns, or the one at a place in the process grid."""
        place = [self.grid.coordinates[axis] for axis in AXES] if place is None else place
        extents = []
        for cuts, part, walls in zip(self.cuts, place, self.walls, strict=True):
            extra, last = nodes and walls, part == len(cuts) - 2
            count = cuts[part + 1] - cuts[part] + (extra and last)
            extents.append(Extent(cuts[-1] + extra, cuts[part], count))
        return extents

    def shape(self, nodes: bool = False) -> tuple[int, ...]:
        return tuple(extent.count for extent in reversed(self.extents(nodes=nodes)))

    def offset(self) -> tuple[int, ...]:
        return tuple(extent.first for extent in reversed(self.extents()))

    def owned(self, array: NDArray[Any], nodes: bool = False) -> NDArray[Any]:
        """The part of a local array that is this rank's own, without what lies beyond it."""
        nz, ny, nx = self.shape(nodes)
        return array[..., :nz, :ny, :nx]

    def _places(self) -> Iterator[tuple[int, ...]]:
        """Of the ranks, in their order."""
        ranges = (range(len(cuts) - 1) for cuts in reversed(self.cuts))
        return (place[::-1] for place in itertools.product(*ranges))

    def _shared(self, other: Subdomain, nodes: bool) -> Iterator[tuple[Any, ...]]:
        """The index of this rank's points that each rank owns in another decomposition."""
        own = self.extents(nodes=nodes)[::-1]
        for place in other._places():
            theirs = other.extents(place, nodes)[::-1]
            ranges = (
                slice(*np.clip([b.first - a.first, b.first + b.count - a.first], 0, a.count))
                for a, b in zip(own, theirs, strict=True)
            )
            yield (..., *ranges)

    def move(self, values: NDArray[Any], to: Subdomain, target: NDArray[Any], nodes: bool) -> None:
        """Copy a field into its place in another decomposition. Collective."""
        parts = [values[box] for box in self._shared(to, nodes)]
        arrived = self.grid.comm.alltoall(parts)
        for box, part in zip(to._shared(self, nodes), arrived, strict=True):
            target[box] = part

    def balanced(self, weights: Indices) -> tuple[Subdomain, float]:
        """Cuts that even out these weights of the cells along each axis, and the factor by which
        they lighten the heaviest rank. Collective."""
        comm, cuts = self.grid.comm, []
        for axis, extent in enumerate(self.extents()):
            along = np.zeros(extent.total, np.int64)
            along[extent.owned] = weights.sum(axis=tuple({0, 1, 2} - {2 - axis}))
            cuts.append(weighted_cuts(comm.allreduce(along), len(self.cuts[axis]) - 1))
        better = Subdomain(self.grid, cuts, self.walls)
        loads = np.array([weights[box].sum() for box in self._shared(better, False)])
        heaviest = max(comm.allgather(int(weights.sum())))
        return better, heaviest / max(int(comm.allreduce(loads).max()), 1)

    def offsets(self, counts: Indices) -> tuple[Indices, int]:
        """Where each cell's values begin in global cell order, and their total. Collective."""
        before, sums = np.zeros_like(counts), counts
        for depth, axis in enumerate(AXES):
            comm, own = self.grid.along(axis), sums.sum(axis=-1, keepdims=True)
            earlier = np.cumsum(sums, axis=-1) - sums + comm.scan(own) - own
            before += earlier.reshape(earlier.shape + (1,) * depth)
            sums = comm.allreduce(own)[..., 0]
        return before.ravel(), int(sums)

    def runs(self, counts: Indices, most: int) -> tuple[list[Run], int]:
        """The same in runs of `most` values at most, or else of one cell. Collective."""
        (starts, total), flat = self.offsets(counts), counts.ravel()
        gaps = np.flatnonzero(starts[1:] != starts[:-1] + flat[:-1]) + 1
        runs = []
        for first, stop in itertools.pairwise([0, *map(int, gaps), len(flat)]):
            ends, cell = starts[first:stop] + flat[first:stop], first
            while cell < stop:
                fitting = int(np.searchsorted(ends, starts[cell] + most, side="right"))
                end = max(first + fitting, cell + 1)
                size = int(ends[end - 1 - first] - starts[cell])
                runs += [Run(cell, end, int(starts[cell]), size)] if size else []
                cell = end
        return runs, total

"""Which rank owns which cell."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Indices
from alfven.models.hybrid_vlasov.setup.geometry import Geometry
from alfven.native import core
from alfven.parallel.curve import cut_curve, hilbert_keys

if TYPE_CHECKING:
    from mpi4py import MPI

Owners = NDArray[np.int32]
"""The rank that owns each cell of the mesh; -1 where no f is stored."""

# The cost of a step, in that of one block in a remap of the translation.
PER_CELL, PER_BLOCK, PER_BOUNDARY_BLOCK, PER_SWEPT_BLOCK = 100, 2, 1, 3


def work(geometry: Geometry, numbers: Indices, blocks: Indices, swept: Indices) -> Indices:
    """Each cell's work, counted and not timed, so that a restart makes the same choices."""
    in_plasma = PER_BLOCK + len(geometry.case.grid.resolved)
    per_block = np.where(geometry.plasma[numbers], in_plasma, PER_BOUNDARY_BLOCK)
    weights: Indices = PER_CELL + per_block * blocks + PER_SWEPT_BLOCK * swept
    return weights


class Curve:
    """Shares out the cells that store f along a Hilbert curve."""

    def __init__(self, geometry: Geometry, ranks: int) -> None:
        self._geometry, self._ranks = geometry, ranks
        self.numbers = np.flatnonzero(geometry.stored)
        keys = hilbert_keys(geometry.places(self.numbers), geometry.cells)
        self._order = np.argsort(keys, kind="stable")

    def _spread(self, parts: NDArray[np.int32]) -> Owners:
        owners = np.full(len(self._geometry.kinds), -1, np.int32)
        owners[self.numbers] = parts
        return owners

    def along(self, weights: Indices) -> Owners:
        return self._spread(cut_curve(self._order, weights, self._ranks))

    def even(self) -> Owners:
        """Owners with equal counts of cells, for use before the cells' blocks are known."""
        return self.along(1 + 4 * self._geometry.plasma[self.numbers])


class Balancer(Curve):
    def __init__(self, geometry: Geometry, comm: MPI.Intracomm) -> None:
        super().__init__(geometry, comm.size)
        self._comm = comm

    def improve(self, owners: Owners, weights: Indices) -> Owners | None:
        """Better owners for the weights of each rank's cells, if moving pays. Collective."""
        comm, options = self._comm, self._geometry.case.parallel
        loads = comm.allgather(int(weights.sum()))
        if max(loads) <= (1 + options.balance_tolerance) * np.mean(loads):
            return None
        numbers = np.flatnonzero(owners == comm.rank)
        everyones = np.zeros(len(self.numbers), np.int64)
        everyones[np.searchsorted(self.numbers, numbers)] = weights
        everyones = comm.allreduce(everyones)
        if options.partitioner == "curve":
            better = self.along(everyones)
        else:
            better = self._by_zoltan(owners, numbers, weights)
        heaviest = np.bincount(better[self.numbers], everyones).max()
        return better if max(loads) > (1 + options.balance_tolerance) * heaviest else None

    def _by_zoltan(self, owners: Owners, numbers: Indices, weights: Indices) -> Owners:
        geometry, options = self._geometry, self._geometry.case.parallel
        places, axes = geometry.places(numbers), geometry.case.grid.resolved or [0]
        steps = np.concatenate([sign * np.eye(3, dtype=np.int64)[axes] for sign in (-1, 1)])
        neighbours = np.sort(geometry.numbers(places[:, None] + steps), axis=1)
        linked = (owners[neighbours] >= 0) & (neighbours != numbers[:, None])
        linked[:, 1:] &= neighbours[:, 1:] != neighbours[:, :-1]
        columns = (numbers, weights, places[:, axes].ravel(), linked.sum(axis=1))
        edges = (neighbours[linked], owners[neighbours[linked]])
        graph = core.CellGraph(len(axes), *(values.tolist() for values in (*columns, *edges)))
        tolerance = max(options.balance_tolerance, 0.01)
        ranks = core.zoltan_partition(self._comm.py2f(), options.partitioner, graph, tolerance)
        parts = np.zeros(len(self.numbers), np.int32)
        parts[np.searchsorted(self.numbers, numbers)] = ranks
        return self._spread(self._comm.allreduce(parts))

"""Each rank's strip of rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.errors import InputError
from alfven.solvers.poisson.domain import Domain

if TYPE_CHECKING:
    from mpi4py import MPI

LEAST_ROWS = 2


class Strips:
    """Strips with about as many unknowns each, so a hole leaves no rank idle."""

    def __init__(self, domain: Domain, comm: MPI.Intracomm) -> None:
        self.comm = comm
        self.bounds = [0, *_cuts(domain, comm.size), domain.nodes[0]]
        first, last = self.bounds[comm.rank : comm.rank + 2]
        self.nodes = slice(first, last)
        self.cells = slice(first, min(last, domain.cells[0]))

    def gather(self, rows: Floats) -> Floats:
        """The whole of a field on nodes or cells, on every rank."""
        from mpi4py import MPI

        if self.comm.size == 1:
            return rows
        counts = self.comm.allgather(len(rows))
        whole = np.empty((sum(counts), rows.shape[1]))
        row = MPI.DOUBLE.Create_contiguous(rows.shape[1]).Commit()
        self.comm.Allgatherv([np.ascontiguousarray(rows), row], [whole, counts, row])
        row.Free()
        return whole


def even_parts(weights: Indices, parts: int, least: int) -> list[int]:
    """The bounds of contiguous parts of about equal weight, with `least` items or more each."""
    from alfven.native import core

    bounds = [0]
    for part, even in enumerate(core.weighted_partition(weights.tolist(), parts)[1:], 1):
        bounds.append(min(max(even, bounds[-1] + least), weights.size - least * (parts - part)))
    return bounds


def _cuts(domain: Domain, ranks: int) -> list[int]:
    if ranks == 1:
        return []
    counts = np.array([np.count_nonzero(row) for row in domain.unknown])
    busy = np.flatnonzero(counts)
    if busy.size < LEAST_ROWS * ranks:
        raise InputError(
            f"{busy.size} rows hold unknowns, which is too few for {ranks} ranks. "
            f"Use at most {max(busy.size // LEAST_ROWS, 1)}"
        )
    return [int(busy[cut]) for cut in even_parts(counts[busy], ranks, LEAST_ROWS)[1:-1]]

"""A square matrix as each rank's consecutive rows."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy import sparse

from alfven.parallel.collective import on_each
from alfven.solvers import entries
from alfven.solvers.entries import Csr, Vector
from alfven.solvers.products import balanced_split

if TYPE_CHECKING:
    from mpi4py import MPI


class Rows:
    def __init__(self, local: Csr, comm: MPI.Intracomm) -> None:
        """A matrix from each rank's rows, in the form that `as_csr` gives. They are not copied."""
        heights, widths, counts, kinds = zip(
            *comm.allgather((*local.shape, local.nnz, local.dtype)), strict=True
        )
        for width in widths:
            entries.check_shape(sum(heights), width)
        self.comm = comm
        self.size: int = sum(heights)
        self.nnz: int = sum(counts)
        self.dtype = np.result_type(*kinds)
        self.starts = np.cumsum([0, *heights])
        self.own = slice(*map(int, self.starts[comm.rank : comm.rank + 2]))
        self.local: Csr = local.astype(self.dtype, copy=False)
        on_each(comm, lambda: entries.check_entries(self.local, self.own.start))

    @classmethod
    def of_whole(cls, matrix: Any, comm: MPI.Intracomm) -> Self:
        """Scatter rank 0's matrix, so that all ranks get about as many entries."""
        given: list[Csr] = []

        def convert() -> None:
            if matrix is not None or comm.rank == 0:
                given.append(entries.as_csr(matrix))
                entries.check_shape(*given[0].shape)

        on_each(comm, convert)
        if comm.size == 1:
            return cls(given[0], comm)
        arrays = [given[0].data, given[0].indices.astype(np.int32, copy=False)] if given else None
        cure = "Use from_rows for each rank's own rows, or comm=MPI.COMM_SELF for separate systems"
        entries.check_alike(comm, arrays, "matrix", cure)
        pieces = None
        if comm.rank == 0:
            bounds = balanced_split(np.diff(given[0].indptr), comm.size)
            pieces = [given[0][begin:end] for begin, end in pairwise(bounds)]
        return cls(comm.scatter(pieces), comm)

    def gather(self, own: Vector) -> Vector:
        """A whole vector on every rank, from each one's rows."""
        return own if self.comm.size == 1 else np.concatenate(self.comm.allgather(own))

    def on_root(self) -> Csr | None:
        """The whole matrix on rank 0."""
        if self.comm.size == 1:
            return self.local
        pieces = self.comm.gather(self.local)
        return sparse.vstack(pieces, "csr") if pieces else None

    def reach(self) -> tuple[Vector, Vector]:
        """The first and the last column of every row, with the diagonal counted in."""
        first = np.arange(self.own.start, self.own.stop)
        last, starts = first.copy(), self.local.indptr
        filled = np.diff(starts) > 0
        first[filled] = np.minimum(first[filled], self.local.indices[starts[:-1][filled]])
        last[filled] = np.maximum(last[filled], self.local.indices[starts[1:][filled] - 1])
        return self.gather(first), self.gather(last)

    def bandwidths(self) -> tuple[int, int]:
        """How many diagonals there are below the main one, and above it."""
        (first, last), rows = self.reach(), np.arange(self.size)
        return int((rows - first).max()), int((last - rows).max())

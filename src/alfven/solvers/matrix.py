"""A square sparse matrix whose rows are spread over ranks."""

from __future__ import annotations

import math
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from alfven.array_types import Flags, Floats
from alfven.errors import InputError
from alfven.parallel.collective import on_each, on_root, private_to
from alfven.parallel.launcher import world
from alfven.parallel.threads import start_threads
from alfven.solvers import entries
from alfven.solvers.entries import Csr, Vector, doubles
from alfven.solvers.files import read_matrix
from alfven.solvers.products import share
from alfven.solvers.rows import Rows

if TYPE_CHECKING:
    from mpi4py import MPI

    from alfven.native import core


class SparseMatrix(LinearOperator):  # type: ignore[misc]
    """A distributed matrix, from SciPy's or a 2-D array, which ranks but 0 may give as None.

    Every rank makes the same calls. As a `LinearOperator` it takes and gives whole vectors, while
    `multiply` works on a rank's own rows.
    """

    def __init__(
        self,
        matrix: Any,
        *,
        comm: MPI.Intracomm | None = None,
        threads: int | None = None,
        product: str = "auto",
    ) -> None:
        comm = world() if comm is None else comm
        self._adopt(Rows.of_whole(matrix, comm), threads, product)

    @classmethod
    def from_rows(
        cls,
        rows: Any,
        *,
        comm: MPI.Intracomm | None = None,
        threads: int | None = None,
        product: str = "auto",
    ) -> Self:
        """A matrix from each rank's consecutive rows, with all columns, in rank order."""
        comm = world() if comm is None else comm
        own: list[Csr] = []
        on_each(comm, lambda: own.append(entries.as_csr(rows)))
        matrix = cls.__new__(cls)
        matrix._adopt(Rows(own[0], comm), threads, product)
        return matrix

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        *,
        comm: MPI.Intracomm | None = None,
        threads: int | None = None,
        product: str = "auto",
    ) -> Self:
        """Read a matrix on rank 0, from Matrix Market, PETSc's binary format or SciPy's `.npz`."""
        comm = world() if comm is None else comm
        whole: list[Csr] = []
        on_root(comm, lambda: whole.append(read_matrix(Path(path))))
        try:
            return cls(whole.pop() if whole else None, comm=comm, threads=threads, product=product)
        except InputError as error:
            error.file = str(path) if error.key == "matrix" else None
            raise

    def _adopt(self, rows: Rows, threads: int | None, product: str) -> None:
        if threads is not None and threads < 1:
            raise InputError("must be at least 1", "threads")
        super().__init__(rows.dtype, (rows.size, rows.size))
        self.comm, self.nnz, self._starts = rows.comm, rows.nnz, rows.starts
        self.gather = rows.gather
        self.rows = rows.own
        """The rows that this rank owns."""
        self.local: Csr = rows.local
        """This rank's rows as a SciPy matrix. Changing it does not change the product."""
        self.threads, self.warnings = start_threads(rows.comm, threads)
        self.sharing = share(product, self.local.indptr, self.threads, rows.comm.size)
        self.native = self._compile()
        self.native.share_out(self.sharing.bounds, self.sharing.messenger)

    def _compile(self) -> core.SparseMatrix:
        from alfven.native import core

        own, other = self.local, sparse.csr_array(self.local.shape, dtype=self.dtype)
        if self.comm.size > 1:
            columns, other = self.local.indices, self.local.copy()
            other.data[(columns >= self.rows.start) & (columns < self.rows.stop)] = 0
            other.eliminate_zeros()
            own = self.local[:, self.rows]
        ghosts, ghost_columns = np.unique(other.indices, return_inverse=True)
        received = np.searchsorted(ghosts, self._starts)
        sent = self.comm.alltoall(np.split(ghosts, received[1:-1]))
        plan = np.concatenate(sent) - self.rows.start, np.cumsum([0, *map(len, sent)]), received
        return core.SparseMatrix(
            private_to(self.comm).py2f(),
            _arrays(own, own.indices),
            _arrays(other, ghost_columns),
            self.dtype.itemsize // 8,
            [part.astype(np.int64) for part in plan],
        )

    @property
    def product(self) -> str:
        """How this rank's threads share a product: "vector", "task" or "balanced"."""
        return self.sharing.product

    @property
    def layout(self) -> str:
        """How this rank stores its entries: "rows", "diagonals" or "symmetric diagonals"."""
        return str(self.native.layout)

    @property
    def own_size(self) -> int:
        return int(self.local.shape[0])

    def diagonal(self) -> Vector:
        """The diagonal entries of this rank's rows."""
        return np.asarray(self.local.diagonal(self.rows.start))

    def row_without_diagonal(self) -> int | None:
        """The first row whose diagonal entry has no inverse, if any."""
        with np.errstate(all="ignore"):
            return self.first_row_where(~np.isfinite(1 / self.diagonal()))

    def inverse_diagonal(self) -> Vector:
        if (row := self.row_without_diagonal()) is not None:
            raise InputError(
                f"has a zero on the diagonal in row {row} (counted from 0), which the Jacobi "
                'preconditioner divides by. Use the preconditioner "none" or the method "auto"',
                "matrix",
            )
        return 1 / self.diagonal()

    def first_row_where(self, condition: Flags) -> int | None:
        """The first row on any rank where the condition holds. Each gives it for its own rows."""
        own = self.rows.start + int(np.argmax(condition)) if condition.any() else None
        return next((row for row in self.comm.allgather(own) if row is not None), None)

    def use_threads(self) -> None:
        """Make its thread count the core's, which another matrix or a run may have changed."""
        from alfven.native import core

        core.set_threads(self.threads)

    def multiply(self, x: ArrayLike, out: Vector | None = None) -> Vector:
        """This rank's rows of A x, from its rows of x."""
        x, failure = np.asarray(x), None
        if x.shape != (self.own_size,) or x.dtype.kind not in "biufc":
            problem = f"is {x.dtype} of shape {x.shape}, but this rank has {self.own_size} rows"
            failure = InputError(problem, "x")
        state = self.comm.allreduce(2 if failure else int(x.dtype.kind == "c"), op=max)
        if state == 2:
            raise next(filter(None, self.comm.allgather(failure)))
        kind = np.result_type(self.dtype, complex if state else float)
        if out is None:
            out = np.empty(len(x), kind)
        elif (out.shape, out.dtype) != (x.shape, kind) or not out.flags.carray:
            raise InputError(f"must be a contiguous array of {len(x)} {kind.name}", "out")
        if kind != self.dtype:
            out.real, out.imag = self.multiply(x.real), self.multiply(x.imag)
        else:
            x = x.astype(kind, order="C", copy=np.may_share_memory(x, out))
            self.native.multiply(doubles(x), doubles(out))
        return out

    def norm(self, own: Vector) -> float:
        """The 2-norm of a vector, from each rank's rows. It does not overflow."""
        parts = doubles(own)
        largest = float(np.abs(parts).max(initial=0))
        if 0 < largest < math.inf:
            scaled = parts / largest
            largest *= math.sqrt(np.einsum("i,i", scaled, scaled))
        return math.hypot(*self.comm.allgather(largest))

    @cached_property
    def hermitian(self) -> bool:
        """Whether u* A v = (A u)* v to rounding, for two irregular vectors. Collective."""
        weights = abs(self.diagonal())
        weights = 1 / np.sqrt(np.where(weights > 0, weights, 1))  # so that every row counts
        u, v = (weights * entries.irregular(self.rows, speed) for speed in (12.9, 78.2))
        one, other = u * self.multiply(v), self.multiply(u).conj() * v
        gap = sum(self.comm.allgather(np.sum(one - other)))
        return bool(abs(gap) <= 1e-10 * self.norm(one))

    @cached_property
    def row_weights(self) -> Vector:
        """One over the largest entry of each of this rank's rows, or 1 if it has none."""
        starts, largest = self.local.indptr, np.ones(self.own_size)
        filled, parts = np.diff(starts) > 0, self.dtype.itemsize // 8
        values, places = doubles(self.local.data), parts * starts[:-1][filled].astype(np.int64)
        largest[filled] = np.maximum(
            np.maximum.reduceat(values, places), -np.minimum.reduceat(values, places)
        )
        return 1 / np.where(largest > np.finfo(float).tiny, largest, 1)

    @cached_property
    def as_complex(self) -> SparseMatrix:
        rows = self.local.astype(complex)
        return self.from_rows(rows, comm=self.comm, threads=self.threads, product=self.product)

    def _matvec(self, x: Vector) -> Vector:
        x = entries.as_vector(x, "x")
        entries.check_alike(self.comm, [x], "x", "Use multiply for each rank's own rows")
        return self.gather(self.multiply(x[self.rows]))

    def _rmatvec(self, x: Vector) -> Vector:
        return np.conj(self.comm.allreduce(self.local.T @ np.ravel(x)[self.rows].conj()))  # type: ignore[no-any-return]


def _arrays(
    block: Csr, columns: NDArray[np.integer]
) -> tuple[NDArray[np.int64], NDArray[np.int32], Floats]:
    return block.indptr.astype(np.int64), columns.astype(np.int32, copy=False), doubles(block.data)

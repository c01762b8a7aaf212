"""A matrix that is factorised once and solved many times, each time to a known backward error."""

from __future__ import annotations

import math
import time
import weakref
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveInt
from threadpoolctl import ThreadpoolController

from alfven.case.schema import Section
from alfven.errors import InputError, suggestion
from alfven.parallel.collective import on_each, private_to
from alfven.parallel.launcher import world
from alfven.solvers import entries
from alfven.solvers.direct.backend import Backend, best_backend, singular
from alfven.solvers.direct.block_lu import BlockLu, block_size_of
from alfven.solvers.direct.mumps import Mumps, MumpsOptions
from alfven.solvers.direct.refinement import ENTRYWISE_ERROR, Refiner
from alfven.solvers.direct.scalapack import Scalapack
from alfven.solvers.direct.serial import BandedLu, OnRoot, SuperLu
from alfven.solvers.entries import Vector
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.method import Settings, read_options
from alfven.solvers.rows import Rows
from alfven.solvers.solution import Solution, SolverError

if TYPE_CHECKING:
    from mpi4py import MPI

BACKENDS = ("block-lu", "banded", "superlu", "mumps", "scalapack")
SMALLEST_BLOCK = 12
"""The smallest block size for block LU. Banded LU is faster below it."""


class BlockOptions(Section):
    block_size: PositiveInt | None = None


OPTIONS: dict[str, Any] = {"mumps": MumpsOptions, "block-lu": BlockOptions}


class Factors:
    """Factors of a SciPy matrix, an array or a `SparseMatrix`. Every rank makes the same calls.

    `options` are those of the back end. Use `close`, or a `with` block, to free MUMPS's memory on
    several ranks.
    """

    def __init__(
        self,
        matrix: Any = None,
        backend: str = "auto",
        *,
        comm: MPI.Intracomm | None = None,
        **options: Any,
    ) -> None:
        comm = (
            matrix.comm if isinstance(matrix, SparseMatrix) else world() if comm is None else comm
        )
        if backend == "auto":
            backend = best_backend()
        if backend not in BACKENDS:
            raise InputError(f'there is no "{backend}". {suggestion(backend, BACKENDS)}', "backend")
        self._options: Any = read_options(OPTIONS.get(backend, Section), Settings(options=options))
        self._library: Mumps | Scalapack | None = None
        if backend in ("mumps", "scalapack"):
            self._library = Mumps(self._options) if backend == "mumps" else Scalapack()
        self.backend, self.comm = backend, private_to(comm)
        weakref.finalize(self, _release, self._library, comm.size).atexit = False
        self._matrix: Rows | None = None
        self._blas = ThreadpoolController()
        self.statistics: dict[str, Any] = {}
        """Statistics of the last factorisation, and of the solves since."""
        if any(comm.allgather(matrix is not None)):
            self.factor(matrix)

    def factor(self, matrix: Any) -> None:
        """Factorise a matrix with new values. On the same pattern MUMPS keeps its analysis."""
        self._matrix, began = None, time.perf_counter()
        if isinstance(matrix, SparseMatrix):
            matrix = Rows(matrix.local, self.comm)
        elif not isinstance(matrix, Rows):
            matrix = Rows.of_whole(matrix, self.comm)
        first, last = matrix.local.indptr[:-1], matrix.local.indptr[1:]
        if (empty := matrix.gather(first == last)).any():
            raise singular(f"row {np.argmax(empty)} (counted from 0) is empty")
        lone = matrix.size == 1  # ScaLAPACK needs a band of some width
        self._factor(matrix, "banded" if lone else self.backend, began)

    def _factor(self, matrix: Rows, backend: str, began: float) -> None:
        self._drop()
        self._matrix, self._in_use = matrix, backend
        try:
            with self._blas.limit(limits=1, user_api="blas"):
                self._backend = self._choose(matrix)
                self._backend.factor(matrix)
                self._refiner = Refiner(matrix, self._backend.solve, self._in_use)
            if self._in_use == "block-lu" and self._refiner.entrywise_error > ENTRYWISE_ERROR:
                return self._factor(matrix, "banded", began)
        except BaseException as error:
            self._matrix = None
            if isinstance(error, SolverError) and self._in_use == "block-lu":
                return self._factor(matrix, "banded", began)
            raise
        self.statistics = {"backend": self._in_use, **self._backend.facts}
        self.statistics |= {"factor_seconds": time.perf_counter() - began}
        self.statistics |= {"solves": 0, "solve_seconds": 0.0}
        return None

    def _choose(self, matrix: Rows) -> Backend:
        if self._library and self._in_use == self.backend:
            return self._library
        if self._in_use == "superlu":
            return OnRoot(SuperLu)
        if self._in_use == "block-lu":
            size = block_size_of(matrix, self._options.block_size)
            if size >= SMALLEST_BLOCK:
                return OnRoot(partial(BlockLu, size=size))
        self._in_use, (below, above) = "banded", matrix.bandwidths()
        return OnRoot(partial(BandedLu, below=below, above=above))

    def solve(self, b: ArrayLike | None, *, check: bool = True) -> Solution:
        """Solve for one whole vector, or one in each column. Ranks but 0 may give None; all get x.

        The check reads the matrix once more. Without it the residual is NaN, unless the test at
        factorisation needed refinement: then every solve is checked.
        """
        began, given = time.perf_counter(), self._right_sides(b)
        columns = given.reshape(len(given), -1)
        split = given.dtype.kind == "c" and self._rows.dtype.kind != "c"
        columns = columns.view(np.float64) if split else columns.astype(self._rows.dtype)
        refinements, error, residual = 0, math.nan, math.nan
        try:
            with self._blas.limit(limits=1, user_api="blas"):
                x = None if check or self._refiner.needed else self._backend.solve(columns)
                if x is None or not np.isfinite(x).all():
                    x, r, refinements, error = self._refiner.solve(columns)
                    whole = given.reshape(len(given), -1)
                    residual = self._refiner.residual(_joined(r, split), whole)
        except SolverError:
            if self._in_use != "block-lu":
                raise
            self._factor(self._rows, "banded", time.perf_counter())
            return self.solve(b)
        seconds = time.perf_counter() - began
        self.statistics["solves"] += 1
        self.statistics["solve_seconds"] += seconds
        reason = "converged" if given.any() else "zero right-hand side"
        x, details = _joined(x, split).reshape(given.shape), {"backward_error": error}
        return Solution(x, refinements, residual, reason, seconds, self._in_use, details)

    @property
    def _rows(self) -> Rows:
        if self._matrix is None:
            raise InputError("has no factors. Call factor() first", "matrix")
        return self._matrix

    def _right_sides(self, b: ArrayLike | None) -> Vector:
        size, given = self._rows.size, []

        def convert() -> None:
            if b is not None or self.comm.rank == 0:
                given.append(entries.as_numbers(b, "right-hand side"))  # type: ignore[arg-type]
                if given[0].shape[:1] != (size,) or given[0].ndim > 2 or given[0].size == 0:
                    problem = f"has the shape {given[0].shape}, but the matrix has {size} rows"
                    raise InputError(problem, "right-hand side")
                entries.check_finite(given[0].ravel(), "right-hand side")

        on_each(self.comm, convert)
        entries.check_alike(self.comm, given or None, "right-hand side", "Give it on rank 0 alone")
        if not all(self.comm.allgather(bool(given))):
            given = self.comm.bcast(given)
        return given[0]

    def close(self) -> None:
        """Frees the factors. Collective."""
        if self._library:
            self._library.close()
        self._drop()

    def _drop(self) -> None:
        self._matrix = None
        for name in ("_backend", "_refiner"):
            vars(self).pop(name, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if kind is None:  # An error may be this rank's alone.
            self.close()


def _release(library: Mumps | Scalapack | None, ranks: int) -> None:
    """Ranks collect garbage at different times, so MUMPS on several is left to `close`."""
    from mpi4py import MPI

    if library and not MPI.Is_finalized() and (ranks == 1 or isinstance(library, Scalapack)):
        library.close()


def _joined(columns: Vector, split: bool) -> Vector:
    """Rejoin the real and imaginary parts that a real matrix solved as separate columns."""
    return np.ascontiguousarray(columns).view(complex) if split else columns

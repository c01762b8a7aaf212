"""Solves A x = b by a method chosen by name, and holds the answer to its true residual."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from alfven.errors import InputError, suggestion
from alfven.parallel.collective import on_each
from alfven.solvers import entries, krylov, petsc
from alfven.solvers.accuracy import Conditioning
from alfven.solvers.convergence import Converged, converge
from alfven.solvers.direct import methods as direct
from alfven.solvers.direct.backend import best_backend
from alfven.solvers.entries import Vector
from alfven.solvers.hierarchical import methods as hierarchical
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.method import Method, Settings
from alfven.solvers.solution import Solution, SolverError

METHODS: dict[str, Callable[[SparseMatrix, Settings], Method]] = {
    "cg": krylov.cg,
    "cg-single-reduction": partial(krylov.cg, single_reduction=True),
    "gmres": krylov.gmres,
    **direct.METHODS,
    **hierarchical.METHODS,
}
MOST_ITERATIONS = 10_000
SMALL_ROWS, SMALL_ITERATIONS = 100_000, 500
"""A matrix of at most so many rows is factorised sooner than GMRES takes more iterations."""
MOST_ERROR = 1e-4
"""An iteration that may have left a larger error gives way to factors."""


class Solver:
    """A method that is set up once, for any number of right-hand sides."""

    def __init__(
        self,
        matrix: Any,
        method: str = "auto",
        *,
        preconditioner: Any = "jacobi",
        tolerance: float | None = None,
        max_iterations: int = MOST_ITERATIONS,
        restart: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        check_choices(method, tolerance, max_iterations, restart)
        self.matrix = matrix if isinstance(matrix, SparseMatrix) else SparseMatrix(matrix)
        self.tolerance, self.max_iterations = tolerance, max_iterations
        self._settings = Settings(preconditioner, restart, options or {})
        self._automatic = method == "auto"
        self._may_factorise = (
            self._automatic
            and isinstance(preconditioner, str)
            and (preconditioner, restart, max_iterations) == ("jacobi", None, MOST_ITERATIONS)
            and not options
        )
        """Whether the user has left every choice about the iteration to the solver."""
        if self._automatic:
            method = "cg" if self.matrix.hermitian else "gmres"
        if self._may_factorise and self.matrix.row_without_diagonal() is not None:
            method = best_backend()
        self._set_up(method)

    def _set_up(self, method: str) -> None:
        build = partial(petsc.method, method) if petsc.is_named(method) else METHODS[method]
        self.matrix.use_threads()
        self._blas = ThreadpoolController()
        with self._blas.limit(limits=1, user_api="blas"):
            self.method, self._attempt = method, build(self.matrix, self._settings)
        self._conditioning: Conditioning | None = None

    def solve(
        self, b: ArrayLike, x0: ArrayLike | None = None, *, estimate_error: bool = False
    ) -> Solution:
        """Solve A x = b. b and x0 are whole, or a rank's own rows; x comes back as b is given.

        `estimate_error` takes a few more solves, for the solution's `condition_number` and `error`.
        """
        matrix, began = self.matrix, time.perf_counter()
        own_b, whole = _own_rows(matrix, b, "right-hand side")
        x = np.zeros_like(own_b) if x0 is None else _own_rows(matrix, x0, "x0")[0]
        kind = np.result_type(*matrix.comm.allgather(np.result_type(matrix.dtype, own_b, x)))
        if kind != matrix.dtype:
            return self._complex.solve(b, x0, estimate_error=estimate_error)
        matrix.use_threads()
        own_b = own_b.astype(kind)
        with self._blas.limit(limits=1, user_api="blas"):
            solution = self._solution(own_b, x.astype(kind), began)
            if estimate_error:
                solution = self._with_error(own_b, solution)
        return replace(solution, x=matrix.gather(solution.x)) if whole else solution

    def _solution(self, b: Vector, x: Vector, began: float) -> Solution:
        x, iterations, residual, reason, details = self._converge(b, x, self.tolerance)
        seconds = time.perf_counter() - began
        return Solution(x, iterations, residual, reason, seconds, self.method, details)

    def _converge(self, b: Vector, x: Vector, tolerance: float | None) -> Converged:
        """The automatic method goes from CG to GMRES to factors, as each fails."""
        most, rows = self.max_iterations, self.matrix.shape[0]
        if self._may_factorise and self.method == "gmres" and rows <= SMALL_ROWS:
            most = SMALL_ITERATIONS
        try:
            return converge(self.matrix, self._attempt, self.method, (b, x), tolerance, most)
        except SolverError as error:
            if self._automatic and self.method == "cg" and error.reason == "indefinite":
                self._set_up("gmres")
            elif self._may_factorise and self.method not in direct.METHODS:
                self._set_up(best_backend())
            else:
                raise
        return self._converge(b, x, tolerance)

    def _roughly(self, b: Vector) -> Vector:
        """A rough A^-1 b, near enough that no one mode of a random b is missed."""
        if self.method in direct.METHODS:
            return self._attempt(b, 0.0, 1).x
        return self._converge(b, np.zeros_like(b), 0.01 / math.sqrt(self.matrix.shape[0])).x

    def _with_error(self, b: Vector, solution: Solution) -> Solution:
        try:
            if self._conditioning is None:
                self._conditioning = Conditioning(self.matrix, self._roughly)
            number = self._conditioning.number
            error = self._conditioning.error(b, solution.x, self.method in direct.METHODS)
        except SolverError as failure:
            number = error = math.inf if failure.reason == "singular" else math.nan
        doubtful = math.isnan(error) or MOST_ERROR < error < math.inf
        if doubtful and self._may_factorise and solution.method not in direct.METHODS:
            with suppress(SolverError):  # The iteration's answer then stands, with its doubt.
                if self.method not in direct.METHODS:
                    self._set_up(best_backend())
                return self._with_error(b, self._solution(b, np.zeros_like(b), time.perf_counter()))
        return replace(solution, condition_number=number, error=error)

    def close(self) -> None:
        """Frees what MUMPS holds on several ranks. Collective."""
        for solver in filter(None, (self, vars(self).get("_complex"))):
            getattr(solver._attempt, "close", lambda: None)()

    @cached_property
    def _complex(self) -> Solver:
        """A solver in complex arithmetic, for a complex right-hand side of a real matrix."""
        return Solver(
            self.matrix.as_complex,
            "auto" if self._automatic else self.method,
            tolerance=self.tolerance,
            max_iterations=self.max_iterations,
            **vars(self._settings),
        )


def solve(
    matrix: Any,
    b: ArrayLike,
    method: str = "auto",
    *,
    x0: ArrayLike | None = None,
    estimate_error: bool = False,
    **choices: Any,
) -> Solution:
    """One solve, with the `choices` of `Solver`."""
    solver = Solver(matrix, method, **choices)
    solution = solver.solve(b, x0, estimate_error=estimate_error)
    solver.close()
    return solution


def check_choices(
    method: str, tolerance: float | None, max_iterations: int, restart: int | None
) -> None:
    if method not in ("auto", *METHODS) and not petsc.is_named(method):
        cure = suggestion(method, ["auto", *METHODS, "petsc:NAME"])
        raise InputError(f'there is no "{method}". {cure}', "method")
    if tolerance is not None and not 0 < tolerance < 1:
        raise InputError(f"must lie between 0 and 1, but is {tolerance}", "tolerance")
    for name, count in (("max_iterations", max_iterations), ("restart", restart)):
        if count is not None and not (isinstance(count, int | np.integer) and 0 < count < 2**31):
            raise InputError(f"must be a whole number from 1 to 2^31 - 1, but is {count}", name)


def _own_rows(matrix: SparseMatrix, values: ArrayLike, name: str) -> tuple[Vector, bool]:
    """This rank's rows of a vector, and whether the vector was given whole."""
    given: list[Vector] = []

    def measure() -> tuple[int, int]:
        given.append(entries.as_vector(values, name))
        entries.check_finite(given[0], name)
        return len(given[0]), matrix.own_size

    lengths, owned = zip(*on_each(matrix.comm, measure), strict=True)
    if set(lengths) == {matrix.shape[0]}:
        entries.check_alike(matrix.comm, given, name, "Give all the same, or each its own rows")
        return given[0][matrix.rows], True
    if lengths != owned:
        wrong, own = next(pair for pair in zip(lengths, owned, strict=True) if pair[0] != pair[1])
        share = f", of which that rank has {own}" * (matrix.comm.size > 1)
        raise InputError(
            f"has {wrong} entries, but the matrix has {matrix.shape[0]} rows{share}", name
        )
    return given[0], False

"""Solves A x = b by a method chosen by name, and holds the answer to its true residual."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from alfven.errors import InputError, suggestion
from alfven.parallel.collective import on_each
from alfven.solvers import entries, krylov, petsc
from alfven.solvers.convergence import converge
from alfven.solvers.direct import methods as direct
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


class Solver:
    """A method that is set up once, for any number of right-hand sides."""

    def __init__(
        self,
        matrix: Any,
        method: str = "auto",
        *,
        preconditioner: Any = "jacobi",
        tolerance: float | None = None,
        max_iterations: int = 10_000,
        restart: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        check_choices(method, tolerance, max_iterations, restart)
        self.matrix = matrix if isinstance(matrix, SparseMatrix) else SparseMatrix(matrix)
        self.tolerance, self.max_iterations = tolerance, max_iterations
        self._settings = Settings(preconditioner, restart, options or {})
        self._automatic = method == "auto"
        if self._automatic:
            method = "cg" if self.matrix.hermitian else "gmres"
        self._set_up(method)

    def _set_up(self, method: str) -> None:
        build = partial(petsc.method, method) if petsc.is_named(method) else METHODS[method]
        self.matrix.use_threads()
        self._blas = ThreadpoolController()
        with self._blas.limit(limits=1, user_api="blas"):
            self.method, self._attempt = method, build(self.matrix, self._settings)

    def solve(self, b: ArrayLike, x0: ArrayLike | None = None) -> Solution:
        """b and x0 are whole vectors, or each rank's own rows. x comes back as b was given."""
        matrix, began = self.matrix, time.perf_counter()
        own_b, whole = _own_rows(matrix, b, "right-hand side")
        x = np.zeros_like(own_b) if x0 is None else _own_rows(matrix, x0, "x0")[0]
        kind = np.result_type(*matrix.comm.allgather(np.result_type(matrix.dtype, own_b, x)))
        if kind != matrix.dtype:
            return self._complex.solve(b, x0)
        matrix.use_threads()
        try:
            with self._blas.limit(limits=1, user_api="blas"):
                start, limits = (
                    (own_b.astype(kind), x.astype(kind)),
                    (self.tolerance, self.max_iterations),
                )
                x, iterations, residual, reason, details = converge(
                    matrix, self._attempt, self.method, start, *limits
                )
        except SolverError as error:
            if not (self._automatic and self.method == "cg" and error.reason == "indefinite"):
                raise
            self._set_up("gmres")
            return self.solve(b, x0)
        x = matrix.gather(x) if whole else x
        seconds = time.perf_counter() - began
        return Solution(x, iterations, residual, reason, seconds, self.method, details)

    def close(self) -> None:
        """Frees what MUMPS holds on several ranks. Collective."""
        for solver in filter(None, (self, vars(self).get("_complex"))):
            getattr(solver._attempt, "close", lambda: None)()

    @cached_property
    def _complex(self) -> Solver:
        """For a complex right-hand side of a real matrix."""
        return Solver(
            self.matrix.as_complex,
            "auto" if self._automatic else self.method,
            tolerance=self.tolerance,
            max_iterations=self.max_iterations,
            **vars(self._settings),
        )


def solve(
    matrix: Any, b: ArrayLike, method: str = "auto", *, x0: ArrayLike | None = None, **choices: Any
) -> Solution:
    """One solve, with the `choices` of `Solver`."""
    solver = Solver(matrix, method, **choices)
    solution = solver.solve(b, x0)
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
    """With whether the vector came whole."""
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

"""Preconditioners by name, and those that users pass."""

from collections.abc import Callable
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.errors import AlfvenError, InputError, RunError, suggestion
from alfven.parallel.collective import on_each
from alfven.solvers import petsc
from alfven.solvers.entries import Vector, as_vector
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.method import Settings

NAMES = ("jacobi", "none")


class Applied:
    """A function or an operator on a rank's own rows, as the C++ core calls it.

    One that has the matrix's shape gets whole vectors. A failure gives NaN, which stops all ranks
    together. Then `raise_failure` tells the cause.
    """

    def __init__(self, matrix: SparseMatrix, operator: Any) -> None:
        self._matrix = matrix
        self._failure: Exception | None = None
        self._whole = all(matrix.comm.allgather(getattr(operator, "shape", None) == matrix.shape))
        self._function: Callable[[Vector], Vector] = (
            operator if callable(operator) else getattr(operator, "solve", lambda r: operator @ r)
        )

    def __call__(self, residual: Floats, correction: Floats) -> None:
        matrix = self._matrix
        given = residual.view(matrix.dtype).copy()
        given = matrix.gather(given) if self._whole else given
        try:
            result = as_vector(self._function(given), "preconditioner")
            if len(result) != len(given) or not np.can_cast(result.dtype, given.dtype):
                problem = f"gave {len(result)} {result.dtype} for {len(given)} {given.dtype}"
                raise InputError(problem, "preconditioner")
            correction.view(matrix.dtype)[:] = result[matrix.rows] if self._whole else result
        except Exception as error:
            self._failure = self._failure or error
            correction[:] = np.nan

    def raise_failure(self) -> None:
        failure, self._failure = self._failure, None

        def tell() -> None:
            if isinstance(failure, AlfvenError):
                raise failure
            if failure is not None:
                raise RunError(f"the preconditioner failed: {failure!r}")

        try:
            on_each(self._matrix.comm, tell)
        except RunError as error:
            raise error from failure


def prepare(matrix: SparseMatrix, settings: Settings) -> Vector | Applied:
    """The weights of a diagonal preconditioner, or else a function."""
    chosen = "none" if settings.preconditioner is None else settings.preconditioner
    if isinstance(chosen, str) and petsc.is_named(chosen):
        return Applied(matrix, petsc.preconditioner(matrix, settings))
    if settings.options:
        raise InputError("is not an option of this method", next(iter(settings.options)))
    if not isinstance(chosen, str):
        return Applied(matrix, chosen)
    if chosen not in NAMES:
        cure = suggestion(chosen, [*NAMES, "petsc:NAME"])
        raise InputError(f'there is no "{chosen}". {cure}', "preconditioner")
    return np.ones(matrix.own_size, matrix.dtype) if chosen == "none" else matrix.inverse_diagonal()

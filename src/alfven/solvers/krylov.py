"""Conjugate gradients and GMRES of the C++ core, on a sparse matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np

from alfven.errors import InputError
from alfven.solvers.entries import Vector, doubles
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.method import Attempt, Method, Settings
from alfven.solvers.preconditioners import Applied, prepare

LONGEST_CYCLE = 2000
SHORT_CYCLE = 50
"""The longest GMRES cycle with one orthogonalisation. Longer ones orthogonalise twice."""


def cg(matrix: SparseMatrix, settings: Settings, single_reduction: bool = False) -> Method:
    if not matrix.hermitian:
        kind = "Hermitian" if matrix.dtype == complex else "symmetric"
        raise InputError(f'is not {kind}, as CG needs. Use the method "gmres"', "matrix")
    preconditioner = prepare(matrix, settings)
    if (row := matrix.first_row_where(matrix.diagonal().real <= 0)) is not None:
        remark = f'Its diagonal is not positive in row {row} (counted from 0). Use "gmres"'
        return lambda b, *_: Attempt(np.zeros_like(b), "indefinite", 0, remark)
    if not isinstance(preconditioner, Applied):
        preconditioner = np.repeat(preconditioner.real, matrix.dtype.itemsize // 8)
    remarks = {"indefinite": 'Use "gmres"', "indefinite_preconditioner": 'Use "gmres"'}
    return _method(matrix.native.cg, preconditioner, remarks, single_reduction)


def gmres(matrix: SparseMatrix, settings: Settings) -> Method:
    """Restarted GMRES. By default a cycle is as long as 2^23 numbers allow, from 30 to 1000."""
    rows = matrix.shape[0]
    restart = min(settings.restart or min(max(2**23 // rows, 30), 1000), rows)
    if restart > LONGEST_CYCLE:
        raise InputError(f"is {restart}, and the limit is {LONGEST_CYCLE}", "restart")
    remarks = {"not_converged": f"It restarts after {restart}; a longer cycle may help"}
    if restart == rows:
        remarks = {"not_converged": "The matrix may be singular"}
    arguments = restart, restart > SHORT_CYCLE or restart == rows
    return _method(matrix.native.gmres, prepare(matrix, settings), remarks, *arguments)


def _method(
    run: Callable[..., Any], preconditioner: Vector | Applied, remarks: dict[str, str], *more: Any
) -> Method:
    given = preconditioner if isinstance(preconditioner, Applied) else doubles(preconditioner)

    def attempt(b: Vector, tolerance: float, most: int) -> Attempt:
        x = np.empty_like(b)
        outcome, iterations = run(given, doubles(b), doubles(x), tolerance, most, *more)
        if isinstance(preconditioner, Applied):
            preconditioner.raise_failure()
        return Attempt(x, outcome.name, iterations, remarks.get(outcome.name, ""))

    return attempt

"""Calls a method until the true residual is small enough, or says why it will not be."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from alfven.solvers.entries import Vector
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.method import FAILURES, STABLE, Attempt, Method
from alfven.solvers.solution import SolverError

TOLERANCE = 1e-8
EVEN_RESIDUAL = 1e-2
ROUNDING = 1e-14


class Converged(NamedTuple):
    x: Vector
    iterations: int
    residual: float
    reason: str
    details: Mapping[str, Any]


def converge(
    matrix: SparseMatrix,
    method: Method,
    name: str,
    start: tuple[Vector, Vector],
    asked: float | None,
    most: int,
) -> Converged:
    """Solve from a rank's rows of b and x, checking the true residual, since a method's may drift.

    Rows of huge entries, as penalties have, would hide all others in |b - A x|. So with each row
    over its largest entry, the residual must also be below `EVEN_RESIDUAL`.
    """
    (b, x), tolerance, weights = start, asked or TOLERANCE, matrix.row_weights
    if (scale := matrix.norm(b)) == 0:
        return Converged(np.zeros_like(b), 0, 0.0, "zero right-hand side", {})
    last, iterations, before = Attempt(x, "converged", 0), 0, math.inf
    even_scale = matrix.norm(weights * b) or math.inf
    while True:
        with np.errstate(all="ignore"):
            r = b - matrix.multiply(x)
            residual, even = matrix.norm(r) / scale, matrix.norm(weights * r) / even_scale
        excess = max(residual / tolerance, even / max(EVEN_RESIDUAL, tolerance))
        if excess <= 1:
            return Converged(x, iterations, residual, "converged", last.details)
        stalled = excess > 0.9 * before
        if last.outcome == STABLE and stalled and asked is None:
            return Converged(x, iterations, residual, "limited by rounding", last.details)
        if not math.isfinite(residual):
            last = last._replace(outcome="not_finite")
        elif last.outcome not in FAILURES and (stalled or iterations >= most):
            remark = "It has stalled, perhaps by rounding. Raise the tolerance" * stalled
            last = last._replace(outcome="not_converged", remark=remark)
        if last.outcome in FAILURES:
            raise _failure(name, last, iterations, (residual, even), tolerance)
        goal = tolerance / residual if residual > tolerance else tolerance / even
        if residual <= tolerance:
            r[abs(r) <= ROUNDING * abs(b)] = 0
        unit = math.ldexp(1, math.frexp(matrix.norm(r))[1] - 1)
        last = method(r / unit, min(goal, 0.5), most - iterations)
        with np.errstate(all="ignore"):
            x = x + unit * last.x
        iterations, before = iterations + last.iterations, excess


def _failure(
    name: str, last: Attempt, iterations: int, residuals: tuple[float, float], tolerance: float
) -> SolverError:
    (reason, words), remark, (residual, even) = FAILURES[last.outcome], last.remark, residuals
    if last.outcome == "not_converged" and residual > 10 and (iterations > 100 or remark):
        remark = "The residual has grown: the matrix may be singular, with b outside its range"
    if residual <= tolerance:
        remark = f"But with its rows scaled alike the residual is {even:.3g}"
    state = f"after {iterations} iterations the residual is {residual:.3g}"
    message = f"{name} {words}: {state}, for a tolerance of {tolerance:g}. {remark}"
    return SolverError(message.rstrip(". "), reason, iterations, residual)

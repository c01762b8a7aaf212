"""Iterative refinement, and the test solves that show whether factors can be trusted."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from alfven.solvers.direct.backend import singular
from alfven.solvers.entries import Csr, Vector, irregular
from alfven.solvers.rows import Rows
from alfven.solvers.solution import SolverError

BACKWARD_ERROR = 1e-13
"""The goal for |b - A x| / (|A| |x| + |b|) in each row, with the row's sum and the largest x."""
ENTRYWISE_ERROR = 1e-11
"""The limit on the componentwise backward error. Above it, columns differ widely in scale."""
MOST_REFINEMENTS = 30
SINGULAR_RESIDUAL = 1e-4
"""A backward-stable solve leaves this much of a test vector if the condition is above 1e12."""
RESCALINGS = 3
MOST_CONDITION = 0.05 / np.finfo(float).eps
"""Rounding makes a singular matrix look like one of a condition number above this."""


class Refined(NamedTuple):
    x: Vector
    r: Vector
    """The residual, in this rank's rows."""
    refinements: int
    error: float


class Refiner:
    """Iterative refinement of `substitute`, a solve for whole columns. Calls are collective."""

    def __init__(self, matrix: Rows, substitute: Callable[[Vector], Vector], name: str) -> None:
        self._matrix, self._substitute, self._name = matrix, substitute, name
        local = matrix.local
        sizes = sparse.csr_array((abs(local.data), local.indices, local.indptr), local.shape)
        self._row_sums = sizes @ np.ones((matrix.size, 1))
        self._sizes: Csr | None = None
        self.needed = False
        """Whether a solve without refinement is too inexact."""
        self._test(sizes)

    def _test(self, sizes: Csr) -> None:
        """Test solves. Each vector is weighted by the last one's |A| |x|, to undo any scaling."""
        matrix, weights = self._matrix, self._row_sums
        signs = irregular(slice(0, matrix.size), 12.9)[:, None].astype(matrix.dtype)
        for _ in range(RESCALINGS):
            b = matrix.gather(weights) * signs
            x, r, refinements, _ = self.solve(b)
            terms = sizes @ abs(x) + abs(b[matrix.own])
            self.entrywise_error = self._worst(r, terms)
            if self.entrywise_error > ENTRYWISE_ERROR:
                self._sizes = sizes
                x, r, refinements, _ = self.solve(b)
                self.entrywise_error = self._worst(r, sizes @ abs(x) + abs(b[matrix.own]))
            self.needed |= refinements > 0
            if self._worst(r, weights) <= SINGULAR_RESIDUAL:
                return
            weights = terms / self._worst(terms, self._row_sums)
        if not (condition := self._condition(sizes, weights)) < MOST_CONDITION:
            raise singular(f"to working precision, with a condition number of {condition:.0e}")

    def _condition(self, sizes: Csr, weights: Vector) -> float:
        """The scaled matrix's condition number, estimated from the growth of random vectors."""
        matrix = self._matrix
        random = np.random.default_rng(0).standard_normal((matrix.size, 4)).astype(matrix.dtype)
        with np.errstate(all="ignore"):
            growth = sizes @ abs(self._substitute(matrix.gather(weights) * random)) / weights
            return math.sqrt(sum(matrix.comm.allgather(np.sum(growth**2))) / 4)

    def solve(self, b: Vector) -> Refined:
        matrix, x, before = self._matrix, self._substitute(b), math.inf
        own = b[matrix.own]
        for refinements in range(MOST_REFINEMENTS + 1):
            with np.errstate(all="ignore"):
                r = own - matrix.local @ x
                error = strict = self._worst(r, self._row_sums * abs(x).max(axis=0) + abs(own))
                if self._sizes is not None:
                    strict = self._worst(r, self._sizes @ abs(x) + abs(own))
            if (
                strict <= BACKWARD_ERROR
                or not strict < before / 2
                or refinements == MOST_REFINEMENTS
            ):
                break
            x, before = x + self._substitute(matrix.gather(r)), strict
        if error <= BACKWARD_ERROR:
            return Refined(x, r, refinements, error)
        raise SolverError(
            f"{self._name} leaves a backward error of {error:.2g} after {refinements} refinements. "
            "The matrix is singular or nearly so, x overflows, or the factors are too inexact",
            "not converged" if math.isfinite(error) else "singular",
            refinements,
            error,
        )

    def residual(self, r: Vector, b: Vector) -> float:
        """|r| / |b| of the worst column, in the 2-norm."""
        unit = np.where(b.any(axis=0), abs(b).max(axis=0), 1)
        left = np.sum(self._matrix.comm.allgather(np.sum(abs(r / unit) ** 2, axis=0)), axis=0)
        return math.sqrt(np.max(left / np.maximum(np.sum(abs(b / unit) ** 2, axis=0), 1)))

    def _worst(self, r: Vector, scale: Vector) -> float:
        own = np.max(abs(r) / np.where(scale == 0, 1, scale), initial=0)
        return float(np.max(self._matrix.comm.allgather(own)))

"""A matrix's condition number, and the error that it leaves in a solution, from a few more solves.

Neither needs the transpose: random vectors stand in for it, as in Kenney and Laub's estimates.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from alfven.solvers.entries import Vector
from alfven.solvers.matrix import SparseMatrix

Inverse = Callable[[Vector], Vector]
"""A solve with A: takes a rank's rows of b, and returns its rows of x."""

EPSILON = float(np.finfo(float).eps)
SAMPLES = 3


class Conditioning:
    """A matrix's 2-norm condition number, good to a factor of about 5. All calls are collective."""

    def __init__(self, matrix: SparseMatrix, inverse: Inverse) -> None:
        self._matrix, self._inverse = matrix, inverse
        local, comm = matrix.local, matrix.comm
        self._sizes = sparse.csr_array((abs(local.data), local.indices, local.indptr), local.shape)
        by_rows = max(comm.allgather(self._sizes.sum(axis=1).max(initial=0)))
        by_columns = by_rows if matrix.hermitian else comm.allreduce(self._sizes.sum(axis=0)).max()
        self._inverse_norm = self._norm_of_inverse()
        self.number = math.sqrt(by_rows) * math.sqrt(by_columns) * self._inverse_norm

    def _random(self, seed: int) -> Vector:
        matrix = self._matrix
        whole = np.random.default_rng(seed).standard_normal(matrix.rows.stop)
        return whole[matrix.rows].astype(matrix.dtype)

    def _norm_of_inverse(self) -> float:
        """Inverse iteration finds 1 / |eigenvalue|, which may be far less if A is not normal.

        For a unit vector u and a random z, u . A^-1 z has the variance |A^-H u|^2.
        """
        matrix = self._matrix
        u = self._inverse(self._random(0))
        u /= matrix.norm(u)
        norm = matrix.norm(self._inverse(u))
        if matrix.hermitian:
            return norm
        samples = (self._inverse(self._random(1 + k)) for k in range(SAMPLES))
        shares = [abs(matrix.comm.allreduce(np.vdot(u, y))) for y in samples]
        return max(norm, math.hypot(*shares) / math.sqrt(SAMPLES))

    def error(self, b: Vector, x: Vector, factorised: bool) -> float:
        """An estimated bound on |x - A^-1 b| / |x|, with the rounding of A and b counted."""
        matrix = self._matrix
        if (size := matrix.norm(x)) == 0:
            return 0.0
        r = b - matrix.multiply(x)
        rounding = EPSILON * (self._sizes @ abs(matrix.gather(x)) + abs(b))
        bound = self._inverse_norm * matrix.norm(abs(r) + rounding)
        if factorised:  # More solves are cheap, and show what the scales of the rows overstate.
            shaken = (rounding * self._random(k) for k in range(SAMPLES))
            changes = [
                matrix.norm(self._inverse(v)) for v in (r, rounding.astype(r.dtype), *shaken)
            ]
            bound = min(bound, 3 * max(changes))
        return max(bound / size, EPSILON)

"""Block LU of a block-tridiagonal matrix with the blocks L_i, A_i and U_i in row i:

    D_i = A_i - L_i G_(i-1)           G_i = D_i^-1 U_i
    y_i = D_i^-1 (b_i - L_i y_(i-1))  x_i = y_i - G_i x_(i+1)

A solve streams L, the factors of D, and G once. It pivots only within blocks, so the caller must
check the backward error.
"""

from itertools import pairwise

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from alfven.errors import InputError
from alfven.solvers.direct.backend import check_memory, singular
from alfven.solvers.entries import Csr, Vector
from alfven.solvers.rows import Rows


def block_size_of(matrix: Rows, given: int | None) -> int:
    """The least block size that fits and divides the matrix, or else the bandwidth."""
    (first, last), rows = matrix.reach(), np.arange(matrix.size)

    def outside(size: int) -> Vector:
        return np.asarray((rows // size - first // size > 1) | (last // size - rows // size > 1))

    if given is None:
        band = max(int((rows - first).max()), int((last - rows).max()), 1)
        sizes = (size for size in range((band + 1) // 2, band) if matrix.size % size == 0)
        return next((size for size in sizes if not outside(size).any()), band)
    if (wrong := outside(given)).any():
        problem = f"row {np.argmax(wrong)} (counted from 0) reaches beyond the neighbouring blocks"
        raise InputError(f"is not block-tridiagonal with blocks of {given}: {problem}", "matrix")
    return given


class BlockLu:
    def __init__(self, matrix: Csr, size: int) -> None:
        rows = matrix.shape[0]
        self._size = size = min(size, rows)
        check_memory("block-lu", 3 * rows * size * matrix.dtype.itemsize)
        self._spans = [slice(*ends) for ends in pairwise([*range(0, rows, size), rows])]
        self._getrs, getrf = get_lapack_funcs(("getrs", "getrf"), dtype=matrix.dtype)
        self._gemm = get_blas_funcs("gemm", dtype=matrix.dtype)
        # In one piece, which the system can give as huge pages.
        self._store = np.zeros(3 * rows * size, matrix.dtype)
        self.bytes = self._store.nbytes
        self._blocks: list[tuple[Vector, Vector, Vector, Vector]] = []
        for i, span in enumerate(self._spans):
            lower, diagonal, upper = self._block_row(matrix, span, size)
            if i > 0:
                self._gemm(-1, lower, self._blocks[-1][3], 1, diagonal, overwrite_c=True)
            _, pivots, info = getrf(diagonal, overwrite_a=True)
            if info > 0:
                raise singular(f"block {i} has no pivot")
            if upper.size:
                self._getrs(diagonal, pivots, upper, overwrite_b=True)
            self._blocks.append((lower, diagonal, pivots, upper))
        self._pivots = np.concatenate([pivots for _, _, pivots, _ in self._blocks], dtype=np.int32)

    def _block_row(self, matrix: Csr, span: slice, size: int) -> tuple[Vector, Vector, Vector]:
        """One block row, dense and in column order, which LAPACK can work on in place."""
        left, right = max(span.start - size, 0), min(span.stop + size, matrix.shape[0])
        height, offset = span.stop - span.start, 3 * span.start * size
        panel = self._store[offset : offset + height * (right - left)].reshape(-1, height).T
        panel[...] = matrix[span, left:right].toarray()
        lower, diagonal, upper = np.split(panel, [span.start - left, span.stop - left], axis=1)
        return lower, diagonal, upper

    def solve(self, b: Vector) -> Vector:
        from alfven.native import core

        if b.shape[1] == 1:
            x = b.copy()
            core.block_sweeps(self._store, self._pivots, self._size, x.ravel())
            return x
        parts = [np.array(b[span], order="F") for span in self._spans]
        for i, (lower, diagonal, pivots, _) in enumerate(self._blocks):
            if i > 0:
                self._gemm(-1, lower, parts[i - 1], 1, parts[i], overwrite_c=True)
            self._getrs(diagonal, pivots, parts[i], overwrite_b=True)
        for i in range(len(parts) - 2, -1, -1):
            self._gemm(-1, self._blocks[i][3], parts[i + 1], 1, parts[i], overwrite_c=True)
        return np.concatenate(parts)

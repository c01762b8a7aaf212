"""Back ends that work on rank 0 alone, over SciPy's LAPACK and SuperLU."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from scipy import sparse
from scipy.linalg import get_lapack_funcs
from scipy.sparse.linalg import splu

from alfven.parallel.collective import on_root
from alfven.solvers.direct.backend import check_memory, singular
from alfven.solvers.entries import Csr, Vector
from alfven.solvers.rows import Rows

CHUNK = 1 << 22
"""The number of entries that are placed in the band at a time."""


class SerialFactors(Protocol):
    bytes: int

    def solve(self, b: Vector) -> Vector: ...


class OnRoot:
    def __init__(self, factorise: Callable[[Csr], SerialFactors]) -> None:
        self._factorise = factorise
        self._factors: list[SerialFactors] = []
        self.facts: dict[str, Any] = {}

    def factor(self, matrix: Rows) -> None:
        self._comm, whole = matrix.comm, matrix.on_root()
        self._factors.clear()

        def work() -> int:
            self._factors.append(self._factorise(whole))
            return self._factors[0].bytes

        self.facts = {"bytes": on_root(self._comm, work), "working_ranks": 1}

    def solve(self, b: Vector) -> Vector:
        if self._comm.size == 1:
            return self._factors[0].solve(b)
        return on_root(self._comm, lambda: self._factors[0].solve(b))


def fill_band(band: Vector, rows: Csr, first_row: int, diagonal: int) -> None:
    """Fill LAPACK's band storage: entry (i, j) goes to band[diagonal + i - j, j]."""
    height = max(1, CHUNK * rows.shape[0] // max(rows.nnz, 1))
    for top in range(0, rows.shape[0], height):
        part = rows[top : top + height].tocoo()
        band[diagonal + first_row + top + part.row - part.col, part.col] = part.data


class BandedLu:
    """LAPACK's banded LU, with partial pivoting over the whole band."""

    def __init__(self, matrix: Csr, below: int, above: int) -> None:
        shape = 2 * below + above + 1, matrix.shape[0]
        self.bytes = shape[0] * shape[1] * matrix.dtype.itemsize
        check_memory("banded", self.bytes)
        band = np.zeros(shape, matrix.dtype, order="F")
        fill_band(band, matrix, 0, below + above)
        gbtrf, self._gbtrs = get_lapack_funcs(("gbtrf", "gbtrs"), (band,))
        self._band, self._pivots, info = gbtrf(band, below, above, overwrite_ab=True)
        if info > 0:
            raise singular(f"column {info - 1} (counted from 0) has no pivot")
        self._widths = below, above

    def solve(self, b: Vector) -> Vector:
        return np.asarray(self._gbtrs(self._band, *self._widths, b, self._pivots)[0])


class SuperLu:
    def __init__(self, matrix: Csr) -> None:
        try:
            factors = splu(sparse.csc_array(matrix))
        except RuntimeError as error:
            raise singular(f"SuperLU says: {error}") from None
        self.solve = factors.solve
        self.bytes = factors.nnz * (matrix.dtype.itemsize + 4)

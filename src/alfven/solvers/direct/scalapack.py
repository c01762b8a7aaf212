"""ScaLAPACK's banded LU, PxGBTRF and PxGBTRS. Each rank holds one run of the band's columns."""

import ctypes
import math
from typing import Any

import numpy as np
from scipy import sparse

from alfven.errors import InputError, RunError
from alfven.parallel.collective import on_each
from alfven.solvers.direct.backend import check_memory, load, singular
from alfven.solvers.direct.serial import fill_band
from alfven.solvers.entries import Vector
from alfven.solvers.rows import Rows

BY_COLUMNS, BY_ROWS = 501, 502
"""The types of the band's descriptor and of the right-hand sides'."""


def split_columns(size: int, band: int, ranks: int) -> tuple[int, int]:
    """How many ranks can each have more columns than the band is wide, and how many columns."""
    for working in range(min(ranks, size // band), 1, -1):
        columns = math.ceil(size / working)
        if size - (working - 1) * columns > band:
            return working, columns
    return 1, max(size, band)


class Scalapack:
    def __init__(self) -> None:
        self._library = load("scalapack", "ScaLAPACK")
        self._context = np.array([-1], np.int32)
        self.facts: dict[str, Any] = {}

    def _call(self, name: str, *arguments: Any) -> None:
        """Call a Fortran routine: all arguments by address, and then the length of each string."""
        held = [np.array(x, np.int32) if isinstance(x, int | list) else x for x in arguments]
        addresses = [x if isinstance(x, bytes) else ctypes.c_void_p(x.ctypes.data) for x in held]
        lengths = [ctypes.c_size_t(len(x)) for x in held if isinstance(x, bytes)]
        self._library[f"{name}_"](*addresses, *lengths)

    def factor(self, matrix: Rows) -> None:
        self.close()
        self._comm, comm, size = matrix.comm, matrix.comm, matrix.size
        below, above = (max(width, 1) for width in matrix.bandwidths())
        band = below + above
        working, run = split_columns(size, band + 1, comm.size)
        height, fill = 2 * band + 1, (run + above) * band + 6 * band * (below + 2 * above)
        if max(height * run, fill) >= 2**31:
            raise InputError("counts a rank's numbers in 32 bits. Use more ranks", "scalapack")
        own_bytes = (height * run + fill) * matrix.dtype.itemsize
        on_each(comm, lambda: check_memory("scalapack", own_bytes))
        self._working, self._letter = comm.rank < working, "z" if matrix.dtype.kind == "c" else "d"
        self._own = slice(min(comm.rank * run, size), min((comm.rank + 1) * run, size))
        self._sizes = size, below, above, run
        self._band = np.zeros((height, run * self._working), matrix.dtype, order="F")
        pieces = [_columns(matrix, rank * run, run) for rank in range(comm.size)]
        for first_row, rows in comm.alltoall(pieces):
            fill_band(self._band, rows, first_row - self._own.start, below + 2 * above)

        self._context[0], info = comm.py2f(), np.zeros(1, np.int32)
        self._call("blacs_gridinit", self._context, b"R", 1, working)
        if self._working:
            self._descriptor = [BY_COLUMNS, int(self._context[0]), size, run, 0, height, 0]
            self._pivots = np.zeros(run + 2 * band, np.int32)
            self._fill = np.zeros(fill, matrix.dtype)
            factors = self._band, 1, self._descriptor, self._pivots, self._fill, len(self._fill)
            work = np.zeros(1, matrix.dtype)
            self._call(f"p{self._letter}gbtrf", size, below, above, *factors, work, 1, info)
        self._check(int(info[0]))
        self.facts = {"bytes": working * own_bytes, "working_ranks": working}

    def solve(self, b: Vector) -> Vector:
        (size, below, above, run), count = self._sizes, b.shape[1]
        x, info = np.zeros((run, count), b.dtype, order="F"), np.zeros(1, np.int32)
        own = x[: self._own.stop - self._own.start]
        if self._working:
            own[...] = b[self._own]
            work = np.zeros(count * (run + 2 * below + 4 * above), b.dtype)
            self._call(
                f"p{self._letter}gbtrs",
                *(b"N", size, below, above, count, self._band, 1, self._descriptor, self._pivots),
                *(x, 1, [BY_ROWS, int(self._context[0]), size, run, 0, run, 0]),
                *(self._fill, len(self._fill), work, len(work), info),
            )
        self._check(int(info[0]))
        return np.concatenate(self._comm.allgather(own))

    def close(self) -> None:
        if self._context[0] >= 0:
            self._call("blacs_gridexit", self._context)
        self._context[0] = -1

    def _check(self, info: int) -> None:
        codes = self._comm.allgather(info)
        if min(codes) < 0:
            raise RunError(f"ScaLAPACK says INFO = {min(codes)}")
        if max(codes) > 0:
            raise singular(f"ScaLAPACK says INFO = {max(codes)}")


def _columns(matrix: Rows, first: int, count: int) -> tuple[int, Any]:
    """What this rank has of these columns, without empty rows before and after."""
    part = sparse.csr_array(matrix.local[:, first : first + count])
    filled = np.flatnonzero(np.diff(part.indptr))
    top, bottom = (int(filled[0]), int(filled[-1]) + 1) if len(filled) else (0, 0)
    return matrix.own.start + top, part[top:bottom]

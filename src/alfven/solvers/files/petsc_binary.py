"""PETSc's binary files: big-endian matrices and vectors, one after another.

A file does not say whether its build was real or complex. So the values are
taken to be those after which the file ends, or the next object begins.
"""

import os
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from alfven.errors import InputError
from alfven.solvers.files.room import check_room

VECTOR, MATRIX = 1211214, 1211216
CLASSES = range(1211211, 1211226)
DENSE = -1


def recognises(head: bytes) -> bool:
    return _integers(head) is not None


def has_vector(file: IO[bytes]) -> bool:
    return _find(file, VECTOR) is not None


def read(file: IO[bytes], vector: bool) -> Any:
    """The first vector or the first matrix."""
    if (found := _find(file, VECTOR if vector else MATRIX)) is None:
        raise InputError(f"is a file of PETSc's that holds no {'vector' if vector else 'matrix'}")
    shape, count, integer, scalar = found
    if vector or count == DENSE:
        return _take(file, scalar, int(np.prod(shape))).reshape(shape)
    lengths, columns = _take(file, integer, shape[0]), _take(file, integer, count)
    if lengths.min(initial=0) < 0 or lengths.sum() != count:
        raise InputError(f"is damaged: its rows do not add up to {count:,} entries")
    starts = np.concatenate([[0], np.cumsum(lengths)])
    return sparse.csr_array((_take(file, scalar, count), columns, starts), shape)


def _integers(head: bytes) -> np.dtype[Any] | None:
    """The type of the integers, if an object begins here."""
    sizes = [
        size for size in (4, 8) if len(head) >= size and int.from_bytes(head[:size]) in CLASSES
    ]
    return np.dtype(f">i{sizes[0]}") if sizes else None


def _find(file: IO[bytes], wanted: int) -> tuple[tuple[int, ...], int, Any, Any] | None:
    """Leaves the file after that object's header."""
    end, start = file.seek(0, os.SEEK_END), 0
    while start < end and (integer := _integers(_eight(file, start))) is not None:
        file.seek(start)
        kind = int(_take(file, integer, 1)[0])
        if kind not in (VECTOR, MATRIX):
            return None
        header = _take(file, integer, 1 if kind == VECTOR else 3).tolist()
        rows, columns, count = header if kind == MATRIX else (*header, 1, DENSE)
        values = rows * columns if count == DENSE else count
        check_room(rows, columns, values)
        body = file.tell()
        first = body + (0 if count == DENSE else (rows + count) * integer.itemsize)
        scalar = _scalar(file, first, values, end)
        if kind == wanted:
            file.seek(body)
            return tuple(header[:2]), count, integer, scalar
        start = first + values * scalar.itemsize
    return None


def _scalar(file: IO[bytes], first: int, count: int, end: int) -> np.dtype[Any]:
    for scalar in map(np.dtype, (">f8", ">c16")):
        last = first + count * scalar.itemsize
        if last == end or (last < end and recognises(_eight(file, last))):
            return scalar
    raise InputError(
        f"is truncated, or not of double precision: {max(end - first, 0):,} bytes are left for "
        f"{count:,} values"
    )


def _eight(file: IO[bytes], place: int) -> bytes:
    file.seek(place)
    return file.read(8)


def _take(file: IO[bytes], kind: np.dtype[Any], count: int) -> NDArray[Any]:
    data = file.read(count * kind.itemsize)
    if len(data) < count * kind.itemsize:
        raise InputError("is truncated: it ends within a header")
    return np.frombuffer(data, kind).astype(kind.newbyteorder("="))

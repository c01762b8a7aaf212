"""PETSc's binary files: big-endian matrices and vectors, one after another.

A file does not say what the scalars of its build were. So their size is taken to be that after
which the file ends, or the next object begins, and their bits tell the types of one size apart.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from alfven.errors import InputError
from alfven.solvers.files.petsc_scalars import is_quadruple, is_single_complex
from alfven.solvers.files.room import check_room

VECTOR, MATRIX = 1211214, 1211216
CLASSES = range(1211211, 1211226)
DENSE = -1
SAMPLED_VALUES = 2**16


class Stored(NamedTuple):
    """A matrix or a vector. `body` is the place in the file where its header ends."""

    kind: int
    shape: tuple[int, ...]
    entries: int
    integer: np.dtype[Any]
    body: int
    value_size: int
    sample: bytes
    """The bytes of its first values, from which their type is told."""


def recognises(head: bytes) -> bool:
    return _integers(head) is not None


def has_vector(file: IO[bytes]) -> bool:
    return any(one.kind == VECTOR for one in _objects(file))


def read(file: IO[bytes], vector: bool) -> Any:
    """The first vector or the first matrix."""
    wanted = VECTOR if vector else MATRIX
    if (found := next((one for one in _objects(file) if one.kind == wanted), None)) is None:
        raise InputError(f"is a file of PETSc's that holds no {'vector' if vector else 'matrix'}")
    _, shape, count, integer, body, size, _ = found
    scalar = _scalar(file, size)
    file.seek(body)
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


def _objects(file: IO[bytes]) -> Iterator[Stored]:
    end, start = file.seek(0, os.SEEK_END), 0
    while start < end and (integer := _integers(_eight(file, start))) is not None:
        file.seek(start)
        kind = int(_take(file, integer, 1)[0])
        if kind not in (VECTOR, MATRIX):
            return
        header = _take(file, integer, 1 if kind == VECTOR else 3).tolist()
        rows, columns, count = header if kind == MATRIX else (*header, 1, DENSE)
        values = rows * columns if count == DENSE else count
        check_room(rows, columns, values)
        body = file.tell()
        first = body + (0 if count == DENSE else (rows + count) * integer.itemsize)
        size = _value_size(file, first, values, end)
        file.seek(first)
        sample = file.read(size * min(values, SAMPLED_VALUES))
        yield Stored(kind, tuple(header[:2]), count, integer, body, size, sample)
        start = first + values * size


def _value_size(file: IO[bytes], first: int, count: int, end: int) -> int:
    for size in (8, 16):
        last = first + count * size
        if last == end or (last < end and recognises(_eight(file, last))):
            return size
    raise InputError(
        f"is truncated, or not of double precision: {max(end - first, 0):,} bytes are left for "
        f"{count:,} values"
    )


def _scalar(file: IO[bytes], size: int) -> np.dtype[Any]:
    """The type of the file's scalars, judged from its matrix and its vector together."""
    samples = []
    with suppress(InputError):  # a later object may be damaged
        for one in islice(_objects(file), 2):
            samples += [one.sample] * (one.value_size == size)
    if size == 8:
        return np.dtype(">c8" if is_single_complex(b"".join(samples)) else ">f8")
    if is_quadruple(b"".join(samples)):
        raise InputError("is of quadruple precision. Write it in double, or as Matrix Market")
    return np.dtype(">c16")


def _eight(file: IO[bytes], place: int) -> bytes:
    file.seek(place)
    return file.read(8)


def _take(file: IO[bytes], kind: np.dtype[Any], count: int) -> NDArray[Any]:
    data = file.read(count * kind.itemsize)
    if len(data) < count * kind.itemsize:
        raise InputError("is truncated: it ends within a header")
    return np.frombuffer(data, kind).astype(kind.newbyteorder("="))

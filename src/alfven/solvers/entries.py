"""Users' matrices and vectors, checked and brought to the one form that the solvers take."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import xxhash
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from alfven.array_types import Floats
from alfven.errors import InputError

if TYPE_CHECKING:
    from mpi4py import MPI

Vector: TypeAlias = NDArray[Any]
"""An array of float64 or complex128."""
Csr: TypeAlias = Any
"""A `scipy.sparse.csr_array` of float64 or complex128, with sorted columns and no duplicates."""

SIZE_LIMIT = 2**31 - 1
"""The limit on the rows of a matrix, and on the entries that one rank holds."""


def as_numbers(values: ArrayLike, name: str) -> Vector:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("must be an array of numbers, with rows of one length", name) from None
    return np.asarray(array, scalar_type(array.dtype, name), order="C")


def scalar_type(dtype: np.dtype[Any], name: str) -> type:
    if dtype.kind not in "biufc":
        raise InputError(f"must be an array of numbers, not of {dtype.name}", name)
    return np.complex128 if dtype.kind == "c" else np.float64


def as_vector(values: ArrayLike, name: str) -> Vector:
    vector = as_numbers(values, name)
    if vector.ndim != 1 and vector.shape[1:] != (1,):
        raise InputError(f"must be one vector, but has the shape {vector.shape}", name)
    return vector.ravel()


def check_finite(vector: Vector, name: str) -> None:
    if not (finite := np.isfinite(vector)).all():
        place = int(np.argmin(finite))
        raise InputError(f"is {vector[place]} at index {place}; all must be finite", name)


def check_shape(rows: int, columns: int) -> None:
    if rows != columns or rows == 0:
        raise InputError(f"must be square and not empty, but is {rows} x {columns}", "matrix")
    if rows > SIZE_LIMIT:
        raise InputError(f"has {rows:,} rows, and the limit is {SIZE_LIMIT:,}", "matrix")


def as_csr(matrix: Any) -> Csr:
    """A copy of any SciPy sparse matrix or 2-D array."""
    if not sparse.issparse(matrix):
        matrix = as_numbers(matrix, "matrix")
    if matrix.ndim != 2:
        raise InputError(f"must have two axes, but has the shape {matrix.shape}", "matrix")
    if max(matrix.shape) > SIZE_LIMIT:
        check_shape(*matrix.shape)
    if hasattr(matrix, "check_format"):
        try:
            matrix.check_format(full_check=True)
        except ValueError as error:
            raise InputError(f"is malformed: {error}", "matrix") from None
    rows = sparse.csr_array(matrix.astype(scalar_type(matrix.dtype, "matrix"), copy=True))
    rows.sum_duplicates()
    return rows


def check_entries(rows: Csr, first_row: int) -> None:
    if rows.nnz > SIZE_LIMIT:
        problem = f"has {rows.nnz:,} entries on one rank, and the limit is {SIZE_LIMIT:,}"
        raise InputError(f"{problem}. Use more ranks", "matrix")
    if not (finite := np.isfinite(rows.data)).all():
        place = int(np.argmin(finite))
        row = first_row + int(np.searchsorted(rows.indptr, place, "right")) - 1
        where = f"row {row}, column {rows.indices[place]} (counted from 0)"
        raise InputError(f"is {rows.data[place]} in {where}; all must be finite", "matrix")


def check_alike(comm: MPI.Intracomm, arrays: list[Vector] | None, name: str, cure: str) -> None:
    """Refuse arrays that ranks give whole, unless they are the same on all that give them."""
    if comm.size > 1:
        digest = arrays and tuple(xxhash.xxh3_64_intdigest(array.data) for array in arrays)
        if len(set(comm.allgather(digest)) - {None}) > 1:
            raise InputError(f"differs between the ranks. {cure}", name)


def irregular(rows: slice, speed: float) -> Floats:
    """Pseudo-random numbers between -1 and 1, which depend on the row alone."""
    return 2 * (np.sin(speed * np.arange(rows.start + 1, rows.stop + 1)) * 43758.5453 % 1) - 1


def doubles(values: Vector) -> Floats:
    """A view as doubles for the C++ core: real and imaginary parts alternate."""
    return values.view(np.float64)

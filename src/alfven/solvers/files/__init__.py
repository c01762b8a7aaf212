"""Matrices and vectors in files. A format is recognised by content, gzipped or not."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from alfven.case.packed import check_gzip
from alfven.errors import InputError
from alfven.output.files import write_atomically
from alfven.solvers.entries import Csr, Vector, as_csr, as_vector, check_finite, check_shape
from alfven.solvers.files import market, numpy_files, petsc_binary

SUFFIXES = (".mtx", ".mm", ".mtx.gz", ".npy")


def read_matrix(path: str | os.PathLike[str]) -> Csr:
    """A square matrix, from Matrix Market, PETSc's binary format, `.npz` or `.npy`."""
    with _opened(Path(path)) as file:
        matrix = _read(file, vector=False)
        if matrix.ndim == 2:
            check_shape(*matrix.shape)
        return as_csr(matrix)


def read_vector(path: str | os.PathLike[str]) -> Vector:
    """A vector, from any format of `read_matrix` or from text with a number on each line."""
    with _opened(Path(path)) as file:
        values = _read(file, vector=True)
        if values.ndim == 2 and 1 not in values.shape:
            raise InputError("must hold one vector, but is {} x {}".format(*values.shape))
        dense = values.toarray() if sparse.issparse(values) else values
        vector = as_vector(dense.ravel() if dense.ndim == 2 else dense, "vector")
        check_finite(vector, "vector")
        return vector


def holds_right_side(path: Path) -> bool:
    """Whether a vector follows the matrix, as is the custom in PETSc's files."""
    if not path.is_file():  # A pipe can be read only once.
        return False
    with _opened(path) as file:
        return petsc_binary.recognises(_peek(file)) and petsc_binary.has_vector(file)


def check_output(path: Path) -> None:
    if not path.name.lower().endswith(SUFFIXES):
        raise InputError(f"must end in one of {', '.join(SUFFIXES)}", file=str(path))
    if path.is_dir():
        raise InputError("is a folder", file=str(path))
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise InputError("its folder does not exist, or cannot be written", file=str(path))


def write_vector(path: str | os.PathLike[str], x: ArrayLike) -> None:
    """Write a vector as Matrix Market or `.npy`, by the extension. Every digit is kept."""
    path, vector, content = Path(path), as_vector(x, "x"), io.BytesIO()
    check_output(path)
    if path.suffix.lower() == ".npy":
        np.save(content, vector)
    else:
        market.write(content, vector)
    data = content.getvalue()
    write_atomically(path, gzip.compress(data, 6) if path.suffix.lower() == ".gz" else data)


def _read(file: IO[bytes], vector: bool) -> Any:
    head = _peek(file)
    if not head:
        raise InputError("is empty")
    if petsc_binary.recognises(head):
        return petsc_binary.read(file, vector)
    if numpy_files.recognises(head):
        return numpy_files.read(file, head)
    return market.read(file, plain=vector)


def _peek(file: IO[bytes]) -> bytes:
    head = file.read(8)
    file.seek(0)
    return head


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as raw:
            file: Any = raw if raw.seekable() else io.BytesIO(raw.read())
            if _peek(file).startswith(b"\x1f\x8b"):
                check_gzip(file)
                file = gzip.GzipFile(fileobj=file)
            yield file
    except InputError as error:
        error.file = str(path)
        raise
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError(f"is truncated or damaged: {error}", file=str(path)) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", file=str(path)) from None

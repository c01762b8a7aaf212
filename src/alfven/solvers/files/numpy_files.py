"""SciPy's sparse `.npz`, and NumPy's arrays. Nothing is unpickled."""

import zipfile
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from scipy import sparse

from alfven.case.packed import check_zip
from alfven.errors import InputError
from alfven.solvers.files.room import check_room


def recognises(head: bytes) -> bool:
    return head.startswith((b"PK\3\4", b"\x93NUMPY"))


def read(file: IO[bytes], head: bytes) -> Any:
    try:
        return _archive(file) if head.startswith(b"PK") else np.load(file, allow_pickle=False)
    except InputError:
        raise
    except (
        ValueError,
        KeyError,
        TypeError,
        NotImplementedError,
        MemoryError,
        SyntaxError,
        TokenError,
    ) as error:
        raise InputError(f"is truncated, damaged or not of numbers: {error}") from None


def _archive(file: IO[bytes]) -> Any:
    check_zip(file, "Save it with compressed=False, or with numpy.savez")
    members = zipfile.ZipFile(file).infolist()
    if not all(member.filename.endswith(".npy") for member in members):
        raise InputError("is a ZIP archive, but not of NumPy's. Unpack it")
    unpacked = sum(member.file_size for member in members)
    file.seek(0)
    archive = np.load(file, allow_pickle=False)
    if "format" not in archive:
        if len(archive) != 1:
            raise InputError("holds neither one array nor a matrix of scipy.sparse.save_npz")
        check_room(0, 0, unpacked // 8)
        return np.asarray(archive[archive.files[0]])
    rows, columns = [*archive["shape"].tolist(), 1][:2]
    check_room(rows, columns, unpacked // 12)
    file.seek(0)
    return sparse.load_npz(file)

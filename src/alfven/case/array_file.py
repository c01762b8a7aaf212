"""The named arrays of a NumPy archive, an HDF5 file or a netCDF file."""

import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from alfven.case.formula import Array
from alfven.errors import InputError

MOST_BYTES = 2 << 30
"""Of an array in double precision; also of an unpacked archive and of a classic netCDF file."""

SAVEZ = "Write it with numpy.savez(name, x=x, y=y, value=value)"

Format = Literal["npz", "HDF5", "netCDF"]

_SUFFIXES: dict[str, Format] = {".npz": "npz", ".h5": "HDF5", ".hdf5": "HDF5", ".nc": "netCDF"}
_PACKING = ("_FillValue", "missing_value", "scale_factor", "add_offset")
_UNWRITTEN = 9.969209968386869e36
"""What netCDF leaves where nothing was written."""
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OSError, EOFError),
    *(ValueError, TypeError, LookupError, OverflowError, RuntimeError, MemoryError),
)


@dataclass(frozen=True)
class Stored:
    name: str
    data: Any
    """An array, or a data set that is read when indexed."""
    dimensions: tuple[str, ...] = ()
    """Empty unless the file names them all."""
    attributes: Mapping[str, Any] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape or ())

    def read(self) -> Array:
        if 8 * math.prod(self.shape) > MOST_BYTES:
            raise InputError(f"{self.name} holds over {MOST_BYTES >> 30} GB. Use a coarser grid")
        if self.data.dtype.kind not in "fiub" or not np.isfinite(raw := self.data[...]).all():
            raise InputError(f"{self.name} must hold finite real numbers only")
        marks = [_UNWRITTEN, *(m for key in _PACKING[:2] for m in self._numbers(key))]
        if any((raw == mark).any() for mark in marks):
            raise InputError(f"{self.name} has missing values. Fill them in, or cut them off")
        values = np.array(raw, dtype=np.float64)
        values *= math.prod(self._numbers("scale_factor"))
        values += sum(self._numbers("add_offset"))
        return values

    def _numbers(self, key: str) -> Array:
        return np.asarray(self.attributes.get(key, ()), dtype=np.float64).ravel()


def format_of(path: Path) -> Format | None:
    """None for text. A netCDF-4 file is HDF5."""
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"CDF\x05":
        raise InputError("is netCDF in the CDF-5 format. Convert it with nccopy -k nc4")
    if start in (b"CDF\x01", b"CDF\x02"):
        return "netCDF"
    return "HDF5" if start == b"\x89HDF" else _SUFFIXES.get(path.suffix.lower())


@contextmanager
def open_arrays(path: Path, kind: Format) -> Iterator[dict[str, Stored]]:
    """By name, or by path within HDF5 groups. They can be read until the block ends."""
    try:
        with {"npz": _archive, "HDF5": _hdf5, "netCDF": _netcdf}[kind](path) as arrays:
            yield {array.name: array for array in arrays}
    except InputError:
        raise
    except _DAMAGE:
        if kind == "npz":
            raise InputError(f"is not a sound archive of arrays of numbers. {SAVEZ}") from None
        raise InputError(f"is not a sound {kind} file. Copy or write it again") from None


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"holds over {MOST_BYTES >> 30} GB. Use a coarser grid")


@contextmanager
def _archive(path: Path) -> Iterator[list[Stored]]:
    with zipfile.ZipFile(path) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
    with np.load(path, allow_pickle=False) as file:
        yield [Stored(name, np.asarray(file[name])) for name in file]


@contextmanager
def _netcdf(path: Path) -> Iterator[list[Stored]]:
    from scipy.io import netcdf_file

    _check_size(path.stat().st_size)
    with path.open("rb") as stream, netcdf_file(stream, mmap=False) as file:
        yield [
            Stored(name, v.data, v.dimensions, {k: getattr(v, k, ()) for k in _PACKING})
            for name, v in file.variables.items()
        ]


@contextmanager
def _hdf5(path: Path) -> Iterator[list[Stored]]:
    import h5py

    arrays = []

    def note(name: str, item: Any) -> None:
        # netCDF-4 keeps an empty data set for each dimension that has no coordinates.
        if isinstance(item, h5py.Dataset) and "not a netCDF var" not in str(item.attrs.get("NAME")):
            labels = [_leaf(axis[0].name) if len(axis) else axis.label for axis in item.dims]
            if item.is_scale and labels == [""]:
                labels = [_leaf(name)]
            arrays.append(Stored(name, item, tuple(labels) if all(labels) else (), item.attrs))

    with h5py.File(path, "r", locking=False) as file:
        file.visititems(note)
        yield arrays


def _leaf(name: str) -> str:
    return name.rpartition("/")[2]

"""The named arrays of a NumPy archive, or of an HDF5 or netCDF file as xarray reads it."""

import math
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import Any, Literal

import numpy as np

from alfven.array_types import Floats
from alfven.case.packed import MOST_UNPACKED, check_zip
from alfven.case.title import Title
from alfven.case.units import parse_unit
from alfven.errors import InputError

SAVEZ = "Write it with numpy.savez(name, x=x, y=y, value=value)"

Format = Literal["npz", "HDF5", "netCDF", "xlsx"]

_SUFFIXES: dict[str, Format] = {".npz": "npz", ".h5": "HDF5", ".hdf5": "HDF5", ".nc": "netCDF"}
_SUFFIXES |= {".xlsx": "xlsx", ".xlsm": "xlsx"}
_COARSER = "Use a coarser grid"
_CURES = {
    "npz": f"is not a sound archive of arrays of numbers. {SAVEZ}",
    "netCDF": "is not a sound netCDF file. Copy or write it again",
    "HDF5": "is not a sound HDF5 file that xarray can open. Copy or write it again. If an array "
    "has dimension scales, it needs one for every axis, in its own group or one above",
}
_UNWRITTEN = 9.969209968386869e36
"""What netCDF leaves where nothing was written."""
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OSError, EOFError, SyntaxError, TokenError),
    *(ValueError, TypeError, LookupError, OverflowError, RuntimeError, MemoryError),
)


@dataclass(frozen=True)
class Stored:
    name: str
    shape: tuple[int, ...]
    load: Callable[[], Any]
    dimensions: tuple[str, ...] = ()
    """The names of the array's dimensions. Empty unless the file names them all."""
    unit: str = ""
    """The unit that the array's attributes give."""

    @property
    def title(self) -> Title:
        return Title.of(self.name.rpartition("/")[2], self.unit)

    def read(self) -> Floats:
        _check_size(self.name, 8 * math.prod(self.shape))
        if (values := self.load()).dtype.kind not in "fiub" or np.isinf(values).any():
            raise InputError(f"{self.name} must hold finite real numbers only")
        if np.isnan(values).any() or (values == _UNWRITTEN).any():
            raise InputError(f"{self.name} has missing values. Fill them in, or cut them off")
        return np.asarray(values, dtype=np.float64)


def format_of(path: Path) -> Format | None:
    """The file's array format, or None for text. A netCDF-4 file counts as HDF5."""
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"CDF\x05":
        raise InputError("is netCDF in the CDF-5 format. Convert it with nccopy -k nc4")
    if start in (b"CDF\x01", b"CDF\x02"):
        return "netCDF"
    return "HDF5" if start == b"\x89HDF" else _SUFFIXES.get(path.suffix.lower())


@contextmanager
def open_arrays(path: Path, kind: Format) -> Iterator[dict[str, Stored]]:
    """The file's arrays, by name or HDF5 path. They can be read until the block ends."""
    try:
        with ExitStack() as files, warnings.catch_warnings(action="ignore"):
            arrays = _archive(path, files) if kind == "npz" else _datasets(path, kind, files)
            yield {array.name: array for array in arrays}
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(_CURES[kind]) from None


def _check_size(what: str, size: int) -> None:
    if size > MOST_UNPACKED:
        raise InputError(f"{what} holds over {MOST_UNPACKED >> 30} GB. {_COARSER}")


def _archive(path: Path, files: ExitStack) -> Iterator[Stored]:
    _check_size("the archive", path.stat().st_size)
    check_zip(path, _COARSER)
    for name, array in files.enter_context(np.load(path, allow_pickle=False)).items():
        yield Stored(name, np.shape(array), partial(np.asarray, array))


def _stores(path: Path, kind: Format, files: ExitStack) -> Iterator[tuple[str, Any]]:
    """The file's groups as xarray's stores. Its datasets would read coordinates of any size."""
    import xarray as xr

    backends: Any = xr.backends
    file = files.enter_context(path.open("rb"))  # HDF5 then takes no lock, which Lustre may refuse.
    if kind == "netCDF":
        _check_size("the file", path.stat().st_size)
        yield "", files.enter_context(backends.ScipyDataStore(file))
        return
    import h5netcdf

    root = h5netcdf.File(file, "r", phony_dims="access", decode_vlen_strings=True)
    for group in _with_subgroups(files.enter_context(root)):
        yield group.name, backends.H5NetCDFStore(group, mode="r")


def _with_subgroups(group: Any) -> Iterator[Any]:
    yield group
    for child in group.groups.values():
        yield from _with_subgroups(child)


def _datasets(path: Path, kind: Format, files: ExitStack) -> Iterator[Stored]:
    """The file's variables, opened lazily: no array is read before its size is checked."""
    for group, store in _stores(path, kind, files):
        for leaf, variable in store.get_variables().items():
            name = f"{group}/{leaf}".lstrip("/")
            attributes = {key.lower(): value for key, value in variable.attrs.items()}
            labels = np.atleast_1d(attributes.get("dimension_labels", variable.dims)).tolist()
            named = all(label and not label.startswith("phony_dim_") for label in labels)
            unit = str(attributes.get("units", attributes.get("unit", "")))
            unit = unit or _unit_in(str(attributes.get("long_name", "")))
            load = partial(_unpacked, name, variable)
            yield Stored(name, variable.shape, load, tuple(labels) if named else (), unit)


def _unit_in(description: str) -> str:
    """The unit in a description such as `Te [keV]` or `temperature in keV`."""
    title = Title.of(description)
    is_marked = description.endswith(("]", ")", f" in {title.unit}")) and not title.doubtful
    return title.unit if is_marked and (title.certain or parse_unit(title.unit)) else ""


def _unpacked(name: str, variable: Any) -> Any:
    """The variable's values, with its scale and offset applied and NaN where one is missing."""
    import xarray as xr

    if variable.dtype.kind not in "fiub":
        raise InputError(f"{name} must hold finite real numbers only")
    _check_size(f"a chunk of {name}", 8 * math.prod(variable.encoding.get("chunksizes") or ()))
    dataset = xr.Dataset({"values": variable})
    return xr.decode_cf(dataset, decode_times=False, decode_timedelta=False)["values"].to_numpy()

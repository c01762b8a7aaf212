"""The plasma of a p-file, an input.gacode, a TRANSP file or IMAS's core_profiles."""

import os
import warnings
from pathlib import Path

from alfven.case.array_file import format_of
from alfven.case.text import decode
from alfven.errors import InputError
from alfven.tokamak.cached_file import read_cached
from alfven.tokamak.transport import gacode, imas, pfile, transp
from alfven.tokamak.transport.plasma import Plasma

MOST_TEXT = 32 << 20
_UNKNOWN = "is no p-file, input.gacode, netCDF file of TRANSP or IMAS file with core_profiles"
_DAMAGE = (OSError, ValueError, TypeError, LookupError, OverflowError, RuntimeError, MemoryError)


def read_plasma(path: str | os.PathLike[str], time: float | None, major_radius: float) -> Plasma:
    """Recognise a file by its content, and read it. The radius turns a speed into a rotation.

    Raises `InputError`, whose key is "time" if that is at fault.
    """
    return read_cached(_read, path, time, major_radius)


def _read(path: Path, time: float | None, major_radius: float) -> Plasma:
    if (kind := format_of(path)) is None:
        return _of_text(path, time)
    if kind not in ("netCDF", "HDF5"):
        raise InputError(_UNKNOWN)
    try:
        return _of_netcdf(path, time) if kind == "netCDF" else _of_hdf5(path, time, major_radius)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"is not a sound {kind} file of profiles. Copy it again") from None


def _of_text(path: Path, time: float | None) -> Plasma:
    if path.stat().st_size > MOST_TEXT:
        raise InputError(f"is text of over {MOST_TEXT >> 20} MB, and so {_UNKNOWN}")
    text = decode(path.read_bytes())
    if not (gacode.SIGNATURE.search(text) or pfile.SIGNATURE.search(text)):
        raise InputError(f"{_UNKNOWN}. A table goes in a species' density_profile and the like")
    if time is not None:
        raise InputError("holds one time alone. Leave this key out", "time")
    return gacode.read_gacode(text) if gacode.SIGNATURE.search(text) else pfile.read_pfile(text)


def _of_netcdf(path: Path, time: float | None) -> Plasma:
    """The file is mapped, since it may hold gigabytes, of which one time slice is read."""
    from scipy.io import netcdf_file

    # On closing, SciPy warns of the views that an error's traceback still holds.
    with warnings.catch_warnings(action="ignore"), netcdf_file(path, mmap=True) as file:
        if not file.variables.keys() >= set(transp.SIGNATURE):
            raise InputError(_UNKNOWN)
        return transp.read_transp(file.variables, time)


def _of_hdf5(path: Path, time: float | None, major_radius: float) -> Plasma:
    import h5py

    with path.open("rb") as stream, h5py.File(stream) as file:
        if imas.SIGNATURE in file:
            return imas.read_imas(file[imas.SIGNATURE], time, major_radius)
        if not all(name in file for name in transp.SIGNATURE):
            raise InputError(_UNKNOWN)
        return transp.read_transp(file, time)

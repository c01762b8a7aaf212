"""Reads a table from columns of text, a workbook, a NumPy archive, HDF5 or netCDF."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from alfven.case.array_file import format_of, open_arrays
from alfven.case.as_written import as_the_run_reads
from alfven.case.rows import read_rows
from alfven.case.table import Table
from alfven.case.table_arrays import from_arrays
from alfven.case.table_columns import from_columns, from_sheets
from alfven.case.title import Title
from alfven.case.workbook import read_sheets
from alfven.errors import InputError


def read_table(
    path: Path, names: Collection[str], variable: str | None = None, length: str | None = "m"
) -> Table:
    """Read a table. `names` are the coordinates allowed, and `variable` picks an array or column.

    Lengths among the coordinates are converted to `length`, and with None no coordinate is. The
    values stay in the file's unit. Raises `InputError`, with no key or file.
    """
    with reading(path):
        status = path.stat()
        return _read(path, frozenset(names), variable, length, (status.st_size, status.st_mtime_ns))


def read_with_factor(
    path: Path,
    names: Collection[str],
    variable: str | None,
    length: str,
    factor: Callable[[Title], float],
    scale: float = 1.0,
) -> tuple[Table, float]:
    """A table, and the `factor` that its title calls for (`scale` alone if units are ignored)."""

    def converted() -> tuple[Table, float]:
        table = read_table(path, names, variable, length)
        return table, factor(table.title)

    return as_the_run_reads(
        converted, lambda: (read_table(path, names, variable, None), scale), _difference
    )


def _difference(today: tuple[Table, float], written: tuple[Table, float]) -> str | None:
    (table, factor), (plain, scale) = today, written
    for title in (*table.converted, *[table.title] * (not math.isclose(factor, scale))):
        return f"`{title.text}` is in {title.unit or 'the unit that the case gives'}"
    if table.axes.keys() != plain.axes.keys():
        return f"its header names {' and '.join(table.axes)}"
    return None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the system's refusals into `InputError`."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(
                "is not a file. Name a text table, or a .xlsx, .npz, HDF5 or netCDF file"
            )
        yield
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from None


@lru_cache(maxsize=32)
def _read(
    path: Path, names: frozenset[str], variable: str | None, length: str | None, _version: object
) -> Table:
    if (kind := format_of(path)) is None:
        return from_columns(read_rows(path), names, variable, length)
    if kind == "xlsx":
        return from_sheets(read_sheets(path), names, variable, length)
    with open_arrays(path, kind) as arrays:
        return from_arrays(arrays, names, variable, length, kind)

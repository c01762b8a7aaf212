"""Reads a table from columns of text or from a NumPy archive."""

import csv
import zipfile
import zlib
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

import numpy as np

from alfven.case.formula import Array
from alfven.case.table import Table, from_grid, from_rows
from alfven.case.text import decode, parse_number
from alfven.errors import InputError

MOST_TEXT_BYTES = 64 << 20
MOST_ARCHIVE_BYTES = 2 << 30
"""Once unpacked."""


def read_table(path: Path, names: Collection[str]) -> Table:
    """`names` are the coordinates that it may use. Raises `InputError`, with no key or file."""
    try:
        status = path.stat()
        if not path.is_file():
            raise InputError("is not a file. Name a text table or a .npz archive")
        return _read(path, frozenset(names), status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from None


@lru_cache(maxsize=32)
def _read(path: Path, names: frozenset[str], size: int, _changed: int) -> Table:
    if path.suffix.lower() == ".npz":
        return _from_archive(path, names)
    if size > MOST_TEXT_BYTES:
        raise InputError(f"is over {MOST_TEXT_BYTES >> 20} MB. Save it with numpy.savez, as .npz")
    try:
        text = decode(path.read_bytes())
    except InputError:
        raise InputError("is not text. Save it as CSV, or with numpy.savez as .npz") from None
    return _from_text(text, names)


def _from_archive(path: Path, names: frozenset[str]) -> Table:
    example = "Write it with numpy.savez(name, x=x, y=y, value=value)"
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MOST_ARCHIVE_BYTES:
            with np.load(path, allow_pickle=False) as stored:
                arrays = {name: np.asarray(stored[name]) for name in stored}
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError, MemoryError):
        raise InputError(f"is not a sound archive of arrays of numbers. {example}") from None
    if size > MOST_ARCHIVE_BYTES:
        raise InputError(f"holds over {MOST_ARCHIVE_BYTES >> 30} GB. Use a coarser grid")

    axes = sorted(names & arrays.keys())
    if "value" not in arrays or not axes:
        raise InputError(f"holds {', '.join(arrays) or 'nothing'}. {example}")
    for name in (*axes, "value"):
        if arrays[name].dtype.kind not in "fiub" or not np.isfinite(arrays[name]).all():
            raise InputError(f"{name} must hold finite real numbers only")
        if name != "value" and arrays[name].ndim != 1:
            raise InputError(f"{name} has {arrays[name].ndim} axes. Give its points as one row")
    if (shape := tuple(len(arrays[name]) for name in axes)) != arrays["value"].shape:
        raise InputError(
            f"value has shape {arrays['value'].shape}, and must have {shape}: "
            f"one axis for each of {', '.join(axes)}, in that order"
        )
    points = {name: arrays[name].astype(np.float64) for name in axes}
    return from_grid(points, arrays["value"].astype(np.float64))


def _cells(line: str) -> list[str]:
    """Between semicolons, commas, tabs or blanks, whichever comes first in that list."""
    line = line.partition("#")[0].strip()
    delimiter = next((mark for mark in ";,\t" if mark in line), None)
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=delimiter or " ", skipinitialspace=True))
    else:
        cells = line.split(delimiter)
    cells = [cell.strip() for cell in cells if cell or delimiter != "\t"]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _number(cell: str, decimal_comma: bool) -> float | None:
    return parse_number(cell.replace(",", ".") if decimal_comma else cell)


def _header(line: str, names: frozenset[str]) -> list[str | None] | None:
    """Each column's coordinate, and None for the values. `numpy.savetxt` puts a # before it."""
    spelling = {name.lower(): name for name in names}
    columns = [spelling.get(cell.lower()) for cell in _cells(line.strip().lstrip("#"))]
    sound = columns.count(None) == 1 and 1 < len(columns) == len(set(columns))
    return columns if sound else None


def _find_columns(lines: list[str], names: frozenset[str]) -> tuple[list[str | None], int]:
    """The columns, and the index of the line from which all are rows. Titles may come first."""
    above = []
    for index, line in enumerate(lines):
        cells = _cells(line)
        if cells and all(_number(cell, True) is not None for cell in cells[:2]):
            break
        if line.strip("#,; \t"):
            above.append(index)
    else:
        raise InputError("has no row of numbers. Write rows like 0.5,1e-3, with decimal points")
    for index in reversed(above):
        if columns := _header(lines[index], names):
            return columns, index + 1
    words = [index for index in above if _cells(lines[index])]
    if not words and len(cells) == 2 and "x" in names:
        return ["x", None], 0
    coordinates = ", ".join(sorted(name for name in names if len(name) == 1) or sorted(names))
    cure = f"Name the coordinates ({coordinates}) and one column of values, as in x,y,value"
    if words:
        shown = lines[words[-1]].strip()[:60]
        raise InputError(f"line {words[-1] + 1}: cannot use the header `{shown}`. {cure}")
    raise InputError(f"has {len(cells)} column{'s' * (len(cells) > 1)} and no header. {cure}")


def _from_text(text: str, names: frozenset[str]) -> Table:
    lines = text.split("\n")
    columns, start = _find_columns(lines, names)
    found = {n: cells for n, line in enumerate(lines[start:], start + 1) if (cells := _cells(line))}
    # Where both marks occur, one of them separates thousands, and the commas are refused.
    decimal_comma = all(";" in lines[n - 1] and "." not in "".join(c) for n, c in found.items())
    rows = []
    for number, cells in found.items():
        row = [_number(cell, decimal_comma) for cell in cells]
        if None in row:
            raise InputError(
                f"line {number}: `{cells[row.index(None)][:40]}` is not a finite number. "
                "Write numbers like 1234.5 or 1e-3, and put # before other text"
            )
        if len(row) != len(columns):
            raise InputError(
                f"line {number}: has {len(row)} values for {len(columns)} columns. "
                "Give one for each, with decimal points"
            )
        rows.append(row)
    data: dict[str | None, Array] = dict(zip(columns, np.array(rows).T, strict=True))
    return from_rows({name: data[name] for name in columns if name}, data[None], list(found))

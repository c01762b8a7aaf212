"""Columns of numbers in text, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from alfven.case.formula import Array
from alfven.case.table import Table, from_rows
from alfven.case.text import decode, parse_number
from alfven.errors import InputError, suggestion

MOST_TEXT_BYTES = 64 << 20

_COMMENT = re.compile(r"#(?!N/A|(?:DIV/0|VALUE|REF|NUM|NULL)!|NAME\?)")
"""A spreadsheet's error in a cell is none."""


def read_lines(path: Path) -> list[str]:
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise InputError(f"is over {MOST_TEXT_BYTES >> 20} MB. Save it with numpy.savez, as .npz")
    try:
        return decode(path.read_bytes()).split("\n")
    except InputError:
        raise InputError("is not text. Save it as CSV, or with numpy.savez as .npz") from None


def cells_of(line: str) -> list[str]:
    """Between semicolons, commas, tabs or blanks, whichever comes first in that list."""
    line = (_COMMENT.split(line, 1)[0] if "#" in line else line).strip()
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


def titles(line: str) -> list[str]:
    """The cells of a header, before which `numpy.savetxt` puts a #."""
    return cells_of(line.strip().lstrip("#"))


def preamble(lines: list[str]) -> tuple[list[int], int]:
    """The indices of the lines with words above the first row of numbers, and that row's width."""
    above: list[int] = []
    for index, line in enumerate(lines):
        cells = cells_of(line)
        if cells and all(_number(cell, True) is not None for cell in cells[:2]):
            return above, len(cells)
        if line.strip("#,; \t"):
            above.append(index)
    raise InputError("has no row of numbers. Write rows like 0.5,1e-3, with decimal points")


def read_columns(
    lines: list[str], start: int, width: int, wanted: Sequence[int]
) -> tuple[Array, list[int]]:
    """The wanted ones of `width` columns from index `start` on, and each row's line number."""
    found = {n: c for n, line in enumerate(lines[start:], start + 1) if (c := cells_of(line))}
    used = {n: [cells[i] for i in wanted if i < len(cells)] for n, cells in found.items()}
    # Where both marks occur, one of them separates thousands, and the commas are refused.
    decimal_comma = all(";" in lines[n - 1] and "." not in "".join(u) for n, u in used.items())
    rows = []
    for number, cells in used.items():
        row = [_number(cell, decimal_comma) for cell in cells]
        if None in row:
            raise InputError(
                f"line {number}: `{cells[row.index(None)][:40]}` is not a finite number. "
                "Write numbers like 1234.5 or 1e-3, and put # before other text"
            )
        # Empty cells at the end of a line are lost; between blanks, any of them may be.
        marked = len(wanted) == len(row) and any(mark in lines[number - 1] for mark in ";,")
        if len(found[number]) > width or (len(found[number]) < width and not marked):
            raise InputError(
                f"line {number}: has {len(found[number])} values for {width} columns. "
                "Give one for each, with decimal points"
            )
        rows.append(row)
    return np.array(rows, dtype=np.float64).T, list(found)


def _column_titles(line: str) -> list[str]:
    """Between blanks, a unit in brackets belongs to the title before it."""
    marked = any(mark in line for mark in ";,\t")
    return titles(line if marked else re.sub(r"(?<=\w) +(?=[\[(])", "", line))


def _plain(title: str) -> str:
    """`psiN`, `Psi N` and `psi_n [-]` are one name. Any other unit stays, and so is refused."""
    return re.sub(r"[\s_]|[\[(][-1]?[\])]", "", title.lower())


def _header(line: str, names: frozenset[str], variable: str | None) -> dict[str | None, int] | None:
    """The column of each coordinate, and under None that of the values."""
    spelling = {_plain(name): name for name in names}
    cells = _column_titles(line)
    axes = [(spelling[_plain(c)], i) for i, c in enumerate(cells) if _plain(c) in spelling]
    values = [i for i, cell in enumerate(cells) if _plain(cell) not in spelling]
    if variable:
        exact = [i for i in values if cells[i] == variable]
        values = exact or [i for i in values if cells[i].lower() == variable.lower()]
    columns: dict[str | None, int] = dict(axes)
    return (
        columns | {None: values[0]} if len(values) == 1 and 0 < len(axes) == len(columns) else None
    )


def _find_columns(
    lines: list[str], names: frozenset[str], variable: str | None
) -> tuple[dict[str | None, int], int, int]:
    """The columns, their number, and the index from which all lines are rows."""
    above, width = preamble(lines)
    for index in reversed(above):
        if columns := _header(lines[index], names, variable):
            return columns, len(_column_titles(lines[index])), index + 1
    words = [index for index in above if cells_of(lines[index])]
    if not words and width == 2 and "x" in names and not variable:
        return {"x": 0, None: 1}, 2, 0
    coordinates = ", ".join(sorted(name for name in names if len(name) == 1) or sorted(names))
    example = "x,y" if "x" in names else min(names)
    cure = f"Name the coordinates ({coordinates}) and one column of values, as in {example},value"
    plain = set(map(_plain, names))
    for index in reversed(above):
        cells = _column_titles(lines[index])
        others = [cell for cell in cells if _plain(cell) not in plain]
        if 0 < len(others) < len(cells) and variable not in others:
            if variable:
                raise InputError(f'has no column "{variable}". {suggestion(variable, others)}')
            if len(others) > 1:
                words, cure = [index], f'Choose a column, as in variable = "{others[0]}"'
                break
    if words:
        shown = lines[words[-1]].strip()[:60]
        raise InputError(f"line {words[-1] + 1}: cannot use the header `{shown}`. {cure}")
    raise InputError(f"has {width} column{'s' * (width > 1)} and no header. {cure}")


def from_text(lines: list[str], names: frozenset[str], variable: str | None) -> Table:
    columns, width, start = _find_columns(lines, names, variable)
    numbers, places = read_columns(lines, start, width, list(columns.values()))
    data = dict(zip(columns, numbers, strict=True))
    return from_rows({name: data[name] for name in columns if name}, data[None], places)

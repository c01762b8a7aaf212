"""The lines of a text table as rows of cells, as people and spreadsheets save them."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from alfven.case.text import decode
from alfven.errors import InputError

MOST_TEXT_BYTES = 64 << 20

_COMMENT = re.compile(r'"[^"]*"|(?<![\[(])(#)(?!N/A|(?:DIV/0|VALUE|REF|NUM|NULL)!|NAME\?|/c?m|/cc)')
"""The start of a comment. A spreadsheet's error code is none, nor is the unit #/m^3."""
_ENCLOSED = re.compile(r'"[^"]*"|\[[^\[\]]*\]|\([^()]*\)')
_DECIMAL_COMMAS = re.compile(r"{0}(?:\t+{0})+".format(r"[-+]?\d+(?:,\d+)?(?:[eE][-+]?\d+)?"))
_WORD = re.compile(rf"(?:{_ENCLOSED.pattern}|\S)+")


class Row(NamedTuple):
    number: int
    """The line number, from 1."""
    text: str
    cells: list[str]
    delimiter: str
    """A semicolon, a comma, a tab or a blank; the bar stands for the cells of a workbook."""
    comment: bool = False
    """Whether the row begins with # or %, as do the headers that NumPy and MATLAB users write."""


def read_rows(path: Path) -> list[Row]:
    return rows_of(table_text(path))


def table_text(path: Path) -> str:
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise InputError(f"is over {MOST_TEXT_BYTES >> 20} MB. Save it with numpy.savez, as .npz")
    try:
        return decode(path.read_bytes())
    except InputError:
        cure = "Save it as CSV in UTF-8, as .xlsx, or with numpy.savez as .npz"
        raise InputError(f"is not text in UTF-8. {cure}") from None


def rows_of(text: str) -> list[Row]:
    """The rows of a text that are not empty."""
    rows = (_row(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())
    return [row for row in rows if row.cells]


def remark(row: Row) -> Row | None:
    """The comment that follows a row's cells, as a row of its own."""
    line = row.text.strip().lstrip("#%")
    start = next((found.end() for found in _COMMENT.finditer(line) if found[1]), None)
    return None if start is None else _row(row.number, f"# {line[start:]}")


def _row(number: int, text: str) -> Row:
    """Split a line at semicolons, commas, tabs or blanks: the first of these that it has."""
    line = text.strip()
    if comment := line[0] == "%" or (line[0] == "#" and bool(_COMMENT.match(line))):
        line = line.lstrip("#%")
    if "#" in line:
        line = line[: next((m.start() for m in _COMMENT.finditer(line) if m[1]), None)]
    enclosing = '"' in line or "[" in line or "(" in line
    bare = _ENCLOSED.sub("_", line) if enclosing else line
    delimiter = next((mark for mark in ";,\t" if mark in bare), " ")
    if delimiter == "," and _DECIMAL_COMMAS.fullmatch(line):
        delimiter = "\t"
    if delimiter == " ":
        cells = [word.strip('"') for word in _WORD.findall(line)] if enclosing else line.split()
    elif '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = line.split(delimiter)
    return Row(
        number, text, trimmed([c for c in cells if c or delimiter != "\t"]), delimiter, comment
    )


def trimmed(cells: list[str]) -> list[str]:
    """The cells without surrounding blanks, and without empty ones at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells

"""The rows of numbers in a text file of profiles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.case.text import parse_number
from alfven.errors import InputError


class Line(NamedTuple):
    number: int
    text: str


def lines_of(text: str) -> list[Line]:
    """The lines that are not blank."""
    numbered = enumerate(text.split("\n"), 1)
    return [Line(number, line.strip()) for number, line in numbered if line.strip()]


def numbers(name: str, lines: Sequence[Line], rows: int, columns: int) -> Floats:
    """The first `columns` of a block that must have so many rows."""
    if len(lines) != rows or not rows:
        raise InputError(f"{name} has {len(lines)} rows, and needs {rows or 'some'}. Is it whole?")
    table = []
    for line in lines:
        row = [parse_number(word) for word in line.text.split()[:columns]]
        if len(row) < columns or None in row:
            problem = f"{name} needs {columns} finite numbers, not {line.text[:60]!r}"
            raise InputError(f"line {line.number}: {problem}")
        table.append(row)
    return np.array(table, np.float64)

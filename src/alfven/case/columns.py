"""Columns of numbers under a header, with its row of units and without the rows' names."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.case.rows import Row, remark
from alfven.case.text import parse_number
from alfven.case.title import Title
from alfven.case.units import parse_unit
from alfven.errors import InputError

MOST_HEADER_ROWS = 1000
"""The header is looked for among so many rows before the first row of numbers."""


@dataclass(frozen=True)
class Columns:
    header: Row
    rows: list[Row]
    """All rows of the file."""

    @cached_property
    def names(self) -> list[str]:
        """The header's cells. Between blanks, a unit belongs to the name before it."""
        names: list[str] = []
        for cell in self.header.cells:
            if names and self.header.delimiter == " " and cell.startswith(("[", "(")):
                names[-1] += f" {cell}"
            else:
                names.append(cell)
        numbers = next((row for row in self._below() if not row.comment and _is_numbers(row)), None)
        if numbers and self.header.delimiter == " " and len(names) > len(numbers.cells):
            joined = _with_bare_units(names)
            return joined if len(joined) == len(numbers.cells) else names
        return names

    @cached_property
    def units(self) -> list[str]:
        """A unit for each column, from the row of units. A dash, or no such row, gives none."""
        if (row := self._units_row or self._units_elsewhere()) is None:
            return [""] * len(self.names)
        cells = row.text.lstrip("#% ").split("\t")  # An empty cell between tabs may count.
        if self.header.delimiter != "\t" or len(cells) != len(self.names):
            cells = row.cells
        cells = _without_caption(cells)
        missing = len(self.names) - len(cells)
        if missing < 0 or (missing and row.delimiter in " \t"):
            raise InputError(
                f"line {row.number}: has {len(cells)} units for {len(self.names)} columns. "
                "Give one for each, as in [-] [1e19 m^-3] [keV]"
            )
        return [cell if cell.strip("- ") else "" for cell in cells] + [""] * missing

    @cached_property
    def titles(self) -> list[Title]:
        return list(map(Title.of, self.names, self.units))

    def has_numbers(self, column: int) -> bool:
        """Whether a column holds data, and not names, notes or the index of pandas or R."""
        if re.fullmatch(r"|Unnamed: \d+|\.\.\.\d+|index|row\.names", self.names[column]):
            return False
        cells = (row.cells[column + self._names_of_rows :][:1] for row in self._body)
        return any(cell and _number(cell[0], True) is not None for cell in cells)

    def read(self, wanted: Sequence[int]) -> tuple[Floats, list[int]]:
        """The numbers in the wanted columns, and the line number of each row."""
        if not (body := self._body):
            raise InputError(NO_NUMBERS)
        skipped = self._names_of_rows
        width, wanted = len(self.names) + skipped, [i + skipped for i in wanted]
        return read_numbers(body, width, wanted).T, [row.number for row in body]

    def _below(self) -> Iterator[Row]:
        return itertools.dropwhile(lambda row: row.number <= self.header.number, self.rows)

    @cached_property
    def _units_row(self) -> Row | None:
        """The row of units between the header and the numbers, if there is one."""
        for row in itertools.islice(self._below(), MOST_HEADER_ROWS):
            if _is_units(row) or (row.comment and self._lists_units(row)):
                return row
            if not row.comment:
                break
        return None

    def _units_elsewhere(self) -> Row | None:
        """Units given in a comment after the names, or in a row above them."""
        if note := remark(self.header):
            whole = " ".join(note.cells)
            if len(self.names) == 2 and _has_dimension(whole):
                return note._replace(text="", cells=["", whole])
            if self._lists_units(note) or _is_units(note):
                return note
        above = itertools.takewhile(lambda row: row.number < self.header.number, self.rows)
        rows = list(above)[::-1]
        captioned = [row for row in rows if _without_caption(row.cells) != row.cells]
        has_units = any(Title.of(name).unit for name in self.names)
        return next(filter(self._lists_units, captioned + ([] if has_units else rows[:1])), None)

    def _lists_units(self, row: Row) -> bool:
        """Whether a row that may be prose lists units: it says so, or has one for each column."""
        cells = _without_caption(row.cells)
        if cells != row.cells:
            return any(map(_has_dimension, cells))
        if row.delimiter == " ":  # as in `# case A`
            return len(cells) == len(self.names) and any(
                _has_dimension(cell) for cell in cells if len(cell) > 1
            )
        return len(cells) == len(self.names) and any(map(_has_dimension, cells))

    @cached_property
    def _body(self) -> list[Row]:
        """The data rows, without the repeated headers of files that were concatenated."""
        heads = [row.cells for row in (self.header, self._units_row) if row]
        return [row for row in self._below() if not row.comment and row.cells not in heads]

    @cached_property
    def _names_of_rows(self) -> int:
        """1 if every row begins with a name for which the header has no cell, and else 0."""
        body = self._body
        if not body or any(len(row.cells) != len(self.names) + 1 for row in body):
            return 0
        names = [row.cells[0] for row in body]
        if all(_number(name, True) is None for name in names):
            return 1
        if not all(name.isdecimal() for name in names):
            return 0
        # Numbers are names only in the forms of R and pandas, since they may be a coordinate.
        quoted = all(row.text.lstrip().startswith('"') and row.text.count('"') == 2 for row in body)
        indented = self.header.text.startswith("\t")
        first = 0 if self.header.text.startswith(" ") and names[0] == "0" else 1
        counted = names == [str(first + i) for i in range(len(names))]
        points = body[0].delimiter != "," or any("." in row.text for row in body)
        return int(quoted or indented or (counted and points))


NO_NUMBERS = "has no row of numbers. Write rows like 0.5,1e-3, with decimal points"


def read_numbers(body: list[Row], width: int, wanted: Sequence[int], names: str = "") -> Floats:
    """The wanted cells of one or more rows of `width` cells. `names` are for messages."""
    used = [[row.cells[i] for i in wanted if i < len(row.cells)] for row in body]
    # Where both marks occur, one of them separates thousands, and the commas are refused.
    decimal_comma = body[0].delimiter in ";\t" and not any("." in "".join(u) for u in used)
    numbers = []
    for row, cells in zip(body, used, strict=True):
        values = [_number(cell, decimal_comma) for cell in cells]
        if "" in cells:
            cure = "Fill it in, or remove the row"
            raise InputError(f"line {row.number}: has an empty cell for a number. {cure}")
        if None in values:
            raise InputError(
                f"line {row.number}: `{cells[values.index(None)][:40]}` is not a finite "
                "number. Write numbers like 1234.5 or 1e-3, and put # before other text"
            )
        # Empty cells at the end of a line are lost; between blanks, any of them may be.
        marked = len(wanted) == len(values) and row.delimiter not in " \t"
        is_wide = len(row.cells) > width and not _ends_in_a_note(row, width)
        if is_wide or (len(row.cells) < width and not marked):
            raise InputError(
                f"line {row.number}: has {len(row.cells)} values for {width} columns. "
                f"Give one for each{names and f' of {names}'}, with decimal points"
            )
        numbers.append(values)
    return np.array(numbers, dtype=np.float64)


def preamble(rows: list[Row]) -> list[Row]:
    """The rows that may be the header, the likeliest first: the last that is no comment."""
    above = itertools.takewhile(lambda row: row.comment or not _is_numbers(row), rows)
    found = list(itertools.islice(above, MOST_HEADER_ROWS))
    return sorted(found, key=lambda row: (row.comment, -row.number))


def _with_bare_units(words: list[str]) -> list[str]:
    """Joins names with their units: `x cm ne 1e19 m^-3` is two titles, `# case A` has no unit."""
    titles: list[list[str]] = []
    for word in words:
        last = titles[-1] if titles else []
        is_open = (len(last) == 1 and not Title.of(last[0]).unit) or last[1:] == ["/"]
        follows_factor = len(last) > 1 and last[-1][0].isdigit() and last[-1] != "1"
        if (is_open or follows_factor) and (parse_unit(word) or word == "/"):
            last.append(word)
        else:
            titles.append([word])
    units = [word for title in titles for word in title[1:]]
    if len("".join(units)) < 2:
        return words
    return [
        f"{name} [{' '.join(unit).removeprefix('/ ')}]" if unit else name for name, *unit in titles
    ]


def _without_caption(cells: list[str]) -> list[str]:
    """The cells after a leading `units:`."""
    if not cells or not (caption := re.match(r"(?i)units? *[:=] *", cells[0])):
        return cells
    return [cells[0][caption.end() :]] * (caption.end() < len(cells[0])) + cells[1:]


def _has_dimension(cell: str) -> bool:
    title = Title.of(f"value [{cell.strip('[]()')}]")
    unit = parse_unit(title.unit)
    return bool(unit and unit.dimension) and not title.doubtful


def _ends_in_a_note(row: Row, width: int) -> bool:
    """Whether a workbook's row has only text to the right of the table, which shifts no number."""
    return row.delimiter == "|" and all(_number(cell, True) is None for cell in row.cells[width:])


def _is_units(row: Row) -> bool:
    """A comment is a row of units only if all of it is units; another row, if any of it is."""
    cells = [cell for cell in row.cells if cell]
    words = [cell for cell in cells if _number(cell, True) is None]
    if numbers := [cell for cell in cells if cell not in words]:
        if not all(map(parse_unit, numbers)):  # as 1 and 1e19 are units
            return False
        words = [word for word in words if word != cells[0]]  # which may be the name of a row
    units = [parse_unit(word.strip("[]")) for word in words]
    known = [bool(unit) or word[0] in "[(" for unit, word in zip(units, words, strict=True)]
    sure = any(unit and unit.dimension for unit in units) or any("[" in word for word in words)
    return sure and all(known) if row.comment else any(known) and (sure or not numbers)


def _is_numbers(row: Row) -> bool:
    return all(_number(cell, True) is not None for cell in row.cells[:2])


def _number(cell: str, decimal_comma: bool) -> float | None:
    return parse_number(cell.replace(",", ".") if decimal_comma else cell)

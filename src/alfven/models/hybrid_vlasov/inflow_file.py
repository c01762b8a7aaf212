"""An inflow's side file: rows of `t n T vx vy vz bx by bz` in SI, or as its header says."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from alfven.case import rows as text_rows
from alfven.case.as_written import as_the_run_reads
from alfven.case.columns import Columns, preamble
from alfven.case.conversion import value_factor
from alfven.case.text import parse_number, read_text
from alfven.case.title import Title
from alfven.case.units import parse_unit
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.population import check_inflow_rows

UNITS = {"t": "s", "n": "m^-3", "T": "K"}
UNITS |= dict.fromkeys(("vx", "vy", "vz"), "m/s") | dict.fromkeys(("bx", "by", "bz"), "T")
COLUMNS = tuple(UNITS)
LARGEST = 1e30

_OTHER_NAMES = {"time": "t", "density": "n", "rho": "n", "np": "n"}
_OTHER_NAMES |= dict.fromkeys(("temperature", "temp", "tp"), "T")

_Rows = list[list[float]]


def read_rows(path: Path, key: str) -> _Rows:
    """At least one row. Errors are blamed on `key`, and name the file and the line."""
    try:
        text = read_text(path)
        rows = text_rows.read_rows(path)
        return as_the_run_reads(
            lambda: _checked(_by_header(rows) or _by_position(text)),
            lambda: _checked(_by_position(text)),
            lambda today, plain: _difference(rows, today, plain),
        )
    except InputError as error:
        raise InputError(f"{path}: {error.problem}", key) from None


def _checked(numbered: dict[int, list[float]]) -> _Rows:
    rows: _Rows = []
    for number, row in numbered.items():
        rows.append(row)
        try:
            if max(map(abs, row)) > LARGEST:
                raise InputError(f"has a value beyond {LARGEST:g} in SI. Check its unit")
            check_inflow_rows(rows[-2:], "")
        except InputError as error:
            raise InputError(f"line {number}: {error.problem}") from None
    if not rows:
        raise InputError(f"has no rows. Write one or more of {' '.join(COLUMNS)}")
    return rows


def _difference(rows: list[text_rows.Row], today: _Rows, plain: _Rows) -> str | None:
    if today == plain:
        return None
    columns, _ = next(_headers(rows))
    return f"its header gives units or an order, `{' '.join(columns.names)}`"


def _by_header(rows: list[text_rows.Row]) -> dict[int, list[float]] | None:
    """By the number of the line. None if there is no header."""
    for columns, titles in _headers(rows):
        numbers, lines = columns.read(list(titles))
        factors = list(map(value_factor, titles.values(), UNITS.values()))
        with np.errstate(over="ignore"):
            return dict(zip(lines, (numbers.T * factors).tolist(), strict=True))
    return None


def _headers(rows: list[text_rows.Row]) -> Iterator[tuple[Columns, dict[int, Title]]]:
    """Each with the titles by their places, in the order of `COLUMNS`. Names come before units."""
    above = [Columns(row, rows) for row in preamble(rows)]
    width = next((len(row.cells) for row in reversed(rows) if not row.comment), 0)
    for columns in above:
        names = [_column(Title.of(name).name) for name in columns.names]
        has_units = any(Title.of(name).unit for name in columns.names)
        if len(set(names) - {None}) < 3 or (len(names) != width and not has_units):
            continue  # It is prose.
        if all(names.count(name) == 1 for name in COLUMNS):
            places = list(map(names.index, COLUMNS))
        elif len(names) == len(COLUMNS) and all(
            name in (None, usual) for name, usual in zip(names, COLUMNS, strict=True)
        ):
            places = list(range(len(COLUMNS)))
        else:
            raise InputError(
                f"line {columns.header.number}: cannot use the header. "
                f"Name each of {' '.join(COLUMNS)} once, with units as in vx[km/s]"
            )
        yield columns, {place: columns.titles[place] for place in places}
    for columns in above:
        titles = [
            Title.of(usual, name) for usual, name in zip(COLUMNS, columns.names, strict=False)
        ]
        if len(columns.names) == len(COLUMNS) and all(parse_unit(one.unit) for one in titles):
            yield columns, dict(enumerate(titles))


def _column(name: str) -> str | None:
    plain = name.lower().replace("_", "")
    return name if name in COLUMNS else plain if plain in COLUMNS else _OTHER_NAMES.get(plain)


def _by_position(text: str) -> dict[int, list[float]]:
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.partition("#")[0].split():
            try:
                rows[number] = _row(words)
            except InputError as error:
                raise InputError(f"line {number}: {error.problem}") from None
    return rows


def _row(words: list[str]) -> list[float]:
    row = []
    for word in words:
        if (value := parse_number(word)) is None or abs(value) > LARGEST:
            cure = "Write numbers like 1.5e6, with blanks between them and # before a comment"
            raise InputError(f"`{word[:40]}` is not a number within {LARGEST:g}. {cure}")
        row.append(value)
    if len(row) != len(COLUMNS):
        raise InputError(f"has {len(row)} values, and needs {len(COLUMNS)}: {' '.join(COLUMNS)}")
    return row

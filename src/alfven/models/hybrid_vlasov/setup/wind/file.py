"""An inflow's file: rows of `t n T vx vy vz bx by bz`, in SI or as its header says, or OMNI's."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alfven.case import rows as text_rows
from alfven.case.as_written import as_the_run_reads
from alfven.case.columns import Columns, preamble, read_numbers
from alfven.case.conversion import value_factor
from alfven.case.text import parse_number, read_text
from alfven.case.title import Title
from alfven.case.units import parse_unit
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.keys.dates import unix_time
from alfven.models.hybrid_vlasov.keys.population import check_inflow_rows
from alfven.models.hybrid_vlasov.setup.wind import spacecraft
from alfven.models.hybrid_vlasov.setup.wind.omni import read_archive_table, read_listing
from alfven.models.hybrid_vlasov.setup.wind.spacecraft import MISSING

UNITS = {"t": "s", "n": "m^-3", "T": "K"}
UNITS |= dict.fromkeys(("vx", "vy", "vz"), "m/s") | dict.fromkeys(("bx", "by", "bz"), "T")
COLUMNS = tuple(UNITS)
LARGEST = 1e30

_OTHER_NAMES = dict.fromkeys(("time", "epoch", "date", "datetime", "timestamp", "utc"), "t")
_OTHER_NAMES |= dict.fromkeys(("density", "rho", "np", "protondensity"), "n")
_OTHER_NAMES |= dict.fromkeys(("temperature", "temp", "tp", "protontemperature"), "T")

_Rows = list[list[float]]


class Wind(NamedTuple):
    rows: _Rows
    """At least one row, in SI."""
    gaps: Sequence[float] = ()
    """The times of the rows that lacked a value, and have one from their neighbours."""
    notes: Sequence[str] = ()


def read_wind(path: Path, key: str) -> Wind:
    """Read a wind's file. Errors are blamed on `key`, and name the file and the line."""
    try:
        text = read_text(path)
        return as_the_run_reads(
            lambda: _as_users_get_it(path, text),
            lambda: Wind(_checked(_by_position(text))),
            lambda today, plain: _difference(text, today, plain),
        )
    except InputError as error:
        raise InputError(f"{path}: {error.problem}", key) from None


def _as_users_get_it(path: Path, text: str) -> Wind:
    notes = []
    if listing := read_listing(path, text) or read_archive_table(text):
        table, lines = listing
    else:
        text = "\n".join(map(_in_numbers, itertools.count(1), text.split("\n")))
        numbered = _by_header(_padded(text_rows.rows_of(text))) or _by_position(text)
        table, lines = np.array(list(numbered.values())).reshape(-1, len(COLUMNS)), list(numbered)
        table[table == MISSING] = np.nan
        if spacecraft.is_in_their_units(table):
            table *= spacecraft.TO_SI
            notes.append("names no units, and its numbers fit only cm^-3, K, km/s and nT")
    table[spacecraft.fill_values(table)] = np.nan
    if (untimed := np.isnan(table[:, 0])).any():
        raise InputError(f"line {lines[untimed.argmax()]}: has no time")
    gaps = table[np.isnan(table).any(axis=1), 0].tolist()
    if gaps:
        table = spacecraft.bridged(table, COLUMNS)
    return Wind(_checked(dict(zip(lines, table.tolist(), strict=True))), gaps, notes)


def _in_numbers(number: int, line: str) -> str:
    """A line with Unix time for its date, and the fill value for NaN."""
    if line.lstrip().startswith(("#", "%")):
        return line
    try:
        if (other := spacecraft.OTHER_DATE.match(line)) and sum(map(str.isdigit, line)) > 16:
            raise InputError(f"`{other[1]}` is not a date like 2015-10-16T12:00:00")
        dated = spacecraft.DATE.sub(lambda date: repr(unix_time(date[0])), line)
    except InputError as error:
        raise InputError(f"line {number}: {error.problem}") from None
    return re.sub(r"(?i)\bnan\b", repr(MISSING), dated)


def _padded(rows: list[text_rows.Row]) -> list[text_rows.Row]:
    """The rows with their empty cells filled, since pandas writes a gap as an empty cell."""
    width = max((len(row.cells) for row in rows if not row.comment), default=0)

    def filled(row: text_rows.Row) -> text_rows.Row:
        is_data = row.delimiter == "," and parse_number(row.cells[0]) is not None
        if not is_data or row.text.count(",") + 1 != width:
            return row
        cells = row.cells + [""] * (width - len(row.cells))
        return row._replace(cells=[cell or repr(MISSING) for cell in cells])

    return list(map(filled, rows))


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


def _difference(text: str, today: Wind, plain: Wind) -> str | None:
    if today.rows == plain.rows:
        return None
    for columns, _ in _headers(text_rows.rows_of(text)):
        return f"its header gives units or an order, `{' '.join(columns.names)}`"
    return "it has fill values, or numbers that are not in SI"


def _by_header(rows: list[text_rows.Row]) -> dict[int, list[float]] | None:
    """The rows by line number, read through the header. None if there is no header."""
    for columns, titles in _headers(rows):
        numbers, lines = columns.read(list(titles))
        factors = list(map(value_factor, titles.values(), UNITS.values()))
        with np.errstate(over="ignore"):
            values = np.where(numbers.T == MISSING, MISSING, numbers.T * factors)
        return dict(zip(lines, values.tolist(), strict=True))
    return None


def _headers(rows: list[text_rows.Row]) -> Iterator[tuple[Columns, dict[int, Title]]]:
    """The headers, each with its titles by place in the order of `COLUMNS`; names before units."""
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
    plain = re.sub(r"[_ ]|gs[em]$", "", name.lower())
    return name if name in COLUMNS else plain if plain in COLUMNS else _OTHER_NAMES.get(plain)


def _by_position(text: str) -> dict[int, list[float]]:
    """The rows of Vlasiator's own format, with blanks between the numbers and no header."""
    rows = [
        text_rows.Row(number, line, words, " ")
        for number, line in enumerate(text.split("\n"), 1)
        if (words := line.partition("#")[0].split())
    ]
    if not rows:
        return {}
    numbers = read_numbers(rows, len(COLUMNS), range(len(COLUMNS)), " ".join(COLUMNS))
    return {row.number: values for row, values in zip(rows, numbers.tolist(), strict=True)}

"""Finds a table among columns of text or in the sheets of a workbook."""

from dataclasses import replace

import numpy as np

from alfven.array_types import Floats
from alfven.case.columns import NO_NUMBERS, Columns, preamble
from alfven.case.conversion import LENGTHS, coordinate_factor
from alfven.case.rows import Row
from alfven.case.table import Table, from_rows
from alfven.case.text import parse_number
from alfven.case.title import Title, called
from alfven.errors import InputError, suggestion


def from_columns(
    rows: list[Row], names: frozenset[str], variable: str | None, length: str | None
) -> Table:
    columns, axes, value = _find_columns(rows, names, variable, with_units=length is not None)
    (*points, values), lines = columns.read([*axes.values(), value])
    titles = columns.titles if length else list(map(Title.of, columns.names))
    grid = _without_radii(dict(zip(axes, points, strict=True)))
    factors = {name: coordinate_factor(titles[axes[name]], name, length) for name in grid}
    table = from_rows({n: at * factors[n] for n, at in grid.items()}, values, titles[value], lines)
    return replace(table, converted=tuple(titles[axes[n]] for n in grid if factors[n] != 1))


def _without_radii(grid: dict[str, Floats]) -> dict[str, Floats]:
    """A radial table often lists R beside its flux label, which then is the only coordinate."""
    labels = [name for name in grid if name not in {*LENGTHS, "theta", "frame"}]
    if len(labels) != 1 or len(grid) == 1:
        return grid
    label = grid[labels[0]]
    places = np.unique(list(grid.values()), axis=1).shape[1]
    return {labels[0]: label} if len(np.unique(label)) == places else grid


def from_sheets(
    sheets: dict[str, list[Row]], names: frozenset[str], variable: str | None, length: str | None
) -> Table:
    """A table from the sheet that `variable = "sheet/column"` names, or the only one with it."""
    sheet, slash, column = (variable or "").partition("/")
    if slash and sheet in sheets:
        sheets, variable = {sheet: sheets[sheet]}, column or None
    found = {}
    for name, rows in sheets.items():
        try:
            columns, _, value = _find_columns(rows, names, variable)
        except InputError:
            continue
        found[name] = columns.names[value]
    if len(found) > 1:
        example = "/".join(next(iter(found.items())))
        problem = f"has such a table in each of the sheets {', '.join(list(found)[:20])}"
        raise InputError(f'{problem}. Choose one, as in variable = "{example}"')
    if not sheets:
        raise InputError(NO_NUMBERS)
    sheet = next(iter(found)) if found else max(sheets, key=lambda name: len(sheets[name]))
    try:
        return from_columns(sheets[sheet], names, variable, length)
    except InputError as error:
        raise InputError(f"sheet {sheet}: {error.problem}") from None


def _find_columns(
    rows: list[Row], names: frozenset[str], variable: str | None, with_units: bool = True
) -> tuple[Columns, dict[str, int], int]:
    """The table's columns, with the index of each coordinate's and of the values'."""
    if not any(
        parse_number(c.replace(",", ".")) is not None
        for r in rows
        if not r.comment
        for c in r.cells
    ):
        raise InputError(NO_NUMBERS)
    above, nearest_miss = preamble(rows), None
    for header in above:
        columns = Columns(header, rows)
        coordinates = [_coordinate(name, names, with_units) for name in columns.names]
        axes = {name: i for i, name in enumerate(coordinates) if name}
        others = [i for i, name in enumerate(coordinates) if not name and columns.names[i]]
        if not axes or not others:
            continue
        titles = [Title.of(columns.names[i]) for i in others]
        chosen = [others[i] for i in called(variable, titles)] if variable else others
        if len(chosen) > 1 and not (variable or header.comment or nearest_miss):
            chosen = [i for i in chosen if columns.has_numbers(i)] or chosen
        if len(chosen) == 1 and len(axes) == sum(map(bool, coordinates)):
            return columns, axes, chosen[0]
        nearest_miss = nearest_miss or _why_not(columns, chosen, others, variable)

    # A comment that gives units is meant as a header, and must not be passed over.
    heads = [r for r in above if not r.comment or (with_units and _gives_units(Columns(r, rows)))]
    width = len(next(row for row in rows if not row.comment).cells)
    if not heads and width == 2 and "x" in names and not variable:
        return Columns(Row(0, "", ["x", "value"], ","), rows), {"x": 0}, 1
    if nearest_miss:
        raise nearest_miss
    listed = ", ".join(sorted(name for name in names if len(name) == 1) or sorted(names))
    example = "x,y" if "x" in names else min(names)
    cure = f"Name the coordinates ({listed}) and one column of values, as in {example},value"
    if heads:
        raise _bad_header(heads[0], cure)
    raise InputError(f"has {width} column{'s' * (width > 1)} and no header. {cure}")


def _coordinate(text: str, names: frozenset[str], with_units: bool) -> str | None:
    title = Title.of(text)
    return title.coordinate(names) if with_units or title.unit in ("", "-", "1") else None


def _gives_units(columns: Columns) -> bool:
    return len(columns.names) == 2 and any(Title.of(name).unit for name in columns.names)


def _why_not(
    columns: Columns, chosen: list[int], others: list[int], variable: str | None
) -> InputError:
    if not chosen:
        cure = suggestion(str(variable), [columns.names[i] for i in others[:100]])
        return InputError(f'has no column "{variable}". {cure}')
    names = [columns.names[i] for i in chosen]
    if len(names) == 1 or names.count(names[0]) > 1:
        return _bad_header(columns.header, "It names a column twice. Keep one")
    return _bad_header(columns.header, f'Choose a column, as in variable = "{names[0]}"')


def _bad_header(row: Row, cure: str) -> InputError:
    return InputError(f"line {row.number}: cannot use the header `{row.text.strip()[:60]}`. {cure}")

"""The results of several flux surfaces, as those of one run."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from alfven.models.gyrokinetic.keys.radii import Radii
from alfven.models.protocol import Results

Table = Sequence[Sequence[str]]


def _joined(parts: Sequence[Any]) -> Any:
    """Lists by mode are joined. A table of numbers becomes one of lists by radius."""
    if isinstance(parts[0], dict):
        return {name: [part[name] for part in parts] for name in parts[0]}
    return list(chain.from_iterable(parts))


def _stacked(radii: Radii, tables: Sequence[Table]) -> Table:
    """With the radius as the first column, and those columns that all have."""
    titles = [title for title in tables[0][0] if all(title in table[0] for table in tables)]
    rows = [
        [f"{radius:g}", *(row[header.index(title)] for title in titles)]
        for radius, (header, *own) in zip(radii.values, tables, strict=True)
        for row in own
    ]
    return [[radii.label, *titles], *rows]


def together(radii: Radii, parts: Sequence[Results]) -> Results:
    return Results(
        {name: _joined([part.values[name] for part in parts]) for name in parts[0].values},
        _stacked(radii, [part.table for part in parts]),
        [
            f"{radii.place(radius)}: {warning}"
            for radius, part in zip(radii.values, parts, strict=True)
            for warning in part.warnings
        ],
        [_stacked(radii, tables) for tables in zip(*(part.inputs for part in parts), strict=True)],
    )

"""scan.csv: a row for each point, with its values, its status and its results."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

LONGEST_LIST = 64
"""The longest list in the table. A longer result stays in the point's summary.json."""


@dataclass
class Point:
    values: dict[str, Any]
    status: str = "waiting"
    """One of "waiting", "finished", "stopped", "failed" and "refused" (the case is not valid)."""
    directory: str = ""
    """The point's run directory, relative to the scan's."""
    results: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    error: str = ""

    @property
    def label(self) -> str:
        return ", ".join(f"{key} = {shown(value)}" for key, value in self.values.items())


def shown(value: Any) -> str:
    """A value as text, in the form that `--set` takes."""
    if isinstance(value, str):
        return value
    return "none" if value is None else json.dumps(value, default=str, ensure_ascii=False)


def entries(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The single values within a result, as `growth_rate[2]` or `references.R_m`."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from entries(f"{name}.{key}" if name else key, inner)
    elif not isinstance(value, list):
        yield name, value
    else:
        inside = [
            entry for i, inner in enumerate(value) for entry in entries(f"{name}[{i}]", inner)
        ]
        yield from inside if len(inside) <= LONGEST_LIST else ()


def rows(points: Sequence[Point]) -> list[dict[str, Any]]:
    """The table's rows. All have the same columns, with None where a point has no such result."""
    results = [dict(entries("", point.results)) for point in points]
    names = list(dict.fromkeys(name for found in results for name in found))
    taken = {*points[0].values, "status", "directory", "warnings", "error"}
    return [
        point.values
        | {"status": point.status}
        | {f"results.{name}" if name in taken else name: found.get(name) for name in names}
        | {
            "directory": point.directory,
            "warnings": "; ".join(point.warnings),
            "error": point.error,
        }
        for point, found in zip(points, results, strict=True)
    ]


def as_csv(table: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in [table[0], *(r.values() for r in table)])
    return text.getvalue()


def _cell(value: Any) -> str:
    """A value as a CSV cell. An apostrophe keeps a spreadsheet from taking text for a formula."""
    text = "" if value is None else shown(value)
    return f"'{text}" if isinstance(value, str) and text.lstrip()[:1] in list("=+-@") else text

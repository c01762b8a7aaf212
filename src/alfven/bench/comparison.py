"""`alfven bench history`: each measurement against the earlier ones of the same thing."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

from alfven.bench import history
from alfven.bench.study import Study, duration, require_counts, typical
from alfven.errors import InputError, suggestion
from alfven.models.protocol import deferred

Row = dict[str, Any]
COMMANDS = ("machine", "roofline", "scaling", "replay")
BASELINE = 10
"""So many earlier measurements count."""
DEVIATIONS = 3
LEAST_CHANGE, LEAST_CHANGE_AT_FIRST = 0.05, 0.15
"""Repeats within one measurement scatter less than a machine does from day to day. So until three
earlier ones show that scatter, a change must be larger."""


def judge(now: Row, earlier: Sequence[Row]) -> Row:
    """`change` is that of the time taken, so that above 0 is slower for a rate too."""
    if not earlier:
        return now | {"baseline": None, "change": None, "threshold": None, "verdict": "first"}
    baseline, scatter = typical([row["value"] for row in earlier])
    repeats = math.hypot(now["noise"], typical([row["noise"] for row in earlier])[0])
    least = LEAST_CHANGE if len(earlier) >= 3 else LEAST_CHANGE_AT_FIRST
    threshold = max(least, DEVIATIONS * max(scatter, repeats) / baseline)
    ratio = (now["value"] / baseline) ** (-1 if now["unit"].endswith("/s") else 1)
    verdict = "slower" if ratio > 1 + threshold else "faster" if ratio < 1 / (1 + threshold) else ""
    found = {"baseline": baseline, "change": ratio - 1, "threshold": threshold}
    return now | found | {"verdict": verdict or "same"}


def compare_history(
    case: str | None = None,
    command: str | None = None,
    against: str | int | None = None,
    last: int = 20,
) -> Study:
    """The last studies, and the newest of each metric against the earlier ones.

    `case` is a part of a case's name. `against` is a study's number or the start of a commit.
    """
    require_counts(last=last)
    if command not in (None, *COMMANDS):
        problem = f'no measurement is called "{command}". {suggestion(str(command), COMMANDS)}'
        raise InputError(problem, "--command")
    rows = [
        row
        for row in history.measurements()
        if (case or "") in row["case"] and command in (None, row["command"]) and row["value"] > 0
    ]
    numbers = set(sorted({row["id"] for row in rows})[-last:])
    chosen = _chosen(rows, None if against is None else str(against))
    series: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in rows:
        series[row["machine"], row["command"], row["digest"], row["name"]].append(row)
    shown = [some for some in series.values() if some[-1]["id"] in numbers]
    judged = [
        judge(some[-1], [row for row in some[:-1] if row["id"] in chosen][-BASELINE:])
        for some in shown
    ]
    columns = "id", "time", "command", "case", "commit", "machine"
    studies = {row["id"]: {c: row[c] for c in columns} for row in rows if row["id"] in numbers}
    slower = [row for row in judged if row["verdict"] == "slower"]
    values = {"studies": list(studies.values()), "metrics": judged, "slowdowns": len(slower)}
    if not rows:
        nothing = f"{history.location()} holds no such measurement. `alfven bench` makes them"
        return Study("history", values, [nothing], None)
    listing = [columns, *([_printable(str(x)) for x in row.values()] for row in studies.values())]
    header = "id", "case", "metric", "now", "before", "time", "noise allows", ""
    table = [header, *map(_row, judged)]
    warnings = [f"{_name(row)} is {row['change']:.0%} slower than before" for row in slower]
    draw = partial(deferred("alfven.bench.figures", "history"), shown, judged)
    return Study("history", values, [listing, table], draw, warnings)


def _chosen(rows: Sequence[Row], against: str | None) -> set[int]:
    if against is None:
        return {row["id"] for row in rows}
    by_number = {row["id"] for row in rows if str(row["id"]) == against}
    if found := by_number or {row["id"] for row in rows if row["commit"].startswith(against)}:
        return found
    raise InputError(f'no such measurement has the number or the commit "{against}"', "--against")


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def _name(row: Row) -> str:
    return f"{_printable(row['case']) or row['command']}: {row['name']}"


def _row(row: Row) -> list[str]:
    def shown(value: float) -> str:
        return duration(value) if row["unit"] == "s" else f"{value / 1e9:.3g} G{row['unit']}"

    cells = [str(row["id"]), _printable(row["case"]), row["name"], shown(row["value"])]
    if row["baseline"] is None:
        return [*cells, "none to compare", "", "", ""]
    verdict = {"same": "", "slower": "SLOWER", "faster": "faster"}[row["verdict"]]
    return [
        *cells,
        shown(row["baseline"]),
        f"{row['change']:+.0%}",
        f"{row['threshold']:.0%}",
        verdict,
    ]

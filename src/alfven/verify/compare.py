"""A run's answers beside the known ones."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from alfven.output.run import Run
from alfven.verify.expected import Check, KnownCase

Outcome = Run | Mapping[str, Any] | str
"""A run, a function's results, or the message of a failure."""


@dataclass(frozen=True)
class Row:
    case: str
    quantity: str
    expected: float
    obtained: float
    """The value obtained; NaN if the run did not give it."""
    tolerance: float
    """The largest difference that passes."""
    source: str
    problem: str = ""
    """Why there is no value, if there is none."""

    @property
    def passed(self) -> bool:
        return abs(self.obtained - self.expected) <= self.tolerance


def compare(case: KnownCase, run: Outcome) -> Iterator[Row]:
    """A row for each expected value."""
    for check in case.check:
        try:
            if isinstance(run, str):
                raise LookupError(run)
            obtained, problem = _obtained(check, run), ""
        except LookupError as error:
            obtained, problem = [math.nan] * len(check.values), str(error.args[0])
        for name, expected, value in zip(_names(check), check.values, obtained, strict=True):
            tolerance = max(check.absolute, check.relative * abs(expected))
            source = check.source or case.source
            scaled = check.scale * value
            if check.phase:
                scaled = expected + (scaled - expected + math.pi) % math.tau - math.pi
            yield Row(case.name, name, expected, scaled, tolerance, source, problem)


def _names(check: Check) -> list[str]:
    name = check.label or check.result or " + ".join(check.columns)
    if check.time is not None:
        return [f"{name} at t = {time:g}" for time in check.time]
    if len(check.values) == 1 and (check.label or not check.index):
        return [name]
    return [f"{name}[{index}]" for index in check.index or range(len(check.values))]


def _obtained(check: Check, run: Run | Mapping[str, Any]) -> list[float]:
    if check.time is not None and isinstance(run, Run):
        for name in check.columns:
            if name not in run.columns:
                raise LookupError(f"the history has no column {name}")
        times = run.columns["time"]
        if max(check.time) > times[-1] * (1 + 1e-6):
            raise LookupError(f"the run ended at t = {times[-1]:g}")
        total = np.sum([run.columns[name] for name in check.columns], axis=0)
        return [float(x) for x in np.interp(check.time, times, total)]
    result = run[str(check.result)]
    values = np.array(
        [*result.values()] if isinstance(result, dict) else result, np.float64
    ).ravel()
    if check.index is not None:
        values = values[check.index]
    if len(values) != len(check.values):
        raise LookupError(f"{check.result} has {len(values)} entries")
    return [float(value) for value in values]


def table(rows: Sequence[Row]) -> tuple[list[list[str]], list[str]]:
    """The cells, header first, and the numbered sources that they refer to."""
    sources = list(dict.fromkeys(row.source for row in rows))
    cells = [["case", "quantity", "expected", "obtained", "tolerance", "source", "verdict"]]
    for row in rows:
        numbers = f"{row.expected:.6g}", f"{row.obtained:.6g}", f"{row.tolerance:.2g}"
        verdict = "pass" if row.passed else f"FAIL {row.problem}".strip()
        source = f"[{sources.index(row.source) + 1}]"
        cells.append([row.case, row.quantity, *numbers, source, verdict])
    return cells, [f"[{number}] {source}" for number, source in enumerate(sources, 1)]

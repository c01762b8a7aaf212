"""The rows of an eigenvalue run: one for each radius, ky and ballooning angle."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import NamedTuple

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.modes.answer import Mode, answer
from alfven.models.gyrokinetic.modes.line import Lines
from alfven.models.gyrokinetic.modes.naming import branches
from alfven.models.gyrokinetic.modes.resolution import MOST_BYTES
from alfven.models.gyrokinetic.modes.search import Search
from alfven.native import core
from alfven.parallel import machine

Record = dict[str, float]
"""A mode's numbers, and the labels of its row."""


class Row(NamedTuple):
    labels: Record
    """Those that the case lists, as axes of the history."""
    lines: Lines
    ky: float

    def solve(self, dropped: Event | None = None) -> list[Mode]:
        return answer(Search(self.lines, self.ky, dropped))


def rows_of(case: GyrokineticCase) -> list[Row]:
    rows, angles = [], case.grid.ballooning_angle
    for place, surface in enumerate(case.surfaces):
        radius = {"radius": case.radii.values[place]} if case.radii else {}
        all_lines = [Lines(surface, angle) for angle in angles or [0.0]]
        for ky in case.grid.linear_ky:
            for lines in all_lines:
                angle = {"ballooning_angle": lines.angle} if angles else {}
                rows.append(Row(radius | {"ky": ky} | angle, lines, ky))
    return rows


def workers(threads: int, ranks_of_node: int = 1) -> int:
    """Any mode may turn out to need the largest grid."""
    return max(min(threads, machine.memory_limit() // (ranks_of_node * MOST_BYTES)), 1)


def pool_of(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, initializer=core.set_threads, initargs=(1,))


def with_unsolved(rows: Sequence[Row], solved: Sequence[list[Mode]]) -> list[list[Mode]]:
    case = rows[0].lines.case
    unsolved = [Mode.blank(case, math.nan, converged=0.0)] * case.linear.modes
    return [*solved, *[unsolved] * (len(rows) - len(solved))]


def labelled(rows: Sequence[Row], solved: Sequence[list[Mode]]) -> list[tuple[Record, Record]]:
    """The labels and the numbers of every mode. A branch runs along ky, on one line."""
    modes = with_unsolved(rows, solved)
    spectra: dict[Lines, list[int]] = {}
    for index, row in enumerate(rows):
        spectra.setdefault(row.lines, []).append(index)
    numbers: dict[int, list[int]] = {}
    for indices in spectra.values():
        spectrum = [
            [
                (mode.omega / rows[i].ky, mode.shape) if mode.numbers["kind"] > 0 else None
                for mode in modes[i]
            ]
            for i in indices
        ]
        numbers |= zip(indices, branches(spectrum), strict=True)
    return [
        (
            row.labels | ({"mode_number": place + 1} if len(modes[index]) > 1 else {}),
            mode.numbers | {"branch": float(numbers[index][place])},
        )
        for index, row in enumerate(rows)
        for place, mode in enumerate(modes[index])
    ]

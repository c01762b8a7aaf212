"""Ends a nonlinear run once its fluxes are known to `time.tolerance`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.open_end import usual_end
from alfven.models.gyrokinetic.results import flux_errors
from alfven.output.arrays import Array, Chunk, Dataset, Reader

NAME = "flux_samples"


class FluxWatch:
    """It keeps the history's rows of the fluxes, so it stops on the errors that the run reports.

    All ranks hold the same rows.
    """

    def __init__(self, case: GyrokineticCase, tolerance: float) -> None:
        self._case, self._tolerance = case, tolerance
        self._columns = flux_errors.columns(case)
        self._rows: list[list[float]] = []
        self._shortfall = math.inf
        self._expected_end = usual_end(case, tolerance)

    @property
    def is_satisfied(self) -> bool:
        return self._shortfall <= 1

    def expected_end(self, time: float) -> float:
        return max(self._expected_end, 1.05 * time)

    def add(self, time: float, row: Mapping[str, float]) -> None:
        if self._rows and time <= self._rows[-1][0]:
            return
        self._rows.append([time, *(row[column] for column in self._columns)])
        # Long histories are judged each time that they have grown by 1 or 2%.
        if len(self._rows) % 2 ** max(len(self._rows).bit_length() - 7, 0) == 0:
            self._judge()

    def _judge(self) -> None:
        table = np.array(self._rows).T
        samples = flux_errors.samples_of(table[0], table[1:])
        self._shortfall = flux_errors.shortfall(self._case, samples, self._tolerance)
        # The estimate is noisy, so the progress follows it slowly.
        end = table[0, -1] * min(self._shortfall, 2)
        if math.isfinite(self._shortfall) or end > self._expected_end:
            self._expected_end += 0.03 * (end - self._expected_end)

    def with_state(self, state: Dataset, writes: bool) -> Dataset:
        shape = {"row": len(self._rows), "column": 1 + len(self._columns)}
        array = Array(NAME, shape, np.float64, "The time and the fluxes of each row of the history")
        own = [Chunk(NAME, (0, 0), np.array(self._rows))] * writes
        attributes = {NAME: {"rows": len(self._rows), "satisfied_at": self._satisfied_at}}
        return (
            replace(
                state,
                arrays=[*state.arrays, array],
                chunks=chain(state.chunks, own),
                attributes={**state.attributes, **attributes},
            )
            if self._rows
            else state
        )

    @property
    def _satisfied_at(self) -> float:
        """The least tolerance that the rows are known to meet, or 0."""
        return self._tolerance * self.is_satisfied

    def restore(self, stored: Reader) -> None:
        if kept := stored.attributes.get(NAME):
            shape = kept["rows"], 1 + len(self._columns)
            self._rows = stored.read(NAME, (0, 0), shape).tolist()
            if 0 < kept["satisfied_at"] <= self._tolerance:
                self._shortfall = 1

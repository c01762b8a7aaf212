"""The limits and cadences of a nonlinear run that gives no `time.end`.

Turbulence at long wavelengths is slow, so these times are over `ky_min`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alfven.models.gyrokinetic.keys.case import GyrokineticCase

TOLERANCE = 0.1
USUAL_LENGTH, MOST_LENGTH = 12.0, 100.0
HISTORY_INTERVAL, SNAPSHOT_INTERVAL = 0.02, 1.0


def usual_end(case: GyrokineticCase, tolerance: float) -> float:
    """A guess, for the estimate of the time that a run takes."""
    return min(case.time.end, USUAL_LENGTH / case.ky_min * max(TOLERANCE / tolerance, 1))


def open_end_keys(case: GyrokineticCase) -> Iterator[tuple[str, float]]:
    if not case.nonlinear or "end" in case.time.model_fields_set:
        return

    def time(length: float) -> float:
        return float(f"{length / case.ky_min:.2g}")

    yield "time.tolerance", TOLERANCE
    # The error falls as the root of the time.
    yield "time.end", time(MOST_LENGTH * max(TOLERANCE / 2 / (case.time.tolerance or 1), 1) ** 2)
    if not case.output.history_steps:
        yield "output.history_interval", time(HISTORY_INTERVAL)
    if not case.output.snapshot_steps:
        yield "output.snapshot_interval", time(SNAPSHOT_INTERVAL)

"""When output is due: at multiples of a time, and of any number of step counts."""

import math

_SLACK = 1e-6
"""Tolerance, in intervals: a step that misses an output time by rounding alone still counts."""


class Cadence:
    """When an output is due. It depends only on step and time, so a restart does not shift it."""

    def __init__(self, interval: float | None, *periods: int | None) -> None:
        self._interval, self._periods = interval, [steps for steps in periods if steps]
        self.next_time, self.next_step = -math.inf, -math.inf

    def due(self, step: int, time: float) -> bool:
        return step >= self.next_step or time >= self.next_time

    def passed(self, step: int, time: float) -> None:
        """Schedule the next output at the first multiples after this step and time."""
        self.next_step = min(((step // n + 1) * n for n in self._periods), default=math.inf)
        self.next_time = math.inf
        if self._interval:
            multiple = math.floor(time / self._interval + _SLACK) + 1
            if (multiple - _SLACK) * self._interval <= time:
                multiple += 1
            self.next_time = (multiple - _SLACK) * self._interval

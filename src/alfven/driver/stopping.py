"""Reasons to stop at a checkpoint before the end: a signal, or the wall time."""

import math
import re
import signal
import threading
import time
from collections.abc import Callable
from typing import Any, Self

from alfven.errors import InputError

SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1)

_NUMBER = r"(\d+\.?\d*|\.\d+)"
_WITH_UNITS = re.compile(rf"(?:{_NUMBER}d)?(?:{_NUMBER}h)?(?:{_NUMBER}m(?:in)?)?(?:{_NUMBER}s?)?")
_AS_CLOCK = re.compile(rf"(?:(?:(\d+)-)?(\d+):)?(\d+):{_NUMBER}")


def parse_walltime(value: float | str | None) -> float:
    """Seconds, from `90`, `45m`, `1h30m`, or Slurm's `MM:SS`, `HH:MM:SS` and `D-HH:MM:SS`."""
    if value is None:
        return math.inf
    seconds = 0.0
    if not isinstance(value, str):
        seconds = float(value)
    elif match := _AS_CLOCK.fullmatch(value) or _WITH_UNITS.fullmatch(value.replace(" ", "")):
        parts = zip(match.groups(), (86400, 3600, 60, 1), strict=True)
        seconds = sum(float(count or 0) * unit for count, unit in parts)
    if not seconds > 0:
        problem = f'"{value}" is not a time above zero. Write 90s, 45m, 1h30m or 01:30:00'
        raise InputError(problem, "--walltime")
    return seconds


class StopRequest:
    """While entered, the signals only leave a note; ranks agree on it between advances."""

    def __init__(self, walltime: float, forward: Callable[[int], None] | None = None) -> None:
        self.signal = 0
        self._forward = forward
        self._deadline = time.monotonic() + walltime
        self._handlers: dict[int, Any] = {}

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._handlers = {number: signal.signal(number, self._note) for number in SIGNALS}
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def _note(self, number: int, _frame: object) -> None:
        if self._forward and not self.signal:
            self._forward(number)
        self.signal = number

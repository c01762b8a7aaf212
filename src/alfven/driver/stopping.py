"""Reasons to stop at a checkpoint before the end: a signal, or the wall time."""

from __future__ import annotations

import math
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Self

from alfven.errors import InputError

if TYPE_CHECKING:
    from mpi4py import MPI

SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1)

_ends_with_the_run = ContextVar("ends_with_the_run", default=False)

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


@contextmanager
def as_a_command() -> Iterator[None]:
    """Declare that the program ends with its run, and tells of a stop by its exit status."""
    token = _ends_with_the_run.set(True)
    try:
        yield
    finally:
        _ends_with_the_run.reset(token)


class StopRequest:
    """While entered, signals only set a flag; ranks agree on the stop between advances."""

    def __init__(self, walltime: float, forward: Callable[[int], None] | None = None) -> None:
        self.signal = 0
        self._forward = forward
        self._received: set[int] = set()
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

    def pass_on(self, comm: MPI.Intracomm | None = None) -> None:
        """After the checkpoint, let Ctrl-C do what it would have done, on all these ranks.

        SIGTERM likewise ends a worker of a process pool, since the pool is waiting for that.
        """
        received = set().union(*comm.allgather(self._received)) if comm else self._received
        if _ends_with_the_run.get():
            return
        import multiprocessing

        if signal.SIGTERM in received and multiprocessing.parent_process():
            signal.raise_signal(signal.SIGTERM)
        if signal.SIGINT in received:
            signal.raise_signal(signal.SIGINT)

    def _note(self, number: int, _frame: object) -> None:
        if self._forward and not self.signal:
            self._forward(number)
        self.signal = number
        self._received.add(number)

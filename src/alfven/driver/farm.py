"""The task farm: independent `alfven` commands, side by side on the cores of all ranks.

Each is a process of its own, so its crash ends no other. Rank 0 hands them out as places fall free.
"""

from __future__ import annotations

import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from alfven.driver.stopping import StopRequest
from alfven.parallel.launcher import lone_environment

if TYPE_CHECKING:
    from mpi4py import MPI

POLL_SECONDS = 0.02


class Outcome(NamedTuple):
    task: int
    status: int | None
    """The exit status, negative for a signal. None if a stop came first."""
    message: str = ""
    """The last line of standard error."""


class _Worker:
    def __init__(self, task: int, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self.task, self.told_to_stop = task, False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (a pipe could fill up)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "alfven", *arguments],
            env=lone_environment() | dict(environment),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
        )

    def stop(self) -> None:
        if not self.told_to_stop:
            self.process.send_signal(signal.SIGTERM)
        self.told_to_stop = True

    def outcome(self) -> Outcome:
        with self._errors as errors:
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        status = self.process.wait()
        # A signal may come before the process has its handlers.
        if self.told_to_stop and (status < 0 or status > 128):
            return Outcome(self.task, None)
        if status < 0:
            said = f"ended by a signal: {signal.strsignal(-status)}"
        return Outcome(self.task, status, said)


class Farm:
    """Runs up to `places` commands at a time on this rank, and passes a stop request on to them."""

    def __init__(
        self, comm: MPI.Intracomm, places: int, stop: StopRequest, environment: Mapping[str, str]
    ) -> None:
        self._comm, self._places, self._stop, self._environment = comm, places, stop, environment
        self._workers: list[_Worker] = []

    def run(
        self,
        count: int,
        arguments: Callable[[int], Sequence[str]],
        ended: Callable[[Outcome], None],
    ) -> None:
        """Collective. Each rank asks for the arguments of its tasks; rank 0 hears of all ends."""
        comm = self._comm.Dup()
        places = comm.gather(self._places)
        try:
            if places is None:
                self._serve(comm, arguments)
            else:
                self._lead(comm, places, deque(range(count)), arguments, ended)
        finally:
            for worker in self._workers:
                worker.stop()
                worker.outcome()
        comm.Free()

    def _lead(
        self,
        comm: MPI.Intracomm,
        places: list[int],
        waiting: deque[int],
        arguments: Callable[[int], Sequence[str]],
        ended: Callable[[Outcome], None],
    ) -> None:
        free = deque(r for turn in range(max(places)) for r, n in enumerate(places) if turn < n)
        while (waiting and not self._stopping) or len(free) < sum(places):
            while waiting and free and not self._stopping:
                if rank := free.popleft():
                    comm.send(waiting.popleft(), rank)
                else:
                    task = waiting.popleft()
                    self._workers.append(_Worker(task, arguments(task), self._environment))
            news = [(0, outcome) for outcome in self._collect()]
            while comm.iprobe():
                news.append(comm.recv())
            for rank, outcome in news:
                free.append(rank)
                ended(outcome)
        for rank in range(1, comm.size):
            comm.send(None, rank)

    def _serve(self, comm: MPI.Intracomm, arguments: Callable[[int], Sequence[str]]) -> None:
        while True:
            for outcome in self._collect():
                comm.send((comm.rank, outcome), 0)
            while comm.iprobe(0):
                if (task := comm.recv(source=0)) is None:
                    return
                self._workers.append(_Worker(task, arguments(task), self._environment))

    @property
    def _stopping(self) -> bool:
        return bool(self._stop.signal) or self._stop.seconds_left <= 0

    def _collect(self) -> list[Outcome]:
        time.sleep(POLL_SECONDS)
        done = [worker for worker in self._workers if worker.process.poll() is not None]
        for worker in self._workers if self._stopping else ():
            worker.stop()
        self._workers = [worker for worker in self._workers if worker not in done]
        return [worker.outcome() for worker in done]

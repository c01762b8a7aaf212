"""The run loop: advance, agree on what comes next, write what is due."""

from __future__ import annotations

import math
import signal
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from alfven.driver.recorder import Recorder
from alfven.driver.screen import Screen
from alfven.driver.stopping import StopRequest
from alfven.driver.timing import Stopwatch
from alfven.models.protocol import Simulation

if TYPE_CHECKING:
    from mpi4py import MPI

ADVANCE_SECONDS = 0.7
"""The length of an advance, and so the longest wait for an answer to a signal."""


@dataclass
class Loop:
    simulation: Simulation
    recorder: Recorder
    stop: StopRequest
    screen: Screen
    comm: MPI.Intracomm
    last_step: float
    foretells_time: bool = True
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

    @property
    def finished(self) -> bool:
        return self.simulation.finished or self.simulation.step >= self.last_step

    @property
    def done(self) -> float:
        if self.finished:
            return 1.0
        return max(self.simulation.progress, self.simulation.step / self.last_step)

    def run(self, heartbeat: Callable[[], None]) -> str | None:
        """Run to the end, or else return the reason for stopping. Calls `heartbeat` often."""
        simulation, recorder = self.simulation, self.recorder
        recorder.write_due(simulation)
        steps, reason = 1, None
        with self.screen.progress(self.done, self.foretells_time):
            while not (self.finished or reason):
                room = min(recorder.next_step, self.last_step) - simulation.step
                pace = self.stopwatch.advance(simulation, int(min(steps, room)), recorder.next_time)
                pace, signalled, seconds_left, to_checkpoint = self._agree(pace)
                if signalled:
                    reason = signal.Signals(signalled).name
                elif seconds_left < pace:
                    reason = "the wall time limit"
                recorder.write_due(simulation, checkpoint=to_checkpoint <= 0)
                seconds = min(ADVANCE_SECONDS, seconds_left, max(to_checkpoint, 0))
                steps = max(1, min(4 * steps, math.floor(seconds / max(pace, 1e-9))))
                last = self.finished or reason is not None
                self.screen.advance(self.done, simulation.step, simulation.time, last)
                heartbeat()
        return None if self.finished else reason

    def _agree(self, pace: float) -> tuple[float, int, float, float]:
        """Agree on what comes next. Ranks differ in clocks and signals; the most urgent wins."""
        from mpi4py import MPI

        clocks = self.stop.seconds_left, self.recorder.seconds_to_checkpoint
        values = np.array([pace, self.stop.signal, -clocks[0], -clocks[1]])
        self.comm.Allreduce(MPI.IN_PLACE, values, MPI.MAX)
        return float(values[0]), int(values[1]), -float(values[2]), -float(values[3])

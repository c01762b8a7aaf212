"""Wall time of the steps alone: no set-up, no output, and not the first step."""

from __future__ import annotations

import time
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from alfven.models.protocol import COMPUTE_CPU, Estimate, Simulation

if TYPE_CHECKING:
    from mpi4py import MPI


class Stopwatch:
    def __init__(self) -> None:
        self._steps, self._seconds = 0, 0.0
        self._phases: dict[str, float] = defaultdict(float)
        self._unit_steps: int | None = None
        self._warm = False

    def advance(self, simulation: Simulation, steps: int, until: float) -> float:
        """Advance the simulation, and return this rank's seconds per step."""
        first, before = simulation.step, dict(simulation.phase_seconds())
        start = time.perf_counter()
        simulation.advance(steps, until)
        seconds, taken = time.perf_counter() - start, simulation.step - first
        if self._warm:
            self._steps += taken
            self._seconds += seconds
            if (units := simulation.units()) is not None:
                self._unit_steps = (self._unit_steps or 0) + units * taken
            for phase, total in simulation.phase_seconds().items():
                self._phases[phase] += total - before.get(phase, 0.0)
        self._warm = True
        return seconds / max(taken, 1)

    def summary(self, estimate: Estimate, comm: MPI.Intracomm) -> dict[str, Any]:
        """Seconds per step of the slowest rank, and of each phase over the ranks. Collective."""
        steps = max(self._steps, 1)
        seconds = max(comm.allgather(self._seconds)) / steps
        by_rank = comm.allgather(dict(self._phases))
        phases = {}
        for name in dict.fromkeys(name for own in by_rank for name in own):
            each = [own.get(name, 0.0) / steps for own in by_rank]
            phases[name] = {"min": min(each), "mean": sum(each) / len(each), "max": max(each)}
        units = estimate.units
        if self._unit_steps is not None:
            units = round(comm.allreduce(self._unit_steps) / steps)
        balance = {}
        if compute := phases.pop(COMPUTE_CPU, None):
            imbalance = compute["max"] / compute["mean"] if compute["mean"] else 1.0
            balance = {"compute_cpu_seconds": compute, "load_imbalance": imbalance}
        return {
            "seconds_per_step": seconds,
            "unit": estimate.unit,
            "units": units,
            "ns_per_unit_step": 1e9 * seconds / max(units, 1),
            "timed_steps": self._steps,
            "phases": phases,
            **balance,
        }

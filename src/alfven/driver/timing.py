"""Time and messages of the steps alone: no set-up, no output, and not the first step."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from alfven.models.cost import Estimate
from alfven.models.protocol import COMPUTE_CPU, Counting, Simulation

if TYPE_CHECKING:
    from mpi4py import MPI

Readings = dict[tuple[str, str], float]
"""Readings of cumulative timers and counters, by kind and name."""


def _read_meters(simulation: Simulation) -> Readings:
    from alfven.native import core

    sent, in_mpi = core.traffic()
    kinds: dict[str, Mapping[str, float]] = {
        "phase": simulation.phase_seconds(),
        "count": simulation.counts() if isinstance(simulation, Counting) else {},
        "number": {name: number for name, (number, _) in sent.items()},
        "bytes": {name: size for name, (_, size) in sent.items()},
        "clock": {"mpi": in_mpi, "wall": time.perf_counter()},
    }
    return {(kind, name): x for kind, meters in kinds.items() for name, x in meters.items()}


def _spread(values: Sequence[float]) -> dict[str, float]:
    return {"min": min(values), "mean": sum(values) / len(values), "max": max(values)}


class Stopwatch:
    def __init__(self) -> None:
        self._steps = 0
        self._totals: Readings = defaultdict(float, {("clock", "wall"): 0.0, ("clock", "mpi"): 0.0})
        self._warm = False

    def start(self, make: Callable[[], Simulation], estimate: Estimate) -> Simulation:
        """Make the simulation. A steady state is timed from its first step, or else its set-up."""
        start = time.perf_counter()
        simulation, self._warm = make(), not estimate.alike_steps
        if simulation.finished and not estimate.alike_steps:
            meters = _read_meters(simulation)
            self._totals |= {key: x for key, x in meters.items() if key[0] in ("phase", "count")}
            self._steps, self._totals["clock", "wall"] = 1, meters["clock", "wall"] - start
        return simulation

    def advance(self, simulation: Simulation, steps: int, until: float) -> float:
        """Advance the simulation, and return this rank's seconds per step."""
        first, before = simulation.step, _read_meters(simulation)
        simulation.advance(steps, until)
        gains = {key: x - before.get(key, 0) for key, x in _read_meters(simulation).items()}
        taken = simulation.step - first
        if self._warm:
            self._steps += taken
            if (units := simulation.units()) is not None:
                gains["own", "units"] = units * taken
            for key, gain in gains.items():
                self._totals[key] += gain
        self._warm = True
        return gains["clock", "wall"] / max(taken, 1)

    def summary(self, estimate: Estimate, comm: MPI.Intracomm) -> dict[str, Any]:
        """The timing of a step: the slowest rank's, and statistics over ranks. Collective."""
        steps, by_rank = max(self._steps, 1), comm.allgather(dict(self._totals))

        def each(kind: str) -> dict[str, list[float]]:
            names = dict.fromkeys(name for own in by_rank for of, name in own if of == kind)
            return {name: [own.get((kind, name), 0) / steps for own in by_rank] for name in names}

        phases = {name: _spread(values) for name, values in each("phase").items()}
        clocks, sizes = each("clock"), each("bytes")
        seconds = max(clocks["wall"])
        units = round(sum(each("own").get("units", [estimate.units])))
        busy = [wall - mpi for wall, mpi in zip(clocks["wall"], clocks["mpi"], strict=True)]
        cpu = phases.pop(COMPUTE_CPU, None)
        load = cpu or _spread(busy)
        return {
            "seconds_per_step": seconds,
            "unit": estimate.unit,
            "units": units,
            "ns_per_unit_step": 1e9 * seconds / max(units, 1),
            "timed_steps": self._steps,
            "phases": phases,
            "mpi_seconds": _spread(clocks["mpi"]),
            **({"compute_cpu_seconds": cpu} if cpu else {}),
            "load_imbalance": load["max"] / load["mean"] if load["mean"] else 1.0,
            "counts": {name: _spread(values)["mean"] for name, values in each("count").items()},
            "messages": {
                name: {"number": sum(numbers), "bytes": sum(sizes[name])}
                for name, numbers in each("number").items()
                if any(numbers)
            },
        }

"""Times some steps of a case, with no output."""

from __future__ import annotations

import math
import subprocess
from functools import partial
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from alfven.bench import history
from alfven.bench.machine import guessed_machine
from alfven.bench.prediction import Job, predict
from alfven.bench.study import typical
from alfven.case.schema import Case
from alfven.driver.cost import estimate, refuse_beyond_memory
from alfven.driver.timing import Stopwatch
from alfven.errors import InputError, RunError
from alfven.models.cost import Estimate
from alfven.models.registry import find_model
from alfven.parallel.launcher import launch_command
from alfven.parallel.threads import start_threads

if TYPE_CHECKING:
    from mpi4py import MPI

SECONDS, FEWEST_STEPS = 1.0, 3
ALL_STEPS = 1 << 62


def timed_cost(case: Case, ranks: int = 1, threads: int = 1) -> Estimate:
    if not (cost := estimate(case, ranks, threads)).units:
        raise InputError("simulates nothing, so there is no step to time", file=case.origin.label)
    return cost


def default_steps(cost: Estimate, job: Job) -> int:
    """About a second of them, on the guessed machine so that the choice never changes.

    Steps that are not alike are all taken.
    """
    machine = guessed_machine()
    if not cost.alike_steps:
        return ALL_STEPS
    return max(FEWEST_STEPS, round(SECONDS / max(predict(cost, machine, job).overlapped, 1e-6)))


def time_steps(
    case: Case, comm: MPI.Intracomm, threads: int | None, steps: int, repeats: int
) -> dict[str, Any]:
    """Each repeat starts afresh. Gives the median one's timing, as in a summary. Collective."""
    threads, crowding = start_threads(comm, threads)
    cost, timings = timed_cost(case, comm.size, threads), []
    with case.origin.blamed(), threadpool_limits(1, user_api="blas"):
        refuse_beyond_memory(cost, comm)
        for _ in range(repeats):
            stopwatch = Stopwatch()
            simulation = stopwatch.start(partial(find_model(case.model).start, case, comm), cost)
            while not simulation.finished and simulation.step <= steps:
                comm.Barrier()
                left = steps + 1 - simulation.step if simulation.step else 1
                stopwatch.advance(simulation, min(left, 1 << 30), math.inf)
            timings.append(stopwatch.summary(cost, comm))
            del simulation
            if not timings[-1]["timed_steps"]:
                raise InputError("has no step to time: it ends with its first. Make it longer")
    timings.sort(key=lambda timing: timing["seconds_per_step"])
    return {
        **timings[(repeats - 1) // 2],
        **({} if cost.alike_steps else {"units": cost.units}),  # not the mean over coarser meshes
        "noise": typical([timing["seconds_per_step"] for timing in timings])[1],
        "phase_noise": {
            name: typical([timing["phases"][name]["max"] for timing in timings])[1]
            for name in timings[0]["phases"]
        },
        "ranks": comm.size,
        "threads": threads,
        "layout": dict(cost.layout),
        "oversubscribed": bool(crowding),
        "place": history.here(),
    }


def on_ranks(ranks: int, arguments: list[str]) -> None:
    """Runs `alfven bench` with these on new ranks."""
    command, environment = launch_command(ranks, ["-m", "alfven", "bench", *arguments])
    done = subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        said = done.stderr.strip().rpartition("\n")[2]
        raise RunError(said or f"mpiexec ended with status {done.returncode}")

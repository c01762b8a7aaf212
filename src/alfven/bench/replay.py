"""`alfven bench replay`: one phase by itself, from a checkpoint, on several counts of threads."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from alfven.bench import history
from alfven.bench.ceilings import doubling
from alfven.bench.history import Metric
from alfven.bench.roofline import ALONE
from alfven.bench.study import Study, Values, counted, duration, require_counts, typical
from alfven.case.schema import Case
from alfven.driver.cost import estimate, refuse_beyond_memory
from alfven.driver.earlier_defaults import earlier_defaults, with_defaults
from alfven.driver.load import load
from alfven.driver.recorder import Recorder
from alfven.driver.restart import find_checkpoint
from alfven.errors import InputError, suggestion
from alfven.models.protocol import Replayable, deferred
from alfven.models.registry import find_model
from alfven.output.directory import Directory
from alfven.output.record import Record
from alfven.output.summary import read_summary
from alfven.parallel import machine
from alfven.parallel.launcher import world
from alfven.parallel.threads import start_threads


def _summed(blocks: Iterable[NDArray[Any]]) -> tuple[str, float]:
    """A checksum of every bit, and the norm of the real numbers."""
    digest, norm = hashlib.blake2b(digest_size=8), 0.0
    for block in map(np.ascontiguousarray, blocks):
        digest.update(block.data)
        if block.dtype.kind in "fc":
            norm = float(np.hypot(norm, np.linalg.norm(block[np.isfinite(block)].astype(complex))))
    return digest.hexdigest(), norm


class Replay:
    def __init__(self, directory: Directory) -> None:
        read_summary(directory.summary)
        stored = load(directory.case, ALONE)
        defaults = earlier_defaults(stored, Record(directory))
        self.case: Case = with_defaults(stored, defaults)
        self._recorder = Recorder(self.case, directory, world())
        manifest, self.warnings = find_checkpoint(self.case, self._recorder, world(), defaults)
        if manifest is None:
            problem = "has no checkpoint. Run it with --set checkpoint.at_end=true"
            raise InputError(problem, file=str(directory.path))
        self.manifest = manifest

    def run(self, phase: str, threads: int, repeats: int) -> Values:
        """Each repeat starts from the checkpoint. One more comes first, to warm the caches."""
        comm, seconds, digests = world(), [], set()
        crowded = bool(start_threads(comm, threads)[1])
        refuse_beyond_memory(estimate(self.case, 1, threads), comm)
        simulation = find_model(self.case.model).start(self.case, comm)
        for _ in range(repeats + 1):
            with self._recorder.checkpoints.open(self.manifest) as stored:
                simulation.restore(stored)
            kernels = simulation.kernels() if isinstance(simulation, Replayable) else {}
            if phase not in kernels:
                cure = suggestion(phase, kernels) if kernels else "This case has none"
                raise InputError(f'no phase called "{phase}" can run alone. {cure}', "--phase")
            run, prepare, result = kernels[phase]
            with np.errstate(all="ignore"):
                if prepare:
                    prepare()
                start = time.perf_counter()
                run()
                seconds.append(time.perf_counter() - start)
                blocks = result() if result else (c.block for c in simulation.state().chunks)
                checksum, norm = _summed(blocks)
            digests.add(checksum)
        median, noise = typical(seconds[1:])
        found = {"threads": threads, "seconds": median, "noise": noise, "oversubscribed": crowded}
        return found | {
            "checksum": checksum,
            "norm": norm,
            "repeatable": len(digests) == 1,
        }


def replay_phase(
    directory: str | os.PathLike[str],
    phase: str,
    *,
    threads: Sequence[int] | int | None = None,
    repeats: int = 5,
) -> Study:
    """Changes nothing in the run's directory. `identical` says whether all results have one sum."""
    require_counts(threads=threads, repeats=repeats)
    threads = [threads] if isinstance(threads, int) else threads
    replay = Replay(Directory(Path(directory)))
    with replay.case.origin.blamed(), threadpool_limits(1, user_api="blas"):
        runs = [
            replay.run(phase, n, repeats)
            for n in threads or doubling(max(machine.usable_cores(), 2))
        ]
    for run in runs:
        run["speedup"] = runs[0]["seconds"] / run["seconds"]
        run["identical"] = run["repeatable"] and run["checksum"] == runs[0]["checksum"]
    step, identical = replay.manifest.step, all(run["identical"] for run in runs)
    values = {
        "directory": os.fspath(directory),
        "phase": phase,
        "step": step,
        "identical": identical,
        "runs": runs,
    }
    rows = [["threads", "time", "noise", "speed-up", "norm of the result", "checksum", "result"]]
    rows += [
        [
            f"{run['threads']}{' (oversubscribed)' * run['oversubscribed']}",
            duration(run["seconds"]),
            f"{run['noise'] / run['seconds']:.0%}",
            f"{run['speedup']:.2f}",
            f"{run['norm']:.15g}",
            run["checksum"],
            "identical" if run["identical"] else "DIFFERS",
        ]
        for run in runs
    ]
    draw = partial(deferred("alfven.bench.figures", "replay"), values)
    heading = f"{phase} alone, from the checkpoint of step {step}"
    study = Study("replay", values, [heading, rows], draw, replay.warnings)
    metrics = [
        Metric(
            f"{phase} at step {step}, {counted(run['threads'], 'thread')}",
            run["seconds"],
            run["noise"],
        )
        for run in runs
        if not run["oversubscribed"]
    ]
    history.record(study, metrics, replay.case, label=os.fspath(directory))
    return study

"""Writes a simulation's history, snapshots and checkpoints when they are due, and resumes it."""

from __future__ import annotations

import hashlib
import json
import math
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alfven.case.schema import Case, has_default
from alfven.case.validate import keys_of
from alfven.driver.cadence import Cadence
from alfven.errors import InputError
from alfven.models.protocol import Simulation
from alfven.models.registry import find_model
from alfven.output import history, snapshots
from alfven.output.checkpoints import Checkpoints
from alfven.output.directory import Directory
from alfven.output.files import remove, sync
from alfven.output.manifest import Manifest
from alfven.output.summary import as_json
from alfven.output.writer import Format
from alfven.parallel.collective import on_root

if TYPE_CHECKING:
    from mpi4py import MPI


class Recorder:
    """All methods are collective."""

    def __init__(self, case: Case, directory: Directory, comm: MPI.Intracomm) -> None:
        self._case, self._directory, self._comm = case, directory, comm
        output, checkpoint = case.output, case.checkpoint
        self._format = Format(output.format, output.aggregators)
        self.checkpoints = Checkpoints(
            directory.checkpoints,
            comm,
            Format(checkpoint.format, checkpoint.aggregators),
            Path(checkpoint.staging) if checkpoint.staging else None,
        )
        self._cadences = {
            "history": self._cadence(
                output.history_interval, output.history_steps, output.default_rows
            ),
            "snapshot": self._cadence(
                output.snapshot_interval,
                output.snapshot_steps,
                output.default_snapshots,
                *output.snapshot_periods,
            ),
            "checkpoint": Cadence(None, checkpoint.steps),
        }
        self._cadences["checkpoint"].passed(0, 0.0)
        self._written = dict.fromkeys(self._cadences, -1)
        """The last step of each kind of output."""
        self._checkpoint_time = time.monotonic()
        self._inputs = on_root(comm, lambda: file_digests(self._fixed_keys()))

    def _cadence(
        self, interval: float | None, steps: int | None, count: int, *periods: int
    ) -> Cadence:
        return Cadence(
            interval if interval or steps else self._case.end_time / count, steps, *periods
        )

    @property
    def next_time(self) -> float:
        return min(cadence.next_time for cadence in self._cadences.values())

    @property
    def next_step(self) -> float:
        return min(cadence.next_step for cadence in self._cadences.values())

    @property
    def seconds_to_checkpoint(self) -> float:
        """By this rank's clock."""
        return self._checkpoint_time + self._case.checkpoint.seconds - time.monotonic()

    def write_due(self, simulation: Simulation, checkpoint: bool = False) -> None:
        for kind, cadence in self._cadences.items():
            if cadence.due(simulation.step, simulation.time):
                self._write(kind, simulation)
                cadence.passed(simulation.step, simulation.time)
        if checkpoint:
            self._write("checkpoint", simulation)
        self.checkpoints.collect(wait=False)

    def close(self, simulation: Simulation, checkpoint: bool) -> None:
        """The last step's output. It follows the checkpoint, so a restart takes it back."""
        if checkpoint:
            self._write("checkpoint", simulation)
        self._write("history", simulation)
        self._write("snapshot", simulation)
        self.checkpoints.collect(wait=True)

    def _write(self, kind: str, simulation: Simulation) -> None:
        step, now, files = simulation.step, simulation.time, self._directory
        if self._written[kind] == step:
            return
        self._written[kind] = step
        if kind == "history":
            scalars = simulation.scalars()
            on_root(self._comm, lambda: history.append_row(files.history, step, now, scalars))
        elif kind == "snapshot":
            fields = simulation.snapshot()
            snapshots.write_snapshot(files.data, step, now, fields, self._format, self._comm)
        else:
            on_root(self._comm, lambda: sync(files.history) if files.history.exists() else None)
            reached = min(now, self._case.end_time)  # the last step may overshoot
            run = {"fixed": self._fixed_keys(), "written": dict(self._written), "reached": reached}
            run |= {"inputs": self._inputs, "schema": [key for key, _ in keys_of(type(self._case))]}
            self.checkpoints.save(step, now, simulation.state(), run)
            self._checkpoint_time = time.monotonic()

    def _fixed_keys(self) -> dict[str, Any]:
        keys = find_model(self._case.model).fixed_keys(self._case)
        return {"model": self._case.model, **as_json(keys)}

    def find_checkpoint(self) -> tuple[Manifest | None, list[str]]:
        """The checkpoint to go on from, with warnings. Refuses a case that does not fit it."""
        search = self.checkpoints.newest()
        manifest = search.manifest
        if manifest is None and search.damaged:
            problem = f"has no whole checkpoint: {'; '.join(search.faults)}"
            cure = "Restore one from a backup, or start again with --force"
            raise InputError(f"{problem}. {cure}", file=str(self._directory.path))
        if manifest is None:
            return None, [f"{fault}. Starting afresh" for fault in search.faults]
        self._refuse_changes(manifest)
        self._refuse_an_earlier_end(manifest)
        cure = f"Using the checkpoint of step {manifest.step}"
        return manifest, [f"{fault}. {cure}" for fault in search.faults]

    def _refuse_changes(self, manifest: Manifest) -> None:
        renamed, now = self._case.renamed, self._fixed_keys()
        before = {renamed.get(k, k): value for k, value in manifest.run.get("fixed", {}).items()}
        known = {*manifest.run.get("schema", ()), *map(_without_indices, before)}
        for key in now | before:
            if _without_indices(key) not in known and has_default(self._case, key):
                continue  # the key is newer than the checkpoint
            if now.get(key) != before.get(key):
                raise InputError(
                    f"is {_shown(now.get(key))}, but {_shown(before.get(key))} in the checkpoint, "
                    "and a restart cannot change it. Set it back, or run in another directory",
                    key,
                )
        for key, digest in manifest.run.get("inputs", {}).items():
            if self._inputs.get(key) != digest:
                problem = (
                    f"{now[key]} has changed since the checkpoint, and a restart needs it as it"
                )
                raise InputError(f"{problem} was. Put it back, or run in another directory", key)
        found = on_root(self._comm, lambda: snapshots.series_format(self._directory.data))
        if found not in (None, self._format.name):
            raise InputError(
                f'is "{self._format.name}", but the snapshots so far are "{found}", and a series '
                "has one format. Set it back, or run in another directory",
                "output.format",
            )

    def _refuse_an_earlier_end(self, manifest: Manifest) -> None:
        if (last := self._case.last_step) is not None and last < manifest.step:
            problem = f"is {last}, but the run has already reached step {manifest.step}"
            raise InputError(f"{problem}. Steps count from the start of the run", "--steps")
        end, reached = self._case.end_time, manifest.run.get("reached", 0.0)
        if end < reached and not math.isclose(end, reached):
            problem = f"the end time is {end:g}, but the run has already reached {reached:g}"
            raise InputError(f"{problem}. Times count from the start of the run")

    def resume(self, simulation: Simulation, manifest: Manifest) -> None:
        """Restore the simulation, and cut the output back to what its checkpoint had seen."""
        with self.checkpoints.open(manifest) as stored:
            simulation.restore(stored)
        self._comm.Barrier()
        self._written = dict(manifest.run["written"])
        for cadence in self._cadences.values():
            cadence.passed(simulation.step, simulation.time)
        self.checkpoints.discard_after(manifest.step)

        def cut() -> None:
            history.cut_after(self._directory.history, self._written["history"])
            snapshots.cut_after(self._directory.data, self._written["snapshot"])
            for path in self._directory.figures():
                remove(path)

        on_root(self._comm, cut)


def file_digests(keys: dict[str, Any]) -> dict[str, str]:
    """Of the files that these keys name. A case keeps such names as absolute paths."""
    digests = {}
    for key, value in keys.items():
        if isinstance(value, str) and value.startswith("/") and Path(value).is_file():
            with suppress(OSError), Path(value).open("rb") as file:  # its reader reports errors
                digests[key] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def _without_indices(key: str) -> str:
    return re.sub(r"\[\d+\]", "", key)


def _shown(value: Any) -> str:
    return "not given" if value is None else json.dumps(value)

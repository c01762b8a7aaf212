"""Writes a simulation's history, snapshots and checkpoints when they are due."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alfven.case.inputs import input_digests, named_paths
from alfven.case.schema import Case
from alfven.case.validate import keys_of
from alfven.driver.cadence import Cadence
from alfven.models.protocol import Simulation
from alfven.models.registry import find_model
from alfven.output import history, snapshots
from alfven.output.checkpoints import Checkpoints
from alfven.output.directory import Directory
from alfven.output.kept_history import KeptHistory
from alfven.output.manifest import Manifest
from alfven.output.record import Record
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
        self.digests = on_root(comm, lambda: input_digests(case))
        """The digest of each input file, by path."""
        self.record = Record(directory)
        self.history = KeptHistory(self.record)
        """The history file. Only rank 0 uses it and the record."""
        self._checkpoint_is_noted = False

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
        """The wall time until the next checkpoint, by this rank's clock."""
        return self._checkpoint_time + self._case.checkpoint.seconds - time.monotonic()

    def write_due(self, simulation: Simulation, checkpoint: bool = False) -> None:
        for kind, cadence in self._cadences.items():
            if cadence.due(simulation.step, simulation.time):
                self._write(kind, simulation)
                cadence.passed(simulation.step, simulation.time)
        if checkpoint:
            self._write("checkpoint", simulation)
        self.collect(wait=False)

    def close(self, simulation: Simulation, checkpoint: bool) -> None:
        """The last step's output. It follows the checkpoint, so a restart takes it back."""
        if checkpoint:
            self._write("checkpoint", simulation)
        self._write("history", simulation)
        self._write("snapshot", simulation)
        self.collect(wait=True)
        on_root(self._comm, self.history.mend)

    def collect(self, wait: bool) -> None:
        """Commit a staged checkpoint, and put on record that the run has had one."""
        self.checkpoints.collect(wait)
        if self.checkpoints.any_saved and not self._checkpoint_is_noted:
            record, self._checkpoint_is_noted = self.record, True
            on_root(self._comm, lambda: record.note(replace(record.start, had_checkpoint=True)))

    def _write(self, kind: str, simulation: Simulation) -> None:
        step, now, files = simulation.step, simulation.time, self._directory
        if self._written[kind] == step:
            return
        self._written[kind] = step
        if kind == "history":
            scalars = simulation.scalars()
            on_root(self._comm, lambda: self.history.append(step, now, scalars))
        elif kind == "snapshot":
            fields, form, claim = simulation.snapshot(), self._format, self.record.claim
            snapshots.write_snapshot(files.data, step, now, fields, form, self._comm, claim)
        else:
            fixed, rows = fixed_keys(self._case), bytes(self.history.rows)
            paths = named_paths(fixed).items()
            run = {
                "fixed": fixed,
                "written": dict(self._written),
                "reached": min(now, self._case.end_time),  # the last step may overshoot
                "inputs": {key: self.digests[path] for key, path in paths if path in self.digests},
                "schema": [key for key, _ in keys_of(type(self._case))],
                "history": history.seal(rows),
            }
            self.checkpoints.save(step, now, simulation.state(), run, rows)
            self._checkpoint_time = time.monotonic()

    def resume(self, simulation: Simulation, manifest: Manifest) -> None:
        """Resume the output schedule from the checkpoint that the simulation was restored from."""
        self._written = dict(manifest.run["written"])
        for cadence in self._cadences.values():
            cadence.passed(simulation.step, simulation.time)


def fixed_keys(case: Case) -> dict[str, Any]:
    """The keys that a restart may not change, with their values."""
    return {"model": case.model, **as_json(find_model(case.model).fixed_keys(case))}

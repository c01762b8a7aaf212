"""One run on the ranks of a communicator, from the checks before it to the report after."""

from __future__ import annotations

import math
import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from alfven.case.as_written import is_as_written
from alfven.case.inputs import digest_of, files_read
from alfven.case.migrations import table_units
from alfven.case.schema import Case
from alfven.driver import admission
from alfven.driver.case_file import CaseFile
from alfven.driver.changes import described, shown
from alfven.driver.cost import describe_layout, estimate, refuse_beyond_memory
from alfven.driver.earlier_defaults import earlier_defaults, with_defaults
from alfven.driver.guess import start_from
from alfven.driver.loop import Loop
from alfven.driver.provenance import provenance
from alfven.driver.recorder import Recorder
from alfven.driver.report import analyse, draw
from alfven.driver.restart import Restart, find_checkpoint
from alfven.driver.screen import Screen
from alfven.driver.stopping import StopRequest
from alfven.errors import AlfvenError, RunError, WriteError
from alfven.models.registry import find_model
from alfven.output.directory import Directory
from alfven.output.files import format_bytes
from alfven.output.lock import locked
from alfven.output.record import Record
from alfven.output.run import Run
from alfven.output.summary import write_summary
from alfven.parallel import machine
from alfven.parallel.collective import all_or_none, on_root
from alfven.parallel.threads import start_threads

if TYPE_CHECKING:
    from mpi4py import MPI

SUMMARY_SECONDS = 10.0
"""How often a running job's summary is brought up to date."""


class Job:
    def __init__(
        self,
        case: Case,
        directory: Directory,
        comm: MPI.Intracomm,
        quiet: bool,
        guess: Path | None = None,
    ) -> None:
        self._guess = guess
        self._case, self._directory, self._comm = case, directory, comm
        self._screen = Screen(visible=comm.rank == 0 and not quiet)
        self._warnings: list[str] = []
        self._summary: dict[str, Any] = {}
        """The content of summary.json. Empty until the job has begun to write in its directory."""
        self._loop: Loop | None = None
        self._earlier_defaults: dict[str, Any] = {}

    def run(self, stop: StopRequest, threads: int | None, restart: bool, force: bool) -> Run:
        with ExitStack() as held:
            try:
                with all_or_none(self._comm, self._record_failure):
                    with self._case.origin.blamed():
                        if restart:
                            self._keep_earlier_defaults()
                        self._check(threads, held)
                        self._start(stop, restart, force, held)
                    reason = self._advance()
                    on_root(self._comm, lambda: self._conclude(reason))
            except RunError as error:
                if self._loop and not isinstance(error, WriteError):
                    self._salvage(self._loop)
                raise
            run = Run(self._directory.path)
            self._comm.Barrier()
        return run

    def _keep_earlier_defaults(self) -> None:
        case, record = self._case, Record(self._directory)
        self._earlier_defaults = on_root(self._comm, lambda: earlier_defaults(case, record))
        self._case = with_defaults(case, self._earlier_defaults)
        if self._earlier_defaults:
            kept = ", ".join(f"{key} = {shown(x)}" for key, x in self._earlier_defaults.items())
            self._warnings.append(
                f"this run keeps the defaults of the version that began it: {kept}. "
                "For today's, start it again in another directory"
            )

    def _check(self, threads: int | None, held: ExitStack) -> None:
        """Refuse what cannot work, and lock the directory."""
        self._threads, crowding = start_threads(self._comm, threads)
        self._cost = estimate(self._case, self._comm.size, self._threads)
        refuse_beyond_memory(self._cost, self._comm)
        self._warnings += [*self._cost.warnings, *crowding]
        if not on_root(self._comm, lambda: held.enter_context(locked(self._directory.path))):
            self._warnings.append("this file system has no locks: keep other runs out yourself")

    def _start(self, stop: StopRequest, restart: bool, force: bool, held: ExitStack) -> None:
        """Set up or restore the simulation. Nothing in the directory changes until it exists."""
        case, comm = self._case, self._comm
        recorder = Recorder(case, self._directory, comm)
        resumed, record = self._admit(recorder, restart, force), recorder.record
        recorder.checkpoints.check_staging()
        held.enter_context(threadpool_limits(1, user_api="blas"))
        model = find_model(case.model)
        simulation = model.start(resumed.case if resumed else case, comm)
        timing = None
        changes: list[dict[str, Any]] = []
        if resumed:
            resumed.restore(simulation)
            timing = on_root(comm, lambda: record.summary.get("timing"))
            warnings, changes = resumed.take_back(simulation)
            self._warnings += warnings
        else:
            if self._guess:
                start_from(self._guess, case, simulation, comm)
            on_root(comm, lambda: record.clear(spared=files_read(case)))
        self._announce()
        if resumed:
            self._screen.say(f"Continuing from step {simulation.step}, time {simulation.time:.6g}")
        if resumed and resumed.changes:
            kept = self._directory.path / changes[-1]["earlier"]
            self._screen.say(f"Changed: {described(resumed.changes)}. The earlier result: {kept}")
        last_step = math.inf if case.last_step is None else case.last_step
        self._loop = Loop(
            simulation, recorder, stop, self._screen, comm, last_step, model.foretells_time
        )
        self._summary = {
            "model": case.model,
            "status": "running",
            "steps": simulation.step,
            "time": simulation.time,
            "results": {},
            "warnings": self._warnings,
            "ranks": comm.size,
            "threads": self._threads,
            "layout": dict(self._cost.layout),
            "peak_memory_bytes": 0,
            "timing": timing,
            "provenance": provenance(),
            "earlier_defaults": self._earlier_defaults,
            **({"tables_as_written": True} if is_as_written() else {}),
            **({"guess": self._guess.name} if self._guess and not resumed else {}),
            **({"changes": changes} if changes else {}),
        }
        self._measure(self._loop)
        on_root(comm, lambda: self._begin(recorder, continues=resumed is not None))

    def _admit(self, recorder: Recorder, restart: bool, force: bool) -> Restart | None:
        """Refuse whatever would lose a file. Returns the way to go on, if there is a checkpoint."""
        case, comm, record = self._case, self._comm, recorder.record

        def examine() -> None:
            if not (restart or force):
                admission.refuse_a_second_run(record)
            admission.refuse_to_overwrite(record, case)
            self._case_file = CaseFile(case, record, force)

        on_root(comm, examine)
        if not restart:
            return None
        defaults = self._earlier_defaults | (table_units(case) if is_as_written() else {})
        manifest, faults = find_checkpoint(case, recorder, comm, defaults)
        self._warnings += faults
        if manifest is None:
            on_root(comm, lambda: admission.refuse_to_start_afresh(record, case, recorder.digests))
            return None
        return Restart(case, recorder, manifest, comm, defaults)

    def _begin(self, recorder: Recorder, continues: bool) -> None:
        """Write the record, and at once the summary, which marks the directory as a run's."""
        recorder.record.begin(self._case_file.start(recorder.digests, had_checkpoint=continues))
        self._write_summary()
        if note := self._case_file.write():
            self._screen.say(f"note: {note}", aside=True)

    def _announce(self) -> None:
        cost, layout = self._cost, describe_layout(self._cost.layout)
        self._screen.say(self._case.title or self._case.origin.label or self._case.model)
        self._screen.say(
            f"{cost.units:,} {cost.unit}s, {format_bytes(cost.memory_bytes)}; "
            f"ranks: {self._comm.size}{f' ({layout})' if layout else ''}, threads: {self._threads}"
        )
        for note in self._case.origin.notes:
            self._screen.say(f"note: {note}", aside=True)
        for warning in self._warnings:
            self._screen.warn(warning)

    def _advance(self) -> str | None:
        loop = self._loop
        assert loop is not None
        updated = time.monotonic()

        def heartbeat() -> None:
            nonlocal updated
            self._pass_on_warnings(loop)
            self._summary.update(steps=loop.simulation.step, time=loop.simulation.time)
            if self._comm.rank == 0 and time.monotonic() > updated + SUMMARY_SECONDS:
                self._write_summary()
                updated = time.monotonic()

        self._pass_on_warnings(loop)
        reason = loop.run(heartbeat)
        loop.recorder.close(loop.simulation, bool(reason) or self._case.checkpoint.at_end)
        self._measure(loop)
        self._loop = None  # gives the simulation's memory back before the figures are drawn
        return reason

    def _pass_on_warnings(self, loop: Loop) -> None:
        for warning in loop.simulation.warnings:
            if warning not in self._warnings:
                self._warnings.append(warning)
                self._screen.warn(warning)

    def _measure(self, loop: Loop) -> None:
        timing = loop.stopwatch.summary(self._cost, self._comm)
        # A restart that finds nothing left to do keeps the timing of the steps that were done.
        if timing["timed_steps"] or not self._summary["timing"]:
            self._summary["timing"] = timing
        self._summary["peak_memory_bytes"] = self._comm.allreduce(machine.peak_memory())

    def _conclude(self, reason: str | None) -> None:
        """Write and print the results with their warnings, and only then attempt the figures."""
        screen, told = self._screen, len(self._warnings)
        if find_model(self._case.model).writes_geqdsk:
            self._summary["geqdsk_sha256"] = digest_of(str(self._directory.geqdsk))
        self._write_summary()
        results = analyse(self._case, Run(self._directory.path))
        self._warnings += results.warnings
        self._summary.update(status="stopped" if reason else "finished", results=results.values)
        self._write_summary()
        screen.table(results.table)
        for warning in self._warnings[told:]:
            screen.warn(warning)
        with_figures = os.environ.get("ALFVEN_FIGURES") != "0"
        if failures := draw(self._case, Run(self._directory.path), results, with_figures):
            self._warnings += failures
            self._write_summary()
        for failure in failures:
            screen.warn(failure)
        if reason:
            step = self._summary["steps"]
            screen.say(f"Stopped by {reason} at step {step}. Run again with --restart to continue")
        if self._directory.report.exists():
            screen.say(f"Report: {self._directory.report}")

    def _record_failure(self, message: str) -> None:
        if self._summary:
            if self._loop:
                simulation = self._loop.simulation
                self._summary.update(steps=simulation.step, time=simulation.time)
            self._summary.update(status="failed", error=message)
            self._write_summary()

    def _salvage(self, loop: Loop) -> None:
        """After a failure on all ranks, wait for a staged checkpoint to be copied."""
        with suppress(AlfvenError):
            loop.recorder.collect(wait=True)

    def _write_summary(self) -> None:
        write_summary(self._directory.summary, self._summary)

"""Going on from a checkpoint: whether the case fits it, and taking the directory back to it."""

from __future__ import annotations

import fnmatch
import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from alfven.case.inputs import digest_of, files_read, named_paths
from alfven.case.migrations import MOVED_KEYS
from alfven.case.overrides import flattened
from alfven.case.schema import Case
from alfven.driver import changes
from alfven.driver.case_file import is_read_by
from alfven.driver.changes import Changes, shown
from alfven.driver.recorder import Recorder, fixed_keys
from alfven.errors import InputError
from alfven.models.protocol import Simulation
from alfven.models.registry import find_model
from alfven.output import earlier, history, snapshots
from alfven.output.files import remove
from alfven.output.manifest import Manifest
from alfven.output.record import Record
from alfven.parallel.collective import on_root

if TYPE_CHECKING:
    from mpi4py import MPI


def find_checkpoint(
    case: Case, recorder: Recorder, comm: MPI.Intracomm, defaults: Mapping[str, Any]
) -> tuple[Manifest | None, list[str]]:
    """The checkpoint to go on from, with warnings. Refuses a case that does not fit it.

    `defaults` are the values that the run's version had for keys that it may not have stored.
    """
    files, search = recorder.record.directory, recorder.checkpoints.newest()
    manifest = search.manifest
    if manifest is None and search.damaged:
        problem = f"has no whole checkpoint: {'; '.join(search.faults)}"
        cure = "Restore one from a backup, or start again with --force"
        raise InputError(f"{problem}. {cure}", file=str(files.path))
    if manifest is None:
        return None, [f"{fault}. Starting afresh" for fault in search.faults]
    _refuse_changes(case, recorder.digests, manifest, defaults)
    on_root(comm, lambda: _refuse_an_earlier_end(case, manifest, recorder.record))
    found = on_root(comm, lambda: snapshots.series_format(files.data))
    if found not in (None, case.output.format):
        raise InputError(
            f'is "{case.output.format}", but the snapshots so far are "{found}", and a series '
            "has one format. Set it back, or run in another directory",
            "output.format",
        )
    cure = f"Using the checkpoint of step {manifest.step}"
    return manifest, [f"{fault}. {cure}" for fault in search.faults]


def _refuse_changes(
    case: Case, digests: Mapping[str, str], manifest: Manifest, defaults: Mapping[str, Any]
) -> None:
    """Refuse a case that differs from the checkpoint's. An input file may move, but not change."""
    now, inputs = fixed_keys(case), manifest.run.get("inputs", {})
    before = {MOVED_KEYS.get(k, k): value for k, value in manifest.run.get("fixed", {}).items()}
    before = {key: value for key, value in defaults.items() if key in now} | before
    known = {*manifest.run.get("schema", ()), *map(changes.without_indices, before)}
    paths = named_paths(now)
    for key in now | before:
        if key in inputs and key in paths:
            if paths[key] not in digests:
                raise InputError(f"{paths[key]} cannot be read, and a restart needs it", key)
            if digests[paths[key]] != inputs[key]:
                raise InputError(
                    f"{paths[key]} has changed since the checkpoint, and a restart needs it as it "
                    "was. Put it back, or run in another directory",
                    key,
                )
        elif now.get(key) != before.get(key) and not changes.is_newer(key, known, case):
            raise InputError(
                f"is {shown(now.get(key))}, but {shown(before.get(key))} in the checkpoint, "
                "and a restart cannot change it. Set it back, or run in another directory",
                key,
            )


def _refuse_an_earlier_end(case: Case, manifest: Manifest, record: Record) -> None:
    """Refuse an end before the point that the run reached, which may be past its checkpoint."""
    step, reached = manifest.step, manifest.run.get("reached", 0.0)
    if record.summary.get("status") == "finished":
        step, key = max(step, record.summary["steps"]), case.end_key or ""
        ends = changes.earlier_keys(record), flattened(case.model_dump())
        if changes.limit_of(ends[1].get(key)) < (before := ends[0].get(key, 0)):
            reached = max(reached, min(record.summary["time"], before))
    if (last := case.last_step) is not None and last < step:
        problem = f"is {last}, but the run has already reached step {step}"
        raise InputError(f"{problem}. Steps count from the start of the run", "--steps")
    if (end := case.end_time) < reached and not math.isclose(end, reached):
        problem = f"the end time is {end:g}, but the run has already reached {reached:g}"
        raise InputError(f"{problem}. Times count from the start of the run")


def _has_edited_geqdsk(record: Record) -> bool:
    """Whether the run's G-EQDSK file may have been edited: its digest differs or is unknown."""
    digest = digest_of(str(file := record.directory.geqdsk))
    return file in record and bool(digest) and digest != record.summary.get("geqdsk_sha256")


class Restart:
    """A restart. Making one is collective, touches nothing, and refuses a broken history."""

    def __init__(
        self,
        case: Case,
        recorder: Recorder,
        manifest: Manifest,
        comm: MPI.Intracomm,
        defaults: Collection[str],
    ) -> None:
        self._defaults = defaults
        self._recorder, self._manifest, self._comm = recorder, manifest, comm
        self._case, self._record = case, recorder.record
        self._rows = self._stored_rows = b""
        """The history up to the checkpoint, on rank 0: with today's columns, and as written."""
        self._newer_columns = find_model(case.model).newer_columns
        self.changes, former = on_root(comm, self._examine)
        self.case = case.with_origin(replace(case.origin, former_paths=former))
        """The case, with the former paths of its input files in its origin."""

    def _examine(self) -> tuple[Changes, dict[str, str]]:
        case, record, digests = self._case, self._record, self._recorder.digests
        self._rows = self._stored_rows = self._whole_history()
        changed: Changes = {}
        if changes.earlier_keys(record):
            changed = changes.changed_keys(record, case, digests, self._manifest.run.get("schema"))
        free = *changes.WITHOUT_EFFECT, "output", "last_step", case.end_key, *self._defaults
        return changes.apart_from(changed, *free), changes.former_paths(record, case, digests)

    def _whole_history(self) -> bytes:
        """The history up to the checkpoint, from the file or else from the checkpoint's copy."""
        file, run = self._record.directory.history, self._manifest.run
        if "history" not in run:
            rows = history.rows_until(history.read(file), run["written"]["history"])
            if rows is not None and self._keeps_its_cadence(rows):
                return rows
        else:
            for path in (file, self._recorder.checkpoints.history_of(self._manifest)):
                with suppress(OSError):
                    rows = path.read_bytes()[: run["history"]["size"]]
                    if history.seal(rows) == run["history"]:
                        return rows
        raise self._history_is_not_whole()

    def _keeps_its_cadence(self, rows: bytes) -> bool:
        """Whether the history has every row that was due since the run was last started."""
        summary, last = self._record.summary, self._manifest.run["written"]["history"]
        period = changes.earlier_keys(self._record).get("output.history_steps")
        if not (period and self._record.start.case and summary.get("results")):
            return True
        first = summary["steps"] - summary["timing"]["timed_steps"] + 1
        found = {int(row.partition(b",")[0]) for row in rows.splitlines()[1:]}
        return found.issuperset(range(-(-first // period) * period, last, period))

    def _history_is_not_whole(self) -> InputError:
        return InputError(
            f"is not as the run wrote it up to step {self._manifest.step}, and the checkpoint has "
            "no copy of it. Restore it from a backup, or start again with --force",
            file=str(self._record.directory.history),
        )

    def restore(self, simulation: Simulation) -> None:
        """Restore the simulation. Refuses a case whose columns would not fit the history."""
        with self._recorder.checkpoints.open(self._manifest) as stored:
            simulation.restore(stored)
            if on_root(self._comm, self._columns_may_differ):
                columns = ["step", "time", *simulation.scalars()]
                on_root(self._comm, lambda: self._fit_columns(columns))
                simulation.restore(stored)  # a model may reset what it sums up for a row
        self._comm.Barrier()

    def _columns_may_differ(self) -> bool:
        header = history.header_of(self._rows)
        lacks_some = not all(fnmatch.filter(header, name) for name in self._newer_columns)
        return bool(self.changes) or "history" not in self._manifest.run or lacks_some

    def _fit_columns(self, columns: list[str]) -> None:
        """Add the history columns that are newer than the run, and refuse any other difference."""
        self._rows = history.widened(self._rows, columns, self._newer_columns)
        if self.changes:
            history.refuse_other_columns(self._record.directory.history, self._rows, columns)
        elif history.header_of(self._rows) != columns:
            raise self._history_is_not_whole()

    def take_back(self, simulation: Simulation) -> tuple[list[str], list[dict[str, Any]]]:
        """Cut the output back to the checkpoint. Returns warnings, and all changes so far."""
        outcome = on_root(self._comm, lambda: self._cut(simulation.time))
        self._recorder.checkpoints.discard_after(self._manifest.step)
        self._recorder.resume(simulation, self._manifest)
        return outcome

    def _cut(self, time: float) -> tuple[list[str], list[dict[str, Any]]]:
        record, files, step = self._record, self._record.directory, self._manifest.step
        so_far = list(record.summary.get("changes", ()))
        # With no record of the case, it may have been changed in case.toml itself.
        is_unknown = record.start.case is None and is_read_by(self._case, record)
        if self.changes or (is_unknown and record.summary.get("results")):
            kept = earlier.keep_result(record, changes.earlier_text(record))
            if self.changes:
                place = str(kept.relative_to(files.path))
                so_far.append({"step": step, "time": time, "keys": self.changes, "earlier": place})
        warnings = self._recorder.history.take_back(self._rows, self._stored_rows)
        if not self.changes and _has_edited_geqdsk(record):  # A change keeps it with the result.
            warnings = [*warnings, earlier.keep_copy(files.geqdsk, files.path)]

        written, series = self._manifest.run["written"]["snapshot"], files.data
        later = {n: path for n, path in snapshots.snapshot_files(series).items() if n > written}
        stale = [
            files.report,
            *record.files(files.plots),
            *record.files(files.paraview),
            *[files.geqdsk] * bool(later),
        ]
        if self.changes and record.summary.get("status") == "finished":
            later.pop(step, None)  # the result of the earlier parameters stays in the series too
        remove(files.partial_snapshot)
        record.remove([*stale, *later.values()], files_read(self._case))
        return warnings, so_far

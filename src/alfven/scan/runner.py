"""Runs the points of a scan that are still to do, and gathers their results."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alfven.case.overrides import Overrides, as_pairs
from alfven.case.schema import Case
from alfven.driver.cost import PROGRAM_BYTES, estimate, refuse_beyond
from alfven.driver.farm import Farm, Outcome
from alfven.driver.launch import check_options, refuse_patterns
from alfven.driver.load import Source, load
from alfven.driver.screen import Screen
from alfven.driver.stopping import StopRequest, parse_walltime
from alfven.errors import STOPPED, InputError, suggestion
from alfven.models.registry import find_model
from alfven.output.checkpoints import checkpoint_folders
from alfven.output.files import remove, write_atomically
from alfven.output.lock import locked
from alfven.output.record import Record
from alfven.parallel import machine
from alfven.parallel.collective import node_of, on_root
from alfven.parallel.launcher import world
from alfven.parallel.threads import fair_share
from alfven.parallel.turns import RUNNING
from alfven.scan import table
from alfven.scan.continuation import Continuation
from alfven.scan.directory import ScanDirectory
from alfven.scan.matching import has_finished
from alfven.scan.table import Point
from alfven.scan.values import Vary, combinations, varied

if TYPE_CHECKING:
    from mpi4py import MPI

TABLE_SECONDS = 5.0
"""The shortest time between two updates of scan.csv."""
MOST_PANELS, MOST_SHOWN_COLUMNS = 4, 6


@dataclass(frozen=True)
class Scan:
    directory: Path
    points: list[Point]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of scan.csv. `pandas.DataFrame` takes them."""
        return table.rows(self.points)

    @property
    def status(self) -> str:
        """It is "stopped" if points are left to do; else "failed" if any failed, or "finished"."""
        found = {point.status for point in self.points}
        if found & {"waiting", "stopped"}:
            return "stopped"
        return "finished" if found == {"finished"} else "failed"

    def __getitem__(self, column: str) -> list[Any]:
        rows = self.rows
        if column not in rows[0]:
            raise KeyError(f'no column is called "{column}". {suggestion(column, rows[0])}')
        return [row[column] for row in rows]


def run(
    case: Source,
    vary: Vary,
    output: str | os.PathLike[str] | None = None,
    *,
    together: bool = False,
    overrides: Overrides | None = None,
    plot: Iterable[str] = (),
    threads: int | None = None,
    steps: int | None = None,
    walltime: float | str | None = None,
    restart: bool = False,
    force: bool = False,
    quiet: bool = False,
    comm: MPI.Intracomm | None = None,
) -> Scan:
    """Run a case at every combination of values, with the options of `alfven scan`.

    Collective over `comm`. A point that fails is marked so, and raises nothing. Ctrl-C raises
    `KeyboardInterrupt` once the points are at checkpoints and the table is written.
    """
    with RUNNING:
        comm = world() if comm is None else comm
    check_options(threads, restart, force)
    stop = StopRequest(parse_walltime(walltime))
    points = [Point(values) for values in combinations(varied(vary), together)]
    fixed = dict(as_pairs(overrides)) | ({} if steps is None else {"last_step": steps})
    job = _Job(points, Screen(visible=comm.rank == 0 and not quiet))
    with RUNNING:
        name, memory = on_root(comm, lambda: job.validate(case, fixed))
    directory = ScanDirectory(Path("runs") / f"{name}-scan" if output is None else Path(output))
    refuse_patterns(directory.path)
    with RUNNING, ExitStack() as held:
        on_root(comm, lambda: held.enter_context(locked(directory.path)))
        waves = on_root(comm, lambda: job.prepare(directory, restart, force, together))
        places, threads = _share_out(comm, max(map(len, waves), default=0), threads, memory)
        job.announce(sum(map(len, waves)), comm.allreduce(places), threads)

        def arguments(number: int, guess: Path | None) -> list[str]:
            file, files = directory.case_of(number), directory.run_of(number)
            options = [f"--output={files.path}", f"--threads={threads}", "--quiet"]
            options += ["--restart"] * Record(files).holds_run
            options += [f"--guess={guess}"] * bool(guess)
            return ["run", *options, "--", str(file)]

        def run_wave(wave: list[int]) -> None:
            guesses = on_root(comm, lambda: [job.neighbour(number) for number in wave])
            figures = {"ALFVEN_FIGURES": os.environ.get("ALFVEN_FIGURES", "0")}
            Farm(comm, places, stop, figures).run(
                len(wave),
                lambda task: arguments(wave[task], guesses[task]),
                lambda outcome: job.note(wave[outcome.task], outcome),
            )

        with stop:
            for wave in waves:
                run_wave(wave)
            chosen = [plot] if isinstance(plot, str) else list(plot)
            scan = on_root(comm, lambda: job.conclude(chosen, together))
        stop.pass_on(comm)
    return scan


def _share_out(
    comm: MPI.Intracomm, count: int, threads: int | None, memory: int
) -> tuple[int, int]:
    """How many points this rank runs at once, and on how many threads each."""
    with node_of(comm) as node:
        cores = fair_share(node.allgather(machine.CORES), node.rank, machine.core_quota())
        fit = int(machine.memory_limit() / (node.size * (memory + PROGRAM_BYTES)))
    places = max(1, min(cores // (threads or 1), fit, -(-count // comm.size)))
    return places, threads or max(1, cores // places)


class _Job:
    """Rank 0's bookkeeping of a scan."""

    def __init__(self, points: list[Point], screen: Screen) -> None:
        self._points, self._screen = points, screen
        self._cases: dict[int, Case] = {}
        self._of_run: dict[int, list[Point]] = {}
        self._written = time.monotonic()

    def validate(self, source: Source, fixed: dict[str, Any]) -> tuple[str, int]:
        """Returns the case's name and the most memory of a point. One at least must be valid."""
        memory, errors = 0, []
        for index, point in enumerate(self._points):
            rest = {key: value for key, value in fixed.items() if key not in point.values}
            try:
                case = load(source, rest | point.values)
                needed = estimate(case, 1).memory_bytes
                with case.origin.blamed():
                    refuse_beyond(needed, needed)
            except InputError as error:
                point.status, point.error = "refused", str(error)
                errors.append(error)
            else:
                self._cases[index], memory = case, max(memory, needed)
        if not self._cases:
            raise errors[0]
        first = next(iter(self._cases.values()))
        self._headline = find_model(first.model).headline
        return first.origin.path.stem if first.origin.path else first.model, memory

    def prepare(
        self, directory: ScanDirectory, restart: bool, force: bool, together: bool
    ) -> list[list[int]]:
        """Returns the numbers of the runs that have not finished, in waves that run in turn."""
        self._directory = directory
        numbers = directory.enter([*self._cases.values()], self._points[0].values, restart, force)
        self._case_of = dict(zip(numbers, self._cases.values(), strict=True))
        for index, number in zip(self._cases, numbers, strict=True):
            self._of_run.setdefault(number, []).append(self._points[index])
        if earlier := directory.size - len(self._of_run):
            self._screen.say(f"note: {earlier} earlier points differ from all of these", aside=True)
        for point in self._points:
            if point.error:
                self._screen.warn(f"{point.label} is left out: {point.error}")
        for number in self._of_run:
            self._read(number)
        remove(directory.figure)
        self._write_table()
        self._order = Continuation(self._of_run, self._case_of, together)
        return self._order.waves([number for number in self._of_run if not self._finished(number)])

    def _finished(self, number: int) -> bool:
        return self._of_run[number][0].status == "finished"

    def neighbour(self, number: int) -> Path | None:
        """The finished run from which this one starts, if there is one."""
        for other in filter(self._finished, self._order.before(number)):
            if checkpoint_folders((run := self._directory.run_of(other)).checkpoints):
                return run.path
        return None

    def announce(self, count: int, places: int, threads: int) -> None:
        self._screen.say(
            f"{len(self._points):,} points, {count:,} to run; at once: {places}, threads: {threads}"
        )

    def note(self, number: int, outcome: Outcome) -> None:
        self._read(number)
        point, *_ = points = self._of_run[number]
        if outcome.status not in (0, STOPPED, None):
            for each in points:
                each.status, each.error = "failed", outcome.message
        done = sum(each.status not in ("waiting", "stopped") for each in self._points)
        self._screen.say(f"[{done}/{len(self._points)}] {point.label}: {point.status}")
        if point.error:
            self._screen.warn(point.error)
        if time.monotonic() > self._written + TABLE_SECONDS:
            self._write_table()

    def conclude(self, chosen: Sequence[str], together: bool) -> Scan:
        scan, screen = Scan(self._directory.path, self._points), self._screen
        self._write_table()
        results = self._results_to_show(chosen)
        rows = scan.rows
        starts = tuple(name + mark for name in results for mark in "[.")
        shown = [name for name in rows[0] if name in results or name.startswith(starts)]
        columns = [*self._points[0].values, "status", *shown[:MOST_SHOWN_COLUMNS]]
        screen.table([columns, *([_brief(row[name]) for name in columns] for row in rows)])
        if warned := sum(bool(point.warnings) for point in self._points):
            screen.warn(f"{warned} of the points have warnings, which the table lists")
        screen.say(f"Table: {self._directory.table}")
        if results:
            from alfven.scan.figure import draw

            write_atomically(self._directory.figure, draw(self._points, results, together))
            screen.say(f"Plot: {self._directory.figure}")
        if scan.status == "stopped":
            screen.say("Stopped. Run again with --restart to continue")
        return scan

    def _results_to_show(self, chosen: Sequence[str]) -> dict[str, str | None]:
        """The results asked for, or the model's own choice, or else the first that there are."""
        numbers = (
            name
            for point in self._points
            for name, value in table.entries("", point.results)
            if isinstance(value, int | float)
        )
        known = dict.fromkeys(form for name in numbers for form in (name.partition("[")[0], name))
        for name in chosen:
            if known and name not in known:
                self._screen.warn(
                    f'--plot: no result is called "{name}". {suggestion(name, known)}'
                )
        for wanted in (chosen, self._headline, list(known)[:1]):
            if names := [name for name in wanted if name in known]:
                return {name: self._headline.get(name) for name in names[:MOST_PANELS]}
        return {}

    def _read(self, number: int) -> None:
        """Read a point's outcome. An unfinished run is still to do, even one that failed."""
        run = self._directory.run_of(number)
        record = Record(run)
        summary, finished = record.summary, has_finished(record, self._case_of[number])
        for point in self._of_run[number]:
            point.directory = str(run.path.relative_to(self._directory.path))
            point.status = "finished" if finished else "stopped" if summary else "waiting"
            if finished:
                point.results, point.warnings = summary["results"], summary["warnings"]

    def _write_table(self) -> None:
        if warning := self._directory.write_table(table.as_csv(table.rows(self._points))):
            self._screen.warn(warning)
        self._written = time.monotonic()


def _brief(value: Any) -> str:
    return (
        "" if value is None else f"{value:.5g}" if isinstance(value, float) else table.shown(value)
    )

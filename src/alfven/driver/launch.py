"""`alfven.run`: run a case in this process, or on ranks started for it."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from alfven.case.as_written import as_written
from alfven.case.overrides import Overrides
from alfven.case.schema import Case
from alfven.case.validate import to_toml
from alfven.driver.cost import estimate
from alfven.driver.earlier_defaults import ignores_units
from alfven.driver.job import Job
from alfven.driver.load import Source, file_of, load, load_through, read_file
from alfven.driver.stopping import StopRequest, parse_walltime
from alfven.errors import STOPPED, InputError, RunError
from alfven.output.directory import Directory
from alfven.output.record import Record
from alfven.output.run import Run
from alfven.parallel.collective import on_root
from alfven.parallel.launcher import launch_command, world
from alfven.parallel.turns import RUNNING

if TYPE_CHECKING:
    from mpi4py import MPI

MAX_THREADS = 4096


def run(
    case: Source,
    output: str | os.PathLike[str] | None = None,
    *,
    overrides: Overrides | None = None,
    ranks: int | None = None,
    threads: int | None = None,
    steps: int | None = None,
    walltime: float | str | None = None,
    restart: bool = False,
    force: bool = False,
    guess: str | os.PathLike[str] | None = None,
    quiet: bool = False,
    comm: MPI.Intracomm | None = None,
) -> Run:
    """Run a case, or anything that `load` takes, with the options of `alfven run`.

    Collective over `comm`, which is all ranks of the job by default. A run that fails raises
    `RunError`. Ctrl-C raises `KeyboardInterrupt` once the checkpoint is written; a run that another
    signal or the wall time stops returns with the status "stopped". Python threads run in turn.
    """
    with RUNNING:
        comm = world() if comm is None else comm
    check_options(threads, restart, force)
    if ranks is not None and ranks < 1:
        raise InputError(f"must be at least 1, not {ranks}", "--ranks")
    if ranks not in (None, comm.size) and comm.size > 1:
        raise InputError(f"is {ranks}, but this job has {comm.size}. Leave it out", "--ranks")
    stop = StopRequest(parse_walltime(walltime))
    directory = _default_directory(case, restart) if output is None else Path(output)
    refuse_patterns(directory)
    with RUNNING:
        is_earlier = restart and on_root(comm, lambda: ignores_units(Record(Directory(directory))))
    with as_written("continue" if is_earlier else None):
        # One rank reads, since a deck's reader may take seconds to import.
        case = load_through(lambda path: on_root(comm, lambda: read_file(path)), case, overrides)
        if steps is not None:
            case = load(case, {"last_step": steps})
        if ranks is not None and ranks != comm.size:
            seconds = None if walltime is None else f"{parse_walltime(walltime):.9f}"
            values = {"threads": threads, "walltime": seconds, "guess": guess}
            options = [f"--{name}={value}" for name, value in values.items() if value is not None]
            flags = {"restart": restart, "force": force, "quiet": quiet}
            options += [f"--{name}" for name, wanted in flags.items() if wanted]
            return _on_new_ranks(case, directory, ranks, options)
        with RUNNING:
            with stop:
                first = None if guess is None else Path(guess)
                result = Job(case, Directory(directory), comm, quiet, first).run(
                    stop, threads, restart, force
                )
            stop.pass_on(comm)
    return result


def check_options(threads: int | None, restart: bool, force: bool) -> None:
    if restart and force:
        raise InputError("continues a run, and --force replaces it. Give one of them", "--restart")
    if threads is not None and not 1 <= threads <= MAX_THREADS:
        raise InputError(f"must be from 1 to {MAX_THREADS}, not {threads}", "--threads")


def refuse_patterns(directory: Path) -> None:
    if "%" in str(directory):
        problem = 'openPMD reads "%" in a path as a pattern. Choose another directory with -o'
        raise InputError(problem, file=str(directory))


def _default_directory(case: Source, restart: bool) -> Path:
    path = file_of(case)
    if path and restart:
        around = Directory(path.parent)
        if path == around.case and around.summary.exists():
            return around.path
    return Path("runs") / (path.stem if path else load(case).model)


def _on_new_ranks(case: Case, directory: Path, ranks: int, options: list[str]) -> Run:
    estimate(case, ranks)  # a bad layout is refused here, where the message names the user's file
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "case.toml"
        file.write_text(to_toml(case), encoding="utf-8")
        arguments = ["-m", "alfven", "run", str(file), f"--output={directory}", *options]
        arguments += [f"--stands-for={case.origin.path}"] * bool(case.origin.path)
        command, environment = launch_command(ranks, arguments)
        with (
            subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,  # so that Ctrl-C reaches mpiexec once, through this process
            ) as job,
            StopRequest(parse_walltime(None), forward=job.send_signal) as stop,
        ):
            said = job.communicate()[1].replace(str(file), case.origin.label or "case")
    stop.pass_on()
    if job.returncode in (0, STOPPED):
        sys.stderr.write(said)
        return Run(directory)
    *earlier, message = said.splitlines(keepends=True) or [""]
    sys.stderr.writelines(earlier)
    kind = InputError if job.returncode == InputError.exit_status else RunError
    raise kind(message.strip() or f"mpiexec ended with status {job.returncode}")

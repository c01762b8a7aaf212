from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import alfven
from alfven.cli.options import CaseName, Quiet, Ranks, Settings, Steps, Threads, Walltime
from alfven.driver.stopping import as_a_command
from alfven.errors import STOPPED
from alfven.parallel.collective import all_or_none
from alfven.parallel.launcher import become_ranks, without_network_if_alone, world

if TYPE_CHECKING:
    from alfven.case.schema import Case


def run(
    case: CaseName,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Run directory; runs/CASE by default."),
    ] = None,
    settings: Settings = None,
    ranks: Ranks = None,
    threads: Threads = None,
    steps: Steps = None,
    walltime: Walltime = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Continue from the newest checkpoint, if any.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the run in DIR.")] = False,
    guess: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Start an edge case from the state of the run in DIR."),
    ] = None,
    quiet: Quiet = False,
    stands_for: Annotated[
        Path | None, typer.Option(hidden=True, help="The user's file, of which CASE is a copy.")
    ] = None,
) -> None:
    """Run a case."""
    become_ranks(ranks)
    with without_network_if_alone():
        comm = world()
    start = alfven.run  # imports take unequal times on the ranks, so they come before the guard
    with all_or_none(comm), as_a_command():
        result = start(
            _standing_for(stands_for, case, output if restart else None) if stands_for else case,
            output,
            overrides=settings,
            threads=threads,
            steps=steps,
            walltime=walltime,
            restart=restart,
            force=force,
            guess=guess,
            quiet=quiet,
            comm=comm,
        )
    if result.status == "stopped":
        raise typer.Exit(STOPPED)


def _standing_for(original: Path, copy: str, continued: Path | None) -> "Case":
    """Load the copy as if it were the user's file, so that the ranks never overwrite that."""
    from alfven.case.as_written import as_written
    from alfven.driver.earlier_defaults import ignores_units
    from alfven.output.directory import Directory
    from alfven.output.record import Record

    is_earlier = continued and ignores_units(Record(Directory(continued)))
    with as_written("continue" if is_earlier else None):
        case = alfven.load(copy)
    return case.with_origin(replace(case.origin, path=original))

from pathlib import Path
from typing import Annotated

import typer

from alfven.cli.options import CaseName, Quiet, Ranks, Settings, Steps, Walltime
from alfven.driver.stopping import as_a_command
from alfven.errors import STOPPED, RunError
from alfven.parallel.collective import all_or_none
from alfven.parallel.launcher import become_ranks, world


def scan(
    case: CaseName,
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="KEY=A,B,C",
            help="Values of a key: a list, FIRST:LAST:COUNT, or that with :log. Repeatable.",
        ),
    ],
    together: Annotated[
        bool, typer.Option("--together", help="Vary the keys in step, not in all combinations.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="Scan directory; runs/CASE-scan by default."
        ),
    ] = None,
    settings: Settings = None,
    plot: Annotated[
        list[str] | None, typer.Option(metavar="RESULT", help="A result to plot. Repeatable.")
    ] = None,
    ranks: Ranks = None,
    threads: Annotated[
        int | None,
        typer.Option(metavar="N", help="Threads of each point; more than 1 if cores are spare."),
    ] = None,
    steps: Steps = None,
    walltime: Walltime = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Run only what the points have not done yet.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the scan in DIR.")] = False,
    quiet: Quiet = False,
) -> None:
    """Run a case over lists or ranges of values, for one table and plot."""
    become_ranks(ranks)
    comm = world()

    from alfven.scan import run

    with all_or_none(comm), as_a_command():
        result = run(
            case,
            vary,
            output,
            together=together,
            overrides=settings,
            plot=plot or (),
            threads=threads,
            steps=steps,
            walltime=walltime,
            restart=restart,
            force=force,
            quiet=quiet,
            comm=comm,
        )
    if result.status == "stopped":
        raise typer.Exit(STOPPED)
    if failed := [point for point in result.points if point.error]:
        first = f"{failed[0].label}: {failed[0].error}"
        raise RunError(f"{len(failed)} of {len(result.points)} points failed. The first is {first}")

"""`alfven bench` and its commands."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import alfven
from alfven import bench
from alfven.cli.options import Results, Settings
from alfven.cli.studies import begin, present
from alfven.errors import InputError, RunError
from alfven.parallel.collective import all_or_none, on_root
from alfven.parallel.launcher import world

if TYPE_CHECKING:
    from collections.abc import Callable

    from mpi4py import MPI

app = typer.Typer(help="Measure the machine, the kernels and the scaling.", no_args_is_help=True)

Case = Annotated[
    str | None,
    typer.Argument(
        metavar="[CASE]", help="A TOML file, an example's name, or another code's deck."
    ),
]
TimedSteps = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Steps to time; about a second's by default.")
]
Repeats = Annotated[
    int, typer.Option(min=1, max=1000, metavar="N", help="Repetitions; the median counts.")
]


def _counts(text: str | None, option: str, most: int) -> list[int] | None:
    if text is None:
        return None
    words = text.replace(",", " ").split()
    if not words or not all(w.isdecimal() and len(w) < 10 and 0 < int(w) <= most for w in words):
        raise InputError(f'must be counts from 1 to {most:,}, as in 1,2,4, not "{text}"', option)
    return list(map(int, words))


@app.command()
def machine(
    output: Results = None,
    directory: Annotated[Path, typer.Option(metavar="DIR", help="Where files are timed.")] = Path(),
    ranks: Annotated[int | None, typer.Option(metavar="N", help="Ranks of the ping-pong.")] = None,
) -> None:
    """Measure the machine: memory, arithmetic, OpenMP, MPI and files."""
    folder = begin("machine", output, None, "machine.toml")
    present(bench.measure_machine(directory, ranks), folder)


@app.command()
def roofline(
    case: Case = None,
    output: Results = None,
    settings: Settings = None,
    threads: Annotated[
        int, typer.Option(min=1, max=4096, metavar="N", help="Threads of the single rank.")
    ] = 1,
    steps: TimedSteps = None,
    repeats: Repeats = 3,
) -> None:
    """Place each phase on the roofline; of every model if no case is given."""
    folder = begin("roofline", output, case)
    options = {"threads": threads, "repeats": repeats}
    present(bench.measure_roofline(case, overrides=settings, steps=steps, **options), folder)


@app.command()
def scaling(
    case: Case = None,
    output: Results = None,
    settings: Settings = None,
    cores: Annotated[
        str | None,
        typer.Option(metavar="A,B,C", help="Core counts; by default doubling up to a node's."),
    ] = None,
    threads: Annotated[
        int | None,
        typer.Option(
            min=1, max=4096, metavar="N", help="Threads of each rank, in strong and weak scaling."
        ),
    ] = None,
    only: Annotated[
        str, typer.Option(metavar="KINDS", help="Which of the studies to make.")
    ] = "strong,weak,layout",
    steps: TimedSteps = None,
    repeats: Repeats = 3,
    slurm: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=4096,
            metavar="CORES",
            help="Write Slurm scripts for nodes of this many cores.",
        ),
    ] = None,
    collect: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Read the results of the Slurm jobs.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Remove an earlier study's points.")
    ] = False,
) -> None:
    """Measure strong and weak scaling, and ranks against threads."""
    if (case is None) == (collect is None):
        raise InputError("give a case to measure, or else --collect DIR")
    folder = begin("scaling", output or collect, case)
    if case is None:
        return present(bench.collect_scaling(collect or folder), folder)
    study = bench.measure_scaling(
        case,
        folder,
        overrides=settings,
        cores=_counts(cores, "--cores", 10**8),
        threads=threads,
        only=only,
        steps=steps,
        repeats=repeats,
        slurm=slurm,
        force=force,
        quiet=False,
    )
    return study.show() if slurm else present(study, folder)


@app.command()
def replay(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A run with a checkpoint.")],
    phase: Annotated[
        str, typer.Option(metavar="NAME", help="The phase, as named in the run's timing.")
    ],
    output: Results = None,
    threads: Annotated[
        str | None,
        typer.Option(metavar="A,B,C", help="Thread counts; by default doubling up to the cores."),
    ] = None,
    repeats: Repeats = 5,
) -> None:
    """Rerun one phase from a checkpoint, and compare thread counts."""
    folder = begin("replay", output, directory.absolute().name)
    counts = _counts(threads, "--threads", 4096)
    study = bench.replay_phase(directory, phase, threads=counts, repeats=repeats)
    present(study, folder)
    if not study["identical"]:
        raise RunError(f"the result of {phase} is not always the same, which is a fault of alfven")


@app.command()
def history(
    output: Results = None,
    case: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only cases whose name has this text.")
    ] = None,
    command: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this command, such as roofline.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="ID", help="Compare with this study or commit alone.")
    ] = None,
    last: Annotated[int, typer.Option(min=1, metavar="N", help="Number of studies to list.")] = 20,
    fail: Annotated[bool, typer.Option("--fail", help="Exit with 1 on a slowdown.")] = False,
) -> None:
    """List and compare the measurements, and flag slowdowns."""
    folder = begin("history", output)
    study = bench.compare_history(case, command, against, last)
    present(study, folder)
    if fail and study["slowdowns"]:
        raise typer.Exit(1)


def _on_all_ranks(result: Path, work: Callable[[MPI.Intracomm], object]) -> None:
    from alfven.output.files import write_atomically

    comm = world()
    with all_or_none(comm):
        text = json.dumps(work(comm), indent=1)
        on_root(comm, lambda: write_atomically(result, text + "\n"))


@app.command(hidden=True)
def point(case: str, result: Path, threads: int, steps: int, repeats: int) -> None:
    """One run of a scaling study, on the ranks that a launcher has started."""
    world()
    from alfven.bench.probe import time_steps

    load = alfven.load
    _on_all_ranks(result, lambda comm: time_steps(load(case), comm, threads, steps, repeats))


@app.command(hidden=True)
def ping_pong(result: Path) -> None:
    """The part of `machine` that needs ranks."""
    world()
    from alfven.bench import ping_pong

    _on_all_ranks(result, ping_pong.ping_pong)

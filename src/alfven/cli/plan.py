from typing import Annotated

import typer

from alfven import bench
from alfven.cli.options import CaseName, Ranks, Results, Settings, Steps, Threads
from alfven.cli.studies import begin, present


def plan(
    case: CaseName,
    nodes: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Number of nodes of the job.")
    ] = None,
    machine: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A machine's file, or k-computer; this one by default."),
    ] = None,
    torus: Annotated[
        str | None, typer.Option(metavar="XxYxZ", help="The shape of the job's torus of nodes.")
    ] = None,
    output: Results = None,
    settings: Settings = None,
    ranks: Ranks = None,
    threads: Threads = None,
    steps: Steps = None,
    calibrate: Annotated[
        str | None,
        typer.Option(
            metavar="NODES=SECONDS", help="A measured step of the case, to calibrate with."
        ),
    ] = None,
) -> None:
    """Predict the memory, messages, time and cost of a run."""
    folder = begin("plan", output, case)
    study = bench.plan_run(
        case,
        nodes,
        overrides=settings,
        machine=machine,
        torus=torus,
        ranks=ranks,
        threads=threads,
        steps=steps,
        calibrate=calibrate,
    )
    present(study, folder)

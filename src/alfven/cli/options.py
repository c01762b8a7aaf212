"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

CaseName = Annotated[
    str,
    typer.Argument(metavar="CASE", help="A TOML file, an example's name, or another code's deck."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in grid.nz=32. Repeatable."),
]
Results = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="DIR", help="Folder for results; runs/bench by default."
    ),
]
Ranks = Annotated[int | None, typer.Option(min=1, metavar="N", help="Number of MPI ranks.")]
Threads = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=4096,
        metavar="N",
        help="Threads of each rank; by default its share of the cores.",
    ),
]
Steps = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="Step to end at, counted from the start of the run."),
]
Walltime = Annotated[
    str | None,
    typer.Option(metavar="T", help="Stop at a checkpoint after 90s, 45m, 2h or 01:30:00."),
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print only errors.")]

from pathlib import Path
from typing import Annotated

import typer

import alfven
from alfven.parallel.launcher import launched_rank


def plot(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A run directory.")],
) -> None:
    """Draw the figures and the report of a run again, finished or not."""
    if launched_rank() == 0:
        print(f"Report: {alfven.plot(directory)}")

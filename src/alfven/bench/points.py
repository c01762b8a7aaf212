"""The runs of a scaling study, as files in a folder that any machine can work through."""

from __future__ import annotations

import itertools
import json
import math
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from alfven.bench.study import make_folder
from alfven.errors import InputError
from alfven.output.earlier import move_aside
from alfven.output.files import remove, write_atomically
from alfven.output.record import is_among, is_an_input

LIST = "points.json"


class Point(NamedTuple):
    size: int
    """About so many times the case's work."""
    ranks: int
    threads: int
    overlap: bool = True

    @property
    def cores(self) -> int:
        return self.ranks * self.threads

    @property
    def name(self) -> str:
        return f"size{self.size}-{self.ranks}x{self.threads}{'' if self.overlap else '-sequential'}"

    def arguments(self, folder: Path, steps: int, repeats: int) -> list[str]:
        """Of `alfven bench`."""
        files = (str(folder.absolute() / f"{self.name}.{suffix}") for suffix in ("toml", "json"))
        return ["point", *files, *map(str, (self.threads, steps, repeats))]


class Listing(BaseModel):
    format: Literal[1] = 1
    case: str
    series: dict[str, list[Point]]
    refused: dict[str, str]
    """Why a point cannot run, by its name."""
    slurm: bool


class Timing(BaseModel):
    """What a study needs of a point's result."""

    layout: dict[str, int]
    unit: str
    units: PositiveInt
    timed_steps: PositiveInt
    seconds_per_step: PositiveFloat
    noise: NonNegativeFloat
    load_imbalance: float
    mpi_seconds: dict[Literal["min", "mean", "max"], float] = Field(min_length=3)
    oversubscribed: bool
    messages: dict[str, Any]
    place: dict[Literal["time", "commit", "machine", "host"], str] = Field(min_length=4)


def write_list(folder: Path, listing: Listing) -> None:
    write_atomically(folder / LIST, json.dumps(listing.model_dump(), indent=1) + "\n")


def read_list(folder: Path) -> Listing:
    try:
        return Listing.model_validate(json.loads((folder / LIST).read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        problem = "holds no scaling study. Give the folder that --slurm wrote"
        raise InputError(problem, file=str(folder.parent)) from None
    except ValueError:
        problem = "is damaged, or from a later alfven. Write the study again in another folder"
        raise InputError(problem, file=str(folder / LIST)) from None


def make_room(output: Path, slurm: bool, force: bool, inputs: Sequence[Path]) -> Path:
    """The folder for the points. An earlier study's files are moved aside, or removed by force."""
    folder, submit = output / "points", output / "submit.sh"
    old = read_list(folder) if (folder / LIST).exists() else None
    foreign = [] if old or not folder.is_dir() else list(folder.iterdir())
    foreign += [submit] * (slurm and submit.exists() and submit.read_bytes() != SUBMIT.encode())
    if foreign:
        problem = f"holds {foreign[0].relative_to(output)}, which is not a study's"
        raise InputError(f"{problem}. Choose another folder with -o", file=str(output))
    if old and old.slurm and not force:
        cure = "Read it with --collect, replace it with --force, or choose another folder with -o"
        raise InputError(f"holds a study for a cluster. {cure}", file=str(output))
    names = {"case.toml", "recorded", LIST} if old else set()
    for point in (point for some in old.series.values() for point in some) if old else ():
        for overlap, suffix in itertools.product((True, False), ("toml", "json", "sh", "log")):
            names.add(f"{point._replace(overlap=overlap).name}.{suffix}")
    paths = [folder / name for name in sorted(names, key=LIST.__eq__)]
    for path in paths:
        if is_among(path, inputs):
            raise is_an_input(path)
    if force:
        for path in paths:
            remove(path)
    else:
        move_aside(paths, output)
    return make_folder(folder)


def slurm_script(point: Point, arguments: Sequence[str], node_cores: int, seconds: float) -> str:
    """`seconds` are those that it should take. Nothing of the user's is in a directive."""
    nodes = math.ceil(point.ranks / (node_cores // point.threads))
    command = shlex.join([sys.executable, "-m", "alfven", "bench", *arguments])
    return f"""#!/bin/sh
#SBATCH --job-name=alfven-{point.name}
#SBATCH --output={point.name}.log
#SBATCH --nodes={nodes}
#SBATCH --ntasks={point.ranks}
#SBATCH --cpus-per-task={point.threads}
#SBATCH --hint=nomultithread
#SBATCH --exclusive
#SBATCH --time={math.ceil(10 + 5 * seconds / 60)}
export OMP_PROC_BIND=close OMP_PLACES=cores
srun --cpus-per-task={point.threads} {command}
"""


SUBMIT = """#!/bin/sh
# Submits the points that have no result yet. Arguments go to sbatch, such as --partition=NAME.
cd "$(dirname "$0")/points" || exit 1
for script in *.sh; do
  [ -e "${script%.sh}.json" ] || sbatch "$@" "$script" || exit 1
done
"""

"""The runs of a scaling study, as files in a folder that any machine can work through."""

from __future__ import annotations

import json
import math
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from alfven.errors import InputError
from alfven.output.files import write_atomically

FORMAT = 1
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


def write_list(folder: Path, listing: dict[str, Any]) -> None:
    write_atomically(folder / LIST, json.dumps({"format": FORMAT, **listing}, indent=1) + "\n")


def read_list(folder: Path) -> dict[str, Any]:
    try:
        listing: dict[str, Any] = json.loads((folder / LIST).read_bytes())
        if listing["format"] != FORMAT:
            problem = f"has format {listing['format']}, and this alfven reads {FORMAT}"
            raise InputError(f"{problem}. Upgrade alfven", file=str(folder / LIST))
        listing["series"] = {k: [Point(*p) for p in v] for k, v in listing["series"].items()}
    except (FileNotFoundError, NotADirectoryError):
        problem = "holds no scaling study. Give the folder that --slurm wrote"
        raise InputError(problem, file=str(folder.parent)) from None
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError("is damaged. Write the study again", file=str(folder / LIST)) from None
    return listing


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

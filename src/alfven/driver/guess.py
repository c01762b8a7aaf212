"""Starting a steady-state model from another run's state."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from alfven.case.schema import Case
from alfven.driver.changes import shown
from alfven.driver.recorder import Recorder, fixed_keys
from alfven.errors import InputError
from alfven.models.protocol import Guessing, Simulation
from alfven.output.directory import Directory

if TYPE_CHECKING:
    from mpi4py import MPI


def start_from(other: Path, case: Case, simulation: Simulation, comm: MPI.Intracomm) -> None:
    """Take the newest checkpoint in `other` as the first guess. That run is only read."""
    if not isinstance(simulation, Guessing):
        raise InputError(f"has no meaning for the model {case.model}. Leave it out", "--guess")
    checkpoints = Recorder(case, Directory(other), comm).checkpoints
    if (manifest := checkpoints.newest().manifest) is None:
        raise InputError(f"{other} has no whole checkpoint. Name a run directory", "--guess")
    before = manifest.run.get("fixed", {})
    for key, value in fixed_keys(case).items():
        if before.get(key) != value:
            problem = f"{key} is {shown(value)}, but {shown(before.get(key))} in {other}"
            raise InputError(f"{problem}, and a guess cannot differ in that", "--guess")
    with checkpoints.open(manifest) as stored:
        simulation.guess(stored)

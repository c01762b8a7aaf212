"""A run directory, read back."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alfven.array_types import Floats
from alfven.errors import InputError, suggestion
from alfven.output.directory import Directory
from alfven.output.history import as_dataset, as_plain, parse_columns, read
from alfven.output.labelled import labelled_fields, labelled_particles, plain_fields
from alfven.output.plain import Plain
from alfven.output.snapshots import snapshot_files
from alfven.output.stored import Stored
from alfven.output.summary import read_summary

if TYPE_CHECKING:
    import xarray as xr

HISTORY_CURE = "--restart restores it, if the checkpoint has a copy"


class Run:
    """A run, finished or not, as it was when opened. Snapshots are read when asked for."""

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self.directory = Path(directory).absolute()
        self.summary = read_summary(Directory(Path(directory)).summary)
        self.status: str = self.summary["status"]
        self.results: dict[str, Any] = self.summary["results"]
        self.warnings: list[str] = self.summary["warnings"]
        self._files = Directory(self.directory)
        self._history = read(self._files.history)
        self._snapshots = snapshot_files(self._files.data)
        self.snapshot_steps = list(self._snapshots)

    def __getitem__(self, key: str) -> Any:
        if key not in self.results:
            cure = suggestion(key, self.results) if self.results else "The run has none yet"
            raise KeyError(f'no result is called "{key}". {cure}')
        return self.results[key]

    def __repr__(self) -> str:
        return f"<Run {self.directory}: {self.status} at step {self.summary['steps']}>"

    @cached_property
    def columns(self) -> dict[str, Floats]:
        """The history, by the names in the header of history.csv."""
        try:
            return parse_columns(self._history.decode())
        except ValueError:
            problem = "is damaged: it must hold one number for each column in every row"
            raise InputError(f"{problem}. {HISTORY_CURE}", file=str(self._files.history)) from None

    @cached_property
    def history(self) -> xr.Dataset:
        return as_dataset(self.columns)

    def snapshot(
        self, step: int | None = None, names: str | Iterable[str] | None = None
    ) -> xr.Dataset:
        """The fields at one of `snapshot_steps`; the last by default.

        `names` picks records, such as `E`, or components, such as `E_x`. Only those are read.
        """
        with self._open(step) as stored:
            return labelled_fields(stored, names)

    def particles(self, species: str, step: int | None = None) -> xr.Dataset:
        """One species at one of `particle_steps`; the last by default."""
        if step is None:
            step = next(filter(self._has_particles, reversed(self.snapshot_steps)), None)
        if step is None or not self._has_particles(step):
            problem = "holds no particles"
            if step is not None and self.particle_steps:
                nearest = _nearest(self.particle_steps, step)
                problem = f"has no particles at step {step}. The nearest that has is {nearest}"
            raise InputError(problem, file=str(self._files.data))
        with self._open(step) as stored:
            if species not in stored.species:
                problem = f"no such species. {suggestion(species, stored.species)}"
                raise InputError(problem, species, str(stored.path))
            return labelled_particles(stored, species)

    @cached_property
    def particle_steps(self) -> list[int]:
        """The steps whose snapshots hold particles."""
        return list(filter(self._has_particles, self.snapshot_steps))

    def _has_particles(self, step: int) -> bool:
        if step not in self._snapshots:
            return False
        with self._open(step) as stored:
            return bool(stored.species)

    def _open(self, step: int | None) -> Stored:
        if not self._snapshots:
            raise InputError("holds no snapshot", file=str(self._files.data))
        step = self.snapshot_steps[-1] if step is None else step
        if step not in self._snapshots:
            nearest = _nearest(self.snapshot_steps, step)
            problem = f"has no snapshot of step {step}. The nearest is {nearest}"
            raise InputError(problem, file=str(self._files.data))
        return Stored(self._snapshots[step])

    @cached_property
    def fields(self) -> xr.Dataset:
        """The last snapshot."""
        return self.snapshot()

    @cached_property
    def plain_history(self) -> Plain:
        """`history` in NumPy arrays. Models read these, as xarray takes 0.25 s to import."""
        return as_plain(self.columns)

    def plain_snapshot(
        self, step: int | None = None, names: str | Iterable[str] | None = None
    ) -> Plain:
        """`snapshot` in NumPy arrays."""
        with self._open(step) as stored:
            return plain_fields(stored, names)

    @cached_property
    def plain_fields(self) -> Plain:
        """`fields` in NumPy arrays."""
        return self.plain_snapshot()


def _nearest(steps: list[int], step: int) -> int:
    return min(steps, key=lambda other: abs(other - step))


def open_run(directory: str | os.PathLike[str]) -> Run:
    """Read a run directory, finished or not."""
    return Run(directory)

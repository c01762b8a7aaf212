"""data/: the openPMD series of snapshots, a file a step."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from alfven.output.arrays import Dataset
from alfven.output.files import PARTIAL, publish, remove, write_atomically, writing
from alfven.output.staggering import on_common_grids
from alfven.output.writer import SUFFIXES, Format, write
from alfven.parallel.collective import on_root

if TYPE_CHECKING:
    from mpi4py import MPI

GEQDSK = "equilibrium.geqdsk"
SERIES = "snapshots.pmd"
"""Holds the pattern of the files' names, by which openPMD readers open the series."""


def write_snapshot(
    folder: Path,
    step: int,
    time: float,
    dataset: Dataset,
    form: Format,
    comm: MPI.Intracomm,
    claim: Callable[[Path], None] = lambda _: None,
) -> None:
    """Write a snapshot. Rank 0 calls `claim` with each file before it appears."""
    partial = write(folder / PARTIAL / "snapshot", step, time, on_common_grids(dataset), form, comm)

    def finish() -> None:
        claim(path := folder / partial.name)
        with writing(path):
            if path.is_dir():  # ADIOS2's, which a rename cannot replace
                remove(path)
            publish(partial, path)
            remove(partial.parent)
        if not (folder / SERIES).exists():
            claim(folder / SERIES)
            write_atomically(folder / SERIES, f"snapshot_%T{partial.suffix}\n")
        if dataset.geqdsk:
            claim(folder / GEQDSK)
            write_atomically(folder / GEQDSK, dataset.geqdsk)

    on_root(comm, finish)


def snapshot_files(folder: Path) -> dict[int, Path]:
    """The snapshots' files, by rising step."""
    names = ((re.fullmatch(r"snapshot_(\d+)\.(h5|bp)", p.name), p) for p in folder.glob("*"))
    return dict(sorted((int(match[1]), path) for match, path in names if match))


def series_format(folder: Path) -> str | None:
    """The file format of the first snapshot; None if there is none."""
    names = {f".{suffix}": name for name, suffix in SUFFIXES.items()}
    return next((names[path.suffix] for path in snapshot_files(folder).values()), None)

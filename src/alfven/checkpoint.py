"""Checkpoints for any code with distributed NumPy arrays, real or complex.

    checkpoint.save("saved", step, {"f": checkpoint.Block(local, offset, global_shape)})
    with checkpoint.load("saved") as stored:
        local = stored.read("f", offset, local_shape)

Both calls are collective, and the ranks that load need not be as many as those that saved.
"""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alfven.errors import InputError
from alfven.output.arrays import Array, Chunk, Dataset, fits
from alfven.output.checkpoints import Checkpoints, checkpoint_folders
from alfven.output.manifest import MANIFEST
from alfven.output.stored import Stored
from alfven.output.writer import Format
from alfven.parallel.collective import all_or_none, on_each, on_root
from alfven.parallel.launcher import world

if TYPE_CHECKING:
    from mpi4py import MPI

__all__ = ["Block", "Stored", "load", "save", "steps"]


class Block(NamedTuple):
    """This rank's part of an array of `global_shape`. It may be empty."""

    values: NDArray[Any]
    offset: Sequence[int]
    global_shape: Sequence[int]


def save(
    directory: str | os.PathLike[str],
    step: int,
    arrays: Mapping[str, Block | NDArray[Any]],
    attributes: Mapping[str, Any] | None = None,
    *,
    time: float = 0.0,
    format: str = "hdf5",  # noqa: A002
    aggregators: int | None = None,
    comm: MPI.Intracomm | None = None,
) -> None:
    """Add a checkpoint to a directory, which keeps its newest two.

    A plain array is taken to be the same on all ranks. `attributes` are values that JSON can hold.
    """
    comm = world() if comm is None else comm
    with all_or_none(comm):
        declared = on_each(comm, lambda: [_declare(*item) for item in arrays.items()])
        if any(other != declared[0] for other in declared):
            raise InputError("all ranks must give the same names, global shapes and types")
        if step < 0:
            raise InputError(f"must be at least 0, not {step}", "step")
        store = Checkpoints(Path(directory), comm, Format(format, aggregators))
        if on_root(comm, lambda: max(checkpoint_folders(Path(directory)), default=-1)) >= step:
            newest = store.newest().manifest
            if newest and newest.step >= step:
                problem = f"already holds step {newest.step}. Save a later step, or elsewhere"
                raise InputError(problem, file=str(directory))
            store.discard_after(step)
        chunks = [
            Chunk(name, tuple(part.offset), part.values)
            if isinstance(part, Block)
            else Chunk(name, (0,) * part.ndim, part)
            for name, part in arrays.items()
            if isinstance(part, Block) or comm.rank == 0
        ]
        store.save(int(step), time, Dataset(declared[0], chunks, attributes or {}), {})


def load(directory: str | os.PathLike[str], *, comm: MPI.Intracomm | None = None) -> Stored:
    """Open the newest checkpoint that is whole, with a warning for each newer one that is not."""
    comm = world() if comm is None else comm
    store = Checkpoints(Path(directory), comm, Format())
    search = store.newest()
    if search.manifest is None:
        problem = "; ".join(["holds no whole checkpoint", *search.faults])
        raise InputError(problem, file=str(directory))
    for fault in search.faults if comm.rank == 0 else ():
        warnings.warn(f"{fault}. Using step {search.manifest.step}", stacklevel=2)
    return store.open(search.manifest)


def steps(directory: str | os.PathLike[str]) -> list[int]:
    """The steps whose checkpoints were written to the end, oldest first. Not collective."""
    folders = checkpoint_folders(Path(directory))
    return sorted(step for step, folder in folders.items() if (folder / MANIFEST).exists())


def _declare(name: str, part: Block | NDArray[Any]) -> Array:
    values = part.values if isinstance(part, Block) else part
    if not re.fullmatch(r"\w+", name, re.ASCII):
        raise InputError("a name may hold only letters, digits and underscores", name)
    if not isinstance(values, np.ndarray) or values.ndim == 0 or values.dtype.kind not in "iufc":
        raise InputError("must be a NumPy array of numbers. Put single values in attributes", name)
    shape = tuple(map(int, part.global_shape if isinstance(part, Block) else values.shape))
    if isinstance(part, Block) and not fits(part.offset, values.shape, shape):
        raise InputError(f"a block of {values.shape} at {part.offset} lies outside {shape}", name)
    return Array(name, {f"axis{axis}": n for axis, n in enumerate(shape)}, values.dtype.type)

"""Writes a distributed dataset as one openPMD file, a bounded block at a time."""

from __future__ import annotations

import ctypes
import json
import math
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import openpmd_api as pmd

import alfven
from alfven.errors import InputError, WriteError
from alfven.output.arrays import CHUNK_BYTES, Chunk, Dataset
from alfven.output.files import cannot_write, make_room
from alfven.output.meshes import ATTRIBUTES, declare, fits, set_long_attribute, tile_for
from alfven.parallel.collective import on_each, on_root

if TYPE_CHECKING:
    from mpi4py import MPI

SUFFIXES = {"hdf5": "h5", "adios2": "bp"}
PARALLEL = bool(pmd.variants["mpi"])
"""Whether every rank can write for itself. If not, rank 0 writes for all."""

# ADIOS2 would otherwise hold the whole dataset in memory until the file is closed.
_TO_DISK = json.dumps({"adios2": {"engine": {"preferred_flush_target": "disk"}}})


@dataclass(frozen=True)
class Format:
    name: str = "hdf5"
    aggregators: int | None = None
    node_local: bool = False
    """Whether each node may see a folder of its own under the same path."""

    def __post_init__(self) -> None:
        if self.name not in SUFFIXES or not pmd.variants[self.name]:
            have = " or ".join(f'"{name}"' for name in SUFFIXES if pmd.variants[name])
            problem = f'this openpmd-api cannot write "{self.name}". Use {have}'
            raise InputError(problem, "format")

    def options(self) -> str:
        if self.name == "hdf5":
            return "{}"
        parameters = {
            "BufferChunkSize": CHUNK_BYTES,
            "StatsLevel": 0,
            "NumAggregators": self.aggregators or 0,
            # The default passes data through shared memory, and hangs if a write fails.
            "AggregationType": "EveryoneWritesSerial",
        }
        engine = {"type": "bp5", "parameters": {k: str(v) for k, v in parameters.items()}}
        return json.dumps({"adios2": {"engine": engine}})


def write(
    stem: Path, step: int, time: float, dataset: Dataset, form: Format, comm: MPI.Intracomm
) -> Path:
    """Write `<stem>_<step>.h5` or `.bp`, not yet synced, and return its path. Collective."""
    suffix = SUFFIXES[form.name]
    path = stem.with_name(f"{stem.name}_{step}.{suffix}")
    parallel = PARALLEL and comm.size > 1
    sizes = (math.prod(a.shape) * np.dtype(a.dtype).itemsize for a in dataset.arrays)
    share = sum(sizes) // (comm.size if parallel and form.node_local else 1)
    on_root(comm, lambda: make_room(stem.parent, share))
    counts = dict.fromkeys((array.name for array in dataset.arrays), 0)
    blocks = _blocks(dataset, counts)
    if parallel and form.node_local and form.name == "adios2":
        on_each(comm, lambda: make_room(path, 0))  # ADIOS2 makes it on one node only
    private = comm.Dup()
    if parallel or comm.rank == 0:
        with _File(path) as file:
            file.create(f"{stem}_%T.{suffix}", form, private if parallel else None)
            file.describe(step, time, dataset)
            if parallel:
                _in_rounds(file, blocks, private)
            else:
                for chunk in _from_all_ranks(blocks, private):
                    file.declare({chunk.name: chunk.block.shape})
                    file.store(chunk)
            file.declare({array.name: array.shape for array in dataset.arrays})
            if parallel and form.name == "hdf5" and comm.rank == 0:
                file.try_room_to_close()
    else:
        for chunk in blocks:
            private.ssend((chunk.name, chunk.offset, chunk.block.shape, chunk.block.dtype.str), 0)
            private.Send(chunk.block.reshape(-1).view(np.uint8), 0)
        private.send(None, 0)
    private.Free()
    totals = comm.allreduce(np.array(list(counts.values())))
    for array, total in zip(dataset.arrays, totals, strict=True):
        if total != math.prod(array.shape):
            problem = f"the blocks hold {total} values, but its shape is {array.shape}"
            raise InputError(f"{problem}. They must cover it exactly once", array.name)
    return path


def _blocks(dataset: Dataset, counts: dict[str, int]) -> Iterator[Chunk]:
    """This rank's chunks, contiguous and of bounded size. Counts the values of each array."""
    arrays = {array.name: array for array in dataset.arrays}
    for chunk in dataset.chunks:
        array = arrays[chunk.name]
        if not fits(chunk.offset, chunk.block.shape, array.shape):
            problem = f"a block of {chunk.block.shape} at {chunk.offset} lies outside {array.shape}"
            raise InputError(problem, chunk.name)
        counts[chunk.name] += chunk.block.size
        for name, offset, block in _split(chunk):
            ready = np.require(block, array.dtype, ["C", "A", "W"])
            yield Chunk(name, offset, ready.view(array.dtype))  # openpmd-api wants this very dtype


def _split(chunk: Chunk) -> Iterator[Chunk]:
    name, offset, block = chunk
    if block.nbytes <= CHUNK_BYTES:
        yield from [chunk] if block.size else []
        return
    axis = next(axis for axis, size in enumerate(block.shape) if size > 1)
    stride = max(1, CHUNK_BYTES * block.shape[axis] // block.nbytes)
    for start in range(0, block.shape[axis], stride):
        moved = (*offset[:axis], offset[axis] + start, *offset[axis + 1 :])
        part = block[(slice(None),) * axis + (slice(start, start + stride),)]
        yield from _split(Chunk(name, moved, part))


def _in_rounds(file: _File, blocks: Iterator[Chunk], comm: MPI.Intracomm) -> None:
    """Declarations and flushes are collective, so a rank that has run out goes on with None."""
    while True:
        chunk = next(blocks, None)
        own = {chunk.name: chunk.block.shape} if chunk else {}
        shapes = comm.bcast(comm.reduce(own, lambda lower, higher: higher | lower))
        if not shapes:
            return
        file.declare(shapes)
        file.store(chunk)


def _from_all_ranks(own: Iterable[Chunk], comm: MPI.Intracomm) -> Iterator[Chunk]:
    yield from own
    for rank in range(1, comm.size):
        while header := comm.recv(source=rank):
            name, offset, shape, dtype = header
            block = np.empty(shape, dtype)
            comm.Recv(block.reshape(-1).view(np.uint8), rank)
            yield Chunk(name, offset, block)


class _File:
    """An openPMD file being written. A failure of the library becomes one `WriteError`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._series: Any = None

    def __enter__(self) -> _File:
        # In memory, since the disk may be what fails.
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        self._chatter = tempfile.TemporaryFile(dir=memory)
        return self

    def create(self, pattern: str, form: Format, comm: MPI.Intracomm | None) -> None:
        with self._library():
            ranks = [] if comm is None else [comm]
            self._series = pmd.Series(pattern, pmd.Access.create, *ranks, form.options())
            self._series.set_openPMD("1.1.0")
            self._series.set_software("alfven", alfven.__version__)

    def describe(self, step: int, time: float, dataset: Dataset) -> None:
        attributes = json.dumps(dict(dataset.attributes), default=lambda value: value.tolist())
        with self._library():
            self._iteration = self._series.iterations[step]
            self._iteration.time = float(time)
            set_long_attribute(self._iteration, ATTRIBUTES, attributes)
        self._undeclared = {array.name: array for array in dataset.arrays}

    def declare(self, shapes: Mapping[str, Sequence[int]]) -> None:
        """Lay out the arrays that are new, each to suit the shape of its first block."""
        for name in sorted(shapes.keys() & self._undeclared.keys()):
            array = self._undeclared.pop(name)
            with self._library():
                declare(self._iteration, array, tile_for(array, shapes[name]))
                self._series.flush()

    def store(self, chunk: Chunk | None) -> None:
        with self._library():
            if chunk is not None:
                offset, shape = [int(i) for i in chunk.offset], list(chunk.block.shape)
                self._iteration.meshes[chunk.name].store_chunk(chunk.block, offset, shape)
            self._iteration.series_flush(_TO_DISK)

    def try_room_to_close(self) -> None:
        """Parallel HDF5 hangs if its last write, of metadata, fails. So try one like it first."""
        with self._library(), tempfile.TemporaryFile(dir=self._path.parent) as trial:
            trial.seek(self._path.stat().st_size)
            trial.write(bytes(1 << 20))

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        with self._chatter:
            if kind is None:
                with self._library():
                    self._iteration.close()
                    self._series.close()
            else:
                self._abandon()

    def _abandon(self) -> None:
        """Keep the file from ever being closed, which would crash or wait for other ranks."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))
        # Emptying it gives a full disk room for the summary that says what happened.
        for part in (self._path, *self._path.glob("*")):
            with suppress(OSError):
                os.truncate(part, 0)

    @contextmanager
    def _library(self) -> Iterator[None]:
        """HDF5 prints pages about a failure, so standard error is diverted meanwhile."""
        sys.stderr.flush()
        screen = os.dup(2)
        os.dup2(self._chatter.fileno(), 2)
        try:
            yield
            if "HDF5-DIAG" in self._said():  # openpmd-api lets a failure at closing pass
                raise OSError("HDF5 reported an error")
        except (pmd.Error, RuntimeError, OSError) as error:
            self._abandon()
            raise WriteError(cannot_write(self._path, self._cause(error))) from error
        finally:
            os.dup2(screen, 2)
            os.close(screen)

    def _said(self) -> str:
        return os.pread(self._chatter.fileno(), 1 << 20, 0).decode(errors="replace")

    def _cause(self, error: Exception) -> str:
        said = f"{error} {self._said()}"
        known = (os.strerror(number) for number in range(1, 130))
        return next((cause for cause in known if cause in said), " ".join(str(error).split()))

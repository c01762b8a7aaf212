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
from alfven.output.batches import Batch, in_batches
from alfven.output.files import cannot_write, make_room
from alfven.output.meshes import declare_mesh
from alfven.output.particles import declare_particles, particle_counts
from alfven.output.records import ATTRIBUTES, PARTICLES, locate, set_long_attribute
from alfven.parallel.collective import on_each, on_root
from alfven.parallel.turns import OPENPMD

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
    batches = in_batches(dataset, counts)
    particles = particle_counts(dataset)
    if parallel and form.node_local and form.name == "adios2":
        on_each(comm, lambda: make_room(path, 0))  # ADIOS2 makes it on one node only
    private = comm.Dup()
    if parallel or comm.rank == 0:
        with _File(path) as file:
            file.create(f"{stem}_%T.{suffix}", form, private if parallel else None)
            file.describe(step, time, dataset, particles)
            if parallel:
                _in_rounds(file, batches, private)
            else:
                for batch in _from_all_ranks(batches, private):
                    file.declare(_first_shapes(batch))
                    file.store(batch)
                    batch.clear()
            file.declare({array.name: array.shape for array in dataset.arrays})
            if parallel and form.name == "hdf5" and comm.rank == 0:
                file.try_room_to_close()
    else:
        _to_root(batches, private)
    private.Free()
    totals = comm.allreduce(np.array(list(counts.values())))
    for array, total in zip(dataset.arrays, totals, strict=True):
        if total != math.prod(array.shape):
            problem = f"the blocks hold {total} values, but its shape is {array.shape}"
            raise InputError(f"{problem}. They must cover it exactly once", array.name)
    return path


def _in_rounds(file: _File, batches: Iterator[Batch], comm: MPI.Intracomm) -> None:
    """Write in rounds. Declarations and flushes are collective, so idle ranks take part too."""
    while True:
        batch = next(batches, [])
        shapes = comm.bcast(comm.reduce(_first_shapes(batch), lambda lower, higher: higher | lower))
        if not shapes:
            return
        file.declare(shapes)
        file.store(batch)


def _first_shapes(batch: Batch) -> dict[str, tuple[int, ...]]:
    return {chunk.name: chunk.block.shape for chunk in reversed(batch)}


def _to_root(batches: Iterable[Batch], comm: MPI.Intracomm) -> None:
    for batch in batches:
        comm.ssend([(c.name, c.offset, c.block.shape, c.block.dtype.str) for c in batch], 0)
        for chunk in batch:
            comm.Send(chunk.block.reshape(-1).view(np.uint8), 0)
    comm.send(None, 0)


def _from_all_ranks(own: Iterable[Batch], comm: MPI.Intracomm) -> Iterator[Batch]:
    yield from own
    for rank in range(1, comm.size):
        while headers := comm.recv(source=rank):
            batch = [Chunk(name, at, np.empty(shape, dtype)) for name, at, shape, dtype in headers]
            for chunk in batch:
                comm.Recv(chunk.block.reshape(-1).view(np.uint8), rank)
            yield batch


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

    def describe(self, step: int, time: float, dataset: Dataset, particles: dict[str, int]) -> None:
        attributes = json.dumps(dict(dataset.attributes), default=lambda value: value.tolist())
        with self._library():
            self._iteration = self._series.iterations[step]
            self._iteration.time = float(time)
            self._iteration.dt = float(dataset.dt)
            self._iteration.time_unit_SI = float(dataset.time_unit)
            set_long_attribute(self._iteration, ATTRIBUTES, attributes)
            declare_particles(self._iteration, dataset, particles)
        self._undeclared = {a.name: a for a in dataset.arrays if not a.name.startswith(PARTICLES)}
        self._length_unit = dataset.length_unit

    def declare(self, shapes: Mapping[str, Sequence[int]]) -> None:
        """Lay out the meshes that are new, each to suit the shape of its first block."""
        with self._library():
            for name in sorted(shapes.keys() & self._undeclared.keys()):
                array = self._undeclared.pop(name)
                declare_mesh(self._iteration, array, shapes[name], self._length_unit)
            self._series.flush()

    def store(self, batch: Batch) -> None:
        with self._library():
            places = {name: locate(self._iteration, name)[1] for name in _first_shapes(batch)}
            for name, offset, block in batch:
                places[name].store_chunk(block, list(offset), list(block.shape))
            self._iteration.series_flush(_TO_DISK)

    def try_room_to_close(self) -> None:
        """Try a write first: parallel HDF5 hangs if its last write, of metadata, fails."""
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
        """Divert standard error around a call of the library: HDF5 prints pages about a failure."""
        sys.stderr.flush()
        screen = os.dup(2)
        os.dup2(self._chatter.fileno(), 2)
        try:
            with OPENPMD:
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

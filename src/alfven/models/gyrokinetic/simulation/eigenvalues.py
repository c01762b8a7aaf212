"""A linear run by the eigenvalue solver. A step finds the modes of one row."""

from __future__ import annotations

import time
import weakref
from collections.abc import Iterator
from concurrent.futures import Future, wait
from threading import Event
from typing import TYPE_CHECKING

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.modes.answer import Mode
from alfven.models.gyrokinetic.modes.columns import column_names
from alfven.models.gyrokinetic.modes.rows import labelled, pool_of, rows_of, with_unsolved, workers
from alfven.models.gyrokinetic.modes.shape import Shape
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.simulation.mode_snapshot import mode_snapshot
from alfven.native import core
from alfven.output.arrays import Array, Chunk, Dataset, Reader, chunks_of
from alfven.parallel.collective import node_of, on_each

if TYPE_CHECKING:
    from mpi4py import MPI

PATIENCE = 0.5
"""The seconds for which an advance waits, so that a signal need not wait for a mode."""
AHEAD = 2
"""The rows that a thread has in hand, so that it need not wait for the slowest."""


class EigenvalueRun:
    warnings = ()
    time = 0.0

    def __init__(self, case: GyrokineticCase, comm: MPI.Intracomm) -> None:
        self.case, self.comm, self._rows = case, comm, rows_of(case)
        self._solved: list[list[Mode]] = []
        with node_of(comm) as node:
            self._threads, self._seconds = workers(core.max_threads(), node.size), 0.0
        self._pool, self._dropped = pool_of(self._threads), Event()
        self._begun: dict[int, Future[list[Mode]]] = {}
        self._early: dict[int, list[Mode]] = {}
        """Rows that wait for one before them."""
        weakref.finalize(self, self._dropped.set)

    @property
    def step(self) -> int:
        return len(self._solved)

    @property
    def finished(self) -> bool:
        return self.step == len(self._rows)

    @property
    def progress(self) -> float:
        return self.step / len(self._rows)

    def units(self) -> None:
        return None

    def phase_seconds(self) -> dict[str, float]:
        return {"modes": self._seconds}

    def advance(self, steps: int, _until: float) -> None:
        """The ranks take the rows in turn, and their threads work on beyond these steps."""
        start, rank, size = time.perf_counter(), self.comm.rank, self.comm.size
        wanted = range(self.step, min(self.step + steps, len(self._rows)))
        ahead = range(self.step, min(wanted.stop + AHEAD * self._threads * size, len(self._rows)))
        for row in ahead:
            if row % size == rank and row not in self._begun and row not in self._early:
                self._begun[row] = self._pool.submit(self._rows[row].solve, self._dropped)
        own = [row for row in wanted if row in self._begun]
        wait([self._begun[row] for row in own], PATIENCE)
        done = [row for row in own if self._begun[row].done()]
        for share in on_each(self.comm, lambda: {r: self._begun.pop(r).result() for r in done}):
            self._early |= share
        while self.step in wanted and self.step in self._early:
            self._solved.append(self._early.pop(self.step))
        self._seconds += time.perf_counter() - start

    def scalars(self) -> dict[str, float]:
        """The totals are those of the fastest modes, each with a mean |phi|^2 of 1."""
        names = column_names(self.case)
        row = {
            name.replace("_ky", "", 1): sum((modes[0].numbers[name] for modes in self._solved), 0.0)
            for name in names
            if "_ky" in name
        }
        sources = (
            row[name] for name in ("drive", "collisional_dissipation", "numerical_dissipation")
        )
        row["balance_residual"] = row["free_energy_rate"] - sum(sources)
        modes = {
            ",".join(f"{axis}={value:.10g}" for axis, value in labels.items()): numbers
            for labels, numbers in labelled(self._rows, self._solved)
        }
        for name in (*names, "branch"):
            row |= {f"{name}[{label}]": numbers[name] for label, numbers in modes.items()}
        return row

    def snapshot(self) -> Dataset:
        return mode_snapshot(
            Grids(self.case), with_unsolved(self._rows, self._solved), self.comm.rank == 0
        )

    def state(self) -> Dataset:
        modes = [mode for modes in with_unsolved(self._rows, self._solved) for mode in modes]
        tables = {
            "numbers": np.array([list(mode.numbers.values()) for mode in modes]),
            "lengths": np.array([len(mode.shape.z) for mode in modes], float),
            "z": np.concatenate([mode.shape.z for mode in modes]),
            "fields": np.concatenate([mode.shape.fields.T for mode in modes]),
        }
        axes = {"numbers": ("mode", "entry"), "lengths": ("mode",), "z": ("point",)}
        axes["fields"] = "point", "field"
        arrays = [
            Array(name, dict(zip(axes[name], table.shape, strict=True)), table.dtype.type)
            for name, table in tables.items()
        ]

        def chunks() -> Iterator[Chunk]:
            for name, table in tables.items() if self.comm.rank == 0 else ():
                yield from chunks_of(name, table)

        return Dataset(arrays, chunks(), {"step": self.step, "columns": column_names(self.case)})

    def restore(self, stored: Reader) -> None:
        names, count = stored.attributes["columns"], self.case.linear.modes
        total = len(self._rows) * count
        numbers = stored.read("numbers", (0, 0), (total, len(names))).tolist()
        *starts, end = np.cumsum(stored.read("lengths", (0,), (total,))).astype(int).tolist()
        z = np.split(stored.read("z", (0,), (end,)), starts)
        fields = np.split(stored.read("fields", (0, 0), (end, 3)).T, starts, axis=1)
        modes = [
            Mode(dict(zip(names, own, strict=True)), Shape(*shape))
            for own, *shape in zip(numbers, z, fields, strict=True)
        ]
        self._solved = [modes[row * count :][:count] for row in range(stored.attributes["step"])]

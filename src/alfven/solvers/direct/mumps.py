"""MUMPS (Amestoy et al., SIAM J. Matrix Anal. Appl. 23, 15, 2001), with distributed entries.

Controls and results have the numbers of its manual, which counts from 1.
"""

from __future__ import annotations

import ctypes
import time
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from alfven.case.schema import Section
from alfven.errors import InputError, RunError
from alfven.solvers.direct.backend import load, singular
from alfven.solvers.entries import Vector
from alfven.solvers.rows import Rows

if TYPE_CHECKING:
    from mpi4py import MPI

START, END, ANALYSE, FACTOR, SOLVE = -1, -2, 1, 2, 3
OUT_OF_WORKSPACE = (-8, -9, -14, -15, -17, -20)
SINGULAR, OUT_OF_MEMORY = (-6, -10), (-5, -7, -13, -19)
NO_SUCH_ORDERING, ORDERING_FAILED = -38, -50
LEAST_ROWS_TO_ORDER = 100
"""The fewest rows a rank for a parallel ordering, which fails on a rank that gets none."""
PARALLEL_ORDERINGS = {"auto": 1, "pt-scotch": 1, "parmetis": 2}
"""Left to choose, MUMPS takes ParMETIS, which can fail on dense blocks."""


class MumpsOptions(Section):
    ordering: Literal["auto", "pt-scotch", "parmetis", "serial"] = "auto"
    host: Literal["working", "idle"] = "working"
    workspace: int = Field(
        20, ge=1, le=10**6, description="Workspace above MUMPS's estimate, in per cent"
    )
    retries: int = Field(
        6,
        ge=0,
        le=10,
        description="Retries after running out of workspace, each with twice the margin",
    )
    low_rank: float = Field(0.0, ge=0, lt=1, description="Tolerance of block low-rank factors")


class Instance:
    """The control structure of one matrix. `close` is collective, so it is never left to Python."""

    def __init__(self, comm: MPI.Intracomm, dtype: np.dtype[Any], working_host: bool) -> None:
        from alfven.native import core

        name = "zmumps" if dtype.kind == "c" else "dmumps"
        self._call = load(name, "MUMPS")[f"{name}_c"]
        version, size, self._fields = core.mumps_structure()
        self._memory = np.zeros(2 * size, np.uint8)  # with room, should the version differ
        self._held: dict[str, NDArray[Any]] = {}
        self.integer = np.dtype(f"i{self._fields['n'][1]}")
        self.icntl, self.infog = (
            self._view("icntl", self.integer),
            self._view("infog", self.integer),
        )
        self.cntl = self._view("cntl", np.float64)
        self.set(par=working_host, comm_fortran=comm.py2f())
        self.run(START)
        if (
            self._view("version_number", np.uint8).tobytes().split(b"\0")[0].strip()
            != version.encode()
        ):
            problem = f"is not version {version}, which alfven is built for. Install alfven again"
            raise InputError(problem, "MUMPS")

    def _view(self, name: str, dtype: Any) -> NDArray[Any]:
        offset, size = self._fields[name]
        return np.asarray(self._memory[offset : offset + size].view(dtype))

    def set(self, **values: int) -> None:
        for name, value in values.items():
            self._view(name, f"i{self._fields[name][1]}")[0] = value

    def point(self, **arrays: NDArray[Any]) -> None:
        self._held |= arrays
        self.set(**{name: array.ctypes.data for name, array in arrays.items()})

    def control(self, values: dict[int, int]) -> None:
        for number, value in values.items():
            self.icntl[number - 1] = value

    def result(self, number: int) -> int:
        return int(self.infog[number - 1])

    def run(self, job: int) -> int:
        self.set(job=job)
        self._call(ctypes.c_void_p(self._memory.ctypes.data))
        return self.result(1)


class Mumps:
    def __init__(self, options: MumpsOptions) -> None:
        load("dmumps", "MUMPS")
        self._options, self._workspace = options, options.workspace
        self._instance: Instance | None = None
        self._pattern: tuple[Any, ...] = ()
        self.facts: dict[str, Any] = {"analyses": 0}

    def factor(self, matrix: Rows) -> None:
        self._comm, began = matrix.comm, time.perf_counter()
        idle = self._options.host == "idle"
        if idle and matrix.comm.size == 1:
            raise InputError('can be "idle" only with two ranks or more', "host")
        rows, columns, values = _entries(matrix, idle)
        pattern = matrix.size, matrix.dtype.char, rows, columns
        same = len(self._pattern) > 0 and all(map(np.array_equal, pattern, self._pattern))
        if not all(matrix.comm.allgather(same)):
            self._analyse(matrix, rows, columns, values)
            self._pattern = pattern
        assert self._instance is not None
        mumps, analysis = self._instance, time.perf_counter() - began
        mumps.point(a_loc=values)
        for retries in range(self._options.retries + 1):
            self._workspace *= 2 if retries else 1
            mumps.control({14: self._workspace})
            if mumps.run(FACTOR) not in OUT_OF_WORKSPACE:
                break
        self._check(mumps)
        entries = mumps.result(35 if self._options.low_rank else 29)
        self.facts |= {
            "bytes": (entries if entries >= 0 else -entries * 10**6) * matrix.dtype.itemsize,
            "working_ranks": matrix.comm.size - idle,
            "analysis_seconds": analysis,
            "retries": retries,
            "workspace": self._workspace,
        }

    def _analyse(self, matrix: Rows, rows: Vector, columns: Vector, values: Vector) -> None:
        self.close()
        options = self._options
        mumps = self._instance = Instance(self._comm, matrix.dtype, options.host == "working")
        mumps.set(n=matrix.size, nnz_loc=len(values))
        mumps.point(irn_loc=rows.astype(mumps.integer, copy=False), a_loc=values)
        mumps.point(jcn_loc=columns.astype(mumps.integer, copy=False))
        silent, distributed = {1: -1, 2: -1, 3: -1, 4: 0}, {6: 0, 18: 3}
        mumps.control(silent | distributed | {14: self._workspace, 35: 2 * bool(options.low_rank)})
        mumps.cntl[6] = options.low_rank
        workers = self._comm.size - (options.host == "idle")
        parallel = 1 < workers <= matrix.size / LEAST_ROWS_TO_ORDER and options.ordering != "serial"
        mumps.control({28: 1 + parallel, 29: PARALLEL_ORDERINGS.get(options.ordering, 0)})
        if mumps.run(ANALYSE) in (NO_SUCH_ORDERING, ORDERING_FAILED) and options.ordering == "auto":
            mumps.control({28: 1})
            mumps.run(ANALYSE)
        self._check(mumps)
        tool = {1: "pt-scotch", 2: "parmetis"}.get(mumps.result(7), "parallel")
        self.facts["ordering"] = tool if mumps.result(32) == 2 else "serial"
        self.facts["analyses"] += 1

    def solve(self, b: Vector) -> Vector:
        assert self._instance is not None
        x = np.array(b, order="F")
        self._instance.set(lrhs=x.shape[0], nrhs=x.shape[1])
        self._instance.point(rhs=x)
        self._instance.run(SOLVE)
        self._check(self._instance)
        self._comm.Bcast(x.T)
        return x

    def close(self) -> None:
        if self._instance is not None:
            self._instance.run(END)
        self._instance, self._pattern = None, ()

    def _check(self, mumps: Instance) -> None:
        code = mumps.result(1)
        said = f"MUMPS says INFOG(1) = {code}, INFOG(2) = {mumps.result(2)}"
        if code in SINGULAR:
            raise singular(said)
        if code == NO_SUCH_ORDERING:
            raise InputError(f"this MUMPS was built without {self._options.ordering}", "ordering")
        if code == ORDERING_FAILED:
            raise RunError(f"{said}: the ordering failed. Choose another with the option ordering")
        if code in OUT_OF_WORKSPACE:
            raise RunError(
                f"{said}: its workspace is too small at {self._workspace}% above the estimate. "
                "Raise the option workspace or retries"
            )
        if code < 0:
            raise RunError(said + ": out of memory. Use more nodes" * (code in OUT_OF_MEMORY))


def _entries(matrix: Rows, idle_host: bool) -> tuple[Vector, Vector, Vector]:
    """This rank's rows, columns and values. An idle host passes its own on to rank 1."""
    local, comm = matrix.local, matrix.comm
    numbers = np.arange(matrix.own.start, matrix.own.stop, dtype=np.int32) + 1
    parts = (
        np.repeat(numbers, np.diff(local.indptr)),
        local.indices.astype(np.int32) + 1,
        local.data,
    )
    if idle_host and comm.rank == 0:
        comm.send(parts, 1)
        return parts[0][:0], parts[1][:0], parts[2][:0]
    if idle_host and comm.rank == 1:
        rows, columns, values = map(np.concatenate, zip(comm.recv(source=0), parts, strict=True))
        return rows, columns, values
    return parts

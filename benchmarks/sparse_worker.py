"""One timing of sparse_products.py: sparse_worker.py MATRIX KIND THREADS.

KIND is a product of alfven's or a format of PETSc's. Only the code that is timed is imported.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from mpi4py import MPI

COMM = MPI.COMM_WORLD
PRODUCTS, ITERATIONS = 30, 100
Operations = tuple[Callable[[], object], Callable[[], object]]


def ours(parts: Any, shape: tuple[int, int], b: Any, product: str, threads: int) -> Operations:
    from scipy import sparse

    from alfven.solvers import Solver, SolverError, SparseMatrix

    rows = sparse.csr_array(parts[::-1], shape)
    matrix = SparseMatrix.from_rows(rows, threads=threads, product=product)
    solver, y = Solver(matrix, "cg", max_iterations=ITERATIONS), np.empty_like(b)

    def iterate() -> None:
        with suppress(SolverError):
            solver.solve(b)

    return lambda: matrix.multiply(b, y), iterate


def theirs(parts: Any, shape: tuple[int, int], b: Any, kind: str) -> Operations:
    from petsc4py import PETSc

    matrix = PETSc.Mat().createAIJ((shape, shape), csr=parts)
    matrix.setOption(PETSc.Mat.Option.SYMMETRIC, True)
    matrix = matrix.convert(kind)
    y, x = matrix.createVecs()
    x.array[:] = b
    ksp = PETSc.KSP().create()
    ksp.setOperators(matrix)
    ksp.setType("cg")
    ksp.pc.setType("jacobi")
    ksp.setNormType(PETSc.KSP.NormType.UNPRECONDITIONED)
    ksp.setTolerances(rtol=1e-8, max_it=ITERATIONS)
    ksp.setUp()
    return lambda: matrix.mult(x, y), lambda: ksp.solve(x, y)


def seconds_of(operation: Callable[[], object]) -> float:
    COMM.barrier()
    began = time.perf_counter()
    operation()
    return float(COMM.allreduce(time.perf_counter() - began, MPI.MAX))


def main(path: str, kind: str, threads: str) -> None:
    whole, b = np.load(path), np.load(Path(path).with_name("b.npy"))
    own = slice(*(len(b) * rank // COMM.size for rank in (COMM.rank, COMM.rank + 1)))
    starts = whole["indptr"][own.start : own.stop + 1].astype(np.int32)
    entries, shape = slice(starts[0], starts[-1]), (len(starts) - 1, len(b))
    parts = starts - starts[0], whole["indices"][entries].astype(np.int32), whole["data"][entries]
    began = time.perf_counter()
    if kind.endswith("aij"):
        product, iterate = theirs(parts, shape, b[own], kind)
    else:
        product, iterate = ours(parts, shape, b[own], kind, int(threads))
    set_up = time.perf_counter() - began
    seconds = {
        "product": float(np.median([seconds_of(product) for _ in range(PRODUCTS)])),
        "iteration": seconds_of(iterate) / ITERATIONS,
        "set_up": set_up,
    }
    if COMM.rank == 0:
        print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])

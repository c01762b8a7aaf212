"""One timing of hierarchical.py: hierarchical_worker.py FOLDER SOLVER THREADS.

SOLVER is a method of alfven's, "h-graph" for H-Cholesky without coordinates, "mumps" or
"mumps-blr". Only the code that is timed is imported.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

EPS, TOLERANCE = 1e-4, 1e-8
Solve = Callable[[], tuple[Any, int, float]]
"""Gives x, the iterations and the bytes of the factors."""


def ours(whole: Any, b: Any, points: Any, method: str, threads: int) -> Callable[[], Solve]:
    from alfven.solvers import Solver, SparseMatrix

    matrix = SparseMatrix(whole, threads=threads)
    options = {"eps": EPS, "error_steps": 0, "coordinates": None if method == "h-graph" else points}

    def set_up() -> Solve:
        name = method.replace("graph", "cholesky")
        solver = Solver(matrix, name, tolerance=TOLERANCE, options={} if name == "cg" else options)

        def solve() -> tuple[Any, int, float]:
            solution = solver.solve(b)
            return solution.x, solution.iterations, solution.details.get("memory_bytes", 0)

        return solve

    return set_up


def mumps(whole: Any, b: Any, low_rank: bool, ordering: int) -> Callable[[], Solve]:
    """Its Cholesky factors under CG, which takes one iteration if they are exact."""
    from petsc4py import PETSc

    parts = whole.indptr.astype(PETSc.IntType), whole.indices.astype(PETSc.IntType), whole.data
    matrix = PETSc.Mat().createAIJ(whole.shape, csr=parts)
    matrix.setOption(PETSc.Mat.Option.SPD, True)
    x, right_side = matrix.createVecs()
    right_side.array[:] = b
    options = {"ksp_type": "cg", "ksp_norm_type": "unpreconditioned", "ksp_rtol": TOLERANCE}
    options |= {"pc_type": "cholesky", "pc_factor_mat_solver_type": "mumps"}
    options |= {"mat_mumps_icntl_7": ordering}
    if low_rank:
        options |= {"mat_mumps_icntl_35": 2, "mat_mumps_cntl_7": EPS}
    for key, value in options.items():
        PETSc.Options()[key] = value
    ksp = PETSc.KSP().create()
    ksp.setOperators(matrix)
    ksp.setFromOptions()

    def solve() -> tuple[Any, int, float]:
        ksp.solve(right_side, x)
        entries = ksp.pc.getFactorMatrix().getMumpsInfog(35)  # in millions if negative
        return x.array, ksp.getIterationNumber(), 8 * max(entries, -1e6 * entries)

    def set_up() -> Solve:
        ksp.setUp()
        return solve

    return set_up


def memory(name: str) -> int:
    words = Path("/proc/self/status").read_text().split()
    return 1024 * int(words[words.index(f"{name}:") + 1])


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def main(folder: Path, solver: str, number: int) -> None:
    """The number is alfven's threads, or the ordering of MUMPS."""
    whole = sparse.load_npz(folder / "matrix.npz")
    b = 1 + np.random.default_rng(0).standard_normal(whole.shape[0])
    if solver.startswith("mumps"):
        set_up = mumps(whole, b, solver == "mumps-blr", number)
    else:
        set_up = ours(whole, b, np.load(folder / "points.npy"), solver, number)
    before = memory("VmRSS")
    solve, set_up_seconds = timed(set_up)
    (x, iterations, size), solve_seconds = timed(solve)
    peak = memory("VmHWM") - before
    if np.linalg.norm(b - whole @ x) > 1.1 * TOLERANCE * np.linalg.norm(b):
        sys.exit(f"{solver} did not converge")
    print(json.dumps([set_up_seconds, solve_seconds, iterations, size / 1e6, peak / 1e6]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))

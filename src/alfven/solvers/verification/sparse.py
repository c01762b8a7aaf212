"""Products, splits and Krylov methods on matrices whose answers other codes have given."""

from pathlib import Path
from typing import Any

import numpy as np

from alfven.solvers import SolverError, SparseMatrix, balanced_split, solve
from alfven.solvers.verification.extruded import extruded_pressure


def _measures(matrix: SparseMatrix) -> dict[str, Any]:
    return {
        "rows": matrix.shape[0],
        "nonzeros": matrix.nnz,
        "frobenius_norm": matrix.norm(matrix.local.data),
        "trace": sum(matrix.comm.allgather(matrix.diagonal().sum())),
    }


def extruded(
    cells: int, layers: int, method: str = "", preconditioner: str = "jacobi", **where: Any
) -> dict[str, Any]:
    whole, b = extruded_pressure(cells, layers)
    matrix = SparseMatrix(whole, **where)
    lengths = np.diff(whole.indptr)
    results = _measures(matrix) | {
        "norm_of_a_times_b": np.linalg.norm(matrix @ b),
        "heaviest_thread": [
            np.diff(whole.indptr[balanced_split(lengths, threads)]).max() for threads in (3, 7, 15)
        ],
    }
    if method:
        solution = solve(matrix, b, method, preconditioner=preconditioner)
        results |= {"iterations": solution.iterations, "norm_of_x": np.linalg.norm(solution.x)}
    return results


def from_file(path: Path, method: str, restart: int = 0, **where: Any) -> dict[str, Any]:
    """Solve a file's matrix for x = 1 + i / n. GMRES does not restart unless it is told to."""
    matrix = SparseMatrix.from_file(path, **where)
    size = matrix.shape[0]
    b = matrix @ (1 + np.arange(size) / size)
    results = _measures(matrix) | {"norm_of_b": np.linalg.norm(b)}
    try:
        solution = solve(matrix, b, method, restart=restart or size, max_iterations=4500)
    except SolverError as error:
        return results | {"reports_failure": error.reason == "not converged"}
    return results | {"reports_failure": False, "iterations": solution.iterations}

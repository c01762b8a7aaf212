"""Times the hierarchical methods, beside MUMPS if a Python whose petsc4py has it is named.

Each solves to 1e-8, with eps = 1e-4 and the same for MUMPS's block low-rank factors. With --growth
it shows instead how memory grows with the number of unknowns. Run this on an idle machine.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse

from alfven.solvers import HierarchicalMatrix, poisson_problem

WORKER = str(Path(__file__).with_name("hierarchical_worker.py"))
METIS = 5
PROBLEMS = ["cubic-splines:256:2", "finite-differences:512:2", "finite-differences:48:3"]
SOLVERS = {
    "H-Cholesky": ("h-cholesky", 1),
    "H-Cholesky, 2 threads": ("h-cholesky", 2),
    "H-Cholesky, no coordinates": ("h-graph", 1),
    "H-inverse": ("h-inverse", 1),
    "CG, Jacobi": ("cg", 1),
    "MUMPS": ("mumps", METIS),
    "MUMPS, block low-rank": ("mumps-blr", METIS),
}


def parsed(problem: str) -> tuple[str, int, int]:
    elements, size, dimension = problem.split(":")
    return elements, int(size), int(dimension)


def time_one(python: Path | str, *arguments: object) -> list[float]:
    command = [str(python), WORKER, *map(str, arguments)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return list(json.loads(done.stdout.splitlines()[-1]))


def compare(name: str, peer: Path | None, repeats: int, inverse: bool) -> None:
    problem, best = poisson_problem(*parsed(name)), dict[str, list[float]]()
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(Path(folder, "matrix.npz"), problem.matrix, compressed=False)
        np.save(Path(folder, "points.npy"), problem.coordinates)
        for label, (solver, number) in repeats * list(SOLVERS.items()):
            python = peer if solver.startswith("mumps") else sys.executable
            if python and (inverse or solver != "h-inverse"):
                figures = time_one(python, folder, solver, number)
                best[label] = list(map(min, figures, best.get(label, figures)))
    heads = "set-up, s", "solve, s", "iterations", "factors, MB", "peak, MB"
    print(f"{name:28}" + "".join(f"{head:>13}" for head in heads))
    for label, (set_up, solve, *counts) in best.items():
        print(f"{label:28}{set_up:13.2f}{solve:13.3f}" + "".join(f"{n:13.0f}" for n in counts))


def show_growth(name: str) -> None:
    elements, largest, dimension = parsed(name)
    print(f"{name:28}{'MB':>10}{'bytes / (N log2(N)^2)':>24}")
    for share in (16, 4, 1):
        problem = poisson_problem(elements, int(largest / share ** (1 / dimension)), dimension)
        memory = HierarchicalMatrix(problem.matrix, coordinates=problem.coordinates).bytes
        count = len(problem.b)
        print(f"{count:28,}{memory / 1e6:10.1f}{memory / count / math.log2(count) ** 2:24.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=PROBLEMS, metavar="ELEMENTS:SIZE:DIMENSION")
    parser.add_argument("--peer", type=Path, metavar="PYTHON")
    parser.add_argument("--growth", action="store_true", help="up to the size given")
    parser.add_argument("--inverse", action="store_true", help="time the H-inverse too")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each; the best counts")
    arguments = parser.parse_args()
    for name in arguments.problems:
        if arguments.growth:
            show_growth(name)
        else:
            compare(name, arguments.peer, arguments.repeats, arguments.inverse)


if __name__ == "__main__":
    main()

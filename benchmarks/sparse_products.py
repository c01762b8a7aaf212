"""Times the sparse product and CG, beside PETSc if a Python that has petsc4py is named.

With --layouts it times the three products instead. On a large machine that shows where the
communication thread begins to pay: try --layouts 4x16 16x16 64x16. Run this on an idle machine.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse

from alfven.parallel.launcher import launch_command
from alfven.solvers.verification.extruded import extruded_pressure

WORKER = str(Path(__file__).with_name("sparse_worker.py"))
PRODUCTS = ("vector", "task", "balanced")


def time_one(python: Path | None, ranks: int, *arguments: object) -> dict[str, float]:
    """Seconds of a product and of an iteration, by alfven or else by that Python's PETSc."""
    words = [WORKER, *map(str, arguments)]
    command, environment = launch_command(ranks, words)
    if python:
        command = [str(python.with_name("mpiexec")), "-n", str(ranks), str(python), *words]
    environment["OPENBLAS_NUM_THREADS"] = "1"
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return dict(json.loads(done.stdout.splitlines()[-1]))


def contestants(
    folder: Path, peer: Path | None, layouts: list[str] | None
) -> dict[str, tuple[Path | None, int, Path, str, int]]:
    exact, rounded = folder / "symmetric.npz", folder / "general.npz"
    if layouts:
        shapes = [tuple(map(int, layout.split("x"))) for layout in layouts]
        return {
            f"{ranks} x {threads}, {product}": (None, ranks, exact, product, threads)
            for ranks, threads in shapes
            for product in PRODUCTS
        }
    theirs = {
        f"PETSc {kind.upper()}, {ranks} rank{'s' * (ranks > 1)}": (peer, ranks, exact, kind, 1)
        for ranks in (1, 2)
        for kind in ("aij", "sbaij")
        if peer
    }
    return theirs | {
        "alfven, 1 thread": (None, 1, exact, "auto", 1),
        "alfven, 2 threads": (None, 1, exact, "auto", 2),
        "alfven, 2 ranks": (None, 2, exact, "auto", 1),
        "alfven, both triangles": (None, 1, rounded, "auto", 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, metavar="PYTHON", help="with mpiexec beside it")
    parser.add_argument("--layouts", nargs="+", metavar="RANKSxTHREADS")
    parser.add_argument("--size", nargs=2, type=int, default=(96, 20), metavar=("CELLS", "LAYERS"))
    parser.add_argument("--repeats", type=int, default=3, help="runs of each; the best counts")
    arguments = parser.parse_args()
    matrix, b = extruded_pressure(*arguments.size)
    best: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        np.save(folder / "b.npy", b)
        sparse.save_npz(folder / "symmetric.npz", matrix, compressed=False)
        matrix.data[1::1000] *= 1 + 1e-15  # so that the triangles differ by rounding
        sparse.save_npz(folder / "general.npz", matrix, compressed=False)
        for _ in range(arguments.repeats):
            for label, how in contestants(folder, arguments.peer, arguments.layouts).items():
                seconds, before = time_one(*how), best.get(label, {})
                best[label] = {key: min(seconds[key], before.get(key, math.inf)) for key in seconds}
    print(f"{matrix.shape[0]:,} rows, {matrix.nnz:,} entries; ns per entry")
    print(f"{'':26}{'product':>10}{'CG':>10}{'set-up':>10}")
    for label, seconds in best.items():
        print(f"{label:26}" + "".join(f"{1e9 * s / matrix.nnz:10.3f}" for s in seconds.values()))


if __name__ == "__main__":
    main()

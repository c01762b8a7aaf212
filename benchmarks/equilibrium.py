"""Times the equilibrium model on `nonlinear_box`, beside FreeGS if a Python that has it is named.

Times are the CPU time of one thread, with set-up, and without imports and output. The error is the
largest relative one of psi on the axis, L and beta. R of the axis is left out, since FreeGS may
give that of the nearest grid point.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from timing import parse_arguments

EXPECTED = (0.02854466, 159348.9, 0.6595496)
"""From FreeGS on 257 x 257 points."""
TOLERANCE = 2e-3
GRIDS = {
    "tolerance": {"alfven": [80], "FreeGS": [65]},
    "equal_error": {"alfven": [40, 80, 160, 320], "FreeGS": [17, 33, 65, 129]},
    "growth": {"alfven": [32, 64, 128, 256]},
}


def with_alfven() -> Callable[[int], list[float]]:
    from mpi4py import MPI

    import alfven
    from alfven.models.registry import find_model

    model = find_model("equilibrium")

    def solve(rings: int) -> list[float]:
        path = model.folder / "verification" / "nonlinear_box.toml"
        simulation = model.start(alfven.load(path, {"grid.rings": rings}), MPI.COMM_SELF)
        while not simulation.finished:
            simulation.advance(1, math.inf)
        row = simulation.scalars()
        return [row[k] for k in ("psi_axis", "current_density_scale", "pressure_share")]

    return solve


def with_freegs() -> Callable[[int], list[float]]:
    import freegs

    def solve(points: int) -> list[float]:
        box = {"Rmin": 0.1, "Rmax": 2.0, "Zmin": -1.0, "Zmax": 1.0, "nx": points, "ny": points}
        equilibrium = freegs.Equilibrium(boundary=freegs.boundary.fixedBoundary, **box)
        profiles = freegs.jtor.ConstrainPaxisIp(equilibrium, 1e3, 1e5, 2.0)
        freegs.solve(equilibrium, profiles, rtol=1e-8, psi_bndry=0.0, maxits=200)
        return [equilibrium.magneticAxis()[2], profiles.L, profiles.Beta0]

    return solve


def time_here(code: str, size: int) -> None:
    solve = with_alfven() if code == "alfven" else with_freegs()
    solve(17)  # which finishes the imports
    start = time.process_time()
    values = solve(size)
    seconds = time.process_time() - start
    error = max(abs(abs(value) / due - 1) for value, due in zip(values, EXPECTED, strict=True))
    print(json.dumps([seconds, error]))


def measure(python: Path, code: str, size: int) -> tuple[float, float]:
    """Seconds and error, from a process of its own."""
    call = f"import equilibrium; equilibrium.time_here({code!r}, {size})"
    done = subprocess.run(
        [python.absolute(), "-B", "-c", call],
        cwd=Path(__file__).parent,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{done.stderr}{code} failed")
    seconds, error = json.loads(done.stdout.splitlines()[-1])
    return seconds, error


def compare(name: str, pythons: dict[str, Path | None], repeats: int) -> None:
    best: dict[tuple[str, int], tuple[float, float]] = {}
    for _ in range(repeats):  # The codes take turns, so that a slow spell of the machine hits both.
        for code, sizes in GRIDS[name].items():
            for size in sizes:
                if python := pythons[code]:
                    now = measure(python, code, size)
                    best[code, size] = min(now, best.get((code, size), now))
    print(f"\n{name}: best of {repeats}; the tolerance is {TOLERANCE:g}")
    print(f"{'':20}{'nodes':>8}{'seconds':>9}{'us/node':>9}{'error':>10}")
    for (code, size), (seconds, error) in best.items():
        grid = f"{size} rings" if code == "alfven" else f"{size} x {size}"
        nodes = 1 + 3 * size * (size + 1) if code == "alfven" else size**2
        print(f"{code:8}{grid:12}{nodes:8}{seconds:9.3f}{1e6 * seconds / nodes:9.1f}{error:10.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, metavar="PYTHON", help="one that can import freegs")
    arguments = parse_arguments(parser, GRIDS)
    for name in arguments.cases:
        compare(name, {"alfven": Path(sys.executable), "FreeGS": arguments.peer}, arguments.repeats)


if __name__ == "__main__":
    main()

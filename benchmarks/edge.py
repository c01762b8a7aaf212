"""Times the edge model on the divertor slab and DIII-D, beside UEDGE if its Python is named.

Both codes go from a flat start to the steady state on one core, by way of coarser meshes. The
seconds cover the set-up and the solution, without imports or output. Run this on an idle machine.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits
from timing import run_alfven

import alfven
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.simulation import Divertor
from alfven.parallel.launcher import world
from alfven.parallel.threads import start_threads

NX, NY = 48, 16
"""The cells of the slab."""

TENFOLD = (96, 16), (304, 50)

Outcome = dict[str, float]


@dataclass(frozen=True)
class Problem:
    name: str
    case: Callable[[], object]
    peer: list[str]
    """The script that solves it with UEDGE, and its arguments."""
    agreement: dict[str, float]
    """Beyond these relative differences, the codes have not found the same state."""


def slab(nx: int = NX, ny: int = NY) -> Problem:
    values = ("n_up", "Te_up", "Ti_up", "n_target", "Te_target", "Ti_target")
    keys = {"grid": {"nx": nx, "ny": ny, "stretch": 5.0}, "solver.convection": "upwind"}
    return Problem(
        f"divertor-slab: {nx} x {ny} cells",
        partial(alfven.load, "divertor-slab", keys),
        ["uedge_slab.py", str(nx), str(ny)],
        dict.fromkeys(values, 0.04),
    )


def d3d(equilibrium: Path, nx: int = 32, ny: int = 16) -> Problem:
    path = str(equilibrium.resolve())
    keys = {"grid.nx": nx, "grid.ny": ny, "single_null.file": path}
    return Problem(
        f"DIII-D 66832: {nx} x {ny} cells",
        partial(alfven.load, Path(__file__).with_name("edge_d3d.toml"), keys),
        ["uedge_d3d.py", path, str(nx), str(ny)],
        dict.fromkeys(("n_up", "Te_up", "Ti_up", "power_in"), 0.05) | {"flux_target": 0.1},
    )


def with_alfven(problem: Problem) -> Outcome:
    for name, module in list(sys.modules.items()):  # so that each run makes its own meshes
        for cached in vars(module).values() if name.startswith("alfven.") else ():
            getattr(cached, "cache_clear", lambda: None)()
    start = time.perf_counter()
    case = problem.case()
    assert isinstance(case, EdgeCase)
    simulation = Divertor(case, world())
    while not simulation.finished:
        simulation.advance(1, float("inf"))
    return {"seconds": time.perf_counter() - start, **simulation.scalars()}


def with_uedge(problem: Problem, python: Path) -> Outcome:
    script, *arguments = problem.peer
    command = [str(python), "-B", str(Path(__file__).with_name(script)), *arguments]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    # Fortran's buffered messages may come before or after the result.
    results = [line for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode or not results:
        sys.exit(f"{done.stderr}{python} failed")
    outcome: Outcome = json.loads(results[-1])
    return outcome


def report(best: Mapping[str, Outcome], agreement: Mapping[str, float]) -> None:
    print(f"{'':12}" + "".join(f"{name:>12}" for name in ("seconds", *agreement)))
    for code, outcome in best.items():
        print(f"{code:12}" + "".join(f"{outcome[name]:12.4g}" for name in ("seconds", *agreement)))
    if "UEDGE" not in best:
        return
    ours, peer = best["alfven"], best["UEDGE"]
    differences = [ours[name] / peer[name] - 1 for name in agreement]
    print(f"{'difference':24}" + "".join(f"{difference:+12.1%}" for difference in differences))
    for (name, most), difference in zip(agreement.items(), differences, strict=True):
        if not abs(difference) <= most:
            sys.exit(f"{name} differs by over {most:.0%}, so the times cannot be compared")
    print(f"UEDGE's time over alfven's: {peer['seconds'] / ours['seconds']:.2f}")


def compare(problem: Problem, python: Path | None, repeats: int) -> None:
    codes: dict[str, Callable[[], Outcome]] = {"alfven": partial(with_alfven, problem)}
    if python:
        codes["UEDGE"] = partial(with_uedge, problem, python)
    with threadpool_limits(1, user_api="blas"):
        # The codes take turns, so that a slow spell of the machine hits both.
        rounds = [{code: solve() for code, solve in codes.items()} for _ in range(repeats)]
    print(f"{problem.name}, 1 thread, best of {repeats}; in SI units and eV")
    best = {code: min((r[code] for r in rounds), key=lambda r: r["seconds"]) for code in codes}
    report(best, problem.agreement)


def time_growth(problem: Callable[[int, int], Problem], repeats: int) -> None:
    with threadpool_limits(1, user_api="blas"):
        small, large = (
            min(with_alfven(problem(*size))["seconds"] for _ in range(repeats)) for size in TENFOLD
        )
    print(f"{TENFOLD} cells: {small:.2f} and {large:.2f} s, a ratio of {large / small:.1f}")


def time_iter() -> None:
    print("\niter-divertor: wall time of the whole command, without figures", flush=True)
    environment = os.environ | {"ALFVEN_FIGURES": "0"}
    seconds = []
    for threads in (1, 2):
        start = time.perf_counter()
        summary = run_alfven(Path("iter-divertor"), f"--threads={threads}", env=environment)
        seconds.append(time.perf_counter() - start)
        if not summary["results"]["converged"]:
            sys.exit("iter-divertor stopped short of its steady state")
        print(f"--threads={threads}: {seconds[-1]:.1f} s, {summary['steps']} steps", flush=True)
    print(f"1 thread's time over 2 threads': {seconds[0] / seconds[1]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uedge", type=Path, metavar="PYTHON", help="a Python that imports uedge")
    parser.add_argument(
        "--d3d", type=Path, metavar="GEQDSK", help="also time DIII-D, on this file of shot 66832"
    )
    parser.add_argument(
        "--iter", action="store_true", help="also time iter-divertor on 1 and 2 threads (slow)"
    )
    parser.add_argument("--repeats", type=int, default=3, help="runs of each case; the best counts")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if arguments.uedge and not shutil.which(arguments.uedge):
        parser.error(f"--uedge: {arguments.uedge} is not a program")
    if arguments.d3d and not arguments.d3d.is_file():
        parser.error(f"--d3d: {arguments.d3d} is not a file")
    start_threads(world(), 1)
    compare(slab(), arguments.uedge, arguments.repeats)
    if arguments.d3d:
        print()
        compare(d3d(arguments.d3d), arguments.uedge, arguments.repeats)
        time_growth(partial(d3d, arguments.d3d), arguments.repeats)
    if arguments.iter:
        time_iter()


if __name__ == "__main__":
    main()

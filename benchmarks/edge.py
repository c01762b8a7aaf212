"""Times the edge model on the divertor slab, beside UEDGE if a Python that has it is named.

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
VALUES = ("n_up", "Te_up", "Ti_up", "n_target", "Te_target", "Ti_target")
AGREEMENT = 0.04
"""Beyond this relative difference, the codes have not found the same state."""

Outcome = dict[str, float]


def alfven_slab() -> Outcome:
    start = time.perf_counter()
    case = alfven.load("divertor-slab", {"grid": {"nx": NX, "ny": NY, "stretch": 5.0}})
    assert isinstance(case, EdgeCase)
    simulation = Divertor(case, world())
    while not simulation.finished:
        simulation.advance(1, float("inf"))
    return {"seconds": time.perf_counter() - start, **simulation.scalars()}


def uedge_slab(python: Path) -> Outcome:
    command = [str(python), str(Path(__file__).with_name("uedge_slab.py")), str(NX), str(NY)]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    # Fortran's buffered messages may come before or after the result.
    results = [line for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode or not results:
        sys.exit(f"{done.stderr}{python} failed")
    outcome: Outcome = json.loads(results[-1])
    return outcome


def report(best: Mapping[str, Outcome]) -> None:
    print(f"{'':12}" + "".join(f"{name:>11}" for name in ("seconds", *VALUES)))
    for code, outcome in best.items():
        print(f"{code:12}" + "".join(f"{outcome[name]:11.4g}" for name in ("seconds", *VALUES)))
    if "UEDGE" not in best:
        return
    ours, peer = best["alfven"], best["UEDGE"]
    differences = [ours[name] / peer[name] - 1 for name in VALUES]
    print(f"{'difference':23}" + "".join(f"{difference:+11.1%}" for difference in differences))
    if not all(abs(difference) <= AGREEMENT for difference in differences):
        sys.exit(f"The states differ by over {AGREEMENT:.0%}, so the times cannot be compared")
    print(f"UEDGE's time over alfven's: {peer['seconds'] / ours['seconds']:.2f}")


def compare_slab(python: Path | None, repeats: int) -> None:
    codes: dict[str, Callable[[], Outcome]] = {"alfven": alfven_slab}
    if python:
        codes["UEDGE"] = partial(uedge_slab, python)
    start_threads(world(), 1)
    with threadpool_limits(1, user_api="blas"):
        # The codes take turns, so that a slow spell of the machine hits both.
        rounds = [{code: solve() for code, solve in codes.items()} for _ in range(repeats)]
    print(f"divertor-slab: {NX} x {NY} cells, 1 thread, best of {repeats}; in 1/m^3 and eV")
    report({code: min((r[code] for r in rounds), key=lambda r: r["seconds"]) for code in codes})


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
        "--iter", action="store_true", help="also time iter-divertor on 1 and 2 threads (slow)"
    )
    parser.add_argument("--repeats", type=int, default=3, help="runs of the slab; the best counts")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if arguments.uedge and not shutil.which(arguments.uedge):
        parser.error(f"--uedge: {arguments.uedge} is not a program")
    compare_slab(arguments.uedge, arguments.repeats)
    if arguments.iter:
        time_iter()


if __name__ == "__main__":
    main()

"""Compares `alfven plan` with real runs of every model, at two sizes and on three layouts.

Run `alfven bench machine` first, and all of it on a machine that is doing nothing else.
"""

import argparse
import os
import statistics
from pathlib import Path

from timing import run_alfven

from alfven.bench import plan_run

CASES = {
    "gyrokinetic": (
        "cyclone-turbulence --steps 8",
        "grid.nkx=31 grid.nky=11 grid.nv=40 grid.nz=24",
        "grid.nkx=63 grid.nky=21 grid.nv=32 grid.nmu=16",
    ),
    "pic": ("gem-reconnection --steps 16", "grid.nx=160 grid.ny=96", "grid.nx=384 grid.ny=192"),
    "hybrid-vlasov": (
        "magnetosphere --steps 10",
        "grid.nx=54 grid.nz=66",
        "grid.nx=90 grid.nz=110",
    ),
    "drift-kinetic": (
        "screw-pinch-itg --steps 8",
        "grid.nr=96 grid.nz=24",
        "grid.nr=128 grid.ntheta=128 grid.nz=32",
    ),
    "full-wave": (
        "ec-heating --steps 257",
        "grid.cells_per_wavelength=20.0",
        "grid.cells_per_wavelength=48.0",
    ),
    "equilibrium": ("iter-single-null", "grid.rings=144", "grid.rings=288"),
    "edge": ("single-null-divertor", "grid.nx=56 grid.ny=18", "grid.nx=100 grid.ny=28"),
}
LAYOUTS = ((1, 1), (1, 2), (2, 1))
QUIET = ["output.history_steps=100000", "output.snapshot_steps=100000"]


def compare(command: str, size: str, ranks: int, threads: int, repeats: int) -> str:
    example, *options = command.split()
    keys = [*size.split(), *QUIET]
    options += [f"--ranks={ranks}", f"--threads={threads}", *(f"--set={key}" for key in keys)]
    runs = [run_alfven(Path(example), *options) for _ in range(repeats)]
    seconds = statistics.median(run["timing"]["seconds_per_step"] for run in runs)
    memory = runs[0]["peak_memory_bytes"] / ranks
    plan = plan_run(example, 1, overrides=keys, ranks=ranks, threads=threads)
    return (
        f"{plan['units']:12,}{ranks:6} x {threads}{seconds:10.4f}"
        f"{plan['seconds_per_step'] / seconds:10.2f}{memory / 1e6:10.0f}"
        f"{plan['memory_per_rank_bytes'] / memory:10.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each; the median counts")
    arguments = parser.parse_args()
    os.environ["ALFVEN_FIGURES"] = "0"
    header = "size", "layout", "s/step", "predicted", "MB/rank", "predicted"
    print(f"{'':16}" + "".join(f"{title:>10}" for title in header))
    for model in arguments.only:
        command, *sizes = CASES[model]
        for size in sizes:
            for layout in LAYOUTS[: 2 if model == "equilibrium" else 3]:
                print(f"{model:14}{compare(command, size, *layout, arguments.repeats)}", flush=True)


if __name__ == "__main__":
    main()

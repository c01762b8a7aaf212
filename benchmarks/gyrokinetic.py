"""Times the gyrokinetic model on threads and ranks, beside GKV if its executables are named.

GKV (github.com/GKV-developers/gkvp) has its grid compiled in, so each case needs an executable of
its own, built for one rank a species. Run this on a machine that is doing nothing else.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import gkv

from alfven.models.gyrokinetic.case import GyrokineticCase

CASES = Path(__file__).parent / "cases"
KINDS = ("nonlinear", "linear")
LAYOUTS = {
    "alfven, 1 thread": ("--threads=1",),
    "alfven, 2 threads": ("--threads=2",),
    "alfven, 2 ranks": ("--threads=1", "--ranks=2"),
}
SERIAL, GKV = "alfven, 1 thread", "GKV, 1 core"
TINY = {"nkx": 3, "nky": 1, "nz": 8, "nv": 8, "nmu": 4}


def load(kind: str) -> tuple[Path, GyrokineticCase]:
    path = CASES / f"timing_{kind}.toml"
    return path, GyrokineticCase.model_validate(tomllib.loads(path.read_text()))


def run_alfven(path: Path, *options: str, env: dict[str, str] | None = None) -> Any:
    """The summary of a run."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "alfven", "run", str(path), "-o", scratch]
        done = subprocess.run(
            [*command, *options], capture_output=True, text=True, check=False, env=env
        )
        if done.returncode:
            sys.exit(done.stderr)
        return json.loads(Path(scratch, "summary.json").read_text())


def points(case: GyrokineticCase) -> int:
    """Complex values of the distribution as GKV counts them, with the row ky = 0."""
    grid = case.grid
    return grid.nkx * (grid.nky + 1) * grid.nz * grid.nv * grid.nmu * len(case.species)


def compare(kind: str, executable: Path | None, launcher: str, repeats: int) -> None:
    path, case = load(kind)
    best: dict[str, float] = {}
    peak_memory = 0
    for _ in range(repeats):  # The codes take turns, so that a slow spell of the machine hits both.
        seconds = {GKV: gkv.seconds_per_step(executable, launcher, case)} if executable else {}
        for label, options in LAYOUTS.items():
            summary = run_alfven(path, *options)
            seconds[label] = summary["timing"]["seconds_per_step"]
            if label == SERIAL:
                peak_memory = max(peak_memory, summary["peak_memory_bytes"])
        best = {label: min(time, best.get(label, math.inf)) for label, time in seconds.items()}
    tiny = run_alfven(path, *LAYOUTS[SERIAL], *(f"--set=grid.{key}={n}" for key, n in TINY.items()))

    count = points(case)
    print(f"\n{path.stem}: {count:.3g} points, best of {repeats}, {tiny['provenance']['cpu']}")
    print(f"{'':18}{'s/step':>9}{'ns/point':>10}{'vs 1 thread':>13}{'vs GKV':>8}")
    for label, time in best.items():
        row = f"{label:18}{time:9.4f}{1e9 * time / count:10.1f}{best[SERIAL] / time:13.2f}"
        print(row + (f"{best[GKV] / time:8.2f}" if executable else ""))
    memory = (peak_memory - tiny["peak_memory_bytes"]) / count
    print(f"alfven's peak memory above a tiny run: {memory:.1f} bytes per point")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for kind in KINDS:
        sizes = ", ".join(f"{key} = {n}" for key, n in gkv.compiled_sizes(load(kind)[1]).items())
        parser.add_argument(f"--gkv-{kind}", type=Path, metavar="EXE", help=f"built with {sizes}")
    parser.add_argument("--gkv-launcher", default=gkv.default_launcher(), help="GKV's mpirun")
    parser.add_argument("--only", choices=KINDS, help="time one case")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each; the best counts")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    for kind in [arguments.only] if arguments.only else KINDS:
        executable = getattr(arguments, f"gkv_{kind}")
        compare(kind, executable, arguments.gkv_launcher, arguments.repeats)


if __name__ == "__main__":
    main()

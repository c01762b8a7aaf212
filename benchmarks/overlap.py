"""Measures how much of the communication the pipeline hides, on an emulated network.

Two ranks of one thread run `timing_nonlinear`, with the link slowed by slow_network.cpp until the
messages take about as long as the computation. The masking rate is equation 7 of Maeyama et al.,
Parallel Computing 49, 1 (2015). Run this on a machine that is doing nothing else.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from gyrokinetic import load
from timing import run_alfven

import alfven
from alfven.driver.cost import estimate
from alfven.parallel.launcher import mpiexec
from alfven.parallel.messages import totals

AXES = ("xy", "z", "v", "mu")


def build_shim(folder: str) -> str:
    source, library = Path(__file__).with_name("slow_network.cpp"), f"{folder}/slow_network.so"
    compiler = Path(mpiexec()).with_name("mpicxx")
    subprocess.run([compiler, "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


def measure(axis: str, shim: str, repeats: int) -> None:
    path, _ = load("nonlinear")
    options = "--ranks=2", "--threads=1", "--steps=6", f"--set=parallel.ranks.{axis}=2"

    def seconds(rate: float, overlap: str) -> float:
        network = {"LD_PRELOAD": shim, "ALFVEN_LINK_BYTES_PER_SECOND": str(rate)}
        runs = (
            run_alfven(
                path, *options, f"--set=parallel.overlap={overlap}", env=os.environ | network
            )
            for _ in range(repeats)
        )
        return min(float(summary["timing"]["seconds_per_step"]) for summary in runs)

    computation = min(seconds(1e300, overlap) for overlap in ("true", "false"))
    cost = estimate(alfven.load(path, {"parallel.ranks": {axis: 2}}))
    rate = sum(size for _, size in totals(cost.messages(cost.expected)).values()) / 2 / computation
    delay, overlapped = seconds(rate, "false") - computation, seconds(rate, "true")
    masked = (computation + delay - overlapped) / delay
    print(
        f"{axis:6}{rate / 1e6:10.0f}{computation:10.3f}{delay:10.3f}{overlapped:12.3f}{masked:9.0%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--axes", nargs="+", choices=AXES, default=AXES)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    print("Emulated network; seconds per step")
    print(f"{'split':6}{'MB/s':>10}{'compute':>10}{'delay':>10}{'overlapped':>12}{'masked':>9}")
    with tempfile.TemporaryDirectory() as scratch:
        shim = build_shim(scratch)
        for axis in arguments.axes:
            measure(axis, shim, arguments.repeats)


if __name__ == "__main__":
    main()

"""Compares the triad of `alfven bench machine` with McCalpin's STREAM.

Build that with OpenMP, `-O3 -march=native` and the `STREAM_ARRAY_SIZE` that this script prints.
"""

import argparse
import os
import re
import statistics
import subprocess

from alfven.bench.ceilings import array_size, doubling, stream_rates
from alfven.parallel.machine import usable_cores


def peer_triad(program: str, threads: int) -> float:
    pinned = {"OMP_NUM_THREADS": str(threads), "OMP_PROC_BIND": "spread"}
    said = subprocess.check_output([program], env=os.environ | pinned, text=True)
    return 1e6 * float(re.findall(r"Triad:\s*([\d.]+)", said)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", required=True, metavar="EXE")
    parser.add_argument("--repeats", type=int, default=9, help="turns of each; the median counts")
    arguments = parser.parse_args()
    print(f"Arrays of {array_size()} doubles; GB/s\nthreads  alfven  STREAM   ratio")
    for threads in doubling(usable_cores()):
        turns = [
            (stream_rates(threads, 10)["triad"], peer_triad(arguments.peer, threads))
            for _ in range(arguments.repeats)
        ]
        own, peer = map(statistics.median, zip(*turns, strict=True))
        print(f"{threads:7}{own / 1e9:8.1f}{peer / 1e9:8.1f}{own / peer:8.3f}")


if __name__ == "__main__":
    main()

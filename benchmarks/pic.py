"""Times the particle-in-cell model on threads and ranks, beside iPIC3D or WarpX if one is named.

The deck has two Harris sheets with four species. iPIC3D, of
github.com/Pranab-JD/iPIC3D-CPU-SPACE-CoE, reads the same one. WarpX needs shorter steps, so its
time is for as many as make one of alfven's. Run this on a machine that is doing nothing else.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import warpx
from timing import LAYOUTS, SERIAL, parse_arguments, report, run_alfven, side_by_side

CELL, STEP = 0.2, 0.25
PEER_STEPS, OUR_STEPS, STEPS_TO_MIX = 5, 12, 200


class Size(NamedTuple):
    cells: tuple[int, int, int]
    per_cell: tuple[int, int, int]

    @property
    def particles(self) -> int:
        return 4 * math.prod(self.cells) * math.prod(self.per_cell)


SIZES = {
    "timing_2d": Size((96, 96, 1), (12, 12, 1)),
    "timing_3d": Size((24, 32, 16), (4, 4, 4)),
    "timing_2d_16": Size((96, 96, 1), (4, 4, 1)),
}
TINY = {"grid.nx": 2, "grid.ny": 2, "grid.nz": 1}
TENFOLD = {
    "ten times the cells": Size((304, 304, 1), (12, 12, 1)),
    "ten times as many in a cell": Size((96, 96, 1), (38, 38, 1)),
}


def write_deck(folder: Path, size: Size, steps: int) -> Path:
    """The plasma of the GEM challenge, with no output."""
    keys: dict[str, object] = {
        "Case": "Double_Harris",
        "SimulationName": "timing",
        "SaveDirName": "peer",
        "WriteMethod": "shdf5",
        "nparam": 2,
        "custom_parameters": "0.4 0.5",
        "B0x": 0.1,
        "dt": STEP,
        "ncycles": steps,
        "GMREStol": 1e-10,
        "ns": 4,
        "qom": "-25 1 -25 1",
        "rhoINIT": "1 1 0.2 0.2",
        "w0": "0.033333333 -0.16666667 0 0",
        **dict.fromkeys(("uth", "vth", "wth"), "0.14433757 0.064549722 " * 2),
        **dict.fromkeys(("u0", "v0", "rhoINJECT"), "0 0 0 0"),
        **{f"{kind}OutputCycle": 0 for kind in ("Diagnostics", "Field", "Particles", "Restart")},
        "ParticlesDownsampleOutputCycle": 0,
        "CallFinalize": 0,
    }
    for axis, cells, count in zip("xyz", *size, strict=True):
        keys |= {f"n{axis}c": cells, f"L{axis}": round(CELL * cells, 9) if cells > 1 else 1}
        keys[f"npcel{axis}"] = f"{count} " * 4
    path = folder / f"{size.particles}_{steps}.inp"
    path.write_text("".join(f"{key} = {value}\n" for key, value in keys.items()))
    return path


def peer_seconds_per_step(executable: Path, folder: Path, size: Size) -> float:
    """By its own clock, less that of a run of one step."""

    def seconds(steps: int) -> float:
        command = [str(executable.resolve()), str(write_deck(folder, size, steps))]
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode or not (clock := re.search(r"Runtime: (\S+) sec", done.stdout)):
            sys.exit(f"{done.stderr}{executable} failed")
        return float(clock[1])

    return (seconds(PEER_STEPS) - seconds(1)) / (PEER_STEPS - 1)


def warpx_seconds_per_step(programs: Path, folder: Path, size: Size) -> float:
    dimensions = 2 + (size.cells[2] > 1)
    path = warpx.write_input(folder, size.cells[:dimensions], size.per_cell[:dimensions], CELL)
    return STEP * warpx.seconds_per_unit_time(programs / f"warpx.{dimensions}d", path)


def compare(
    name: str, folder: Path, timer: Callable[[Path, Size], float] | None, repeats: int
) -> None:
    size = SIZES[name]
    peer = partial(timer, folder, size) if timer else None
    best, memory, cpu = side_by_side(write_deck(folder, size, OUR_STEPS), peer, repeats, TINY)
    print(f"\n{name}: {size.particles:.3g} particles, best of {repeats}, {cpu}")
    report(best, memory, size.particles, "particle")


def robustness(folder: Path, repeats: int) -> None:
    """The cost of a particle on one thread, once they have mixed and when there are more."""
    runs = {"first steps": (SIZES["timing_2d"], OUR_STEPS)}
    runs[f"mean of {STEPS_TO_MIX} steps"] = SIZES["timing_2d"], STEPS_TO_MIX
    runs |= {label: (size, PEER_STEPS) for label, size in TENFOLD.items()}
    best = dict.fromkeys(runs, math.inf)
    for _ in range(repeats):
        for label, (size, steps) in runs.items():
            summary = run_alfven(write_deck(folder, size, steps), *LAYOUTS[SERIAL])
            best[label] = min(best[label], summary["timing"]["ns_per_unit_step"])
    print(f"\ntiming_2d on one thread, best of {repeats}")
    for label, cost in best.items():
        print(f"{label:30}{cost:7.1f} ns/particle{cost / best['first steps']:7.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    peers = parser.add_mutually_exclusive_group()
    peers.add_argument("--peer", type=Path, metavar="EXE", help="iPIC3D; it runs as one rank")
    peers.add_argument("--warpx", type=Path, metavar="FOLDER", help="holds warpx.2d and warpx.3d")
    arguments = parse_arguments(parser, [*SIZES, "robustness"])
    timer = partial(peer_seconds_per_step, arguments.peer) if arguments.peer else None
    if arguments.warpx:
        timer = partial(warpx_seconds_per_step, arguments.warpx)
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.cases:
            if name == "robustness":
                robustness(Path(scratch), arguments.repeats)
            else:
                compare(name, Path(scratch), timer, arguments.repeats)


if __name__ == "__main__":
    main()

"""Times the drift-kinetic model on threads and ranks, beside pygyro if it is named, and its 4-D
interpolation beside SciPy's. The grid is 64 x 64 x 16 x 64. Run this on an idle machine.
"""

import argparse
import itertools
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.ndimage import map_coordinates
from timing import parse_arguments, report, side_by_side

from alfven.models.drift_kinetic.verification.pinch import start
from alfven.native import core
from alfven.parallel.launcher import world

EXAMPLE, GRID, STEP = Path("screw-pinch-itg"), (64, 64, 16, 64), 8
POINTS = math.prod(GRID)
TINY = {"grid.nr": 8, "grid.ntheta": 12, "grid.nz": 4, "grid.nv": 8}
TWISTED = ("--set=geometry.iota=0.8", "--set=perturbation.n=-3")
RUNS = {
    "split": ("--steps=40",),
    "aligned": ("--steps=40", *TWISTED),
    "unsplit": ("--steps=12", "--set=numerics.scheme=unsplit"),
}


def pygyro_seconds_per_step(twisted: bool, python: Path, folder: Path) -> float:
    """The shortest of its steps, from the clock in its log."""
    constants = json.loads((folder / "testSetups" / "iota0.json").read_text())
    constants |= {"npts": GRID, "dt": STEP} | ({"iotaVal": 0.8, "n": -3} if twisted else {})
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "case.json").write_text(json.dumps(constants))
        script = folder.resolve() / "fullSimulation.py"
        command = [str(python.absolute()), str(script), str(3 * STEP), "3600", "-c", "case.json"]
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        done = subprocess.run(
            command, cwd=scratch, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(f"{done.stderr}{script} failed")
        lines = Path(scratch, "out1.txt").read_text().splitlines()
    starts = [float(line.split()[0]) for line in lines if " t= " in line]
    return min(later - earlier for earlier, later in itertools.pairwise(starts))


def compare_interpolation(smooth: bool, repeats: int) -> None:
    """Both fit the spline, and evaluate it within two cells of each node on every axis."""
    pinch = start(world(), 1, numerics={"scheme": "unsplit"}, perturbation={"amplitude": 0.5})
    f = pinch.f.copy()
    nodes = np.indices(f.shape).reshape(4, -1)
    if smooth:  # as in a step
        feet = nodes + 2 * np.sin(nodes.sum(axis=0) / 10 + np.arange(4)[:, None])
    else:
        feet = nodes + np.random.default_rng(0).uniform(-2, 2, nodes.shape)
    feet[[0, 3]] = feet[[0, 3]].clip(0, 63)
    places, ours, theirs = feet[::-1].copy(), np.zeros(POINTS), np.zeros(POINTS)
    assert isinstance(pinch.scheme, core.drift_kinetic.Unsplit)
    codes = {
        "SciPy": partial(map_coordinates, f, feet, theirs, order=3, mode="grid-wrap"),
        "alfven": partial(pinch.scheme.interpolate, places, ours),
    }
    best = dict.fromkeys(codes, math.inf)
    for name, call in list(codes.items()) * repeats:
        began = time.perf_counter()
        call()
        best[name] = min(best[name], time.perf_counter() - began)
    inner = (abs(feet[[0, 3]] - 31.5) < 16).all(axis=0)  # the two end their splines differently
    difference = abs(ours - theirs)[inner].max()
    print(f"\n{'smooth' if smooth else 'random'} feet: the largest difference is {difference:.1e}")
    for name, seconds in best.items():
        print(f"{name:18}{1e9 * seconds / POINTS:9.1f} ns/point{best['SciPy'] / seconds:9.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--pygyro", type=Path, nargs=2, metavar=("PYTHON", "FOLDER"), help="with compiled kernels"
    )
    arguments = parse_arguments(parser, [*RUNS, "interpolation"])
    for name in arguments.cases:
        if name == "interpolation":
            for smooth in (True, False):
                compare_interpolation(smooth, arguments.repeats)
            continue
        where = arguments.pygyro
        peer = partial(pygyro_seconds_per_step, name == "aligned", *where) if where else None
        best, memory, cpu = side_by_side(EXAMPLE, peer, arguments.repeats, TINY, *RUNS[name])
        print(f"\n{name}: best of {arguments.repeats}, {cpu}")
        report(best, memory, POINTS, "point")


if __name__ == "__main__":
    main()

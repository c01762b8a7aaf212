"""Times the equilibrium model at equal error, beside FreeGS if a Python that has it is named.

Times are the CPU time of one thread, with set-up, and without imports and output. The error is the
larger of the axis's, over the minor radius, and the relative one of q95. They are taken after the
clock has stopped; FreeGS's from a quintic spline of its map, as its own searches are less accurate.
Each code runs on several grids and to several tolerances. The fastest run within an error counts,
if a tighter tolerance keeps it within: the iteration's error may cancel the grid's by chance.
"""

import argparse
import itertools
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from timing import parse_arguments


class Case(NamedTuple):
    file: str
    key: str
    sizes: list[int]
    minor_radius: float
    expected: tuple[float, float, float]
    """R and Z of the axis, and q95: from FreeGS on 257 x 257 points, to a tolerance of 1e-9."""


CASES = {
    "free": Case(
        "four_coils",
        "free_boundary.cells",
        [16, 24, 32, 40, 48, 64],
        0.425,
        (1.2799533, 0.0401020, 7.810387),
    ),
    "fixed": Case(
        "nonlinear_box",
        "grid.rings",
        [8, 12, 16, 20, 24, 28, 32, 40, 48],
        0.95,
        (1.4653077, 0.0, 212.90877),
    ),
}
POINTS, TOLERANCES = [17, 33, 65, 129], [1e-3, 1e-4, 1e-5, 1e-6]
ERRORS = [3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5]
Solve = Callable[[int, float], Callable[[], list[float]]]
"""Takes a size and a tolerance, solves, and returns a function that gives the results."""


def with_alfven(name: str) -> Solve:
    from mpi4py import MPI

    import alfven
    from alfven.models.registry import find_model

    model, case = find_model("equilibrium"), CASES[name]

    def solve(size: int, tolerance: float) -> Callable[[], list[float]]:
        path = model.folder / "verification" / f"{case.file}.toml"
        loaded = alfven.load(path, {case.key: size, "solver.tolerance": tolerance})
        simulation = model.start(loaded, MPI.COMM_SELF)
        while not simulation.finished:
            simulation.advance(1, math.inf)
        return lambda: [simulation.scalars()[key] for key in ("r_axis", "z_axis", "q95")]

    return solve


def with_freegs(name: str) -> Solve:
    import freegs

    def solve(points: int, tolerance: float) -> Callable[[], list[float]]:
        box = {"Rmin": 0.1, "Rmax": 2.0, "Zmin": -1.0, "Zmax": 1.0, "nx": points, "ny": points}
        if name == "fixed":
            found = freegs.Equilibrium(boundary=freegs.boundary.fixedBoundary, **box)
            profiles = freegs.jtor.ConstrainPaxisIp(found, 1e3, 1e5, 2.0)
            freegs.solve(found, profiles, rtol=tolerance, psi_bndry=0.0, maxits=300)
        else:
            places = [(1.0, -1.1), (1.0, 1.1), (1.75, -0.6), (1.75, 0.6)]
            coils = [(str(place), freegs.machine.Coil(*place)) for place in places]
            found = freegs.Equilibrium(freegs.machine.Machine(coils), **box)
            profiles = freegs.jtor.ConstrainPaxisIp(found, 1e3, 2e5, 2.0)
            targets = freegs.control.constrain(
                [(1.1, -0.6), (1.1, 0.8)], isoflux=[(1.1, -0.6, 1.1, 0.6)]
            )
            freegs.solve(found, profiles, targets, rtol=tolerance, maxits=300)
        return lambda: axis_and_q95(found, float(profiles.fpol(0.95)), name == "free")

    return solve


def axis_and_q95(found: Any, f: float, diverted: bool) -> list[float]:
    from scipy.interpolate import RectBivariateSpline
    from scipy.optimize import brentq, fsolve

    spline = RectBivariateSpline(found.R[:, 0], found.Z[0], found.plasma_psi, kx=5, ky=5)
    coils = found.tokamak

    def psi(r: float, z: float) -> float:
        return float(spline.ev(r, z) + coils.psi(r, z))

    def gradient(at: Any) -> Any:
        own = np.array([spline.ev(*at, dx=1), spline.ev(*at, dy=1)])
        return own + at[0] * np.array([coils.Bz(*at), -coils.Br(*at)])

    axis = fsolve(gradient, [1.3, 0.0])
    edge = psi(*fsolve(gradient, [1.1, -0.6])) if diverted else 0.0
    level, angles = 0.05 * psi(*axis) + 0.95 * edge, np.linspace(0, 2 * np.pi, 256, endpoint=False)
    terms = []
    for along in np.column_stack([np.cos(angles), np.sin(angles)]):
        height = np.vectorize(lambda s, along=along: psi(*(axis + s * along)) - level)
        outside = next(s for s in itertools.count(0.02, 0.02) if height(s) < 0)
        distance = brentq(height, outside - 0.02, outside)
        point = axis + distance * along
        terms.append(distance / (point[0] * abs(gradient(point) @ along)))
    return [*axis.tolist(), f * float(np.mean(terms))]


def time_here(code: str, name: str) -> None:
    case, solve = CASES[name], (with_alfven if code == "alfven" else with_freegs)(name)
    sizes = case.sizes if code == "alfven" else POINTS
    solve(sizes[1], TOLERANCES[0])  # which finishes the imports
    for size, tolerance in itertools.product(sizes, TOLERANCES):
        start = time.process_time()
        try:
            results = solve(size, tolerance)
            seconds, (*axis, q95) = time.process_time() - start, results()
        except Exception as error:  # Either code may fail on too coarse a grid.
            print(f"{code} on {size}: {error}", file=sys.stderr)
            continue
        apart = math.dist(axis, case.expected[:2]) / case.minor_radius
        print(json.dumps([size, tolerance, seconds, max(apart, abs(q95 / case.expected[2] - 1))]))


def measure(python: Path, code: str, name: str) -> list[list[float]]:
    """Each run's size, tolerance, seconds and error, from a process of its own."""
    done = subprocess.run(
        [
            python.absolute(),
            "-B",
            "-c",
            f"import equilibrium as e; e.time_here({code!r}, {name!r})",
        ],
        cwd=Path(__file__).parent,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{done.stderr}{code} failed")
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("[")]


def stays(run: list[float], others: list[list[float]]) -> float:
    """The largest error on a run's grid, at its tolerance or a tighter one."""
    return max(
        error for size, tolerance, _, error in others if size == run[0] and tolerance <= run[1]
    )


def compare(name: str, pythons: dict[str, Path], repeats: int) -> None:
    runs: dict[str, list[list[float]]] = {code: [] for code in pythons}
    for _ in range(repeats):  # The codes take turns, so that a slow spell of the machine hits both.
        for code, python in pythons.items():
            runs[code] += measure(python, code, name)
    print(f"\n{name} boundary, best of {repeats}: size, tolerance, seconds and error of each code")
    for allowed in ERRORS:
        within = [[run for run in own if stays(run, own) <= allowed] for own in runs.values()]
        best = [min(own, key=lambda run: run[2]) for own in within if own]
        cells = ["{:5} {:6.0e} {:7.3f} {:8.1e}".format(*run) for run in best]
        ratio = f"{best[1][2] / best[0][2]:6.1f} times" if len(best) == 2 else ""
        print(f"{allowed:6.0e}", *cells, ratio, sep=" | ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, metavar="PYTHON", help="one that can import freegs")
    arguments = parse_arguments(parser, CASES)
    pythons = {"alfven": Path(sys.executable), "FreeGS": arguments.peer}
    for name in arguments.cases:
        compare(name, {code: path for code, path in pythons.items() if path}, arguments.repeats)


if __name__ == "__main__":
    main()

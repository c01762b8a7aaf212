"""Times the full-wave model on threads and ranks, beside Meep if a Python that has it is named.

Both codes send a beam into a magnetised density ramp that fills the box, on the same mesh with the
same PML. alfven also keeps a receiver and a complex field map. Run this on an idle machine.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tomli_w
from timing import LAYOUTS, SERIAL, parse_arguments, report, run_alfven, side_by_side

FREQUENCY, CELLS_PER_WAVELENGTH, PML = 60e9, 40, 16
CELL = 299792458 / FREQUENCY / CELLS_PER_WAVELENGTH
VACUUM = 8
"""Cells between the PML and the plasma."""
SIDE = [-VACUUM * CELL, VACUUM * CELL]


class Size(NamedTuple):
    cells: tuple[int, ...]
    """With the PML."""
    field: tuple[float, float, float]
    steps: int


SIZES = {
    "x_mode": Size((1500, 1024), (0.0, 0.0, 1.0), 2000),
    "magnetised_3d": Size((128, 128, 128), (0.2, 0.3, 1.0), 240),
}


def tiny(size: Size) -> dict[str, object]:
    axes = "xyz"[: len(size.cells)]
    return {f"grid.{axis}": SIDE for axis in axes} | {"grid.cells": [2 * VACUUM] * len(axes)}


def write_case(folder: Path, size: Size) -> Path:
    inner = [count - 2 * PML for count in size.cells]
    lengths = [CELL * count for count in inner]
    ranges = {"x": [-VACUUM * CELL, lengths[0] - VACUUM * CELL]}
    ranges |= {a: [-side / 2, side / 2] for a, side in zip("yz", lengths[1:], strict=False)}
    case = {
        "model": "full-wave",
        "last_step": size.steps,
        "grid": {**ranges, "cells": inner},
        "boundaries": {"pml_cells": PML, "fade": 0.0},
        "plasma": {
            "density": f"3e19 * x / {lengths[0]}",
            "field": list(size.field),
            "collision_rate": 2e8,
        },
        "antenna": {
            "position": [-VACUUM / 2 * CELL],
            "polarisation": "X",
            "pattern": "gaussian",
            "waist": max(lengths[1] / 4, 24 * CELL),
            "waveform": "pulse",
            "frequencies": [FREQUENCY],
        },
        "time": {"end": 1e-8},
    }
    path = folder / f"{math.prod(size.cells)}.toml"
    path.write_text(tomli_w.dumps(case))
    return path


def meep_seconds_per_step(python: Path, size: Size) -> float:
    keys = {**size._asdict(), "pml": PML, "vacuum": VACUUM, "resolution": CELLS_PER_WAVELENGTH}
    command = [str(python), str(Path(__file__).with_name("meep_ramp.py")), json.dumps(keys)]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.stderr}{python} failed")
    return float(done.stderr.split()[-1])


def compare(name: str, folder: Path, python: Path | None, repeats: int) -> None:
    size = SIZES[name]
    peer = partial(meep_seconds_per_step, python, size) if python else None
    case = write_case(folder, size)
    best, memory, cpu = side_by_side(case, peer, repeats, tiny(size))
    single = run_alfven(case, *LAYOUTS[SERIAL], "--set=numerics.precision=single")
    best["single precision"] = single["timing"]["seconds_per_step"]
    cells = math.prod(size.cells)
    print(f"\n{name}: {cells:.3g} cells, best of {repeats}, {cpu}")
    report(best, memory, cells, "cell")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meep", type=Path, metavar="PYTHON", help="a Python that imports meep")
    arguments = parse_arguments(parser, SIZES)
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.cases:
            compare(name, Path(scratch), arguments.meep, arguments.repeats)


if __name__ == "__main__":
    main()

"""The DIII-D half of edge.py, run by UEDGE's own Python. Prints its time and results as JSON.

The case is shot 66832 at 2384 ms, on an orthogonal mesh: deuterium with diffusive atoms, from a
flat start to the steady state. The switches and the method are those of uedge_slab.py. The seconds
cover the meshes, the set-up and the solution, but not the imports.
"""

import argparse
import contextlib
import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

import uedge_slab as plain
from uedge_slab import bbb, com, uedge

flx = uedge.flx

X_POINT, INNER_STRIKE, OUTER_STRIKE = (
    (1.477032, -1.163415),
    (1.259316, -1.3659),
    (1.713593, -1.3659),
)
"""R and Z in m, which UEDGE would otherwise read from an A-EQDSK file."""
CORE, PRIVATE, WALL = 0.96, 0.98, 1.07
CORE_DENSITY, CORE_TEMPERATURE, RECYCLING = 2.5e19, 100.0, 0.8
COARSEST_NX, COARSEST_NY = 8, 4


def set_geometry(equilibrium: str) -> None:
    bbb.mhdgeo, bbb.gengrid, flx.mdsefit = 1, 1, 1  # The last leaves reading the files to us.
    com.rseps, com.zseps = X_POINT
    com.rvsin, com.zvsin = INNER_STRIKE
    com.rvsout, com.zvsout = OUTER_STRIKE
    com.geqdskfname[0] = equilibrium
    flx.neqdsk()
    flx.procefit()
    flx.psi0min1, flx.psi0min2, flx.psi0sep, flx.psi0max = CORE, PRIVATE, 1.00001, WALL


def set_mesh(nx: int, ny: int) -> None:
    """A quarter of the columns form each leg, and a quarter of the rows lie in the core."""
    com.nxleg[0] = com.nxcore[0] = nx // 4
    com.nycore[0], com.nysol[0] = ny // 4, ny - ny // 4


def set_physics() -> None:
    plain.set_physics()
    bbb.difni[0] = bbb.travis[0] = bbb.kye = bbb.kyi = 1.0
    bbb.ncore[0], bbb.recycp[0] = CORE_DENSITY, RECYCLING
    bbb.tcoree = bbb.tcorei = CORE_TEMPERATURE


def set_solver() -> None:
    """On this case, these settings take half the time of the slab's."""
    plain.set_solver()
    bbb.premeth, bbb.incpset, bbb.itermx, bbb.isbcwdt = "ilut", 5, 12, 1


def meshes(nx: int, ny: int) -> list[tuple[int, int]]:
    """From the coarsest to the one asked for."""
    if nx < 2 * COARSEST_NX or ny < 2 * COARSEST_NY or nx % 8 or ny % 8:
        return [(nx, ny)]
    return [*meshes(nx // 2, ny // 2), (nx, ny)]


def solve(nx: int, ny: int) -> None:
    set_solver()
    coarsest, *finer = meshes(nx, ny)
    set_mesh(*coarsest)
    bbb.allocate()
    plain.relax(plain.FIRST_STEP, plain.ROUGH_TOLERANCE if finer else plain.TOLERANCE)
    for size in finer:
        set_mesh(*size)
        tolerance = plain.TOLERANCE if size == (nx, ny) else plain.ROUGH_TOLERANCE
        if not plain.take_step(plain.ENDLESS_STEP, tolerance):
            plain.relax(plain.REFINED_STEP, tolerance)


def probes() -> dict[str, Any]:
    """Totals, and profiles by row at the outer midplane and in the guard cells on the plates."""
    rows, core = slice(1, com.ny + 1), slice(com.ixpt1[0] + 1, com.ixpt2[0] + 1)
    fields = {"ne": bbb.ne, "Te": bbb.te / bbb.ev, "Ti": bbb.ti / bbb.ev}
    columns = {"mid": bbb.ixmp, "outer": com.nx + 1, "inner": 0}
    profiles = {
        f"{place}_{name}": field[column, rows].tolist()
        for place, column in columns.items()
        for name, field in fields.items()
    }
    psi_n = (com.psi[bbb.ixmp, rows, 0] - com.simagxs) / (com.sibdrys - com.simagxs)
    inner, outer = -bbb.fnix[0, rows, 0].sum(), bbb.fnix[com.nx, rows, 0].sum()
    return {
        "n_up": profiles["mid_ne"][com.iysptrx],
        "Te_up": profiles["mid_Te"][com.iysptrx],
        "Ti_up": profiles["mid_Ti"][com.iysptrx],
        "power_in": (bbb.feey[core, 0] + bbb.feiy[core, 0]).sum(),
        "flux_inner": inner,
        "flux_outer": outer,
        "flux_target": inner + outer,
        "Pe_target": (bbb.feex[com.nx, rows] - bbb.feex[0, rows]).sum(),
        "psi_n": psi_n.tolist(),
        **profiles,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("equilibrium", type=Path, help="the G-EQDSK file of DIII-D's shot 66832")
    parser.add_argument("nx", type=int, nargs="?", default=32, help="cells along the field")
    parser.add_argument("ny", type=int, nargs="?", default=16, help="cells across it")
    arguments = parser.parse_args()
    nx, ny = arguments.nx, arguments.ny
    if nx < COARSEST_NX or ny < COARSEST_NY or nx % 4 or ny % 4:
        parser.error(f"nx and ny must be multiples of 4, from {COARSEST_NX} x {COARSEST_NY} on")
    if not arguments.equilibrium.is_file():
        parser.error(f"{arguments.equilibrium} is not a file")
    # UEDGE writes its mesh into the working directory, and takes only short paths.
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(arguments.equilibrium, Path(folder, "equilibrium"))
        with contextlib.chdir(folder):
            start = time.perf_counter()
            set_geometry("equilibrium")
            set_physics()
            solve(nx, ny)
    print(json.dumps({"seconds": time.perf_counter() - start, **probes()}))


if __name__ == "__main__":
    main()

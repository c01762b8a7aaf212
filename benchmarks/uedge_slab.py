"""The other half of edge.py, run by UEDGE's own Python. Prints its time and results as JSON.

The case is alfven's `divertor-slab`: deuterium with diffusive atoms, from a flat start to the
steady state. The seconds cover the set-up and the solution on every mesh, but not the imports.

Nearly all of UEDGE's time goes into Jacobians. So it steps in time only on a coarse mesh, keeps a
Jacobian until a step fails, and tries Newton's method alone on each finer mesh.
"""

import argparse
import importlib
import json
import sys
import time
from types import ModuleType

# Left to itself, UEDGE asks the package index for a newer version whenever it is imported.
sys.modules["uedge.checkver"] = ModuleType("uedge.checkver")
uedge = importlib.import_module("uedge")
bbb, com, grd = uedge.bbb, uedge.com, uedge.grd

LENGTH, WIDTH, PITCH, STRETCH = 3.0, 0.04, 0.1, 5.0
POWER, PARTICLES, SOURCE_LENGTH, SOURCE_WIDTH = 5e4, 3e20, 1.0, 0.01
RECYCLING = 0.95
COARSEST_NX, COARSEST_NY = 6, 2
FIRST_STEP, REFINED_STEP, STEADY_STEP = 1e-8, 1e-4, 1.0
GROWTH, SHRINKAGE, MOST_STEPS = 4.0, 3.0, 500
ENDLESS_STEP = 1e20
ROUGH_TOLERANCE, TOLERANCE = 1e-4, 1e-8


def set_geometry() -> None:
    """A slab with no core, whose upstream end is a plane of symmetry."""
    bbb.mhdgeo, bbb.gengrid, bbb.isfixlb[0] = -1, 1, 2
    com.nycore[0], com.nxcore[0], com.nxleg[0, 0] = 0, 0, 0
    grd.radm, grd.rad0, grd.radx = 0.0, 0.0, WIDTH
    grd.za0, grd.zaxpt, grd.zax = 0.0, 0.0, LENGTH
    grd.alfxt, grd.alfyt = STRETCH, -1e-6  # Uniform rows are the limit of a vanishing exponent.
    grd.btfix, grd.bpolfix = 1.0, PITCH


def set_physics() -> None:
    bbb.difni[0], bbb.travis[0], bbb.kye, bbb.kyi = 0.5, 1.0, 0.7, 0.7
    bbb.flalfe, bbb.flalfi, bbb.flalfv = 0.2, 0.2, 0.5
    bbb.isflxlde = 1  # Electrons have the same form of limit as ions.
    bbb.islnlamcon, bbb.lnlam = 1, 12.0
    bbb.bcee, bbb.bcei, bbb.recycp[0] = 4.0, 2.5, RECYCLING
    bbb.ckinfl = 0.0  # The sheath factor of the ions leaves out their kinetic energy.
    bbb.istewc = bbb.istiwc = bbb.istepfc = bbb.istipfc = 0  # No heat crosses the walls.
    com.istabon, bbb.isrecmon = 0, 0  # Analytic rates, and no recombination.
    bbb.cmwall[0] = 1.0  # Charge exchange takes momentum from the ions.
    bbb.cngflox[0] = bbb.cngfloy[0] = 0.0  # The ions do not drag the atoms along.
    bbb.flalfgx = bbb.flalfgy = 1e20  # The atoms' diffusion has no limit.
    bbb.isgpye, bbb.oldseec = 1, 1.0  # Radial flow does the work v_y dpe/dy, counted once.


def set_sources() -> None:
    bbb.pvole = bbb.pvoli = POWER
    bbb.zwpe = bbb.zwpi = bbb.zwni = SOURCE_LENGTH
    bbb.rwpe = bbb.rwpi = bbb.rwni = SOURCE_WIDTH
    bbb.ivolcur[0] = PARTICLES * bbb.ev


def set_solver() -> None:
    com.iprint = 0
    bbb.svrpkg, bbb.premeth = "nksol", "banded"  # With ILUT, Newton's method fails on 48 x 16.
    bbb.mfnksol, bbb.itermx, bbb.incpset, bbb.rlx = 3, 30, 30, 0.9


def take_step(dt: float, tolerance: float, keep_jacobian: bool = False) -> bool:
    """One implicit step. UEDGE keeps the old state if it fails."""
    bbb.dtreal, bbb.ftol, bbb.icntnunk = dt, tolerance, int(keep_jacobian)
    bbb.exmain()
    bbb.restart = 1
    return bool(bbb.iterm == 1)


def relax(dt: float, tolerance: float) -> None:
    """Ever longer steps, of which the last has no time derivative."""
    succeeded = False
    for _ in range(MOST_STEPS):
        if dt < STEADY_STEP:
            succeeded = take_step(dt, ROUGH_TOLERANCE, keep_jacobian=succeeded)
        elif succeeded := take_step(ENDLESS_STEP, tolerance, keep_jacobian=succeeded):
            return
        dt *= GROWTH if succeeded else 1 / SHRINKAGE
    sys.exit(f"UEDGE found no steady state on {com.nx} x {com.ny} cells")


def meshes(nx: int, ny: int) -> list[tuple[int, int]]:
    """From the coarsest to the one asked for."""
    if nx < 2 * COARSEST_NX or ny < 2 * COARSEST_NY:
        return [(nx, ny)]
    return [*meshes(nx // 2, ny // 2), (nx, ny)]


def solve(nx: int, ny: int) -> None:
    set_geometry()
    set_physics()
    set_solver()
    coarsest, *finer = meshes(nx, ny)
    com.nxleg[0, 1], com.nysol[0] = coarsest
    bbb.allocate()
    set_sources()
    relax(FIRST_STEP, ROUGH_TOLERANCE if finer else TOLERANCE)
    for size in finer:  # UEDGE interpolates its last solution when the mesh changes.
        com.nxleg[0, 1], com.nysol[0] = size
        tolerance = TOLERANCE if size == (nx, ny) else ROUGH_TOLERANCE
        if not take_step(ENDLESS_STEP, tolerance):
            relax(REFINED_STEP, tolerance)


def probes() -> dict[str, float]:
    """In the first row: its first cell, and the guard cell that lies on the plate."""
    rows = {"n": bbb.ni[:, 1, 0], "Te": bbb.te[:, 1] / bbb.ev, "Ti": bbb.ti[:, 1] / bbb.ev}
    return {
        f"{name}_{place}": float(row[column])
        for place, column in (("up", 1), ("target", com.nx + 1))
        for name, row in rows.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nx", type=int, help="cells along the field")
    parser.add_argument("ny", type=int, help="cells across it")
    arguments = parser.parse_args()
    if arguments.nx < COARSEST_NX or arguments.ny < COARSEST_NY:
        parser.error(f"the mesh must have at least {COARSEST_NX} x {COARSEST_NY} cells")
    start = time.perf_counter()
    solve(arguments.nx, arguments.ny)
    print(json.dumps({"seconds": time.perf_counter() - start, **probes()}))


if __name__ == "__main__":
    main()

"""Refusals and warnings for grids that cannot hold the case."""

import math
from collections.abc import Iterator

from alfven.errors import InputError
from alfven.models.drift_kinetic.dispersion import FINE_CELLS, SEARCH_CELLS
from alfven.models.drift_kinetic.keys import DriftKineticCase
from alfven.models.drift_kinetic.setup.mesh import Mesh
from alfven.models.drift_kinetic.setup.profiles import Profiles

MOST_PLANES_IN_A_STEP = 1000


def refuse_what_cannot_run(mesh: Mesh) -> None:
    case = mesh.case
    for cells in (SEARCH_CELLS, *FINE_CELLS):  # theory samples the profiles after the run
        Profiles.of(case, cells + 1)
    if case.perturbation.shape is not None and mesh.nr * mesh.ntheta * mesh.nz <= 1 << 26:
        for z in mesh.z:
            mesh.perturbation(z)
    if (planes := mesh.v_max * case.time.step / mesh.dz) > MOST_PLANES_IN_A_STEP:
        problem = f"takes the fastest ions across {planes:.3g} planes of z, and the limit is"
        raise InputError(f"{problem} {MOST_PLANES_IN_A_STEP}. Use a shorter one", "time.step")
    held = mesh.f_eq.sum(axis=0) * mesh.dv / mesh.density
    if abs((worst := held[abs(held - 1).argmax()]) - 1) > 0.5:
        problem = (
            f"gives the Maxwellian {worst:.2f} times its density. Let grid.v_max be about five"
        )
        raise InputError(f"{problem} thermal speeds, and a cell of v less than one", "grid.nv")


def recurrence(case: DriftKineticCase) -> float:
    """The time at which free streaming on the grid of v brings the mode back to its start."""
    k = abs(case.parallel_mode_number) / case.geometry.major_radius
    return math.pi * (case.grid.nv - 1) / (k * case.grid.v_max) if k else math.inf


def warnings(mesh: Mesh) -> Iterator[str]:
    case, m = mesh.case, abs(mesh.case.perturbation.m)
    if mesh.ntheta < 6 * m:
        yield f"m = {m} has {mesh.ntheta / m:.2g} points in a wave. Raise grid.ntheta to {8 * m}"
    waves = case.waves_across_planes
    if mesh.nz < 8 * waves:
        wanted = math.ceil(16 * waves)
        yield f"the mode has {mesh.nz / waves:.2g} planes in a wave. Raise grid.nz to {wanted}"
    slowest, fastest = (float(extreme(mesh.ion_temperature)) ** 0.5 for extreme in (min, max))
    if mesh.v_max < 4 * fastest:
        yield f"grid.v_max cuts off the hottest ions. Raise it to {5 * fastest:.3g}"
    if mesh.dv > slowest:
        yield f"the coldest ions' thermal speed, {slowest:.3g}, is under a cell of v. Raise grid.nv"

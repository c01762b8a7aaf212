"""A solution with coils as an `Equilibrium`, and its figures."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.setup.machine import Machine
from alfven.models.equilibrium.step.free_boundary import FreeBoundary, State
from alfven.models.equilibrium.step.totals import totals
from alfven.tokamak import Equilibrium
from alfven.tokamak.flux import Point
from alfven.tokamak.geqdsk import FURTHEST_X_POINT

THIN_WIRE = 1e-3
"""The radius in m of a filament, within which a map's flux is flat."""


def equilibrium_of(state: State, machine: Machine) -> Equilibrium:
    plasma, source, box = state.image.plasma, state.image.source, state.grid.box
    sign, facing = state.grid.start.sign, plasma.saddles[plasma.facing].tolist()
    return Equilibrium(
        box.flux(state.grid.total(state.outcome.values, state.drive)[0]),
        box.window,
        plasma.axis,
        [Point(r, z) for r, z, psi_n in facing if psi_n < FURTHEST_X_POINT],
        sign * plasma.on_axis,
        sign * plasma.on_boundary,
        *source.profiles(),
        stored=dict(zip(("rlim", "zlim"), machine.vessel.T, strict=True)),
        stated_current=abs(source.current),
    )


def true_flux(state: State, machine: Machine, r: Floats, z: Floats) -> Floats:
    """psi with the coils' part from Green's function, which holds close to a coil too."""
    points = np.column_stack([r.ravel(), z.ravel()])
    psi = state.grid.box.flux(state.outcome.values.reshape(state.grid.box.shape))(*points.T)[0]
    for index, current in enumerate(state.currents):
        psi += current * machine.circuit_flux(index, points, THIN_WIRE)
    return np.asarray(psi.reshape(r.shape))


def scalars_of(problem: FreeBoundary, state: State) -> dict[str, float]:
    """Those that an `Equilibrium` does not give. The X-points are the two innermost in sight."""
    plasma = state.image.plasma
    sizes = ("volume", "area", "major_radius", "minor_radius", "elongation", "triangularity")
    row = {name: getattr(plasma.edge, name) for name in sizes}
    row |= totals(state.image.source, row["minor_radius"])
    row["limited"] = plasma.limit != "x_point"
    row["r_contact"], row["z_contact"] = plasma.contact
    facing = np.vstack([plasma.saddles[plasma.facing], np.zeros((2, 3))])
    for index, (r, z, psi_n) in enumerate(facing[:2]):
        row |= {f"r_x{index + 1}": r, f"z_x{index + 1}": z, f"psi_n_x{index + 1}": psi_n}
    if len(misses := problem.misses(state)):
        row["worst_target"] = np.argmax(misses)
        row["worst_miss"] = min(misses.max(), problem.machine.window.size)
    each = problem.machine.of_coils(state.currents)
    return row | {f"coil_current[coil={index}]": current for index, current in enumerate(each)}

"""The nodes, a flux map and the profiles as openPMD meshes; and the G-EQDSK file."""

from collections.abc import Iterator, Mapping

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.keys import EquilibriumCase
from alfven.models.equilibrium.step.solovev import solovev_of
from alfven.models.equilibrium.step.solution import Solution
from alfven.output.arrays import Array, Chunk, Dataset, Unit
from alfven.tokamak.geqdsk import geqdsk_text

EXTRAPOLATED = "alfven: psi is extrapolated outside the {}"
UNITS = {
    "m": {"L": 1},
    "Wb": {"L": 2, "M": 1, "T": -2, "I": -1},
    "T": {"M": 1, "T": -2, "I": -1},
    "T m": {"L": 1, "M": 1, "T": -2, "I": -1},
    "A/m^2": {"L": -2, "I": 1},
    "Pa": {"L": -1, "M": 1, "T": -2},
    "": {},
}

Record = tuple[str, Mapping[str, Floats | int], str, Floats]


def _records(case: EquilibriumCase, solution: Solution) -> Iterator[Record]:
    grid, equilibrium = solution.grid, solution.equilibrium
    nodes = {"node": len(grid.ring)}
    yield "node_ring", nodes, "", grid.ring.astype(np.float64)
    yield "node_r", nodes, "m", grid.points[0]
    yield "node_z", nodes, "m", grid.points[1]
    yield "node_psi", nodes, "Wb" if equilibrium else "", solution.outcome.values
    yield "node_source", nodes, "A/m^2" if equilibrium else "", solution.source
    if equilibrium is None:
        return
    r, z = equilibrium.window.axes(*case.output.points)
    plane, places = {"z": z, "r": r}, np.meshgrid(r, z)
    yield "psi", plane, "Wb", equilibrium.psi(*places)
    yield "current_density", plane, "A/m^2", equilibrium.current_density(*places)
    for name, values in zip(("r", "phi", "z"), equilibrium.field(*places), strict=True):
        yield f"B_{name}", plane, "T", values
    psi_n = np.linspace(0, 0.99, 100)
    yield "q", {"psi_n": psi_n}, "", equilibrium.q(psi_n)
    yield "pressure", {"psi_n": psi_n}, "Pa", equilibrium.pressure(psi_n)
    yield "F", {"psi_n": psi_n}, "T m", equilibrium.f(psi_n)


def _geqdsk(case: EquilibriumCase, solution: Solution) -> str | None:
    columns, rows = case.output.points
    if case.output.exact_flux:
        return geqdsk_text(
            solovev_of(case).equilibrium, (columns, rows), "alfven: exact Solov'ev flux"
        )
    if solution.equilibrium is None:
        return None
    title = EXTRAPOLATED.format("rings" if case.grid.open_rings else "LCFS")
    return geqdsk_text(solution.equilibrium, (columns, rows), title)


def snapshot(case: EquilibriumCase, solution: Solution, writes: bool, converged: bool) -> Dataset:
    records = list(_records(case, solution))
    return Dataset(
        [Array(name, axes, unit=Unit(1, UNITS[unit])) for name, axes, unit, _ in records],
        [Chunk(name, (0,) * values.ndim, values) for name, *_, values in records] * writes,
        geqdsk=_geqdsk(case, solution) if writes and converged else None,
    )

"""The nodes, a flux map and the profiles as openPMD meshes; and the G-EQDSK file."""

from collections.abc import Iterator, Mapping

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.setup.machine import Machine
from alfven.models.equilibrium.step.free_boundary import State
from alfven.models.equilibrium.step.free_equilibrium import true_flux
from alfven.models.equilibrium.step.solovev import solovev_of
from alfven.models.equilibrium.step.solution import Nodes
from alfven.output.arrays import Array, Chunk, Dataset, Unit
from alfven.tokamak import Equilibrium
from alfven.tokamak.geqdsk import geqdsk_text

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


def _map_and_profiles(
    case: EquilibriumCase, equilibrium: Equilibrium, psi: Floats | None = None
) -> Iterator[Record]:
    r, z = equilibrium.window.axes(*case.output.points)
    plane, places = {"z": z, "r": r}, np.meshgrid(r, z)
    yield "psi", plane, "Wb", equilibrium.psi(*places) if psi is None else psi
    yield "current_density", plane, "A/m^2", equilibrium.current_density(*places)
    for name, values in zip(("r", "phi", "z"), equilibrium.field(*places), strict=True):
        yield f"B_{name}", plane, "T", values
    psi_n = np.linspace(0, 0.99, 100)
    yield "q", {"psi_n": psi_n}, "", equilibrium.q(psi_n)
    yield "pressure", {"psi_n": psi_n}, "Pa", equilibrium.pressure(psi_n)
    yield "F", {"psi_n": psi_n}, "T m", equilibrium.f(psi_n)


def _dataset(records: list[Record], writes: bool, geqdsk: str | None) -> Dataset:
    return Dataset(
        [Array(name, axes, unit=Unit(1, UNITS[unit])) for name, axes, unit, _ in records],
        [Chunk(name, (0,) * values.ndim, values) for name, *_, values in records] * writes,
        geqdsk=geqdsk,
    )


def fixed_snapshot(
    case: EquilibriumCase, nodes: Nodes, found: Equilibrium | None, writes: bool, converged: bool
) -> Dataset:
    grid, (columns, rows), text = nodes.grid, case.output.points, None
    each = {"node": len(grid.ring)}
    records: list[Record] = [
        ("node_ring", each, "", grid.ring.astype(np.float64)),
        ("node_r", each, "m", grid.points[0]),
        ("node_z", each, "m", grid.points[1]),
        ("node_psi", each, "Wb" if found else "", nodes.values),
        ("node_source", each, "A/m^2" if found else "", nodes.source),
    ]
    if found:
        records += _map_and_profiles(case, found)
    if found and writes and converged:
        if case.output.exact_flux:
            found, title = solovev_of(case).equilibrium, "alfven: exact Solov'ev flux"
        else:
            title = f"alfven: {beyond_the_grid(case)}"
        text = geqdsk_text(found, (columns, rows), title)
    return _dataset(records, writes, text)


def beyond_the_grid(case: EquilibriumCase) -> str:
    """What the flux of a fixed boundary is there."""
    if case.grid.open_rings and case.grid.order == 4:
        return "psi is the input's outside the rings"
    return f"psi is extrapolated outside the {'rings' if case.grid.open_rings else 'LCFS'}"


def free_snapshot(
    case: EquilibriumCase,
    state: State,
    machine: Machine,
    found: Equilibrium,
    writes: bool,
    converged: bool,
) -> Dataset:
    (columns, rows), edge = case.output.points, found.surface(1.0, 512)
    psi = true_flux(state, machine, *np.meshgrid(*found.window.axes(columns, rows)))
    records = list(_map_and_profiles(case, found, psi))
    records += [(f"boundary_{x}", {"point": len(edge.r)}, "m", getattr(edge, x)) for x in "rz"]
    title = "alfven: free boundary"
    text = geqdsk_text(found, (columns, rows), title, psi.T) if writes and converged else None
    return _dataset(records, writes, text)

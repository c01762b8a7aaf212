"""The fields on the logical rectangle with the corners of its cells, and the targets' profiles."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.constants import eV
from alfven.models.edge.results.geometry import geometry_facts, separatrix_faces
from alfven.models.edge.results.ledger import baffle_loads, heat_loads, sinks, wall_returns
from alfven.models.edge.results.pumps import pumps
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.setup.mesh import Mesh
from alfven.output.arrays import Array, Chunk, Dataset, Unit

UNITS = {
    "m": Unit(1, {"L": 1}),
    "1/m^3": Unit(1, {"L": -3}),
    "m/s": Unit(1, {"L": 1, "T": -1}),
    "eV": Unit(eV, {"L": 2, "M": 1, "T": -2}),
    "W/m^2": Unit(1, {"M": 1, "T": -3}),
    "W/m^3": Unit(1, {"L": -1, "M": 1, "T": -3}),
    "V": Unit(1, {"L": 2, "M": 1, "T": -3, "I": -1}),
    "A/m^2": Unit(1, {"L": -2, "I": 1}),
    "m^3": Unit(1, {"L": 3}),
}
Record = tuple[str, Mapping[str, int], str, Floats]


def _outlines(mesh: Mesh) -> Iterator[Record]:
    if mesh.toroidal:
        for name, values in zip("rz", separatrix_faces(mesh).T, strict=True):
            yield f"separatrix_{name}", {"end": 2, "segment": values.shape[1]}, "m", values
    if mesh.wall is not None:
        for name, values in zip("rz", mesh.wall.T, strict=True):
            yield f"wall_{name}", {"wall_point": len(values)}, "m", values


def _records(plasma: Plasma, errors: Floats | None) -> Iterator[Record]:
    mesh, mixture = plasma.mesh, plasma.mixture
    plane, ne = {"row": mesh.ny, "column": mesh.nx}, mixture.charge @ plasma.n
    for name, values in zip(plasma.case.coordinates, mesh.corners.T, strict=True):
        yield f"corner_{name}", {"corner": 4} | plane, "m", values
    yield from _outlines(mesh)
    yield "volume", plane, "m^3", mesh.volume
    yield "ne", plane, "1/m^3", ne
    yield "Te", plane, "eV", plasma.t[0]
    yield "Ti", plane, "eV", plasma.t[1]
    velocity = plasma.cell_velocity
    for e, (name, states) in enumerate(zip(mixture.names, mixture.states, strict=True)):
        charges = {f"charge_{name}": states.stop - states.start} | plane
        n, bound = plasma.n[states].copy(), plasma.views["molecular"][e]
        if plasma.case.molecular[e]:
            yield f"molecules_{name}", plane, "1/m^3", n[0] * bound / 2
            n[0] *= 1 - bound
        yield f"n_{name}", charges, "1/m^3", n
        yield f"u_{name}", charges, "m/s", velocity[states]
        yield f"radiation_{name}", plane, "W/m^3", plasma.radiation(e)
        if errors is not None:
            yield f"atom_error_{name}", plane, "1/m^3", errors[e]
    if plasma.case.drifts:
        yield "potential", plane, "V", plasma.views["potential"][0]
    for side, faces in mesh.targets.items():
        edges = np.append(
            0, np.linalg.norm(np.diff(mesh.ends[faces], axis=1)[:, 0], axis=1).cumsum()
        )
        cells = mesh.inside[faces]
        row = {"row" if len(faces) == mesh.ny else "target_row": len(faces)}
        strike = edges[mesh.strike_index(side)]
        yield f"{side}_position", row, "m", (edges[1:] + edges[:-1]) / 2 - strike
        yield f"{side}_ne", row, "1/m^3", ne[cells]
        yield f"{side}_Te", row, "eV", plasma.t[0, cells]
        yield f"{side}_Ti", row, "eV", plasma.t[1, cells]
        loads = heat_loads(plasma, faces)
        yield f"{side}_heat_load", row, "W/m^2", np.sum([*loads.values()], axis=0)
        yield from ((f"{side}_load_{part}", row, "W/m^2", load) for part, load in loads.items())
        if plasma.case.drifts:
            current = (mesh.outward * plasma.views["current"][0] / mesh.area)[faces]
            yield f"{side}_current", row, "A/m^2", current


def _laid_out(mesh: Mesh, axes: Mapping[str, int], values: Floats) -> Floats:
    """Where a baffle leaves no cell, values are NaN, and the corners fold onto the cell below."""
    if "column" not in axes:
        return values.copy()
    whole = mesh.on_rectangle(values)
    for row in range(1, mesh.ny) if "corner" in axes else ():
        whole[:, row] = np.where(mesh.present[row], whole[:, row], whole[[2, 3, 2, 3], row - 1])
    return whole


def snapshot(
    plasma: Plasma, errors: Floats | None, earlier: list[dict[str, float]], writes: bool
) -> Dataset:
    records = list(_records(plasma, errors))
    arrays = [
        Array(name, axes, description=f"In {u}", unit=UNITS[u]) for name, axes, u, _ in records
    ]
    chunks = [
        Chunk(array.name, (0,) * len(array.shape), _laid_out(plasma.mesh, axes, values))
        for array, (_, axes, _, values) in zip(arrays, records, strict=True)
    ]
    attributes: dict[str, Any] = {
        key: {name: rate(plasma, e) for e, name in enumerate(plasma.mixture.names)}
        for key, rate in (("sinks", sinks), ("wall_returns", wall_returns))
    }
    attributes |= {"baffles": baffle_loads(plasma), "earlier_probes": earlier}
    if plasma.case.pumps:
        attributes["pumps"] = pumps(plasma)
    if plasma.impacts:
        attributes["leaked"] = dict(
            zip(plasma.mixture.names, plasma.impacts.leaked.tolist(), strict=True)
        )
    return Dataset(arrays, chunks * writes, attributes | {"geometry": geometry_facts(plasma.case)})

"""Where the particles and the power go, from the fluxes through the boundary."""

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.constants import eV
from alfven.models.edge.results.radiation_load import radiation_on
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.setup.mesh import Kind
from alfven.models.edge.setup.vessel import Nature
from alfven.numerics import polygon

POWER_SINKS = {
    "power_targets": "from the plasma to the targets",
    "power_walls": "to the walls",
    "power_radiated": "radiated",
    "power_ionising": "spent on ionisation",
    "power_atoms": "to the neutrals, less reflection",
}


def _flow_energy(plasma: Plasma) -> Floats:
    """The kinetic power that leaves through each face."""
    mesh = plasma.mesh
    edge = np.flatnonzero(mesh.outward)
    out = np.maximum(mesh.outward[edge] * plasma.views["flux"][:, edge], 0)
    own = np.where(edge[:, None] < mesh.x_faces, edge[:, None], mesh.faces[mesh.inside[edge], :2])
    power = np.zeros(len(mesh.kind))
    power[edge] = plasma.mixture.mass @ (out * (plasma.u[:, own] ** 2).mean(axis=2)) / 2
    return power


def _leaving(plasma: Plasma) -> tuple[Floats, Floats]:
    """The power that leaves through each face with the plasma, and with the fluid atoms."""
    mesh, views = plasma.mesh, plasma.views
    of_atoms = mesh.outward * views["atom_energy_flux"][0]
    ohmic = (views["current"] * views["potential"][:, mesh.inside])[0]
    out = mesh.outward * (views["energy_flux"].sum(axis=0) + ohmic) + _flow_energy(plasma)
    return out - of_atoms, of_atoms


def heat_loads(plasma: Plasma, faces: Indices) -> dict[str, Floats]:
    """The parts of the heat load on these boundary faces, in W/m^2.

    The plasma's has the ions' binding energy. The atoms' is less what they take when they leave.
    """
    mesh, mixture = plasma.mesh, plasma.mixture
    stored = np.concatenate([mixture.released[states].cumsum() for states in mixture.states])
    out, of_atoms = _leaving(plasma)
    if plasma.impacts:
        of_atoms = plasma.surfaces.vessel.on_faces(plasma.impacts.heated.sum(axis=0))
    emitted = sum(map(plasma.radiation, range(len(mixture.names)))) * mesh.volume
    parts = {
        "plasma": (out + mesh.outward * eV * (stored @ plasma.views["flux"]))[faces],
        "atoms": of_atoms[faces],
        "radiation": radiation_on(mesh, faces, emitted),
    }
    return {name: power / mesh.area[faces] for name, power in parts.items()}


def baffle_loads(plasma: Plasma) -> dict[str, float]:
    """The power of the rows that end on the wall, and its largest density on the nearest edge."""
    mesh, faces = plasma.mesh, plasma.mesh.baffles
    if mesh.wall is None or not len(faces):
        return {}
    load = np.sum([*heat_loads(plasma, faces).values()], axis=0)
    middles, own = mesh.ends[faces].mean(axis=1), np.diff(mesh.ends[faces], axis=1)[:, 0]
    heading = middles - mesh.centres[mesh.inside[faces]]
    wall = polygon.nearest_edges(mesh.wall, middles)
    on_wall, on_face = (abs(polygon.cross(heading, x)) / polygon.norm(x) for x in (wall, own))
    return {
        "power_baffles": float(load @ mesh.area[faces]),
        "peak_baffle_load": float((load * on_wall / on_face).max()),
    }


def power_balance(plasma: Plasma) -> dict[str, float]:
    mesh, views, mixture = plasma.mesh, plasma.views, plasma.mixture
    out, of_atoms = _leaving(plasma)
    # The sheath condition sets u on a target, so the force on the last half cell does not vanish.
    out[: mesh.x_faces] += np.einsum("sf,sf->f", views["force"], plasma.u)
    bound = mixture.binding @ (views["ionisation"] * plasma.n)
    bound -= mixture.released @ (views["recombination"] * plasma.n)
    radiated = {
        f"radiated_{name}": plasma.radiation(e) @ mesh.volume
        for e, name in enumerate(mixture.names)
    }
    row = {
        "power_in": views["power"].sum() - out[mesh.kind == Kind.CORE].sum(),
        "power_targets": out[mesh.kind == Kind.TARGET].sum() + views["to_targets"].sum(),
        "power_walls": out[mesh.kind == Kind.WALL].sum(),
        "power_radiated": sum(radiated.values()),
        "power_ionising": eV * bound @ mesh.volume,
        "power_atoms": views["to_atoms"].sum() + of_atoms.sum() - views["warmed"].sum(),
    }
    row["power_error"] = 1 - sum(row[sink] for sink in POWER_SINKS) / (row["power_in"] or 1)
    return {name: float(value) for name, value in (row | radiated).items()}


def _taken_up(plasma: Plasma, e: int) -> tuple[Floats, Floats]:
    """An element's atoms, and its ions that do not return as atoms, per second on each face."""
    atoms, *ions = plasma.mesh.outward * plasma.views["flux"][plasma.mixture.states[e]]
    return atoms, (1 - plasma.views["recycling"][e]) * sum(ions)


def sinks(plasma: Plasma, e: int) -> dict[str, float]:
    """Where an element goes, per second. The core takes some only to hold a `core_density`."""
    mesh, (atoms, ions) = plasma.mesh, _taken_up(plasma, e)
    vessel, pumped = plasma.surfaces.vessel, atoms * plasma.pumped[e]
    ending = mesh.kind.copy()
    if plasma.impacts:  # A kinetic atom that leaves by an open face is taken by the wall behind it.
        ending[vessel.faces[vessel.nature[: len(vessel.faces)] == Nature.OPEN]] = Kind.WALL
    core, targets, walls = (
        float((atoms - pumped)[ending == kind].sum() + ions[mesh.kind == kind].sum())
        for kind in (Kind.CORE, Kind.TARGET, Kind.WALL)
    )
    return {"core": max(core, 0.0), "targets": targets, "walls": walls, "pump": float(pumped.sum())}


def wall_returns(plasma: Plasma, e: int) -> float:
    """The ions of an element that the walls send back as atoms, per second."""
    mesh, views = plasma.mesh, plasma.views
    arriving = mesh.outward * views["flux"][plasma.mixture.states[e]][1:].sum(axis=0)
    return float((views["recycling"][e] * arriving)[mesh.kind == Kind.WALL].sum())


def particle_balance(plasma: Plasma) -> dict[str, float]:
    views = plasma.views
    row: dict[str, float] = {}
    for e, name in enumerate(plasma.mixture.names):
        from_core = -np.add(*_taken_up(plasma, e))[plasma.mesh.kind == Kind.CORE].sum()
        gained = views["ion_source"][e].sum() + views["atom_source"][e].sum() + max(from_core, 0)
        lost = sum(sinks(plasma, e).values())
        row |= {f"fuelled_{name}": gained, f"absorbed_{name}": lost}
        row[f"particle_error_{name}"] = (gained - lost) / max(gained, lost, 1e-300)
    return row


def probes(plasma: Plasma) -> dict[str, float]:
    """The plasma upstream and on the outer target, in the first row outside the separatrix."""
    mesh, mixture = plasma.mesh, plasma.mixture
    ne, target = mixture.charge @ plasma.n, mesh.kind == Kind.TARGET
    cells = {"up": mesh.upstream, "target": mesh.targets["outer"][mesh.strike_index("outer")]}
    row = {
        f"{name}_{place}": values[cell]
        for place, cell in cells.items()
        for name, values in (("n", ne), ("Te", plasma.t[0]), ("Ti", plasma.t[1]))
    }
    ions = mesh.outward * plasma.views["flux"][mixture.charge > 0].sum(axis=0)
    loads = (np.sum([*heat_loads(plasma, x).values()], axis=0) for x in mesh.targets.values())
    return row | {
        "flux_target": ions[target].sum(),
        "Pe_target": (mesh.outward * plasma.views["energy_flux"][0])[target].sum(),
        "peak_heat_load": max(*map(np.max, loads), baffle_loads(plasma).get("peak_baffle_load", 0)),
    }

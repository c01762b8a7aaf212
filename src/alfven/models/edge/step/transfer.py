"""Carries a state to another mesh, by each cell's place in its part of the logical rectangle.

Between two topologies the columns do not correspond, and a cell takes the nearest in its row.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import block_diag

from alfven.array_types import Floats
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.setup.mesh import Mesh
from alfven.models.edge.setup.topology import Topology
from alfven.output.arrays import Reader


def _bands(mesh: Mesh, split: bool) -> list[int]:
    """The counts of rows between the separatrices: all of them if `split`, or else the first."""
    edges = {0, mesh.inner_rows, split * mesh.topology.second_rows, mesh.ny}
    return list(np.diff(sorted(edges)))


def _linear(old: int, new: int) -> Floats:
    before, after = ((np.arange(count) + 0.5) / count for count in (old, new))
    return np.array([np.interp(after, before, unit) for unit in np.eye(old)]).T


def _by_parts(old: Sequence[int], new: Sequence[int]) -> Floats:
    return np.asarray(block_diag(*map(_linear, old, new)))


def interpolation(old: Mesh, new: Mesh) -> Callable[[Floats], Floats]:
    """A function that takes values [quantity, cell] from one mesh to the other."""
    split = old.topology.name == new.topology.name
    rows = _by_parts(_bands(old, split), _bands(new, split))
    # Behind a baffle a column keeps the values of its last cell.
    below = np.maximum.accumulate(old.on_rectangle(np.arange(old.cells), 0).astype(int))

    def by_rows(values: Floats) -> Floats:
        return np.asarray(rows @ values[:, below])

    if len(old.topology.columns) == len(new.topology.columns):
        columns = _by_parts(old.topology.columns, new.topology.columns)
        return lambda values: (by_rows(values) @ columns.T)[:, new.present]
    places, centres = by_rows(old.centres.T), new.on_rectangle(new.centres.T, 0)
    distances = np.linalg.norm(centres[..., None] - places[:, :, None], axis=0)
    unlike = new.topology.closed_columns[:, None] != old.topology.closed_columns
    distances[: new.inner_rows] += distances.max() * unlike  # the core is no private region
    nearest = distances.argmin(axis=2)[None]
    return lambda values: np.take_along_axis(by_rows(values), nearest, 2)[:, new.present]


def stored_mesh(stored: Reader, like: Mesh) -> Mesh:
    """The mesh to read a checkpoint onto: `like`, unless the checkpoint's has other cells. That one
    serves only to be left, so its pitch is arbitrary."""
    if "topology" not in stored.attributes:
        return like
    columns, *rows = stored.attributes["topology"]
    topology = Topology(tuple(columns), *rows)
    corners = stored.read("corners", (0,) * 4, (*like.shape, 4, 2))
    if topology == like.topology and (np.isfinite(corners[..., 0, 0]) == like.present).all():
        return like
    mesh = Mesh(corners, topology, lambda _, areas: np.full_like(areas, 0.1), like.equilibrium)
    mesh.wall = like.wall  # on which the puffs and pumps lie
    return mesh


def transfer(old: Plasma, new: Plasma) -> None:
    moved, mesh = interpolation(old.mesh, new.mesh), new.mesh
    low, high = (np.where(c < 0, mesh.inside, c)[: mesh.x_faces] for c in (mesh.low, mesh.high))

    def on_faces(values: Floats) -> Floats:
        cells = moved(values[:, old.mesh.faces[:, :2]].mean(axis=2))
        return np.asarray((cells[:, low] + cells[:, high]) / 2)

    new.n[:], new.t[:] = np.exp(moved(np.log(old.n))), np.exp(moved(np.log(old.t)))
    new.u[:] = on_faces(old.u)
    if new.case.drifts and not old.case.drifts:
        new.float_potential()
    elif new.case.drifts:
        new.views["potential"][:] = new.t[0] * moved(old.views["potential"] / old.t[0])
        before, after = ((m.area * m.pitch)[: m.x_faces] for m in (old.mesh, mesh))
        density = on_faces(old.views["parallel_current"] / before)
        new.views["parallel_current"][:] = density * after * (mesh.outward[: mesh.x_faces] == 0)
    new.set_strength(old.strength)

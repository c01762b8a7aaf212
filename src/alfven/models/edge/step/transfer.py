"""Carries a state to another mesh, by each cell's place in its part of the logical rectangle."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import block_diag

from alfven.array_types import Floats
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.setup.mesh import Mesh


def _parts(mesh: Mesh) -> tuple[list[int], list[int]]:
    """The counts of rows and of columns between the cuts."""
    rows = np.diff([0, mesh.inner_rows, mesh.ny]).tolist()
    return [count for count in rows if count], list(mesh.topology.columns)


def _linear(old: int, new: int) -> Floats:
    before, after = ((np.arange(count) + 0.5) / count for count in (old, new))
    return np.array([np.interp(after, before, unit) for unit in np.eye(old)]).T


def _move_currents(old: Plasma, new: Plasma, moved: Callable[[Floats], Floats]) -> None:
    new.views["potential"][:] = new.t[0] * moved(old.views["potential"] / old.t[0])
    before, after = ((one.mesh.area * one.mesh.pitch)[: one.mesh.x_faces] for one in (old, new))
    density = old.views["parallel_current"] / before
    cells, faces = moved(density[:, old.mesh.faces[:, :2]].mean(axis=2)), slice(len(after))
    between = (cells[:, new.mesh.low[faces]] + cells[:, new.mesh.high[faces]]) / 2
    new.views["parallel_current"][:] = between * after * (new.mesh.outward[faces] == 0)


def transfer(old: Plasma, new: Plasma) -> None:
    rows, columns = (
        block_diag(*map(_linear, before, after))
        for before, after in zip(_parts(old.mesh), _parts(new.mesh), strict=True)
    )

    def moved(values: Floats) -> Floats:
        return np.asarray(rows @ values.reshape(-1, *old.mesh.shape) @ columns.T).reshape(
            len(values), -1
        )

    new.n[:], new.t[:] = np.exp(moved(np.log(old.n))), np.exp(moved(np.log(old.t)))
    u, faces = moved(old.cell_velocity), slice(new.mesh.x_faces)
    new.u[:] = (u[:, new.mesh.low[faces]] + u[:, new.mesh.high[faces]]) / 2
    if new.case.drifts:
        _move_currents(old, new, moved)
    new.set_strength(old.strength)

"""Cells and faces of a logical rectangle, for cpp/models/edge. Cells count along each row in turn.
A column that meets a baffle ends there, and the cells that it lacks are not counted.

Faces 0 to `cells` are the cells' east faces, and those from `x_faces` on their north faces. Each
run is followed by the boundary faces on the other side.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.edge.keys.geometry import Slab
from alfven.models.edge.setup.topology import Topology

if TYPE_CHECKING:
    from alfven.tokamak import Equilibrium

ENDS = np.array([[0, 2], [1, 3], [0, 1], [2, 3]])
"""The ends of the west, east, south and north sides, among the corners SW, SE, NW and NE."""


class Kind(IntEnum):
    INTERIOR, CLOSED, TARGET, CORE, WALL = range(5)


def stretched(count: int, stretch: float) -> Floats:
    """Points from 0 to 1 that are closest together at 1."""
    even = np.linspace(0, 1, count + 1)
    return np.asarray(np.expm1(-stretch * even) / np.expm1(-stretch) if stretch > 1e-9 else even)


class Mesh:
    def __init__(
        self,
        corners: Floats,
        topology: Topology | None,
        pitch: Callable[[Floats, Floats], Floats],
        equilibrium: "Equilibrium | None" = None,
    ) -> None:
        """`corners` is [row, column, corner, axis]. It is NaN where there is no cell.

        A slab needs no `topology`.
        `pitch` gives b on faces across x, from their ends [face, end, axis] and their areas.
        """
        self.ny, self.nx = self.shape = corners.shape[:2]
        self.topology, self.equilibrium = topology or Topology((self.nx,)), equilibrium
        self.present = np.asarray(np.isfinite(corners).all(axis=(2, 3)))
        self.rows, self.columns = np.nonzero(self.present)
        self.inner_rows, self.cells = self.topology.inner_rows, len(self.rows)
        self.toroidal = self.inner_rows > 0
        self.wall: Floats | None = None
        """The vessel as [point, axis], if the targets lie on it. No point is repeated."""
        self.corners = corners[self.present]
        self.centres = self.corners.mean(axis=1)
        self._connect()

        sides = self.corners[:, ENDS]
        middles, along = sides.mean(axis=2), sides[:, :, 1] - sides[:, :, 0]
        lengths, outward = np.linalg.norm(along, axis=2), middles - self.centres[:, None]
        normals = along[..., ::-1] * [1, -1] / lengths[..., None]
        depths = (normals * outward).sum(axis=2)
        self.normals = normals * np.sign(depths)[..., None]
        self.offsets = (self.normals * middles).sum(axis=2)
        self.side_areas = lengths * self._depth(middles[..., 0])
        self.volume = self._volumes()

        count = len(self.kind)
        self.area, self.ends = np.empty(count), np.empty((count, 2, 2))
        self.area[self.faces], self.ends[self.faces] = self.side_areas, sides
        self.pitch = np.zeros(count)
        self.pitch[: self.x_faces] = pitch(self.ends[: self.x_faces], self.area[: self.x_faces])

    def _connect(self) -> None:
        cells, columns = np.arange(self.cells), self.topology.east(self.ny)[self.present]
        index = np.pad(self.on_rectangle(cells, -1), (0, 1), constant_values=-1).astype(int)
        east, north = index[self.rows, columns], index[self.rows + 1, self.columns]
        first_west = index.T[(index.T >= 0) & ~np.isin(index.T, east)]
        self.x_faces = self.cells + len(first_west)
        self.low = np.concatenate(
            [cells, np.full_like(first_west, -1), cells, np.full(self.nx, -1)]
        )
        self.high = np.concatenate([east, first_west, north, index[0, :-1]])
        south = np.where(self.topology.closed_columns, Kind.CORE, Kind.WALL)
        self.kind = np.concatenate(
            [
                np.where(east < 0, Kind.TARGET, Kind.INTERIOR),
                np.full(len(first_west), Kind.TARGET if self.toroidal else Kind.CLOSED),
                np.where(north < 0, Kind.WALL, Kind.INTERIOR),
                south if self.toroidal else np.full(self.nx, Kind.CLOSED),
            ]
        )
        self.private = (self.kind == Kind.WALL) & (self.low < 0)
        self.inside = np.where(self.low < 0, self.high, self.low)
        self.outward = np.where(self.low < 0, -1, self.high < 0)
        """The sign of each face's outward normal on the boundary, and 0 within."""

        faces = np.arange(len(self.kind))
        self.faces: Indices = np.empty((self.cells, 4), int)
        """The faces of each cell, as [cell, side]."""
        for cell, side in ((self.high, 0), (self.low, 1)):
            real = cell >= 0
            self.faces[cell[real], side + 2 * (faces >= self.x_faces)[real]] = faces[real]
        self.neighbours: Indices = np.where(
            [1, 0, 1, 0], self.low[self.faces], self.high[self.faces]
        )

    def _depth(self, radius: Floats) -> Floats:
        return 2 * np.pi * radius if self.toroidal else np.ones_like(radius)

    def _volumes(self) -> Floats:
        triangles = self.corners[:, [[0, 1, 3], [0, 3, 2]]]
        areas = abs(np.linalg.det(triangles[:, :, 1:] - triangles[:, :, :1])) / 2
        return np.asarray((areas * self._depth(triangles[..., 0].mean(axis=2))).sum(axis=1))

    @property
    def targets(self) -> dict[str, Indices]:
        """The faces of each target, by row. A limiter has none in the closed rows."""
        landed = self.rows < self.ny - self.topology.far_rows
        ends = self.topology.targets.items()
        faces = {name: self.faces[landed & (self.columns == at), side] for name, (at, side) in ends}
        return {name: own[self.outward[own] != 0] for name, own in faces.items()}

    @property
    def baffles(self) -> Indices:
        """The faces on which the far rows end. They have a sheath, like a target."""
        far = self.rows[self.inside] >= self.ny - self.topology.far_rows
        return np.flatnonzero(far & (self.kind == Kind.TARGET))

    def strike_index(self, target: str) -> int:
        """Which of a target's faces is the first outside its separatrix."""
        rows = self.topology.second_rows if target.startswith("second") else self.inner_rows
        return int(rows - self.ny + self.topology.far_rows + len(self.targets[target]))

    @property
    def upstream(self) -> int:
        """The first cell of a slab, or the one beside the separatrix on the outer midplane."""
        first = self.inner_rows * self.nx
        radii = self.centres[first : first + self.nx, 0] * self.topology.closed_columns
        column = int(radii.argmax())
        if self.topology.name == "limited" and abs(2 * column + 1 - self.nx) > self.nx / 2:
            column = self.nx // 2  # the limiter is near that midplane, so upstream lies opposite
        return int(first + column)

    def on_rectangle(self, values: Floats | Indices, absent: float = np.nan) -> Floats:
        """Takes [..., cell] to [..., row, column]."""
        whole = np.full((*values.shape[:-1], *self.shape), absent, float)
        whole[..., self.present] = values
        return whole

    def on_cells(self, on_faces: Floats) -> Floats:
        """Sums what belongs to boundary faces in their cells."""
        return np.asarray(np.bincount(self.inside, on_faces, self.cells), float)


def corners_of(nodes: Floats) -> Floats:
    return np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, :-1], nodes[1:, 1:]], axis=2)


def slab_mesh(slab: Slab, nx: int, ny: int, stretch: float) -> Mesh:
    axes = slab.length * stretched(nx, stretch), np.linspace(0, slab.width, ny + 1)
    nodes = np.stack(np.meshgrid(*axes), axis=-1)
    return Mesh(corners_of(nodes), None, lambda _, areas: np.full_like(areas, slab.pitch))

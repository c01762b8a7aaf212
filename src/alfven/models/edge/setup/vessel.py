"""The surfaces that neutrals meet: the faces on a mesh's boundary, and then the pieces of its wall.

A face is a mirror, or solid, or open if there is vacuum between it and the wall.
"""

from enum import IntEnum
from functools import cached_property

import numpy as np

from alfven.array_types import Flags, Floats, Indices
from alfven.models.edge.setup.mesh import Kind, Mesh
from alfven.numerics import polygon

TOUCHING = 2e-5
"""The distance in m within which a face lies on the wall."""


class Nature(IntEnum):
    MIRROR, SOLID, OPEN = range(3)


def outline(mesh: Mesh) -> Floats:
    """The wall, or else the mesh's outer boundary, as a closed line."""
    if mesh.wall is not None:
        return polygon.closed(mesh.wall)
    from scipy.spatial import KDTree

    cell, side = np.nonzero((mesh.neighbours < 0) & (mesh.kind[mesh.faces] != Kind.CORE))
    ends = mesh.ends[mesh.faces[cell, side]]
    backwards = polygon.cross(mesh.normals[cell, side], ends[:, 1] - ends[:, 0]) < 0
    ends[backwards] = ends[backwards, ::-1]
    following, order = KDTree(ends[:, 0]).query(ends[:, 1])[1], [0]
    while len(order) < len(ends):
        order.append(following[order[-1]])
    return polygon.closed(ends[order, 0])


class Vessel:
    def __init__(self, mesh: Mesh, cuts: Floats | None = None) -> None:
        """The wall's pieces also end at the points `cuts`."""
        self.mesh = mesh
        self.cell, self.side = np.nonzero(mesh.neighbours < 0)
        self.faces = mesh.faces[self.cell, self.side]
        """The face of each of the first surfaces."""
        self.ends, self.normals = mesh.ends[self.faces], mesh.normals[self.cell, self.side]
        self.kind, self.private = mesh.kind[self.faces], mesh.private[self.faces]
        self.nature = np.where(
            np.isin(self.kind, (Kind.CLOSED, Kind.CORE)), Nature.MIRROR, Nature.SOLID
        )
        if mesh.wall is not None:
            self._add_wall(np.empty((0, 2)) if cuts is None else cuts)
        self.middles = self.ends.mean(axis=1)
        self.lengths = polygon.norm(self.ends[:, 1] - self.ends[:, 0])
        self.area = self.lengths * (2 * np.pi * self.middles[:, 0] if mesh.toroidal else 1)

    @cached_property
    def ring(self) -> Floats:
        return outline(self.mesh)

    def _add_wall(self, cuts: Floats) -> None:
        apart = [
            self.locate(self.ends.mean(axis=1))[1],
            *(self.locate(self.ends[:, i])[1] for i in (0, 1)),
        ]
        targets = np.isin(self.faces, np.concatenate([*self.mesh.targets.values()]))
        loose = (np.max(apart, axis=0) > TOUCHING) & ~targets
        self.nature[loose & (self.nature == Nature.SOLID)] = Nature.OPEN

        touching = self.ends[self.nature == Nature.SOLID]
        arcs = np.append(polygon.arc_of(self.ring), self.locate(np.vstack([cuts, *touching]))[0])
        arcs = np.unique(arcs)
        pieces = polygon.segments(
            polygon.at_arc(self.ring, arcs[np.append(True, np.diff(arcs) > 1e-7)])
        )
        middles = pieces.mean(axis=1)
        on_target = distances(middles, self.ends[targets]).min(axis=1) < TOUCHING
        private = self._private(pieces, on_target)
        bare = distances(middles, touching).min(axis=1) > TOUCHING
        pieces, along = pieces[bare], np.diff(pieces[bare], axis=1)[:, 0]
        sense = np.sign(polygon.cross(self.ring[:-1], self.ring[1:]).sum())
        normals = sense * along[:, ::-1] * [1, -1] / polygon.norm(along)[:, None]

        self.ends, self.normals = np.vstack([self.ends, pieces]), np.vstack([self.normals, normals])
        self.private = np.append(self.private, private[bare])
        self.kind, self.nature, self.cell, self.side = (
            np.append(own, np.full(len(pieces), value))
            for own, value in (
                (self.kind, Kind.WALL),
                (self.nature, Nature.SOLID),
                (self.cell, -1),
                (self.side, -1),
            )
        )

    def _private(self, pieces: Floats, on_target: Flags) -> Flags:
        """A stretch between two targets is private if the rim that starts beside it is."""
        first = np.flatnonzero(~on_target & np.roll(on_target, 1))
        rim = self.kind == Kind.WALL
        if not (len(first) and rim.any()):
            return np.zeros(len(pieces), bool)
        private = self.private[rim][distances(pieces[first, 0], self.ends[rim]).argmin(axis=1)]
        return np.asarray(private[np.searchsorted(first, np.arange(len(pieces)), "right") - 1])

    def locate(self, points: Floats) -> tuple[Floats, Floats]:
        """The length along the wall to where it is nearest to each point, and the distance."""
        return polygon.nearest(self.ring, points)

    def nearest(self, points: Floats, among: Flags) -> Indices:
        """The surface that is nearest to each point."""
        return np.asarray(np.flatnonzero(among)[distances(points, self.ends[among]).argmin(axis=1)])

    def on_faces(self, values: Floats) -> Floats:
        """Takes values [..., surface] to [..., face]."""
        spread = np.zeros((*values.shape[:-1], len(self.mesh.kind)))
        spread[..., self.faces] = values[..., : len(self.faces)]
        return spread


def distances(points: Floats, segments: Floats) -> Floats:
    """As [point, segment]."""
    along, offsets = segments[:, 1] - segments[:, 0], points[:, None] - segments[:, 0]
    shares = np.clip((offsets * along).sum(axis=2) / (along**2).sum(axis=1), 0, 1)
    return polygon.norm(offsets - shares[..., None] * along)

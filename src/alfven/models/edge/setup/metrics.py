"""The distances, areas and slants with which cpp/models/edge takes differences on a mesh."""

import numpy as np

from alfven.models.edge.setup.mesh import ENDS, Mesh
from alfven.native import core
from alfven.numerics.polygon import cross

SLANT_MARGIN = 0.1


class Metrics:
    def __init__(self, mesh: Mesh) -> None:
        self._mesh, in_row = mesh, np.arange(len(mesh.kind)) < mesh.x_faces
        outward = mesh.corners[:, ENDS].mean(axis=2) - mesh.centres[:, None]
        depths = np.linalg.norm(outward, axis=2)
        depths[:, 2:] = abs((mesh.normals * outward).sum(axis=2))[:, 2:]
        halves, step = np.zeros((2, len(in_row))), np.zeros((len(in_row), 2))
        for side, sign in enumerate((-1, 1, -1, 1)):
            halves[1 - side % 2, mesh.faces[:, side]] = depths[:, side]
            step[mesh.faces[:, side]] += sign * outward[:, side]
        self.distance = halves.sum(axis=0)
        """Across each face from centre to centre, or from a centre to the boundary."""
        self._weight = halves[0] / self.distance
        self.extent = depths.reshape(-1, 2, 2).sum(axis=2)
        """Each cell's poloidal length and radial width."""

        along = mesh.ends[:, 1] - mesh.ends[:, 0]
        self.handedness = np.sign(cross(step, along))
        """1 where a face's second end lies to the left, seen from its low cell, and else -1."""
        self.slant = (step * along).sum(axis=1) / abs(cross(step, along))
        """The tangent of the angle by which the columns lean from the surfaces' normal."""
        # In a kinked mesh a face across y may lean further than those across x beside it. The
        # nine-point fluxes would then steepen a profile.
        most = abs(self.slant[mesh.faces[:, :2]]).max(axis=1) + SLANT_MARGIN
        most = np.maximum(most[mesh.inside], np.where(mesh.high < 0, 0, most[mesh.high]))
        self.slant = np.clip(self.slant, -most, most)
        secant = np.where(in_row, np.hypot(1, self.slant), 1)
        self._area, self._pitch = mesh.area / secant, np.minimum(mesh.pitch * secant, 1)
        self.cell_pitch = self._pitch[mesh.faces[:, :2]].mean(axis=1)

    def for_core(self) -> core.edge.Mesh:
        mesh, length = self._mesh, np.ascontiguousarray(self.extent[:, 0])
        return core.edge.Mesh(
            low=mesh.low,
            high=mesh.high,
            kind=mesh.kind,
            area=self._area,
            distance=self.distance,
            weight=self._weight,
            pitch=self._pitch,
            slant=self.slant,
            faces=mesh.faces,
            volume=mesh.volume,
            length=length,
            parallel_length=length / self.cell_pitch,
            cell_slant=self.slant[mesh.faces[:, :2]].mean(axis=1),
            x_faces=mesh.x_faces,
        )

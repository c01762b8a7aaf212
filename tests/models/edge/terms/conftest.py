"""A slab of deuterium in which one gradient at a time sets a term apart from the rest."""

import numpy as np
import pytest

NX, NY = 8, 3


class Slab:
    """It starts uniform and at rest, with next to no atoms. Species 1 is the deuterium ions.

    `along` and `across` are the east and north faces of `cell`, which touches no boundary.
    """

    density, temperature, logarithm = 2e19, 20.0, 12.0
    pitch, dx, dy, cell = 0.1, 0.25, 0.01, NX + 3

    def __init__(self, plasma):
        self.plasma, self.n, self.u, self.t = plasma, plasma.n, plasma.u, plasma.t
        self.n[:], self.n[1], self.t[:] = 1, self.density, self.temperature
        plasma.views["power"][:] = plasma.views["ion_source"][:] = 0
        self.mass, mesh = plasma.mixture.mass[1], plasma.mesh
        self.along, self.across = mesh.faces[self.cell, [1, 3]]
        self.target, self.wall = mesh.targets["outer"][1], mesh.faces[self.cell + NX, 3]
        self.volume, self.parallel_area = self.dx * self.dy, self.pitch * self.dy
        x, self.y = (mesh.centres - mesh.ends[[self.along, self.across]].mean(axis=1).diagonal()).T
        self.s = x / self.pitch
        """Of the cells, along the field from the face `along`. `y` counts from `across`."""
        faces = mesh.ends[: mesh.x_faces].mean(axis=1)
        self.face_s, self.face_y = ((faces - faces[self.along]) / [self.pitch, 1]).T

    def __getitem__(self, name):
        self.plasma.rates()
        return self.plasma.views[name].copy()

    @property
    def tau_i(self):
        """Braginskii's ion collision time."""
        return 2.1e13 * np.sqrt(2) * self.temperature**1.5 / (self.density * self.logarithm)


@pytest.fixture
def slab(plasma_of):
    def make(overrides=None):
        shape = {"length": NX * Slab.dx, "width": NY * Slab.dy, "pitch": Slab.pitch}
        keys = {"slab": shape, "grid": {"nx": NX, "ny": NY, "stretch": 0.0}}
        return Slab(plasma_of("divertor-slab", keys | (overrides or {})))

    return make

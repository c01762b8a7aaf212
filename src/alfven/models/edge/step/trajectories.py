"""Monte-Carlo atoms of one element on a frozen plasma, as cpp/models/edge reads them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats
from alfven.constants import m_p
from alfven.models.edge.keys.species import ELEMENTS
from alfven.models.edge.setup.atomic import rates as atomic
from alfven.models.edge.setup.mesh import Mesh
from alfven.models.edge.setup.metrics import Metrics
from alfven.native import core
from alfven.parallel.collective import counted

if TYPE_CHECKING:
    from mpi4py import MPI

STAY, VELOCITY, SQUARE, NATIVE = range(4)
LEFT = slice(4, 8)
"""The tallies of a cell; see cpp/models/edge/step/trajectories.hpp."""
VOLUME, PUFF, BEAM = -1, 0.0, -1.0
"""A side, and two energies, that have these meanings in a birthplace."""


class Trajectories:
    thermal_energy = 3.0
    """Of an atom that a wall does not reflect, in eV."""

    def __init__(self, mesh: Mesh, element: str, wall: str, albedo: Floats, plasma: Floats) -> None:
        """`plasma` has the frequencies of ionisation and charge exchange, u and Ti, by cell."""
        self._cells, self.mass = mesh.cells, m_p * ELEMENTS[element][1]
        energies, reflection = atomic.reflection(element, wall)

        metrics = Metrics(mesh)
        poloidal = (mesh.corners[:, 1::2] - mesh.corners[:, ::2]).sum(axis=1)
        poloidal *= (metrics.cell_pitch / np.linalg.norm(poloidal, axis=1))[:, None]
        field = np.insert(poloidal, 1, np.sqrt(1 - metrics.cell_pitch**2), axis=1)
        planes = np.concatenate([mesh.normals, mesh.offsets[..., None]], axis=2)
        parts = mesh.corners, planes, field, plasma.T
        self._atoms = core.edge.Trajectories(
            mesh=metrics.for_core(),
            toroidal=mesh.toroidal,
            mass=self.mass,
            thermal_energy=self.thermal_energy,
            regions=np.hstack([part.reshape(mesh.cells, -1) for part in parts]),
            albedo=albedo,
            reflection=reflection,
            least_energy=energies[0],
            energy_step=np.log(energies[1] / energies[0]),
            angles=reflection.shape[1],
        )

    def follow(
        self, births: Floats, histories: int, batches: int, key: int, comm: MPI.Intracomm
    ) -> Floats:
        """`births` has rows of cell, side, energy and rate. Returns [batch, cell, tally].

        Ranks and threads share the batches, so the result does not depend on them.
        """
        births = births[births[:, 3] > 0]
        births[:, 3] = births[:, 3].cumsum()
        own = np.zeros((batches, self._cells, LEFT.stop))
        numbers = range(comm.rank, batches, comm.size)
        self._atoms.follow(births, key, numbers, batches, -(-histories // batches), own)
        tallies = np.empty_like(own)
        with counted(comm, "tallies", own.nbytes):
            comm.Allreduce(own, tallies)
        return tallies


def standard_error(by_batch: Floats) -> Floats:
    return np.asarray(by_batch.std(axis=0, ddof=1) / np.sqrt(len(by_batch)))

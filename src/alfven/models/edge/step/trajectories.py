"""Monte-Carlo neutrals of one element on a frozen plasma, as cpp/models/edge reads them."""

from __future__ import annotations

from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Floats
from alfven.constants import m_p
from alfven.models.edge.keys.neutrals import Wall
from alfven.models.edge.keys.species import ELEMENTS
from alfven.models.edge.setup.atomic import rates as atomic
from alfven.models.edge.setup.atomic.molecules import DISSOCIATION_ENERGY
from alfven.models.edge.setup.atomic.sputtering import SOLIDS
from alfven.models.edge.setup.mesh import Kind
from alfven.models.edge.setup.metrics import Metrics
from alfven.models.edge.setup.vessel import Vessel
from alfven.models.edge.step import vacuum
from alfven.native import core
from alfven.parallel.collective import counted

if TYPE_CHECKING:
    from mpi4py import MPI

STAY, MOLECULE_STAY, LEAKED, TALLIES = 0, 4, 12, 13
ATOMS, MOLECULES, LEFT = slice(0, 4), slice(4, 8), slice(8, 12)
"""The tallies of a cell; see cpp/models/edge/step/trajectories.hpp."""
ARRIVED, PUSHED, HEATED, PUMPED_FROM, SURFACE_TALLIES = range(5)
THERMAL_ENERGY = 3.0
"""Of an atom that a wall gives off, in eV."""


class Source(IntEnum):
    RECOMBINED, RECYCLED, SPUTTERED, PUFFED, VALVE, BEAM = range(6)


class Tallies(NamedTuple):
    cells: Floats
    surfaces: Floats
    """As [batch, cell or surface, tally]."""


def births(
    source: Source,
    place: ArrayLike,
    rate: ArrayLike,
    value: ArrayLike = 0,
    face: ArrayLike | None = None,
) -> Floats:
    """Rows of the core's Birthplace, with the rate last."""
    columns = np.broadcast_arrays(source, place, place if face is None else face, value, rate)
    return np.stack(columns, axis=-1).reshape(-1, 5).astype(float)


class Trajectories:
    def __init__(self, vessel: Vessel, wall: Wall) -> None:
        mesh, metrics = vessel.mesh, Metrics(vessel.mesh)
        self._vessel, self._wall = vessel, wall
        self._mesh, self._surfaces = metrics.for_core(), vacuum.for_core(vessel)
        poloidal = (mesh.corners[:, 1::2] - mesh.corners[:, ::2]).sum(axis=1)
        poloidal *= (metrics.cell_pitch / np.linalg.norm(poloidal, axis=1))[:, None]
        field = np.insert(poloidal, 1, np.sqrt(1 - metrics.cell_pitch**2), axis=1)
        cones = np.concatenate([mesh.normals, mesh.offsets[..., None]], axis=2)
        self._regions = np.hstack([x.reshape(mesh.cells, -1) for x in (mesh.corners, cones, field)])

    def of(
        self,
        element: str,
        plasma: Floats,
        albedo: Floats,
        pumped: Floats | None = None,
        molecules: Floats | None = None,
    ) -> core.edge.Trajectories:
        """`plasma` has the frequencies of ionisation and charge exchange, u and Ti, by cell, and
        `molecules` the core's MoleculeRates. `albedo` and `pumped` are by surface."""
        wall = self._wall
        solids = wall.material, wall.target_material or wall.material
        return core.edge.Trajectories(
            mesh=self._mesh,
            vessel=self._surfaces,
            toroidal=self._vessel.mesh.toroidal,
            mass=m_p * ELEMENTS[element][1],
            thermal_energy=THERMAL_ENERGY,
            wall_temperature=wall.temperature,
            surface_binding=SOLIDS[element].binding if element in SOLIDS else 0.0,
            bond=DISSOCIATION_ENERGY / 2,
            regions=np.hstack([self._regions, plasma.T]),
            molecules=np.empty(0) if molecules is None else np.ascontiguousarray(molecules.T),
            albedo=albedo,
            pumped=0 * albedo if pumped is None else pumped,
            material=(self._vessel.kind == Kind.TARGET).astype(int).tolist(),
            reflections=[_reflection(element, solid) for solid in solids],
        )

    def follow(
        self,
        neutrals: core.edge.Trajectories,
        born: Floats,
        histories: int,
        batches: int,
        key: int,
        comm: MPI.Intracomm,
    ) -> Tallies:
        """Ranks and threads share the batches, so the result does not depend on them."""
        born = born[born[:, -1] > 0]
        born[:, -1] = born[:, -1].cumsum()
        of_cells = self._vessel.mesh.cells * TALLIES
        own = np.zeros((batches, of_cells + len(self._vessel.area) * SURFACE_TALLIES))
        numbers = range(comm.rank, batches, comm.size)
        neutrals.follow(born, key, numbers, batches, -(-histories // batches), own)
        sums = np.empty_like(own)
        with counted(comm, "tallies", own.nbytes):
            comm.Allreduce(own, sums)
        return Tallies(
            sums[:, :of_cells].reshape(batches, -1, TALLIES),
            sums[:, of_cells:].reshape(batches, -1, SURFACE_TALLIES),
        )


@cache
def _reflection(element: str, solid: str) -> core.edge.Reflection:
    energies, shares = atomic.reflection(element, solid)
    return core.edge.Reflection(
        shares=shares,
        least_energy=energies[0],
        energy_step=np.log(energies[1] / energies[0]),
        angles=shares.shape[1],
    )


def standard_error(by_batch: Floats) -> Floats:
    return np.asarray(by_batch.std(axis=0, ddof=1) / np.sqrt(len(by_batch)))

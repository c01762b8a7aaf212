"""One rank's part of a run: its cells of f, and its box of the fields if it has one."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.hybrid_vlasov.setup.field_mesh import FieldBox, field_cuts
from alfven.models.hybrid_vlasov.setup.geometry import BODY, FROZEN, Geometry
from alfven.models.hybrid_vlasov.setup.parameters import setup
from alfven.models.hybrid_vlasov.setup.partition import Owners
from alfven.models.hybrid_vlasov.setup.sampling import Cells
from alfven.models.hybrid_vlasov.setup.sources import Sources
from alfven.native import core
from alfven.parallel.collective import on_each

if TYPE_CHECKING:
    from mpi4py import MPI


class Subdomain:
    """One rank's solver, at first with no f or B1. Methods are collective unless they say not."""

    def __init__(
        self,
        geometry: Geometry,
        comm: MPI.Intracomm,
        owners: Owners,
        thresholds: list[float],
        sources: Sources,
    ) -> None:
        self.thresholds = thresholds
        self.case, self.geometry, self.comm, self.owners = geometry.case, geometry, comm, owners
        cuts = field_cuts(self.case, comm.size)
        self.solver = core.hybrid_vlasov.Simulation(
            setup(self.case, thresholds, sources),
            comm.py2f(),
            geometry.kinds,
            geometry.stand_ins,
            owners,
            cuts,
            overlap=self.case.parallel.overlap,
            dynamic=self.case.parallel.schedule == "dynamic",
            multiple=self.case.parallel.communication == "multiple",
        )
        self.box = FieldBox(geometry, cuts, comm.rank) if self.solver.mesh else None
        on_each(comm, lambda: self.box.fill(self.solver.mesh) if self.box else None)

    @property
    def populations(self) -> range:
        return range(len(self.case.populations))

    @property
    def numbers(self) -> Indices:
        """The numbers of this rank's cells. Not collective, like the other properties."""
        return np.flatnonzero(self.owners == self.comm.rank)

    @property
    def cell_volume(self) -> float:
        return math.prod(self.case.grid.spacing)

    def blocks(self, population: int) -> Indices:
        """How many blocks each of this rank's cells stores. Not collective."""
        blocks: Indices = self.solver.cell_table(population)[:, 1]
        return blocks

    def load(self) -> None:
        on_each(self.comm, self._load)

    def _load(self) -> None:
        if self.box:
            self.solver.mesh.magnetic[...] = self.box.cells.magnetic().reshape(3, *self.box.shape)
        numbers = self.numbers
        kinds = self.geometry.kinds[numbers]
        given, body = np.flatnonzero(kinds >= FROZEN), np.flatnonzero(kinds == BODY)
        cells = Cells(self.case, self.geometry.places(numbers[given]))
        for index, population in enumerate(self.case.populations):
            self.solver.fill_maxwellians(
                index, given, cells.peaks(index), population.rescale_density
            )
            inner = population.body
            peak = [inner.density, *inner.velocity, *[inner.temperature] * 3]
            self.solver.fill_maxwellians(index, body, np.tile(peak, (len(body), 1, 1)), False)

    def move(self, owners: Owners) -> None:
        self.solver.redistribute(owners)
        self.owners = owners

    def fields(self) -> dict[str, Floats] | None:
        """Cell averages on this rank's box, as [component, z, y, x]: B, its evolving part B1, E
        and div B1. None on a rank with no box."""
        observed = self.solver.observe()
        if self.box is None or observed is None:
            return None
        mesh = self.solver.mesh
        evolving = mesh.forces[:3] - mesh.background
        for axis, rule in enumerate(self.case.boundaries.faces[1::2]):
            if rule != "periodic":  # the last cells have no upper face
                last = self.box.cells.places[:, axis] == self.geometry.cells[axis] - 1
                last = last.reshape(self.box.shape)
                evolving[axis][last] = mesh.magnetic[axis][last]
        total = evolving + mesh.background
        return {"B": total, "B1": evolving, "E": observed[:3], "div": observed[3:]}

    def moments(self, population: int) -> dict[str, Floats] | None:
        """The density, velocity, pressure (xx, xy, xz, yy, yz, zz) and blocks, laid out as
        `fields`."""
        centred, own = self.solver.centred_table(population), self.solver.moment_table(population)
        values = self.solver.to_mesh(
            np.column_stack([centred, own[:, 4:], self.blocks(population)])
        )
        if self.box is None or values is None:
            return None
        names = "density", "velocity", "pressure", "blocks"
        moments = dict(zip(names, np.split(values, [1, 4, 10]), strict=True))
        stored = self.geometry.stored[self.geometry.numbers(self.box.cells.places)]
        moments["blocks"] *= stored.reshape(self.box.shape)
        return moments

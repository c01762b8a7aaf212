"""One rank's part of a run: the C++ solver on its box."""

from __future__ import annotations

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.setup import loading
from alfven.models.pic.setup.divergence import source_of
from alfven.models.pic.setup.electrostatic import electrostatic_field
from alfven.models.pic.setup.fields import InitialFields, set_fixed_fields
from alfven.models.pic.setup.sampling import divergence, mean_of_corners
from alfven.native import core
from alfven.parallel.collective import on_each
from alfven.parallel.subdomain import Run, Subdomain

STATE = {"electric": True, "magnetic": False, "gauss_means": False, "background": False}
"""The solver's fields that a restart needs, and whether each is on nodes."""


def _setup(case: PicCase) -> core.pic.Setup:
    dimensions, external = case.grid.dimensions, case.fields.external
    species = [
        core.pic.Species(
            charge_over_mass=one.charge / one.mass,
            lattice=loading.lattice_of(one, dimensions),
            injected=one.injected_density != 0,
        )
        for one in case.species
    ]
    faces = [
        core.pic.FaceRules(
            fields=core.pic.FieldRule[face.fields], particles=core.pic.ParticleRule[face.particles]
        )
        for face in case.faces
    ]
    return core.pic.Setup(
        dimensions=dimensions,
        spacing=case.grid.spacing,
        dt=case.time.step,
        species=species,
        faces=[faces[0:2], faces[2:4], faces[4:6]],
        ids=case.ids,
        external_electric=(external.ex, external.ey, external.ez) != (0, 0, 0),
        external_magnetic=(external.bx, external.by, external.bz) != (0, 0, 0),
        seed=case.plasma.seed,
        theta=case.solver.theta,
        tolerance=case.solver.tolerance,
        max_iterations=case.solver.max_iterations,
        restart=case.solver.restart,
        centred_b=case.solver.centred_b,
        smoothing_passes=case.smoothing.passes,
        smoothing_weight=case.smoothing.weight,
        smoothing_every=case.smoothing.every,
        gauss_strength=case.gauss.strength,
        gauss_charge_rate=case.gauss.charge_rate,
        gauss_field_rate=case.gauss.field_rate,
    )


class PicSubdomain:
    """One rank's solver. Methods are collective unless they say otherwise."""

    def __init__(self, case: PicCase, box: Subdomain, earlier: PicSubdomain | None = None) -> None:
        """Takes over the state of `earlier`; without it there are no fields or particles yet."""
        self.case, self.box, self.comm = case, box, box.grid.comm
        self.row_size = case.grid.dimensions + 4 + case.ids
        self.solver: core.pic.Simulation = core.pic.Simulation(
            _setup(case),
            self.comm.py2f(),
            box.cuts,
            case.parallel.overlap,
            earlier.solver if earlier else None,
        )
        on_each(self.comm, self._set_fixed)
        if earlier:
            for name, nodes in STATE.items():
                earlier.box.move(earlier.state(name), box, self.state(name), nodes)
            self.synchronise()

    def _set_fixed(self) -> None:
        cells = self.box.extents()
        set_fixed_fields(self.solver, InitialFields(self.case, cells))
        loading.set_sources(self.solver, self.case, cells)

    def state(self, name: str) -> Floats:
        """A view of this rank's own points of one of `STATE`. Not collective."""
        return self.box.owned(getattr(self.solver, name), STATE[name])

    def synchronise(self) -> None:
        """Update the ghosts and the derived fields, after the state has been set."""
        nodal = self.case.fields.b_sampling == "nodes" and self.solver.progress.step == 0
        if nodal:
            initial = InitialFields(self.case, self.box.extents())
            external = initial.corners.vector("fields.external", "b")
            self.solver.acting_magnetic[...] = initial.magnetic_at_corners + external
        self.solver.synchronise(keep_acting_magnetic=nodal)

    def load(self) -> None:
        """Set the initial state. A given E gains the charge's field, unless it has a divergence."""
        on_each(self.comm, self._load)
        if self.case.plasma.background != "local" and not source_of(self.case, "e"):
            field = electrostatic_field(self.case, self.box)
            self.solver.electric[...] += 0 if field is None else field
        self.synchronise()
        if self.case.plasma.background == "none":
            return
        excess = self.gauss_residual(self.particle_sums()[0]) / (4 * np.pi)
        if self.case.plasma.background == "uniform":
            excess = self.comm.allreduce(excess.sum()) / np.prod(self.case.grid.cells)
        self.state("background")[...] = excess

    def _load(self) -> None:
        cells = self.box.extents()
        initial = InitialFields(self.case, cells)
        self.solver.electric[...] = initial.electric()
        self.state("magnetic")[...] = initial.magnetic()
        for index in range(len(self.case.species)):
            for first, counts, rows in loading.loaded(self.case, cells, index):
                self.solver.append_particles(index, first, counts, rows)

    def counts(self, species: int) -> Indices:
        """The number of particles in each cell. Not collective."""
        counts = np.empty(self.box.shape(), np.int64)
        self.solver.count_particles(species, counts.reshape(-1))
        return counts

    def particles(self, species: int, run: Run) -> Floats:
        """A row for each particle, as in cpp/models/pic/step/blocks.hpp. Not collective."""
        rows = np.empty((run.size, self.row_size))
        self.solver.copy_particles(species, run.first, run.end, rows)
        return rows

    def moments(self, species: int, every: bool) -> Floats:
        """Charge density times 1, v^2 / 2 and v, on all corners of this rank's cells.

        With `every`, also the rest in cpp/models/pic/step/deposit.hpp.
        """
        self.solver.deposit_moments(species, every)
        moments: Floats = self.solver.moments[: 14 if every else 5] / self.solver.volume
        return moments

    def total(self, on_nodes: Floats) -> Floats:
        """The integral over this rank's nodes. Not collective."""
        owned = self.box.owned(on_nodes * self.solver.volume[0], nodes=True)
        integral: Floats = owned.sum(axis=(-3, -2, -1)) * np.prod(self.case.grid.spacing)
        return integral

    def particle_sums(self) -> tuple[Floats, list[float], Floats]:
        """The charge density on corners, and this rank's energy of each species and momentum."""
        charge, energies, momentum = np.zeros(self.solver.volume[0].shape), [], np.zeros(3)
        for index, species in enumerate(self.case.species):
            moments = self.moments(index, every=False)
            charge += moments[0]
            energies.append(float(self.total(moments[1])) * species.mass / species.charge)
            momentum += self.total(moments[2:]) * species.mass / species.charge
        return charge, energies, momentum

    def gauss_residual(self, charge: Floats) -> Floats:
        """div E - 4 pi rho in this rank's cells. Not collective."""
        rho = mean_of_corners(charge, self.case.grid.dimensions) + self.state("background")[0]
        residual: Floats = divergence(self.case, self.solver.electric) - 4 * np.pi * rho
        return residual

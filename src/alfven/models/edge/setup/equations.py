"""A case on one mesh: the C++ equations, with their sources and their state."""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.case.profile import evaluate
from alfven.constants import eV
from alfven.errors import InputError
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.diffusivities import diffusivities
from alfven.models.edge.setup.drifts import drift_geometry
from alfven.models.edge.setup.erosion import sputtered
from alfven.models.edge.setup.gap import duct_areas
from alfven.models.edge.setup.mesh import Kind, Mesh, slab_mesh
from alfven.models.edge.setup.metrics import Metrics
from alfven.models.edge.setup.species import Mixture
from alfven.models.edge.setup.surfaces import Surfaces
from alfven.native import core

ATOM_ENERGY = 5.0
"""What the ions gain with each diffusing atom, in eV."""
FLOATING = 3.0
"""The first guess of the potential, over Te."""
TRACE = 1e-7
"""The initial density of each state of an impurity, over that of the flat start."""
LEAST_ATOMS = 1.0
"""A source of hydrogen atoms per m^3 and s, so that their logarithm exists without recycling."""


def mesh_sizes(case: EdgeCase) -> list[tuple[int, int]]:
    sizes = [(case.grid.nx, case.grid.ny)]
    least = 12 if case.slab else 16 if case.grid.nx < 36 else 24
    while case.solver.coarse_start and case.solver.method == "coupled" and sizes[0][0] >= 2 * least:
        nx, ny = sizes[0]
        sizes.insert(0, (nx // 2, max(ny // 2, min(ny, 4 if case.slab else 8))))
    return sizes


def mesh_of(case: EdgeCase, nx: int, ny: int) -> Mesh:
    if case.slab:
        return slab_mesh(case.slab, nx, ny, case.grid.stretch)
    from alfven.models.edge.setup.geometry import tokamak_mesh

    assert case.single_null
    return tokamak_mesh(case.single_null, nx, ny, case.grid.stretch)


class Impacts(NamedTuple):
    """What kinetic neutrals do in a second, as [element, surface]."""

    arrived: Floats
    pushed: Floats
    heated: Floats
    leaked: Floats
    """The nuclei of each element that trajectories lose by rounding."""


def unknowns_of(case: EdgeCase) -> list[str]:
    return [*"nut", *["potential", "parallel_current"] * bool(case.drifts)]


class Plasma:
    """`n` is [species, cell], `u` is [species, face across x], and `t` holds Te and Ti."""

    def __init__(self, case: EdgeCase, mesh: Mesh, mixture: Mixture) -> None:
        self.case, self.mesh, self.mixture = case, mesh, mixture
        self.metrics = Metrics(mesh)
        drifts = drift_geometry(case.drifts, mesh, self.metrics)
        self.equations = core.edge.Coupled(mixture.setup(self.metrics.for_core(), drifts))
        self.views = self.equations.views()
        self.n, self.u, self.t = (self.views[name] for name in "nut")
        self.unknowns = [self.views[name] for name in unknowns_of(case)]
        self.fields: int = self.equations.fields
        self.per_hydrogen = 3 + case.fluid_atoms
        """The coupled fields of an isotope, which follow Te and Ti. Its atoms' density is first."""
        self.views["diffusivity"][:] = diffusivities(case, mesh)
        self.views["duct"][:] = duct_areas(mesh, self.metrics.distance) * case.fluid_atoms
        self.strength: Floats = np.ones(len(case.species))
        """The strength of each element's sources, over what the case gives."""
        self.surfaces = Surfaces(case, mesh)
        self.impacts: Impacts | None = None
        self._set_boundaries()
        self._set_sources()

        self.t[:], self.n[:] = case.initial.temperature, TRACE * case.initial.density
        ions = case.initial.density / case.hydrogens
        self.n[: 2 * case.hydrogens] = np.tile([[1e-4 * ions], [ions]], (case.hydrogens, 1))
        if case.drifts:
            self.float_potential()
        self.views["warmth"][:], self.views["lag"][:] = ATOM_ENERGY, 1

    def float_potential(self) -> None:
        self.views["potential"][:] = FLOATING * self.t[0]

    def _set_boundaries(self) -> None:
        surfaces, on_faces = self.surfaces, self.surfaces.vessel.on_faces
        self.views["recycling"][:] = on_faces(surfaces.recycling)
        self.views["albedo"][:] = on_faces(surfaces.albedo)
        self.views["reflected"][:] = [surfaces.reflected_energy(x) for x in self.mixture.names]
        self.pumped = on_faces(surfaces.pumped / np.maximum(1 - surfaces.albedo, 1e-300))
        """The pumps' share of the neutrals that are lost through a face, as [element, face]."""

    def _set_sources(self) -> None:
        case, mesh = self.case, self.mesh
        place = dict(zip(case.coordinates, mesh.centres.T, strict=True))
        shape = evaluate("sources.shape", case.sources.shape, place, case.constants) * mesh.volume
        if shape.min() < 0 or not 0 < shape.sum() < np.inf:
            problem = "must not be negative, and must be above 0 at the centre of some cell"
            raise InputError(problem, "sources.shape")
        shape /= shape.sum()

        def spread(faces: Floats) -> Floats:
            return mesh.area * faces / (mesh.area @ faces or 1)

        from_core = mesh.on_cells(spread(mesh.kind == Kind.CORE))
        for row, key in zip(self.views["power"], ("electron_power", "ion_power"), strict=True):
            row[:] = getattr(case.sources, key) * shape + getattr(case.core, key) * from_core
        self.puffs = np.array([self.surfaces.puff(e) for e in range(len(case.species))])
        """The gas puffs as [element, face], at a strength of 1."""
        self.sputtered = np.zeros_like(self.puffs)
        self._ions = np.array(
            [one.source * shape + one.core_flux * from_core for one in case.species]
        )
        self.set_strength(self.strength)

    def set_strength(self, strength: Floats) -> None:
        self.strength = strength
        self.views["ion_source"][:] = strength[:, None] * self._ions
        self.views["atom_source"][:] = [
            self.mesh.on_cells(x) for x in strength[:, None] * self.puffs + self.sputtered
        ]
        self.views["atom_source"][: self.case.hydrogens] += LEAST_ATOMS * self.mesh.volume

    def sputter(self) -> None:
        """Renew the sputtered atoms, from the ions' fluxes as `rates` last found them."""
        if self.case.eroded:
            self.sputtered[:] = sputtered(self.case, self.mesh, self.mixture, self.views)
            self.set_strength(self.strength)

    def rates(self) -> Floats:
        """The coupled unknowns' rates of change, as [cell * fields + field]. It updates `views`."""
        rates = np.empty(self.mesh.cells * self.fields)
        self.equations.find_rates(rates)
        return rates

    def saved(self) -> list[Floats]:
        return [part.copy() for part in self.unknowns]

    def put_back(self, saved: list[Floats]) -> None:
        for part, values in zip(self.unknowns, saved, strict=True):
            part[:] = values

    @property
    def cell_velocity(self) -> Floats:
        return np.asarray(self.u[:, self.mesh.faces[:, :2]].mean(axis=2))

    def radiation(self, e: int) -> Floats:
        """The radiation of an element, in W/m^3."""
        states = self.mixture.states[e]
        return np.asarray(
            eV * np.einsum("sc,sc->c", self.views["radiation"][states], self.n[states])
        )

    def field_name(self, field: int) -> str:
        names = ["the electrons' energy", "the ions' energy"]
        for name in self.mixture.names[: self.case.hydrogens]:
            names += [
                f"the {name} atoms' density",
                f"the {name} ions' density",
                f"the {name} ions' momentum",
                f"the {name} atoms' momentum",
            ][: self.per_hydrogen]
        return [*names, "the potential", "the parallel current"][field]

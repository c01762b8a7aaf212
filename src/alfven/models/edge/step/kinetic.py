"""Couples the Monte-Carlo neutrals to the plasma, without differentiating their noise.

The trajectories give, for each cell, the flux of neutral nuclei through each face over their
density, the share of them in molecules, and their mean velocity and energy. With those frozen, the
neutrals' balance is a sparse and conservative equation that the plasma's solver can carry. On the
same plasma it gives back their density.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from alfven.array_types import Floats
from alfven.constants import eV
from alfven.models.edge.setup.atomic.breakup import Breakup
from alfven.models.edge.setup.equations import Impacts, Plasma
from alfven.models.edge.setup.stencils import factorise
from alfven.models.edge.setup.vessel import Nature
from alfven.models.edge.step.strata import strata
from alfven.models.edge.step.trajectories import (
    ARRIVED,
    ATOMS,
    HEATED,
    LEAKED,
    LEFT,
    MOLECULE_STAY,
    MOLECULES,
    PUMPED_FROM,
    PUSHED,
    STAY,
    SURFACE_TALLIES,
    TALLIES,
    Tallies,
    Trajectories,
    standard_error,
)

if TYPE_CHECKING:
    from mpi4py import MPI

MOTION = ("drift", "following", "warmth", "warming")
COEFFICIENTS = ("escape", "molecular", *MOTION)
LEAST_SHARE = 0.1
"""The least share of the trajectories, for a source that matters at all."""


class KineticAtoms:
    def __init__(self, plasma: Plasma, comm: MPI.Intracomm) -> None:
        self._plasma, self._comm = plasma, comm
        self.strata = 0
        """How many strata have been followed."""
        elements, cells = len(plasma.case.species), plasma.mesh.cells
        self.tallies = np.zeros((elements, cells, TALLIES))
        self.on_surfaces = np.zeros((elements, len(plasma.surfaces.pumped), SURFACE_TALLIES))
        self.motion = np.zeros((elements, 1 + len(MOTION), cells))
        """These three are means over the passes."""
        self.errors = np.zeros((elements, cells))
        """The standard error of the atoms' density in the last pass."""
        self.ionised = np.zeros((elements, 3))
        """Ionisations per second in the last pass: by Monte Carlo, its error, and by the plasma."""

    @cached_property
    def _trajectories(self) -> Trajectories:
        return Trajectories(self._plasma.surfaces.vessel, self._plasma.case.wall)

    def sample(self, number: int, histories: int, weight: float) -> tuple[float, float]:
        """Adds a pass with this weight. Returns how far its hydrogen's ionisation lies from the
        plasma's, summed over the cells, and how far noise alone would put it; both as shares."""
        plasma, volume, views = self._plasma, self._plasma.mesh.volume, self._plasma.views
        atoms = [states.start for states in plasma.mixture.states]
        plasma.rates()
        plasma.sputter()
        sources = [strata(plasma, e) for e in range(len(atoms))]
        held = plasma.n[atoms] * views["ionisation"][atoms] * volume
        views["molecular"][:] = 0  # which leaves the atoms' own frequencies
        plasma.rates()
        apart = noise = total = 0.0
        for e, atom in enumerate(atoms):
            molecules = plasma.mixture.molecule_frequencies(e, plasma.n, plasma.t[0])
            cells, surfaces = self._follow(e, sources[e], molecules, number, histories)
            flown = cells[..., STAY] * views["ionisation"][atom]
            if molecules:
                flown += cells[..., MOLECULE_STAY] * molecules.ionising
            self.errors[e] = standard_error(cells[..., STAY]) / volume
            in_all = flown.sum(axis=1)
            self.ionised[e] = in_all.mean(), standard_error(in_all), held[e].sum()
            if e < plasma.case.hydrogens:
                apart += abs(flown.mean(axis=0) - held[e]).sum()
                noise, total = noise + standard_error(flown).sum(), total + held[e].sum()
            trace, hits = self._trace(e, sum(x[:, -1].sum() for x in sources[e]) / histories)
            motion = self._motion(e, cells.mean(axis=0), trace, molecules)
            self.tallies[e] += weight * (cells.mean(axis=0) - self.tallies[e])
            self.on_surfaces[e] += weight * (surfaces.mean(axis=0) - self.on_surfaces[e])
            self.motion[e] += weight * (motion - self.motion[e])
            self._freeze(e, trace, hits)
        plasma.u[atoms] = 0  # the flow of diffusing atoms, which the run began with
        plasma.equations.set_kinetic(True)
        plasma.rates()
        for e in range(plasma.case.hydrogens):
            plasma.n[atoms[e]] = self._balanced_density(e)
        self.report()
        return apart / total, noise / total

    def _follow(
        self, e: int, sources: list[Floats], molecules: Breakup | None, number: int, histories: int
    ) -> Tallies:
        plasma, case, surfaces = self._plasma, self._plasma.case, self._plasma.surfaces
        atom, given = plasma.mixture.states[e].start, case.neutrals
        seen = [
            plasma.views["ionisation"][atom],
            plasma.views["charge_exchange"][e] * (e < case.hydrogens),
            plasma.cell_velocity[atom + 1],
            plasma.t[1],
        ]
        neutrals = self._trajectories.of(
            case.species[e].element,
            np.array(seen),
            surfaces.albedo[e],
            surfaces.pumped,
            molecules.for_trajectories() if molecules else None,
        )
        born = np.array([one[:, -1].sum() for one in sources])
        shares = np.where(
            born > 1e-6 * born.sum(), np.maximum(born / (born.sum() or 1), LEAST_SHARE), 0
        )
        sums = [np.zeros((given.batches, *x[e].shape)) for x in (self.tallies, self.on_surfaces)]
        for k in np.flatnonzero(shares).tolist():
            key = given.seed << 32 | number << 10 | e << 2 | k
            count = int(histories * shares[k] / shares.sum())
            found = self._trajectories.follow(
                neutrals, sources[k], count, given.batches, key, self._comm
            )
            sums = [*map(np.add, sums, found)]
            self.strata += 1
        return Tallies(*sums)

    def _trace(self, e: int, weight: float) -> tuple[Floats, Floats]:
        """The stay and the hits on each side, of a trace of atoms like the ions: a tenth of a
        history. It stands in where no trajectory comes."""
        plasma, mesh = self._plasma, self._plasma.mesh
        mass = plasma.mixture.mass[plasma.mixture.states[e].start]
        speed = np.sqrt(eV * plasma.t[1] / (2 * np.pi * mass))
        rate, around = max(0.1 * weight, 1e-30), mesh.side_areas.sum(axis=1)
        return rate * mesh.volume / (speed * around), rate * mesh.side_areas / around[:, None]

    def _motion(self, e: int, tallies: Floats, trace: Floats, molecules: Breakup | None) -> Floats:
        """A weight, and its products with `MOTION`. They are relative to the plasma that this pass
        saw, so it is they that are averaged, and not the velocity and the energy."""
        plasma, views, atom = self._plasma, self._plasma.views, self._plasma.mixture.states[e].start
        mass, u, ti = plasma.mixture.mass[atom], plasma.cell_velocity[atom + 1], plasma.t[1]
        ones = np.ones_like(u)
        moments = tallies[:, ATOMS].T + trace * [ones, u, u**2 + 3 * eV * ti / mass, ones]
        if molecules:
            moments *= views["ionisation"][atom] + views["charge_exchange"][e]
            moments += met_by_ions(tallies[:, MOLECULES].T, molecules, u, eV * ti / mass, mass)
        velocity, square, native = moments[1:] / moments[0]
        thermal = np.maximum(mass * (square - velocity**2) / (2 * eV), 0)
        warming = np.minimum(1.5 * native, thermal / ti)
        parts = ones, velocity - native * u, native, thermal - warming * ti, warming
        return np.asarray(moments[0] * parts)

    def _freeze(self, e: int, trace: Floats, hits: Floats) -> None:
        """Fix an element's terms in the plasma's equations."""
        plasma, mesh, views = self._plasma, self._plasma.mesh, self._plasma.views
        tallies, surfaces, vessel = self.tallies[e], plasma.surfaces, plasma.surfaces.vessel
        solid = vessel.nature == Nature.SOLID
        stay = tallies[:, STAY] + tallies[:, MOLECULE_STAY] + trace
        returned = vessel.on_faces(np.where(solid, surfaces.albedo[e], 1))
        left = tallies[:, LEFT] + hits * (1 - returned[mesh.faces])
        views["escape"][4 * e : 4 * e + 4] = left.T * mesh.volume / stay
        views["molecular"][e] = tallies[:, MOLECULE_STAY] / stay
        for name, values in zip(MOTION, self.motion[e, 1:] / self.motion[e, 0], strict=True):
            views[name][e] = values

        sides = vessel.cell, vessel.side
        pumped = self.on_surfaces[e, :, PUMPED_FROM] + hits[sides] * solid * surfaces.pumped
        plasma.pumped[e] = vessel.on_faces(pumped) / np.maximum(
            vessel.on_faces(left[sides]), 1e-300
        )

    def _balanced_density(self, e: int) -> Floats:
        """The neutrals' density by their frozen equation, which is linear. Where few trajectories
        come it changes by orders of magnitude, which would take Newton's method many steps."""
        plasma, mesh, views = self._plasma, self._plasma.mesh, self._plasma.views
        atom, escape = plasma.mixture.states[e].start, views["escape"][4 * e : 4 * e + 4].T
        cells, sides = np.nonzero(mesh.neighbours >= 0)
        entries = escape[cells, sides], (mesh.neighbours[cells, sides], cells)
        loss = escape.sum(axis=1) + views["ionisation"][atom] * mesh.volume
        matrix = sparse.diags_array(loss) - sparse.coo_array(entries, shape=(mesh.cells,) * 2)
        recycled = views["recycling"][e] * mesh.outward * views["flux"][atom + 1]
        born = views["recombination"][atom + 1] * plasma.n[atom + 1] * mesh.volume
        born += views["atom_source"][e] + mesh.on_cells(recycled)
        return np.asarray(factorise(sparse.csc_array(matrix), "MMD_AT_PLUS_A").solve(born))

    def report(self) -> None:
        """Hands the surfaces' tallies to the plasma, for its ledger."""
        arrived, pushed, heated = (self.on_surfaces[..., k] for k in (ARRIVED, PUSHED, HEATED))
        leaked = self.tallies[..., LEAKED].sum(axis=1)
        self._plasma.impacts = Impacts(arrived, pushed, heated, leaked)


def met_by_ions(moments: Floats, rates: Breakup, u: Floats, spread: Floats, mass: float) -> Floats:
    """The molecules' moments, as those of atoms whose ionisation and charge exchange would give the
    ions the same, times that frequency. `spread` is Ti / m.

    An elastic collision passes on 2/3 of the momentum, and 4/9 of the energy's excess over 3/2 Ti.
    """
    stay, velocity, square, native = moments
    fragments = (rates.ionising + rates.exchanging) * moments
    fragments[2] += 2 * eV * rates.to_ions / mass * stay
    relative = square - 2 * u * velocity + u**2 * stay
    scattered = np.array([stay, velocity, square + relative / 3 + spread * stay, native])
    return np.asarray(fragments + rates.scattering / 3 * scattered)

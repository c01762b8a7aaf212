"""Couples the Monte-Carlo atoms to the plasma, without differentiating their noise.

The trajectories give, for each cell, the atoms' flux through each face over their density, and
their mean velocity and energy. With those frozen, the atoms' balance is a sparse and conservative
equation that the plasma's solver can carry. On the same plasma it gives back their density.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats
from alfven.constants import eV
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.setup.mesh import Kind
from alfven.models.edge.step.trajectories import (
    LEFT,
    NATIVE,
    PUFF,
    SQUARE,
    STAY,
    VELOCITY,
    VOLUME,
    Trajectories,
    standard_error,
)

if TYPE_CHECKING:
    from mpi4py import MPI

COEFFICIENTS = ("escape", "drift", "following", "warmth", "warming")
LEAST_SHARE = 0.1
"""The least share of the trajectories, for a source that matters at all."""


class KineticAtoms:
    def __init__(self, plasma: Plasma, comm: MPI.Intracomm) -> None:
        self._plasma, self._comm = plasma, comm
        self.strata = 0
        """How many strata have been followed."""
        shape = len(plasma.case.species), plasma.mesh.cells
        self.tallies = np.zeros((*shape, LEFT.stop))
        """The tallies, as the mean over the passes."""
        self.errors = np.zeros(shape)
        """The standard error of the atoms' density in the last pass."""
        self.ionised = np.zeros((shape[0], 3))
        """Ionisations per second in the last pass: by Monte Carlo, its error, and by the plasma."""

    def sample(self, number: int, histories: int, weight: float) -> tuple[float, float]:
        """Adds a pass with this weight. Returns how far its hydrogen's ionisation lies from the
        plasma's, summed over the cells, and how far noise alone would put it; both as shares."""
        plasma, volume = self._plasma, self._plasma.mesh.volume
        plasma.rates()
        apart = noise = total = 0.0
        for e, states in enumerate(plasma.mixture.states):
            batches, born = self._follow(e, number, histories)
            frequency = plasma.views["ionisation"][states.start]
            flown, held = (
                batches[..., STAY] * frequency,
                plasma.n[states.start] * frequency * volume,
            )
            self.errors[e] = standard_error(batches[..., STAY]) / volume
            self.ionised[e] = (
                flown.sum(axis=1).mean(),
                standard_error(flown.sum(axis=1)),
                held.sum(),
            )
            if e < plasma.case.hydrogens:
                apart += abs(flown.mean(axis=0) - held).sum()
                noise, total = noise + standard_error(flown).sum(), total + held.sum()
            self.tallies[e] += weight * (batches.mean(axis=0) - self.tallies[e])
            self._freeze(e, born / histories)
        plasma.equations.set_kinetic(True)
        return apart / total, noise / total

    def _strata(self, e: int) -> list[Floats]:
        """The sources: targets, walls and recombination, each as rows of cell, side, energy and
        rate."""
        plasma, mesh = self._plasma, self._plasma.mesh
        states, strata = plasma.mixture.states[e], []
        for kind in (Kind.TARGET, Kind.WALL):
            cell, side = np.nonzero(mesh.kind[mesh.faces] == kind)
            face, (te, ti) = mesh.faces[cell, side], plasma.t[:, cell]
            rates = (
                plasma.views["flux"][states, face]
                * (mesh.outward * plasma.views["recycling"][e])[face]
            )
            energies = 2 * ti + 3 * plasma.mixture.charge[states, None] * te
            rates[0], energies[0] = plasma.strength[e] * plasma.puffs[e, face], PUFF
            rates[0] += plasma.sputtered[e, face]
            strata.append(np.stack(np.broadcast_arrays(cell, side, energies, rates), axis=2))
        ion = states.start + 1
        rates = plasma.views["recombination"][ion] * plasma.n[ion] * mesh.volume
        strata.append(
            np.stack(np.broadcast_arrays(np.arange(mesh.cells), VOLUME, 0, rates), axis=1)
        )
        return [stratum.reshape(-1, 4) for stratum in strata]

    def _follow(self, e: int, number: int, histories: int) -> tuple[Floats, float]:
        plasma, case = self._plasma, self._plasma.case
        atom, given = plasma.mixture.states[e].start, case.neutrals
        exchange = plasma.views["charge_exchange"][e] * (e < case.hydrogens)
        seen = [
            plasma.views["ionisation"][atom],
            exchange,
            plasma.cell_velocity[atom + 1],
            plasma.t[1],
        ]
        name, albedo = case.species[e].element, plasma.views["albedo"][e]
        trajectories = Trajectories(plasma.mesh, name, case.wall.material, albedo, np.array(seen))
        strata = self._strata(e)
        born = np.array([stratum[:, 3].sum() for stratum in strata])
        shares = np.where(
            born > 1e-6 * born.sum(), np.maximum(born / (born.sum() or 1), LEAST_SHARE), 0
        )
        tallies = np.zeros((given.batches, plasma.mesh.cells, LEFT.stop))
        for k in np.flatnonzero(shares).tolist():
            key = given.seed << 32 | number << 8 | e << 2 | k
            count = int(histories * shares[k] / shares.sum())
            tallies += trajectories.follow(strata[k], count, given.batches, key, self._comm)
            self.strata += 1
        return tallies, float(born.sum())

    def _freeze(self, e: int, weight: float) -> None:
        """Fix the atoms' terms for the plasma. A cell that few reach gets a trace like its ions."""
        plasma, mesh, views = self._plasma, self._plasma.mesh, self._plasma.views
        ion, tallies = plasma.mixture.states[e].start + 1, self.tallies[e]
        mass, u, ti = plasma.mixture.mass[ion], plasma.cell_velocity[ion], plasma.t[1]
        open_areas = mesh.side_areas * (1 - views["albedo"][e][mesh.faces])
        speed = np.sqrt(eV * ti / (2 * np.pi * mass))
        faint = max(0.1 * weight, 1e-30) * mesh.volume / (speed * mesh.side_areas.sum(axis=1))
        stay = tallies[:, STAY] + faint
        escape = mesh.volume * tallies[:, LEFT].T + faint * speed * open_areas.T
        views["escape"][4 * e : 4 * e + 4] = escape / stay

        velocity = (tallies[:, VELOCITY] + faint * u) / stay
        square = (tallies[:, SQUARE] + faint * (u**2 + 3 * eV * ti / mass)) / stay
        thermal = np.maximum(mass * (square - velocity**2) / (2 * eV), 0)
        native = (tallies[:, NATIVE] + faint) / stay
        views["following"][e], views["drift"][e] = native, velocity - native * u
        views["warming"][e] = np.minimum(1.5 * native, thermal / ti)
        views["warmth"][e] = thermal - views["warming"][e] * ti

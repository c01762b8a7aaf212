"""The impurities' densities on a frozen background.

The linear system of an element couples cells and charge states. It is solved in turns across the
charge states in each cell, in space for each state, and in space for the element's total. Ranks and
their threads share the states.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.setup.species import Mixture
from alfven.models.edge.setup.stencils import FIVE_POINT, least_fill, reached, stencil
from alfven.native import core
from alfven.parallel.collective import counted

if TYPE_CHECKING:
    from mpi4py import MPI

TURNS, SWEEPS, TOTAL_SHARE = 2, 2, 0.8
"""The schedule of an impurity update. Under high recycling the solve for the total overshoots. With
one sweep before it, or with the states out of order, the turns diverge on fine meshes."""
RUN = 6
"""The number of consecutive charge states that one thread solves in order."""
DAMPING, RELAXATION = 0.25, 0.5
MOST_GROWTH = 2.0
"""The largest growth in one update of an element's content, and of its share in a cell."""
RARE = 1e-3
"""Changes count less where an element has less than this share of its median density."""
ABSENT = 1e-30
"""The density, in m^-3, that a charge state keeps in place of 0, so that it has a velocity."""


def runs_of(case: EdgeCase, mixture: Mixture) -> list[tuple[int, range]]:
    """The runs of charge states, each with its half. Ranks take them in turn."""
    return [
        (first // RUN % 2, range(states.start, states.stop)[first : first + RUN])
        for states in mixture.states[case.hydrogens :]
        for first in range(0, states.stop - states.start, RUN)
    ]


class Impurities:
    def __init__(self, plasma: Plasma, comm: MPI.Intracomm) -> None:
        self._plasma, self._comm, mesh = plasma, comm, plasma.mesh
        cells, neighbours = reached(mesh, FIVE_POINT)
        order = least_fill(stencil(mesh, FIVE_POINT))
        fill = core.block_lu.Fill(neighbours.tolist(), cells.tolist(), order.tolist())
        self._kernel = core.edge.Impurities(plasma.equations, fill)
        self._elements = range(plasma.case.hydrogens, len(plasma.case.species))
        own = runs_of(plasma.case, plasma.mixture)[comm.rank :: comm.size]
        self._runs = [[run for parity, run in own if parity == half] for half in (0, 1)]
        """This rank's runs, in two halves. No two runs of a half are neighbours."""
        self._own = [s for _, run in own for s in run]

    def update(self, dt: float, relaxation: float = RELAXATION) -> Floats:
        """Returns each state's change, over its element's density, as [species, cell].

        Only the share `relaxation` of it is taken.
        """
        plasma, n = self._plasma, self._plasma.n
        before, velocities, *_ = plasma.saved()
        plasma.sputter()
        self._kernel.predict(dt, DAMPING)
        self._kernel.factorise(self._own)
        for _ in range(TURNS):
            for e in self._elements:
                self._kernel.ionise(e)
            for _ in range(SWEEPS):
                self._sweep()
            self._kernel.solve_totals(dt, TOTAL_SHARE)
        np.maximum(n, ABSENT, out=n)
        self._kernel.correct()

        changes, strength = np.zeros_like(n), plasma.strength.copy()
        for e in self._elements:
            states = plasma.mixture.states[e]
            strength[e] *= (scale := self._feedback(e))
            n[states] *= scale
            total, old = n[states].sum(axis=0), before[states].sum(axis=0)
            changes[states] = (n[states] - before[states]) / (
                np.maximum(total, old) + RARE * np.median(total)
            )
            growth = (total @ plasma.mesh.volume) / (old @ plasma.mesh.volume)
            allowed = _limited(growth) * _limited(total / (growth * old))
            n[states] *= allowed * old / total
        n += (1 - relaxation) * (before - n)
        plasma.u += (1 - relaxation) * (velocities - plasma.u)
        plasma.set_strength(strength)
        return np.asarray(changes)

    def _sweep(self) -> None:
        self._kernel.recycle()
        for runs in self._runs:
            self._kernel.sweep([(run.start, run.stop) for run in runs])
            self._share(runs)

    def _share(self, runs: list[range]) -> None:
        if self._comm.size > 1:
            n = self._plasma.n
            own = {s: n[s] for run in runs for s in run}
            with counted(self._comm, "densities", len(own) * n[0].nbytes):
                parts = self._comm.allgather(own)
            for part in parts:
                for s, values in part.items():
                    n[s] = values

    def _feedback(self, e: int) -> float:
        """The factor on an element's sources that gives its radiated power, which is linear in
        them."""
        due = self._plasma.case.species[e].radiated_power
        if not due:
            return 1.0
        return float(due / (self._plasma.radiation(e) @ self._plasma.mesh.volume))


def _limited(factor: Floats) -> Floats:
    return np.clip(factor, 1 / MOST_GROWTH, MOST_GROWTH)

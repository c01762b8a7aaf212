"""The impurities' densities on a frozen background.

The linear system of an element couples cells and charge states. It is solved in turns across the
charge states in each cell, in space for each state, and in space for the element's total. Ranks and
their threads share the states, whose factorisations are most of the work.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU

from alfven.case.formula import Array
from alfven.models.edge.case import EdgeCase
from alfven.models.edge.jacobian import FIVE_POINT, factorise, least_fill, stencil
from alfven.models.edge.mesh import Mesh
from alfven.models.edge.plasma import Plasma
from alfven.models.edge.species import Mixture
from alfven.native import core
from alfven.parallel.collective import counted

if TYPE_CHECKING:
    from mpi4py import MPI

TURNS, SWEEPS, TOTAL_SHARE = 2, 2, 0.8
"""Under high recycling the solve for the total overshoots. With one sweep before it, or with the
states out of order, the turns diverge on fine meshes."""
RUN = 6
"""So many consecutive states are solved in order, by one thread."""
DAMPING, RELAXATION = 0.25, 0.5
MOST_GROWTH = 2.0
"""Of an element's content, and of its share in a cell, in one update."""
RARE = 1e-3
"""Changes count less where an element has less than this share of its median density."""
ABSENT = 1e-30
"""In 1/m^3. A charge state that would underflow keeps this density, so that it has a velocity."""


class _FivePoint:
    """loss n - (what leaves the neighbours for this cell) = source. Cell c comes at `place[c]`.

    SciPy leaks factors unless the thread that made them lets go of them.
    """

    def __init__(self, mesh: Mesh) -> None:
        self.place = place = least_fill(stencil(mesh, FIVE_POINT))
        self.order, cells = np.argsort(place), np.arange(mesh.cells)
        rows = np.vstack([cells, mesh.neighbours.T]).ravel()
        real = np.flatnonzero(rows >= 0)
        self._where = sparse.csc_array((real, (place[rows[real]], place[real % mesh.cells])))

    def __call__(self, loss: Array, leaving: Array) -> SuperLU:
        where = self._where
        values = np.vstack([loss, -leaving]).ravel()[where.data]
        return factorise(sparse.csc_array((values, where.indices, where.indptr)), panel=1)


def runs_of(case: EdgeCase, mixture: Mixture) -> list[tuple[int, range]]:
    """Each with its half. Ranks take them in turn."""
    return [
        (first // RUN % 2, range(states.start, states.stop)[first : first + RUN])
        for states in mixture.states[case.hydrogens :]
        for first in range(0, states.stop - states.start, RUN)
    ]


class Impurities:
    def __init__(self, plasma: Plasma, comm: MPI.Intracomm) -> None:
        self._plasma, self._comm, self._five_point = plasma, comm, _FivePoint(plasma.mesh)
        self._kernel = core.edge.Impurities(plasma.equations)
        views = self._kernel.views()
        self._loss, self._source = views["loss"], views["source"]
        self._leaving = views["leaving"].reshape(len(plasma.n), 4, -1)
        self._elements = range(plasma.case.hydrogens, len(plasma.case.species))
        own = runs_of(plasma.case, plasma.mixture)[comm.rank :: comm.size]
        self._runs = [[run for parity, run in own if parity == half] for half in (0, 1)]
        """This rank's, in two halves. No two runs of a half are neighbours."""
        self._own = [s for _, run in own for s in run]
        self._recycled = plasma.views["recycling"][:, plasma.mesh.faces.T]
        self._returning = views["returning"]

    def update(self, dt: float) -> Array:
        """Returns each state's change, over its element's density, as [species, cell]."""
        plasma, n = self._plasma, self._plasma.n
        before, velocities, _ = plasma.saved()
        self._kernel.predict(dt, DAMPING)
        with ThreadPoolExecutor(core.max_threads()) as pool:
            list(pool.map(self._factorise, self._own))
            for _ in range(TURNS):
                for e in self._elements:
                    self._kernel.ionise(e)
                for _ in range(SWEEPS):
                    self._sweep()
                list(pool.map(partial(self._solve_total, dt), self._elements))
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
        n += (1 - RELAXATION) * (before - n)
        plasma.u += (1 - RELAXATION) * (velocities - plasma.u)
        plasma.set_strength(strength)
        return np.asarray(changes)

    def _factorise(self, s: int) -> None:
        found, place = self._five_point(self._loss[s], self._leaving[s]), self._five_point.place
        self._kernel.adopt(s, found.L, found.U, found.perm_r[place], found.perm_c[place])

    def _sweep(self) -> None:
        for e in self._elements:
            if self._recycled[e].any():
                self._returning[e] = (self._recycled[e] * self._ions_leaving(e)).sum(axis=0)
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

    def _ions_leaving(self, e: int) -> Array:
        """[side, cell]"""
        states = self._plasma.mixture.states[e]
        ions = slice(states.start + 1, states.stop)
        return np.asarray(np.einsum("skc,sc->kc", self._leaving[ions], self._plasma.n[ions]))

    def _solve_total(self, dt: float, e: int) -> None:
        """For a factor on all states in each cell."""
        states, volume = self._plasma.mixture.states[e], self._plasma.mesh.volume
        n, ions = self._plasma.n[states], self._ions_leaving(e)
        leaving = ions * (1 - self._recycled[e]) + self._leaving[states.start] * n[0]
        loss = leaving.sum(axis=0) + volume * n.sum(axis=0) / dt
        source = self._source[states].sum(axis=0)[self._five_point.order]
        factor = self._five_point(loss, leaving).solve(source)[self._five_point.place]
        n *= 1 + TOTAL_SHARE * (factor - 1)

    def _feedback(self, e: int) -> float:
        """The equations are linear in an element's sources."""
        due = self._plasma.case.species[e].radiated_power
        if not due:
            return 1.0
        return float(due / (self._plasma.radiation(e) @ self._plasma.mesh.volume))


def _limited(factor: Array) -> Array:
    return np.clip(factor, 1 / MOST_GROWTH, MOST_GROWTH)

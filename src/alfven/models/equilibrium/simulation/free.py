"""A solve with coils. Each step doubles the cells."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from alfven.errors import RunError
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.keys.free_boundary import MOST_CELLS
from alfven.models.equilibrium.results.snapshot import free_snapshot
from alfven.models.equilibrium.setup.machine import encloses
from alfven.models.equilibrium.step.free_boundary import FreeBoundary, State
from alfven.models.equilibrium.step.free_equilibrium import equilibrium_of, scalars_of
from alfven.models.equilibrium.step.free_map import Start
from alfven.models.equilibrium.step.totals import landmarks
from alfven.models.protocol import Kernel
from alfven.numerics.fixed_point import Outcome
from alfven.output.arrays import Array, Chunk, Dataset, Reader

SETTLED = 1e-3
"""The change of q, and of the axis over the minor radius, at which the cells stop doubling."""
WATCHED = ("q0", "q95", "r_axis", "z_axis")
MISS = 0.25
"""The default of `max_miss`, in minor radii."""


def cell_counts(case: EquilibriumCase, problem: FreeBoundary) -> list[int]:
    """The cells of each grid that may be needed. The first has 8 or more across the plasma."""
    assert case.free_boundary
    shorter, room = np.ptp(problem.machine.edge, axis=0).min(), problem.likely_width
    least = int(np.clip(8 * shorter / room, 16, MOST_CELLS // 2))
    if (cells := case.free_boundary.cells) is None:
        cells = MOST_CELLS
        least *= 2 if least == 16 else 1
    counts = [(cells + 1) // 2, cells]
    while counts[0] >= 2 * least:
        counts.insert(0, (counts[0] + 1) // 2)
    return counts


class FreeSimulation:
    warnings: Sequence[str] = ()

    def __init__(self, case: EquilibriumCase, writes: bool) -> None:
        assert case.free_boundary
        self._case, self._given, self._writes = case, case.free_boundary, writes
        self._problem = FreeBoundary(case)
        self._cells, self._seconds = cell_counts(case, self._problem), 0.0
        self.step, self._before = 0, [0.0] * len(WATCHED)
        self._solve(partial(self._problem.first, self._cells[0]))

    def _solve(self, solve: Callable[[], State]) -> None:
        start = time.perf_counter()
        self._adopt(solve())
        self._seconds += time.perf_counter() - start

    def _adopt(self, state: State) -> None:
        self._state, self.equilibrium = state, equilibrium_of(state, self._problem.machine)
        self._row = landmarks(self.equilibrium) | scalars_of(self._problem, state)

    @property
    def time(self) -> float:
        return self.step

    @property
    def _resolved(self) -> bool:
        cells, row = self._state.grid.box.cells, self._row
        if self._given.cells or cells == self._cells[-1]:
            return cells == self._cells[-1]
        scales = [row["q0"], row["q95"], row["minor_radius"], row["minor_radius"]]
        changes = np.subtract([row[name] for name in WATCHED], self._before) / scales
        return bool(abs(changes).max() < SETTLED)

    @property
    def _converged(self) -> bool:
        return self._state.outcome.residual <= self._case.solver.tolerance

    @property
    def finished(self) -> bool:
        return self._resolved and self._converged and not self._fault()

    @property
    def progress(self) -> float:
        return 1.0 if self.finished else self.step / len(self._cells)

    def _fault(self) -> str | None:
        """Why this plasma is not the one that the case asks for."""
        problem, plasma, row = self._problem, self._state.image.plasma, self._row
        machine, allowed = problem.machine, self._given.max_miss or MISS * row["minor_radius"]
        if problem.is_design and row["worst_miss"] > allowed:
            limited = [
                machine.coils[circuit.members[0]].name
                for circuit, current in zip(machine.circuits, self._state.currents, strict=True)
                if np.isclose(current, [circuit.least, circuit.most]).any()
            ]
            return (
                f"the coils cannot reach the targets. The worst is "
                f"{problem.targets.names[int(row['worst_target'])]}, which is missed by "
                f"{row['worst_miss']:.3g} m{f', with {_listed(limited)} at a limit' * bool(limited)}"
                f"{'; the plasma touches the wall' * (plasma.limit == 'wall')}. "
                "Move it, add coils or widen their limits; or raise free_boundary.max_miss"
            )
        if plasma.limit == "box":
            r, z = plasma.contact
            return (
                f"the plasma reaches the edge of the box, at R = {r:.3f} m, Z = {z:.3f} m. "
                "Widen the box, or give a wall or targets that bound the plasma"
            )
        edge = np.column_stack(plasma.rays.at(plasma.distance * (1 - 1e-6)))
        inside = encloses(np.vstack([edge, edge[:1]]), machine.middles)
        if names := [coil.name for coil, at in zip(machine.coils, inside, strict=True) if at]:
            return f"the plasma surrounds the coil {_listed(names)}. Give a wall between them"
        return None

    def advance(self, steps: int, until: float) -> None:  # noqa: ARG002
        if self.finished:
            return
        state = self._state
        if self.step and (fault := self._fault()):
            raise RunError(fault)
        if self._resolved or self.step >= self._case.solver.max_steps:
            raise RunError(
                f"the solve did not converge: on {state.grid.box.cells} cells psi still changes by "
                f"{state.outcome.residual:.2g}. Raise solver.max_steps, solver.max_iterations or "
                "solver.tolerance, or lower the pressure"
            )
        self._before = [self._row[name] for name in WATCHED]
        self._solve(partial(self._problem.refined, self._cells[self.step + 1], state))
        self.step += 1

    def units(self) -> int:
        return self._state.outcome.values.size * self._writes

    def scalars(self) -> dict[str, float]:
        outcome = self._state.outcome
        row = {
            "converged": self.finished,
            "cells": self._state.grid.box.cells,
            "nodes": outcome.values.size,
            "iterations": outcome.iterations,
            "residual": outcome.residual,
        }
        return {name: float(value) for name, value in (row | self._row).items()}

    def snapshot(self) -> Dataset:
        parts = self._case, self._state, self._problem.machine, self.equilibrium
        return free_snapshot(*parts, self._writes, self.finished)

    def state(self) -> Dataset:
        grid, outcome = self._state.grid, self._state.outcome
        attributes = {
            "step": self.step,
            "sizes": [grid.box.cells, outcome.values.size],
            "start": [float(value) for value in grid.start],
            "before": self._before,
            "outcome": outcome[1:],
        }
        chunks = [Chunk("plasma_flux", (0,), outcome.values)] * self._writes
        return Dataset([Array("plasma_flux", {"spline": outcome.values.size})], chunks, attributes)

    def restore(self, stored: Reader) -> None:
        kept = stored.attributes
        self.step, (cells, size), self._before = kept["step"], kept["sizes"], kept["before"]
        outcome = Outcome(stored.read("plasma_flux", (0,), (size,)), *kept["outcome"])
        self._adopt(self._problem.restored(cells, Start(*kept["start"]), outcome))

    def kernels(self) -> dict[str, Kernel]:
        found: list[State] = []

        def solve() -> None:
            found[:] = [self._problem.refined(self._state.grid.box.cells, self._state)]

        return {"solve": Kernel(solve, result=lambda: [found[0].outcome.values])}

    def phase_seconds(self) -> dict[str, float]:
        return {"solve": self._seconds}


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)

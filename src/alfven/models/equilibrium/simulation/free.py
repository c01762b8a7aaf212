"""A solve with coils. Each step doubles the cells."""

import time
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from alfven.errors import RunError
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.keys.free_boundary import MOST_CELLS
from alfven.models.equilibrium.results.snapshot import free_snapshot
from alfven.models.equilibrium.step.free_boundary import FreeBoundary, State
from alfven.models.equilibrium.step.free_equilibrium import equilibrium_of, scalars_of
from alfven.models.equilibrium.step.free_map import Start
from alfven.models.equilibrium.step.totals import landmarks
from alfven.models.protocol import Kernel
from alfven.numerics.fixed_point import Outcome
from alfven.numerics.polygon import encloses
from alfven.output.arrays import Array, Chunk, Dataset, Reader

SETTLED = 3e-3
"""The change at which the cells stop doubling: of q, of the axis over the minor radius, and of the
coils' ampere-turns over the largest, or over the plasma current."""


def cell_counts(case: EquilibriumCase, problem: FreeBoundary) -> list[int]:
    """The cells of each grid that may be needed. The first has some ten across the plasma."""
    assert case.free_boundary
    shorter = np.ptp(problem.machine.edge, axis=0).min()
    least = np.clip(10 * shorter / (2 * problem.guesses.half.min()), 24, MOST_CELLS // 2)
    cells = case.free_boundary.cells or MOST_CELLS
    counts = [(cells + 1) // 2, cells]
    while counts[0] >= 2 * least:
        counts.insert(0, (counts[0] + 1) // 2)
    return counts


class FreeSimulation:
    def __init__(self, case: EquilibriumCase, writes: bool) -> None:
        assert case.free_boundary
        self._case, self._given, self._writes = case, case.free_boundary, writes
        self._problem = FreeBoundary(case)
        self._cells, self._seconds = cell_counts(case, self._problem), 0.0
        self.step, self._change = 0, 1.0
        self._solve(partial(self._problem.first, self._cells[0]))
        self.warnings = self._problem.warnings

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
        cells = self._state.grid.box.cells
        if self._given.cells or cells == self._cells[-1]:
            return cells == self._cells[-1]
        return self._change < SETTLED

    def _change_from(self, before: Mapping[str, float]) -> float:
        row = self._row
        scales = {name: row[name] for name in ("q0", "q95")}
        scales |= dict.fromkeys(("r_axis", "z_axis"), row["minor_radius"])
        turns = {
            f"coil_current[coil={k}]": x.turns for k, x in enumerate(self._problem.machine.coils)
        }
        largest = max(abs(row["current"]), *(abs(row[name] * n) for name, n in turns.items()))
        scales |= {name: largest / n for name, n in turns.items()}
        return float(max(abs((row[name] - before[name]) / x) for name, x in scales.items()))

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
        machine = problem.machine
        if problem.misses_too_much(self._state):
            shape, cure = self._given.shape, "Move it, add coils or widen their limits"
            if shape and shape.x_point == "none" and plasma.limit != "wall":
                cure = "A shape with no X-point needs a wall that touches it"
            return (
                "the coils cannot reach the targets. The worst is "
                f"{problem.targets.names[int(row['worst_target'])]}, which is missed by "
                f"{row['worst_miss']:.3g} m{machine.limits_reached(self._state.currents)}"
                f"{'; the plasma touches the wall' * (plasma.limit == 'wall')}. "
                f"{cure}; or raise free_boundary.max_miss"
            )
        if plasma.limit == "box":
            r, z = plasma.contact
            return (
                f"the plasma reaches the edge of the box, at R = {r:.3f} m, Z = {z:.3f} m. "
                "Widen the box, or give a wall or targets that bound the plasma"
            )
        edge = np.column_stack(plasma.rays.at(plasma.distance * (1 - 1e-6)))
        inside = encloses(edge, machine.middles)
        if inside.any():
            name = machine.coils[int(np.argmax(inside))].name
            return f'the plasma surrounds the coil "{name}". Give a wall between them'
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
        before = self._row
        self._solve(partial(self._problem.refined, self._cells[self.step + 1], state))
        self.step, self._change = self.step + 1, self._change_from(before)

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
            "change": self._change,
            "outcome": outcome[1:],
        }
        chunks = [Chunk("plasma_flux", (0,), outcome.values)] * self._writes
        return Dataset([Array("plasma_flux", {"spline": outcome.values.size})], chunks, attributes)

    def restore(self, stored: Reader) -> None:
        kept = stored.attributes
        self.step, (cells, size), self._change = kept["step"], kept["sizes"], kept["change"]
        outcome = Outcome(stored.read("plasma_flux", (0,), (size,)), *kept["outcome"])
        self._adopt(self._problem.restored(cells, Start(*kept["start"]), outcome))

    def kernels(self) -> dict[str, Kernel]:
        found: list[State] = []

        def solve() -> None:
            found[:] = [self._problem.refined(self._state.grid.box.cells, self._state)]

        return {"solve": Kernel(solve, result=lambda: [found[0].outcome.values])}

    def phase_seconds(self) -> dict[str, float]:
        return {"solve": self._seconds}

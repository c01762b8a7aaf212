"""A solve on the hexagonal grid."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from alfven.array_types import Floats
from alfven.errors import RunError
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.results.snapshot import fixed_snapshot
from alfven.models.equilibrium.setup.grid import Grid, nodes_up_to
from alfven.models.equilibrium.step.disk import Disk
from alfven.models.equilibrium.step.fixed_boundary import FixedBoundary
from alfven.models.equilibrium.step.solovev import SolovevTest
from alfven.models.equilibrium.step.solution import Problem, Solution
from alfven.models.equilibrium.step.totals import landmarks
from alfven.models.protocol import Kernel
from alfven.numerics.fixed_point import Outcome
from alfven.output.arrays import Array, Chunk, Dataset, Reader

COARSE_MOVE = 0.05
"""The move, in ring spacings, below which a coarse grid gives way to the next."""
LOST_ITERATIONS, LOST_RESIDUAL = 200, 1e-3
"""An iteration that still changes psi so much after so long will not converge."""


def problem_of(case: EquilibriumCase) -> Problem:
    return Disk(case) if case.disk else SolovevTest(case) if case.solovev else FixedBoundary(case)


class FixedSimulation:
    def __init__(self, case: EquilibriumCase, writes: bool) -> None:
        self._case, self._writes, self._problem = case, writes, problem_of(case)
        self.warnings = self._problem.warnings
        self._seconds = {"grid": 0.0, "solve": 0.0}
        self._counts = {"grids": 0.0, "iterations": 0.0}
        self.step, self._relaxation = 0, 1.0
        self._solve(lambda: self._problem.start(self._problem.ring_counts[0], None))

    def _solve(self, place: Callable[[], tuple[Grid, Floats]]) -> None:
        start = time.perf_counter()
        grid, guess = place()
        solving = time.perf_counter()
        outcome = self._problem.solve(grid, guess)
        solved = time.perf_counter() - solving
        self._adopt(grid, outcome)
        share = nodes_up_to(grid.closed_rings) / nodes_up_to(self._problem.ring_counts[-1])
        self._counts["grids"] += share
        self._counts["iterations"] += share * outcome.iterations
        self._seconds["solve"] += solved
        self._seconds["grid"] += time.perf_counter() - start - solved

    def _adopt(self, grid: Grid, outcome: Outcome) -> None:
        """Take this solution, and find how far the nodes would move next."""
        self.solution: Solution = self._problem.describe(grid, outcome)
        self._move = 0.0
        if self._problem.follows_flux:
            self._next = self._problem.start(grid.closed_rings, self.solution)
            self._move = float(np.hypot(*(self._next[0].points - grid.points)).max()) / grid.spacing

    @property
    def time(self) -> float:
        return self.step

    @property
    def finished(self) -> bool:
        solver, solution = self._case.solver, self.solution
        settled = (
            self._move < solver.grid_tolerance and solution.outcome.residual <= solver.tolerance
        )
        return settled and solution.grid.closed_rings == self._problem.ring_counts[-1]

    @property
    def progress(self) -> float:
        counts = self._problem.ring_counts
        return 1.0 if self.finished else counts.index(self.solution.grid.closed_rings) / len(counts)

    def advance(self, steps: int, until: float) -> None:  # noqa: ARG002
        if self.finished:
            return
        solver, counts, outcome = (
            self._case.solver,
            self._problem.ring_counts,
            self.solution.outcome,
        )
        rings, follows = self.solution.grid.closed_rings, self._problem.follows_flux
        lost = outcome.iterations >= LOST_ITERATIONS and outcome.residual > LOST_RESIDUAL
        if self.step >= solver.max_steps or (lost and not follows and rings == counts[-1]):
            moves = f" and the grid by {self._move:.2g} ring spacings" * follows
            cure = "Raise solver.max_steps or solver.max_iterations, or lower" * (not lost)
            raise RunError(
                f"the solve did not converge in {self.step} steps: psi still changes by "
                f"{outcome.residual:.2g}{moves}. "
                f"{cure or 'Make the current less hollow or peaked, or lower'} the pressure"
            )
        refines, before = rings != counts[-1] and self._move < COARSE_MOVE, self._move
        if refines:
            self._solve(lambda: self._problem.start(counts[counts.index(rings) + 1], self.solution))
        else:
            self._solve(self._moved)
        if not refines and self._move > before / 1.5:  # nodes swing where the flux is flat
            self._relaxation = 0.5
        self.step += 1

    def _moved(self) -> tuple[Grid, Floats]:
        grid, values = self.solution.grid, self.solution.outcome.values
        if not self._problem.follows_flux:
            return grid, values
        target, guess = self._next
        points = grid.points + self._relaxation * (target.points - grid.points)
        return replace(grid, points=points), values + self._relaxation * (guess - values)

    def units(self) -> int:
        return nodes_up_to(self.solution.grid.rings) * self._writes

    def scalars(self) -> dict[str, float]:
        grid, outcome, equilibrium = (
            self.solution.grid,
            self.solution.outcome,
            self.solution.equilibrium,
        )
        row = {
            "converged": self.finished,
            "rings": grid.closed_rings,
            "nodes": nodes_up_to(grid.rings),
            "iterations": outcome.iterations,
            "residual": outcome.residual,
            "move": self._move,
            **self.solution.scalars,
        }
        if equilibrium:
            row |= landmarks(equilibrium)
        return {name: float(value) for name, value in row.items()}

    def snapshot(self) -> Dataset:
        nodes = self._problem.nodes(self.solution)
        return fixed_snapshot(
            self._case, nodes, self.solution.equilibrium, self._writes, self.finished
        )

    def state(self) -> Dataset:
        grid, outcome = self.solution.grid, self.solution.outcome
        table = np.vstack([grid.points, outcome.values])
        attributes = {
            "step": self.step,
            "relaxation": self._relaxation,
            "rings": [grid.closed_rings, grid.rings],
            "outcome": outcome[1:],
        }
        chunks = [Chunk("nodes", (0, 0), table)] * self._writes
        return Dataset([Array("nodes", {"value": 3, "node": table.shape[1]})], chunks, attributes)

    def restore(self, stored: Reader) -> None:
        self.step, (closed, rings) = stored.attributes["step"], stored.attributes["rings"]
        self._relaxation = stored.attributes["relaxation"]
        table = stored.read("nodes", (0, 0), (3, nodes_up_to(rings)))
        self._adopt(
            Grid(closed, rings, table[:2]), Outcome(table[2], *stored.attributes["outcome"])
        )

    def counts(self) -> dict[str, float]:
        return self._counts

    def kernels(self) -> dict[str, Kernel]:
        grids: list[tuple[Grid, Floats]] = []
        outcomes: list[Outcome] = []

        def place() -> None:
            grids[:] = [self._problem.start(self.solution.grid.closed_rings, self.solution)]

        def solve() -> None:
            outcomes[:] = [self._problem.solve(*grids[0])]

        return {
            "grid": Kernel(place, result=lambda: [grids[0][0].points]),
            "solve": Kernel(solve, place, lambda: [outcomes[0].values]),
        }

    def phase_seconds(self) -> dict[str, float]:
        return self._seconds

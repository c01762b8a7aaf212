"""Poisson's equation on the unit disk, on the hexagonal grid and with Lai's solver."""

from __future__ import annotations

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.setup.grid import Grid, disk, nodes_up_to
from alfven.models.equilibrium.step.iteration import iterate
from alfven.models.equilibrium.step.lai import polar_grid, solve_polar
from alfven.models.equilibrium.step.sadourny import Operator
from alfven.models.equilibrium.step.solution import Nodes, Solution, for_an_order
from alfven.numerics.fixed_point import Outcome


class Disk:
    """u = r^p (1 - r^2) cos(p theta), beside Lai's solver."""

    follows_flux = False

    def __init__(self, case: EquilibriumCase) -> None:
        assert case.disk
        self._case, self._disk = case, case.disk
        self.ring_counts, self.warnings = for_an_order(case.grid.rings), list[str]()

    def _exact(self, r: Floats, theta: Floats) -> tuple[Floats, Floats]:
        """u and its Laplacian."""
        wave = r**self._disk.mode * np.cos(self._disk.mode * theta)
        return (1 - r**2) * wave, -4 * (self._disk.mode + 1) * wave

    def _on(self, grid: Grid) -> tuple[Floats, Floats]:
        return self._exact(np.hypot(*grid.points), np.arctan2(*grid.points[::-1]))

    def start(self, rings: int, before: Solution | None) -> tuple[Grid, Floats]:  # noqa: ARG002
        return disk(rings), np.zeros(nodes_up_to(rings))

    def solve(self, grid: Grid, guess: Floats) -> Outcome:
        operator, solver = (
            Operator(grid, False, self._case.grid.area == "voronoi"),
            self._case.solver,
        )
        load = operator.areas * self._on(grid)[1]
        return iterate(operator, lambda _: load, guess, solver.tolerance, solver.max_iterations)

    def describe(self, grid: Grid, outcome: Outcome) -> Solution:
        exact = self._on(grid)[0]
        share, rings = (
            grid.rings / self._case.grid.rings,
            self._disk.polar_rings or self._case.grid.rings,
        )
        sizes = (
            max(round(share * size), 2) for size in (rings, self._disk.polar_angles or 6 * rings)
        )
        polar, polar_source = self._exact(*polar_grid(*sizes))
        errors = abs(outcome.values - exact).max(), abs(solve_polar(polar_source) - polar).max()
        scalars = dict(zip(("max_error", "polar_max_error"), errors, strict=True))
        return Solution(grid, outcome, scalars)

    def nodes(self, solution: Solution) -> Nodes:
        return Nodes(solution.grid, solution.outcome.values, self._on(solution.grid)[1])

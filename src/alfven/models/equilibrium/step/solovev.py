"""The solver on the analytic single null."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.models.equilibrium.keys import EquilibriumCase
from alfven.models.equilibrium.setup import outline as outlines
from alfven.models.equilibrium.setup.grid import Grid
from alfven.models.equilibrium.step.fixed_boundary import FixedBoundary
from alfven.models.equilibrium.step.iteration import Outcome, iterate
from alfven.models.equilibrium.step.solution import Solution, checked_operator, for_an_order
from alfven.tokamak import Equilibrium, Solovev


def solovev_of(case: EquilibriumCase) -> Solovev:
    given = case.solovev
    assert given
    return outlines.solovev_of(
        given, share=given.share, field=given.toroidal_field, current=given.current
    )


class SolovevTest(FixedBoundary):
    """The solver on the grid of the exact flux, with its source on the open rings too."""

    follows_flux = False

    def __init__(self, case: EquilibriumCase) -> None:
        super().__init__(case)
        self.ring_counts = for_an_order(case.grid.rings)

    @cached_property
    def exact(self) -> Equilibrium:
        return solovev_of(self._case).equilibrium

    def _find_known(self) -> tuple[Equilibrium | None, float]:
        assert self._case.solovev
        return self.exact, self._case.solovev.psi_n

    def start(self, rings: int, before: Solution | None) -> tuple[Grid, Floats]:  # noqa: ARG002
        grid, guess = self._on_known(self.exact, rings)
        guess[: grid.inner] = 0
        return grid, guess

    def _source(self, grid: Grid) -> Floats:
        r = grid.points[0]
        return np.asarray(self._currents.parts(np.zeros_like(r), r).sum(axis=0))

    def solve(self, grid: Grid, guess: Floats) -> Outcome:
        operator, solver = checked_operator(self._case, grid), self._case.solver
        load = mu_0 * operator.areas * self._source(grid)
        return iterate(operator, lambda _: load, guess, solver.tolerance, solver.max_iterations)

    def describe(self, grid: Grid, outcome: Outcome) -> Solution:
        solution = super().describe(grid, outcome)
        error = abs(outcome.values - self.exact.flux(*grid.points)[0]).max()
        scalars = solution.scalars | {"max_error": error / abs(self.exact.psi_axis)}
        return replace(solution, source=self._source(grid), scalars=scalars)

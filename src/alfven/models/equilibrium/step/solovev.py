"""The solver on the analytic single or double null."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.setup import outline as outlines
from alfven.models.equilibrium.setup.grid import Grid
from alfven.models.equilibrium.step.fixed_boundary import FixedBoundary
from alfven.models.equilibrium.step.iteration import iterate
from alfven.models.equilibrium.step.solution import Solution, for_an_order
from alfven.numerics.fixed_point import Outcome
from alfven.tokamak import Equilibrium, Solovev


def solovev_of(case: EquilibriumCase) -> Solovev:
    given = case.solovev
    assert given
    return outlines.solovev_of(
        given, share=given.share, field=given.toroidal_field, current=given.current
    )


class SolovevTest(FixedBoundary):
    """The solver on the grid of the exact flux, with its source on the open rings too."""

    sources_everywhere = True

    def __init__(self, case: EquilibriumCase) -> None:
        super().__init__(case)
        self.follows_flux = False
        self.ring_counts = self.ring_counts[-2:] if self._quartic else for_an_order(case.grid.rings)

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

    def solve(self, grid: Grid, guess: Floats) -> Outcome:
        scheme, solver = self._discretised(grid, sources_everywhere=True), self._case.solver
        load = mu_0 * scheme.load(self.exact.density_at(0.0, scheme.r))
        return iterate(scheme, lambda _: load, guess, solver.tolerance, solver.max_iterations)

    def describe(self, grid: Grid, outcome: Outcome) -> Solution:
        solution = super().describe(grid, outcome)
        error = abs(outcome.values - self.exact.flux(*grid.points)[0]).max()
        scalars = solution.scalars | {"max_error": error / abs(self.exact.psi_axis)}
        return replace(solution, scalars=scalars)

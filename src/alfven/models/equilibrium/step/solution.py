"""What the simulation asks of a problem, and what it gets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from alfven.array_types import Floats
from alfven.errors import RunError
from alfven.models.equilibrium.keys import EquilibriumCase
from alfven.models.equilibrium.setup.grid import Grid
from alfven.models.equilibrium.step.iteration import Outcome
from alfven.models.equilibrium.step.sadourny import Operator
from alfven.tokamak import Equilibrium


@dataclass(frozen=True)
class Solution:
    grid: Grid
    outcome: Outcome
    source: Floats
    """The source on the nodes: j, or for the disk the Laplacian."""
    scalars: dict[str, float]
    equilibrium: Equilibrium | None = None


class Problem(Protocol):
    ring_counts: list[int]
    """The number of closed rings of each grid in turn. The last is the case's."""
    follows_flux: bool
    """Whether the grid moves with the solution."""
    warnings: list[str]

    def start(self, rings: int, before: Solution | None) -> tuple[Grid, Floats]:
        """A grid, and a guess that has the boundary's values."""

    def solve(self, grid: Grid, guess: Floats) -> Outcome: ...

    def describe(self, grid: Grid, outcome: Outcome) -> Solution: ...


def checked_operator(case: EquilibriumCase, grid: Grid, toroidal: bool = True) -> Operator:
    operator = Operator(grid, toroidal, case.grid.area == "voronoi")
    if operator.flipped_ring is not None:
        problem = f"a triangle at ring {operator.flipped_ring} of {grid.rings} has no positive area"
        raise RunError(f"{problem}. Raise grid.blend_angle, or make the shape less extreme")
    return operator


def for_an_order(rings: int) -> list[int]:
    return [count for count in (rings // 2, rings) if count >= 4]

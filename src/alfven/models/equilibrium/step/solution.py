"""What the simulation asks of a problem, and what it gets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from alfven.array_types import Floats
from alfven.errors import RunError
from alfven.models.equilibrium.setup.grid import Grid
from alfven.models.equilibrium.step.iteration import Discrete
from alfven.numerics.fixed_point import Outcome
from alfven.tokamak import Equilibrium

AnyOperator = TypeVar("AnyOperator", bound=Discrete)


@dataclass(frozen=True)
class Solution:
    grid: Grid
    outcome: Outcome
    scalars: dict[str, float]
    equilibrium: Equilibrium | None = None


class Nodes(NamedTuple):
    """What a snapshot shows of the grid."""

    grid: Grid
    values: Floats
    source: Floats
    """j, or for the disk the Laplacian."""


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

    def nodes(self, solution: Solution) -> Nodes: ...


def refuse_flips(operator: AnyOperator) -> AnyOperator:
    if (ring := operator.flipped_ring) is not None:
        problem = f"a triangle at ring {ring} of {operator.grid.rings} has no positive area"
        cure = "Make the shape less extreme, or raise grid.rings; for order 2, grid.blend_angle"
        raise RunError(f"{problem}. {cure}")
    return operator


def for_an_order(rings: int) -> list[int]:
    return [count for count in (rings // 2, rings) if count >= 4]

"""div(c grad u) = source(u) on one grid, by Picard's iteration with Anderson mixing."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.setup.grid import Grid
from alfven.models.equilibrium.step.sadourny import near_inverse
from alfven.numerics.anderson import Anderson
from alfven.numerics.fixed_point import Outcome
from alfven.tokamak.flux import Flux

DEPTH, REGULARISATION = 6, 1e-12
COARSE_TOLERANCE = 1e-6
"""The tolerance on the grids that only lead up to the case's own."""


class Discrete(Protocol):
    """An elliptic operator on a grid."""

    grid: Grid
    flipped_ring: int | None
    """The first ring that has a triangle with no positive area."""
    most_rings_to_factor: int

    def matrix(self) -> Any:
        """Minus the operator: rows for the inner nodes, and columns for all."""


class Scheme(Discrete, Protocol):
    """The operator for psi, with the points on which the current is integrated."""

    r: Floats
    areas: Floats
    axis_degree: int
    """The degree of the polynomial that finds the axis."""

    def on_points(self, values: Floats) -> Floats:
        """From values on the nodes."""

    def load(self, density: Floats) -> Floats:
        """Each node's share of the current, from its density on the points."""

    def flux(self, values: Floats, beyond: Flux | None) -> Flux:
        """Outside the grid it is `beyond`, if the scheme can join that on; or extrapolated."""


def iterate(
    operator: Discrete, load: Callable[[Floats], Floats], guess: Floats, tolerance: float, most: int
) -> Outcome:
    """Solve on one grid. `load` is each node's share of the source; `guess` has the boundary."""
    matrix, inner, values = operator.matrix(), operator.grid.inner, guess.copy()
    inverse = near_inverse(matrix[:, :inner], operator.grid.rings, operator.most_rings_to_factor)
    anderson = Anderson(DEPTH, REGULARISATION)
    for count in range(1, most + 1):
        change = inverse(-load(values)[:inner] - matrix @ values)
        values[:inner] += change
        residual = float(abs(change).max() / (np.ptp(values) or 1))
        if not residual > tolerance:
            return Outcome(values, count, residual)
        values[:inner] += anderson.correction(values[:inner], change)
    return Outcome(values, most, residual)

"""div(c grad u) = source(u) on one grid, by Picard's iteration with Anderson mixing."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.step.sadourny import Operator, near_inverse
from alfven.numerics.anderson import Anderson

DEPTH, REGULARISATION = 6, 1e-12


class Outcome(NamedTuple):
    values: Floats
    iterations: int
    residual: float
    """The last change, over the range of the values."""


def iterate(
    operator: Operator, load: Callable[[Floats], Floats], guess: Floats, tolerance: float, most: int
) -> Outcome:
    """Solve on one grid. `load` is the source times the nodes' areas; `guess` has the boundary."""
    matrix, inner, values = operator.matrix(), operator.grid.inner, guess.copy()
    inverse = near_inverse(matrix[:, :inner], operator.grid.rings)
    anderson = Anderson(DEPTH, REGULARISATION)
    for count in range(1, most + 1):
        change = inverse(-load(values)[:inner] - matrix @ values)
        values[:inner] += change
        residual = float(abs(change).max() / (np.ptp(values) or 1))
        if not residual > tolerance:
            return Outcome(values, count, residual)
        values[:inner] += anderson.correction(values[:inner], change)
    return Outcome(values, most, residual)

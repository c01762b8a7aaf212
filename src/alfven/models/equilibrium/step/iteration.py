"""div(c grad u) = source(u) on one grid, by Picard's iteration with Anderson's mixing."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.step.sadourny import Operator, near_inverse

DEPTH = 6


class Outcome(NamedTuple):
    values: Floats
    iterations: int
    residual: float
    """The last change, over the range of the values."""


def iterate(
    operator: Operator, load: Callable[[Floats], Floats], guess: Floats, tolerance: float, most: int
) -> Outcome:
    """`load` is the source times each node's area. The guess has the boundary's values."""
    matrix, inner, values = operator.matrix(), operator.grid.inner, guess.copy()
    inverse = near_inverse(matrix[:, :inner], operator.grid.rings)
    changes, targets = np.empty((2, DEPTH, inner))
    recent: deque[tuple[Floats, Floats]] = deque(maxlen=1)
    for count in range(1, most + 1):
        change = inverse(-load(values)[:inner] - matrix @ values)
        values[:inner] += change
        residual = float(abs(change).max() / (np.ptp(values) or 1))
        if not residual > tolerance:
            break
        if recent:
            slot, kept = (count - 2) % DEPTH, min(count - 1, DEPTH)
            changes[slot], targets[slot] = change - recent[0][0], values[:inner] - recent[0][1]
        recent.append((change, values[:inner].copy()))
        if count > 1:
            products = changes[:kept] @ changes[:kept].T
            sizes = np.sqrt(np.diag(products)) + 1e-300
            mix = np.linalg.lstsq(
                products / np.outer(sizes, sizes), changes[:kept] @ change / sizes, 1e-12
            )[0]
            values[:inner] -= mix / sizes @ targets[:kept]
    return Outcome(values, count, residual)

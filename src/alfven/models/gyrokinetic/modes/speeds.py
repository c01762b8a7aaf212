"""The grid of the speed V, in thermal speeds, which all species share."""

from functools import cache
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats


class Speeds(NamedTuple):
    values: Floats
    weights: Floats
    """Of the Maxwellian's integral; they sum to 1."""
    derivative: Floats
    """d/dV of the polynomial through the points."""
    highest: Floats
    """A symmetric matrix on y: 0 for the polynomials up to V^2, and rising to 1 for the last."""


def largest_speed(count: int) -> float:
    """It grows with the grid, so that refining tests the cut-off too."""
    return float(4.3 + 0.5 * np.log2(count / 4 + 1))


@cache
def speeds(count: int) -> Speeds:
    """Gauss's rule for the weight V exp(-V^2 / 2), which is exact for the electrons' friction."""
    x, weights = np.polynomial.legendre.leggauss(2 * count + 40)
    x = largest_speed(count) * (x + 1) / 2
    basis = [np.sqrt(weights * x) * np.exp(-(x**2) / 4)]
    basis[0] /= np.linalg.norm(basis[0])
    for _ in range(count - 1):  # Lanczos's orthogonal polynomials
        known, new = np.array(basis), x * basis[-1]
        for _ in range(2):
            new = new - (known @ new) @ known
        basis.append(new / np.linalg.norm(new))
    values, vectors = np.linalg.eigh((np.array(basis) * x) @ np.array(basis).T)
    weights = vectors[0] ** 2 * values

    gaps = values[:, None] - values + np.eye(count)
    products = gaps.prod(axis=1)
    derivative = products[:, None] / products / gaps
    derivative -= np.diag(derivative.sum(axis=1))

    powers = np.polynomial.chebyshev.chebvander(2 * values / values[-1] - 1, count - 1)
    polynomials, _ = np.linalg.qr(np.sqrt(weights)[:, None] * powers)
    rise = (np.maximum(np.arange(count) - 2, 0) / (count - 3)) ** 4
    return Speeds(values, weights / weights.sum(), derivative, polynomials * rise @ polynomials.T)

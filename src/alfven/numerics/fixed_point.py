"""Solvers of x = g(x) for a map that is not defined everywhere."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.numerics.anderson import Anderson

Map = Callable[[Floats], Floats]
DEPTH, REGULARISATION = 8, 1e-12
PATIENCE = 12
"""The iterations without a new least residual after which a solver gives up."""
MOST_HALVINGS, MOST_PRODUCTS = 8, 24


class UndefinedError(Exception):
    """A map has no value here."""


class Outcome(NamedTuple):
    values: Floats
    iterations: int
    residual: float
    """The last change, over the range of the values."""


def _outcome(x: Floats, change: Floats, count: int) -> Outcome:
    return Outcome(x, count, float(abs(change).max() / np.ptp(x + change)))


def _change(g: Map, x: Floats) -> Floats | None:
    try:
        return g(x) - x
    except UndefinedError:
        return None


def _descend(
    g: Map,
    x: Floats,
    tolerance: float,
    most: int,
    propose: Callable[[Floats, Floats, float], Floats],
    monotonic: bool,
) -> Outcome:
    """The best iterate. `propose` gives a step from x, g(x) - x and the least residual so far.

    A step is halved until the map is defined there, and if `monotonic`, until its change shrinks.
    """
    change = g(x) - x
    best = _outcome(x, change, 1)
    for count in range(2, most + 1):
        if best.residual <= tolerance or count > best.iterations + PATIENCE:
            break
        try:
            step = propose(x, change, best.residual)
        except UndefinedError:
            break
        for _ in range(MOST_HALVINGS):
            found = _change(g, x + step)
            if found is not None and (not monotonic or found @ found < change @ change):
                break
            step /= 2
        else:
            break
        x, change = x + step, np.asarray(found)
        best = min(best, _outcome(x, change, count), key=lambda one: one.residual)
    return best


def picard(g: Map, x: Floats, tolerance: float, most: int) -> Outcome:
    """Picard's iteration with Anderson's mixing."""
    anderson = Anderson(DEPTH, REGULARISATION)

    def mixed(x: Floats, change: Floats, _residual: float) -> Floats:
        return change + anderson.correction(x + change, change)

    return _descend(g, x, tolerance, most, mixed, monotonic=False)


def newton_krylov(g: Map, x: Floats, tolerance: float, most: int) -> Outcome:
    """Newton's method with GMRES and a line search. It finds unstable fixed points too."""

    def newton(x: Floats, change: Floats, residual: float) -> Floats:
        accuracy = min(max(residual, 0.1 * tolerance / residual, 1e-4), 0.02)
        return _newton_step(g, x, change, accuracy)

    return _descend(g, x, tolerance, most, newton, monotonic=True)


def _newton_step(g: Map, x: Floats, change: Floats, accuracy: float) -> Floats:
    from scipy.sparse.linalg import LinearOperator, gmres

    length = 1e-8 * np.linalg.norm(x)

    def product(direction: Floats) -> Floats:
        """(1 - dg/dx) times a direction, by a difference."""
        h = length / np.linalg.norm(direction)
        return np.asarray(direction - (g(x + h * direction) - x - change) / h)

    operator = LinearOperator((len(x), len(x)), product, dtype=np.float64)
    return np.asarray(gmres(operator, change, rtol=accuracy, restart=MOST_PRODUCTS, maxiter=1)[0])

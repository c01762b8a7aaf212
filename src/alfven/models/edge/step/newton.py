"""Implicit steps of pseudo-time, which become Newton's method as they grow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, gmres

from alfven.array_types import Floats
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.step.jacobian import Implicit, Jacobian

FIRST_STEP, STEADY_STEP, LONGEST_STEP = 1e-8, 1.0, 1e6
MOST_CHANGE = 0.5
"""Largest change in one Newton step, of ln n, ln T or u / `unit_speed`."""
FAINT = 0.05
"""The weight of a change of the atoms where they are far fewer than the ions."""
TINY_MOVE = 1e-5
"""A move so small that it is taken even if the next correction is no smaller."""
SHORT_MOVE = 0.1
LINEAR_TOLERANCE = 0.03

HALVINGS, MOST_PRODUCTS = 4, 12


@dataclass(frozen=True)
class Move:
    step: Floats
    """The change that the linear system asked for."""
    share: float
    """The share of `step` that was taken."""
    contraction: float = 1.0
    """The next correction, over this one."""
    products: int = 0
    """The matrix products that GMRES needed."""

    @property
    def size(self) -> float:
        return float(abs(self.step).max())

    def next_step(self, dt: float) -> float:
        """The next step of pseudo-time."""
        if self.share == 1 or (self.share > 0 and self.size < SHORT_MOVE / 10):
            return min(dt * (6.0 if self.contraction < 0.1 else 2.5), LONGEST_STEP)
        return dt if self.share > 0.5 else min(dt, 0.1 * STEADY_STEP) * max(2 * self.share, 0.1)


class Newton:
    def __init__(self, plasma: Plasma) -> None:
        self._plasma, self._jacobian = plasma, Jacobian(plasma, compact=True)

    def factorise(self, dt: float) -> Implicit | None:
        """The factors of the implicit step; None if the matrix is singular."""
        with self._held():
            factors = Implicit(self._jacobian, dt)
        return None if factors.singular else factors

    def growth_time(self, longest: float) -> float | None:
        """Half to all of the growth time of a mode that grows within `longest`, if there is one."""
        self._plasma.rates()
        exact, dt = Jacobian(self._plasma), longest
        while dt > FIRST_STEP and Implicit(exact, dt).outrun:
            dt /= 2
        return dt if FIRST_STEP < dt < longest else None

    @contextmanager
    def _held(self) -> Iterator[Floats]:
        """Give the rates, and hold the flux limits' factors meanwhile, each by its lag."""
        rates = self._plasma.rates()
        self._plasma.equations.hold_limits(True)
        yield rates
        self._plasma.equations.hold_limits(False)

    def move(self, solve: Implicit | None, dt: float) -> Move:
        with self._held() as rates:
            return self._search(solve, dt, rates)

    def _linearised(self, solve: Implicit, dt: float, rates: Floats) -> Callable[[Floats], Floats]:
        """The product with 1 / dt - J, preconditioned. It has the impurities only as sums."""
        equations, here, there = self._plasma.equations, rates.copy(), np.empty_like(rates)
        if self._plasma.case.impure:
            equations.sum_impurities()
            equations.try_step(0 * rates, here)

        def product(direction: Floats) -> Floats:
            h = 1e-6 / (abs(direction).max() or 1)
            equations.try_step(h * direction, there)
            return solve(direction / dt - (there - here) / h)

        return product

    def _search(self, solve: Implicit | None, dt: float, rates: Floats) -> Move:
        """Halves the step until the next correction shrinks."""
        plasma, before = self._plasma, self._plasma.saved()
        if solve is None or not np.isfinite(first := solve(rates)).all():
            return Move(rates * dt, 0)

        def correction(step: Floats) -> Floats:
            plasma.put_back(before)
            plasma.equations.change(step)
            return solve(plasma.rates() - step / dt)

        def whole_product(direction: Floats) -> Floats:
            h = 1e-6 / (abs(direction).max() or 1)
            return np.asarray((first - correction(h * direction)) / h)

        def contraction(step: Floats) -> float:
            left = weights * correction(np.where(weights < 1, _gentle(step), step))
            return float(np.linalg.norm(left) / (np.linalg.norm(weights * first) or 1))

        weights = _weights(plasma)
        step, products = _refined(first, self._linearised(solve, dt, rates))
        size = float(abs(weights * step).max())
        share = MOST_CHANGE / max(size, MOST_CHANGE)
        left = contraction(share * step)
        # A short step that misses has met a cell where the impurities outweigh the hydrogen.
        if plasma.case.impure and size < SHORT_MOVE and left > 0.5:
            step, more = _refined(first, whole_product)
            size, products = float(abs(weights * step).max()), products + more
            share = MOST_CHANGE / max(size, MOST_CHANGE)
            left = contraction(share * step)
        for halving in range(HALVINGS):
            if halving:
                left = contraction((share := share / 2) * step)
            if left < 1 or (size < TINY_MOVE and np.isfinite(left)):
                plasma.equations.update_lags()
                return Move(weights * step, share, left, products)
        plasma.put_back(before)
        plasma.views["lag"][:] = 1
        return Move(weights * step, 0)


def _weights(plasma: Plasma) -> Floats:
    """The unknowns' weights. Atoms count less where they are too few to matter."""
    weights, count = np.ones((plasma.mesh.cells, plasma.fields)), 2 * plasma.case.hydrogens
    atoms, ions = plasma.n[:count:2], plasma.n[1:count:2]
    for h, weight in enumerate(FAINT + (1 - FAINT) * atoms / (atoms + 1e-3 * ions)):
        first = 2 + h * plasma.per_hydrogen
        weights[:, first : first + plasma.per_hydrogen : 3] = weight[:, None]
    return weights.ravel()


def _gentle(step: Floats) -> Floats:
    return np.asarray(np.arcsinh(step))


def _refined(first: Floats, product: Callable[[Floats], Floats]) -> tuple[Floats, int]:
    """GMRES on the whole equations, and its count of products. The matrix only preconditions it."""
    operator = LinearOperator((len(first),) * 2, product, dtype=float)
    norms: list[float] = []
    step = gmres(
        operator,
        first,
        rtol=LINEAR_TOLERANCE,
        restart=MOST_PRODUCTS,
        maxiter=1,
        callback=norms.append,
        callback_type="pr_norm",
    )[0]
    return np.asarray(step if np.isfinite(step).all() else first), len(norms)

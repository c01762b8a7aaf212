"""Anderson's mixing of the rounds in which impurities and plasma take turns."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.step.newton import MOST_CHANGE
from alfven.native import core

REGULARISATION = 1e-6


class Anderson:
    """Each charge state counts by its share of its element, at the start."""

    def __init__(self, plasma: Plasma) -> None:
        self._plasma, shares = plasma, np.ones_like(plasma.n)
        for states in plasma.mixture.states[plasma.case.hydrogens :]:
            shares[states] = plasma.n[states] / plasma.n[states].sum(axis=0)
        weights = (
            shares,
            shares[:, plasma.mesh.inside[: plasma.mesh.x_faces]],
            np.ones_like(plasma.t),
        )
        self._weights = np.concatenate([part.ravel() for part in weights])
        self._counted = np.flatnonzero(self._weights > 1e-3)
        self._before = self._state()
        self._outcomes: list[Floats] = []
        self._residuals: list[Floats] = []

    def _state(self) -> Floats:
        plasma = self._plasma
        parts = np.log(plasma.n), plasma.u / core.edge.unit_speed, np.log(plasma.t)
        return np.concatenate([part.ravel() for part in parts])

    def mix(self) -> None:
        """Call it after each round. It moves the state to the best blend of their outcomes."""
        plasma, state = self._plasma, self._state()
        self._outcomes.append(state)
        self._residuals.append(((state - self._before) * self._weights)[self._counted])
        if len(self._outcomes) > 1:
            differences = np.array(self._residuals[:-1]) - self._residuals[-1]
            gram = differences @ differences.T
            gram += np.diag(REGULARISATION * gram.diagonal() + 1e-300)
            shares = np.linalg.solve(gram, -differences @ self._residuals[-1])
            move = sum(
                x * (other - state) for x, other in zip(shares, self._outcomes, strict=False)
            )
            move *= MOST_CHANGE / max(2 * abs(move * self._weights).max(), MOST_CHANGE)
            n, u, t = np.split(
                np.clip(move, -MOST_CHANGE, MOST_CHANGE), np.cumsum([plasma.n.size, plasma.u.size])
            )
            plasma.n *= np.exp(n).reshape(plasma.n.shape)
            plasma.u += core.edge.unit_speed * u.reshape(plasma.u.shape)
            plasma.t *= np.exp(t).reshape(plasma.t.shape)
        self._before = self._state()

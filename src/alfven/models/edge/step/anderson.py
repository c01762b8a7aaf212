"""Anderson mixing of the rounds in which impurities and plasma take turns."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.step.newton import MOST_CHANGE
from alfven.native import core
from alfven.numerics.anderson import Anderson

REGULARISATION = 1e-6


class RoundMixer:
    """Mixes ln n, u and ln T. Each charge state counts by its initial share of its element."""

    def __init__(self, plasma: Plasma, rounds: int) -> None:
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
        self._anderson = Anderson(rounds, REGULARISATION)

    def _state(self) -> Floats:
        plasma = self._plasma
        parts = np.log(plasma.n), plasma.u / core.edge.unit_speed, np.log(plasma.t)
        return np.concatenate([part.ravel() for part in parts])

    def mix(self) -> None:
        """Move the state to the best blend of the rounds' outcomes. Call it after each round."""
        plasma, state = self._plasma, self._state()
        residual = ((state - self._before) * self._weights)[self._counted]
        move = self._anderson.correction(state, residual)
        move *= MOST_CHANGE / max(2 * abs(move * self._weights).max(), MOST_CHANGE)
        n, u, t = np.split(
            np.clip(move, -MOST_CHANGE, MOST_CHANGE), np.cumsum([plasma.n.size, plasma.u.size])
        )
        plasma.n *= np.exp(n).reshape(plasma.n.shape)
        plasma.u += core.edge.unit_speed * u.reshape(plasma.u.shape)
        plasma.t *= np.exp(t).reshape(plasma.t.shape)
        self._before = self._state()

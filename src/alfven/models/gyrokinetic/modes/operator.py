"""The matrix K of a mode's equations, as the terms add it up. See modes/equations.hpp."""

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Complexes, Floats, Indices
from alfven.models.gyrokinetic.modes.phase_space import PhaseSpace


class Operator:
    """omega h = K y - omega_* U f. Arrays are shaped as in `PhaseSpace`."""

    def __init__(self, space: PhaseSpace) -> None:
        self.shape = space.shape
        self.diagonal, self.upper, self.lower = np.zeros((3, *space.shape), complex)
        """The entries for the same velocity on this station, the next and the last."""
        self.drive = np.zeros(space.shape)
        self.couplings: list[tuple[int, Indices, Indices, Complexes]] = []
        self.restoring: list[tuple[float, Floats]] = []
        """K += i sign w w^T on each station, for each sign and w."""

    def couple(self, rows: Indices, columns: Indices, values: ArrayLike, offset: int = 0) -> None:
        """Adds `values`, by station, from these slots of the station `offset` places on."""
        rows, columns = np.broadcast_arrays(rows, columns)
        table = np.empty((self.shape[0], *rows.shape), complex)
        table[...] = values
        flat = table.reshape(len(table), -1)
        self.couplings.append((offset, rows.ravel(), columns.ravel(), flat))

    def close(self, phase: complex) -> None:
        """Joins the ends of a line on which a mode comes back over this phase."""
        self.upper[-1] /= phase
        self.lower[0] *= phase
        for offset, _, _, values in self.couplings:
            values[-1 if offset > 0 else 0] /= phase**offset

    def gain(self, y: Complexes, fields: Complexes, response: Complexes) -> float:
        """The rate at which these terms raise the free energy. `response` is U f."""
        y = y.reshape(self.shape)
        product = self.diagonal * y - self.drive * response.reshape(self.shape)
        product += self.upper * np.roll(y, -1, axis=0) + self.lower * np.roll(y, 1, axis=0)
        total = np.vdot(y, product).imag
        slots = np.concatenate([y.reshape(len(y), -1), fields], axis=1)
        for offset, rows, columns, values in self.couplings:
            total += np.vdot(slots[:, rows], values * np.roll(slots, -offset, 0)[:, columns]).imag
        for sign, weights in self.restoring:
            total += sign * (abs((weights * y).sum(axis=(1, 2, 3))) ** 2).sum()
        return float(total)

"""The rational Krylov method, in the norm of free energy: Ruhe, Linear Algebra Appl. 58, 391."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from alfven.array_types import Complexes
from alfven.models.gyrokinetic.modes.pencil import Pencil, Resolvent


class Ritz(NamedTuple):
    omega: complex
    residual: float
    """Of its equation, as a frequency."""
    coefficients: Complexes


class Subspace:
    def __init__(self, pencil: Pencil, shift: complex, h: Complexes, room: int) -> None:
        """Starts from the resolvent of `h`, and has room for so many more vectors."""
        self.pencil, self.steps, self.room = pencil, 0, room
        self._y, self._h = np.empty((2, room + 1, pencil.size), complex)
        self._hessenberg = np.zeros((room + 1, room), complex)
        self._shifts = np.zeros(room, complex)
        self.shift = shift
        self._resolvent: Resolvent = pencil.resolvent(shift)
        self._resolvent(h, self._y[0])
        self._normalise(0)

    def move_to(self, shift: complex) -> None:
        del self._resolvent  # whose memory the next one needs
        self.shift, self._resolvent = shift, self.pencil.resolvent(shift)

    def _normalise(self, place: int) -> float:
        y, h = self._y[place], self._h[place]
        h[:] = self.pencil.h_of(y)
        norm = float(abs(np.vdot(y, h)) ** 0.5) or 1.0
        y /= norm
        h /= norm
        return norm

    def extend(self, steps: int) -> None:
        for last in range(self.steps, min(self.steps + steps, self.room)):
            new, column = self._y[last + 1], self._hessenberg[:, last]
            self._resolvent(self._h[last], new)
            for _ in range(2):
                overlaps = (self._h[: last + 1] @ new.conj()).conj()
                new -= overlaps @ self._y[: last + 1]
                column[: last + 1] += overlaps
            column[last + 1] = self._normalise(last + 1)
            self._shifts[last], self.steps = self.shift, last + 1

    def ritz(self) -> list[Ritz]:
        """With y = Y H s, (K - omega) y is a multiple of the newest vector alone."""
        count = self.steps
        whole = self._hessenberg[: count + 1, :count]
        square = whole[:-1]
        moved = np.eye(count) + square * (self._shifts[:count] - self.shift)
        inverses, _, vectors, _ = lapack.zgeev(np.linalg.solve(moved, square), compute_vl=False)
        omegas = self.shift + 1 / np.where(inverses == 0, 1e-300, inverses)
        coefficients = whole @ vectors
        coefficients /= np.maximum(np.linalg.norm(coefficients, axis=0), 1e-300)
        residuals = abs((self._shifts[count - 1] - omegas) * coefficients[-1])
        return list(map(Ritz, omegas.tolist(), residuals.tolist(), coefficients.T))

    def vector(self, ritz: Ritz) -> Complexes:
        return np.asarray(ritz.coefficients @ self._y[: len(ritz.coefficients)])

"""The rational Krylov method, in the norm of free energy: Ruhe, Linear Algebra Appl. 58, 391."""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Complexes
from alfven.models.gyrokinetic.modes.pencil import Pencil
from alfven.native import core


class Ritz(NamedTuple):
    omega: complex
    residual: float
    """Of its equation, as a frequency."""
    coefficients: Complexes


class Subspace:
    def __init__(self, pencil: Pencil, shift: complex, fields: Complexes, omega: complex) -> None:
        """Starts from the distribution that these fields would drive at the frequency omega."""
        self.pencil, self._resolvent = pencil, pencil.resolvent()
        self._basis = core.gyrokinetic.Arnoldi(self._resolvent)
        self._steps: list[tuple[complex, list[complex]]] = []
        """The shift of each, and its column of the Hessenberg matrix H."""
        self.move_to(shift)
        self._basis.start(fields, omega)

    def move_to(self, shift: complex) -> None:
        self._shift = shift
        self._resolvent.factorise(shift)

    def restart(self, shift: complex, ritz: Ritz) -> None:
        self.move_to(shift)
        self._basis.restart(ritz.coefficients)
        self._steps.clear()

    def extend(self, steps: int) -> None:
        self._steps += [(self._shift, self._basis.extend()) for _ in range(steps)]

    def ritz(self) -> list[Ritz]:
        """With y = Y H s, (K - omega) y is a multiple of the newest vector alone."""
        count = len(self._steps)
        whole, shifts = np.zeros((count + 1, count), complex), np.zeros(count, complex)
        for step, (shift, column) in enumerate(self._steps):
            shifts[step], whole[: step + 2, step] = shift, column
        square = whole[:-1]
        moved = np.eye(count) + square * (shifts - self._shift)
        inverses, vectors = np.linalg.eig(np.linalg.solve(moved, square))
        omegas = self._shift + 1 / np.where(inverses == 0, 1e-300, inverses)
        coefficients = vectors.T @ whole.T
        coefficients /= np.maximum(np.linalg.norm(coefficients, axis=1, keepdims=True), 1e-300)
        residuals = abs((shifts[-1] - omegas) * coefficients[:, -1])
        return list(map(Ritz, omegas.tolist(), residuals.tolist(), coefficients))

    def distribution(self, ritz: Ritz) -> Complexes:
        space = self.pencil.space
        y = np.empty(space.shape[0] * len(space.slots_in_use), complex)
        self._basis.distribution(ritz.coefficients, y)
        return self.pencil.unpacked(y)

    def fields(self, ritz: Ritz) -> Complexes:
        fields = np.empty((self.pencil.space.shape[0], 2), complex)
        self._basis.fields(ritz.coefficients, fields)
        return fields

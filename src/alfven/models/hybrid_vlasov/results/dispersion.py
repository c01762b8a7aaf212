"""Linear kinetic theory of the transverse waves along B, in a uniform plasma of bi-Maxwellians.

For b = By + i Bz ~ exp(i (k x - omega t)), in units of the protons' Omega, d_i and v_A:

    k^2 = -(omega - k U) + sum (n q^2 / m) [A - 1 + (A y + q / m) Z(y / (|k| w)) / (|k| w)]

where y = omega - k u - q / m, A = T_perp / T_par and w is the parallel thermal speed, with a 2.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import wofz

from alfven.array_types import Complexes, Floats
from alfven.constants import Boltzmann, elementary_charge, m_p, mu_0
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.setup.sampling import CENTRE, Cells

SAMPLES = 64
NOISE = 0.1
"""A plasma counts as uniform, and B as parallel, within this share."""


@dataclass(frozen=True)
class Plasma:
    gyrofrequency: float
    """The gyrofrequency in rad/s, with the sign of B along the axis."""
    inertial_length: float
    peaks: Floats
    """Rows of n, q, m, u, A and w, for the axis turned to lie along B."""

    def _residual(self, k: float, omega: Complexes) -> Complexes:
        n, q, m, u, anisotropy, w = self.peaks.T[..., None]
        y = omega - k * u - q / m
        z = 1j * np.sqrt(np.pi) * wofz(y / (abs(k) * w)) / (abs(k) * w)
        ions = np.sum(n * q**2 / m * (anisotropy - 1 + (anisotropy * y + q / m) * z), axis=0)
        return np.asarray(ions - omega + k * np.sum(n * q * u) - k**2)

    def branches(self, k: float) -> Complexes:
        """The least damped root of positive frequency, then of negative; NaN if there is none."""
        guesses = np.geomspace(0.1 * min(abs(k), 1), 2 * (k**2 + abs(k)), 12)
        omega = (np.append(guesses, -guesses) + 0.1j * min(abs(k), 1)).astype(np.complex128)
        with np.errstate(all="ignore"):
            for _ in range(40):  # Newton's method
                residual = self._residual(k, omega)
                omega -= 1e-7 * residual / (self._residual(k, omega + 1e-7) - residual)
            roots = omega[abs(self._residual(k, omega)) < 1e-9]
        sides = roots[roots.real > 0], roots[roots.real < 0]
        return np.array([max(side, key=np.imag, default=np.nan) for side in sides], np.complex128)


def uniform_plasma(case: VlasovCase, axis: int) -> Plasma | None:
    """The case's first state, if it is one that the theory describes."""
    places = np.linspace(0, np.subtract(case.grid.cells, 1), SAMPLES).astype(np.int64)
    cells = Cells(case, places)
    field = cells.magnetic() + cells.background(CENTRE, np.zeros(SAMPLES, np.bool_))
    along = field[axis].mean()
    if abs(field - along * np.eye(3)[axis, :, None]).max() >= NOISE * abs(along):
        return None
    rows = []
    for index, ions in enumerate(case.populations):
        for peak in cells.peaks(index).transpose(1, 2, 0):
            if np.ptp(peak[0]) > 2 * NOISE * peak[0].mean():
                return None
            n, drift, parallel = peak[[0, 1 + axis, 4 + axis]].mean(axis=1)
            anisotropy = (peak[4:].mean(axis=1).sum() / parallel - 1) / 2
            speed = np.sqrt(2 * Boltzmann * parallel / (ions.mass * m_p))
            rows.append([n, ions.charge, ions.mass, np.sign(along) * drift, anisotropy, speed])
    if (electrons := sum(n * q for n, q, *_ in rows)) <= 0 or not case.ohm.hall:
        return None
    alfven = abs(along) / np.sqrt(mu_0 * electrons * m_p)
    omega = elementary_charge * along / m_p
    return Plasma(omega, alfven / abs(omega), np.divide(rows, [electrons, 1, 1, alfven, 1, alfven]))

"""A least-squares fit of complex exponentials to a signal."""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Complexes, Floats

MOST_SAMPLES = 256
"""For the first guess."""


class Fit(NamedTuple):
    """signal = sum of amplitude exp(-i omega (t - first)), by falling real part of omega."""

    omega: Complexes
    amplitude: Complexes
    first: float
    last: float
    misfit: float
    """The rms error over the rms signal."""

    def at(self, time: Floats) -> Complexes:
        return np.exp(-1j * np.outer(time - self.first, self.omega)) @ self.amplitude


def _guess(time: Floats, signal: Complexes, count: int) -> Complexes:
    """The matrix pencil of Hua and Sarkar, on even samples between the times 0 and 1."""
    even = np.linspace(0, 1, min(len(time), MOST_SAMPLES))
    hankel = np.lib.stride_tricks.sliding_window_view(np.interp(even, time, signal), len(even) // 2)
    basis = np.linalg.svd(hankel, full_matrices=False)[2][:count].T
    factors = np.linalg.eigvals(np.linalg.pinv(basis[:-1]) @ basis[1:])
    return np.asarray((1j * np.log(abs(factors) + 1e-300) - np.angle(factors)) / even[1])


def fit_exponentials(time: Floats, signal: Complexes, count: int) -> Fit | None:
    """None with too few points, or no signal."""
    from scipy.optimize import least_squares

    if len(time) < 4 * count or not 0 < (size := np.linalg.norm(signal)) < np.inf:
        return None
    span = time[-1] - time[0]
    share, signal = (time - time[0]) / span, signal / size

    def solve(parts: Floats) -> tuple[Complexes, Complexes, Complexes]:
        omega = parts[:count] + 1j * np.clip(parts[count:], -100, 100)
        terms = np.exp(-1j * np.outer(share, omega))
        norms = np.linalg.norm(terms, axis=0)
        amplitude = np.linalg.lstsq(terms / norms, signal, rcond=None)[0] / norms
        return omega, amplitude, terms @ amplitude - signal

    guess = _guess(share, signal, count)
    best = least_squares(lambda p: solve(p)[2].view(np.float64), np.append(guess.real, guess.imag))
    omega, amplitude, error = solve(best.x)
    order, misfit = np.argsort(-omega.real), float(np.linalg.norm(error))
    return Fit(omega[order] / span, size * amplitude[order], time[0], time[-1], misfit)

"""Tungsten's ionisation and recombination, in m^3/s as [charge before the reaction, Te].

Ionisation is Lotz's formula. Recombination is Seaton's radiative rate times a factor of Te, common
to all charges, that stands for dielectronic recombination. It is set so that the coronal mean
charge is Mavrin's. His fit begins at 100 eV, and below that the factor stays as it is there.
"""

from functools import cache

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.atomic.published import binding, mavrin

CHARGES = np.arange(74)
CLOSED_SHELLS = np.array([6, 28, 46, 64, 72, 74])
"""The charges at which an outer shell is used up: 6s 5d, 5p 5s 4f, 4d 4p 4s, then n = 3, 2, 1."""
FITTED = np.geomspace(100, 1e5, 61)
"""The temperatures at which the mean charge is matched, in eV."""


def _log_ionisation(te: Floats) -> Floats:
    """The whole outer shell counts as bound by the ion's ionisation energy."""
    from scipy.special import exp1

    electrons = CLOSED_SHELLS[np.searchsorted(CLOSED_SHELLS, CHARGES, "right")] - CHARGES
    energy = binding("W")[:-1, None]
    rates = 3e-12 * electrons[:, None] * exp1(energy / te) / (energy * np.sqrt(te))
    return np.asarray(np.log(np.maximum(rates, 1e-300)))


def _radiative(te: Floats) -> Floats:
    ratio = binding("W")[:-1, None] / te
    shape = 0.43 + 0.5 * np.log(ratio) + 0.469 * ratio ** (-1 / 3)
    return np.asarray(5.2e-20 * (CHARGES[:, None] + 1) * np.sqrt(ratio) * shape)


@cache
def _log_enhancement() -> Floats:
    """At `FITTED`, by bisection: the mean charge falls as the factor grows."""
    ratios = _log_ionisation(FITTED) - np.log(_radiative(FITTED))
    wanted, factor = mavrin("W", "mean_charge", FITTED), np.zeros_like(FITTED)
    for step in 8 / 2 ** np.arange(40):
        logarithms = np.vstack([0 * factor, (ratios - factor).cumsum(axis=0)])
        shares = np.exp(logarithms - logarithms.max(axis=0))
        factor += step * np.sign(np.arange(75) @ shares / shares.sum(axis=0) - wanted)
    return factor


def ionisation(te: Floats) -> Floats:
    return np.vstack([np.exp(_log_ionisation(te)), 0 * te])


def recombination(te: Floats) -> Floats:
    factor = np.exp(np.interp(np.log(te), np.log(FITTED), _log_enhancement()))
    return np.vstack([0 * te, factor * _radiative(te)])

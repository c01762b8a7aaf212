"""Simple models to set beside a run: the two-point model, and charge states without transport."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from alfven.array_types import Floats
from alfven.constants import eV, m_p
from alfven.models.edge.setup.atomic import rates as atomic


def two_point(
    heat_flux: float, length: float, n_up: float, gamma: float, kappa: float, mass_number: float
) -> tuple[float, float, float]:
    """The upstream and target temperatures in eV, and the target density, for conduction alone."""

    def upstream(target: float) -> float:
        return float((target**3.5 + 3.5 * heat_flux * length / kappa) ** (2 / 7))

    def excess(target: float) -> float:
        speed = np.sqrt(2 * eV * target / (mass_number * m_p))
        return float(gamma * n_up * upstream(target) / 2 * eV * speed - heat_flux)

    target = brentq(excess, 1e-9, 1e9, xtol=1e-14)
    return upstream(target), target, n_up * upstream(target) / (2 * target)


def charge_states(element: str, te: Floats, ne_tau: float = np.inf) -> Floats:
    """The charge states' shares as [charge, Te]: coronal, or with a residence time tau."""
    up, down = atomic.ionisation(element, te), atomic.recombination(element, te)
    ratios, leak = np.zeros_like(up), 1 / ne_tau
    for z in range(len(up) - 1, 0, -1):
        with np.errstate(divide="ignore"):
            ratios[z] = np.log(up[z - 1] / (down[z] + leak))
        leak = 1 / ne_tau + up[z - 1] * leak / (down[z] + leak)
    return np.asarray(softmax(ratios.cumsum(axis=0), axis=0))

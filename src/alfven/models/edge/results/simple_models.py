"""The two-point model, to set beside a run."""

import numpy as np
from scipy.optimize import brentq

from alfven.constants import eV, m_p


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

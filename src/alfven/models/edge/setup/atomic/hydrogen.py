"""Collisional-radiative rates of hydrogen: AMJUEL's H.4 and H.10, reactions 2.1.5 and 2.1.8.

Each is a polynomial in ln Te and ln ne, and is clamped outside its range. Arguments are in m^-3 and
eV, and results are [ne, Te]. The plasma is optically thin, and the isotopes share the rates.
"""

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.atomic.published import binding, faded, labelled_rows

COLDEST, HOTTEST = 0.1, 2e4
THINNEST, DENSEST = 1e14, 1e22


def amjuel(coefficients: Floats, ne: Floats, te: Floats) -> Floats:
    """A fit in AMJUEL's form, in m^3/s. The coefficients are [power of ln Te, power of ln ne]."""
    x = np.log(np.clip(ne, THINNEST, DENSEST) / THINNEST)
    y = np.log(np.clip(te, COLDEST, HOTTEST))
    return np.asarray(1e-6 * np.exp(np.polynomial.polynomial.polygrid2d(x, y, coefficients.T)))


def _fit(name: str, ne: Floats, te: Floats) -> Floats:
    return amjuel(labelled_rows("hydrogen_fits", name)[:, 1:], ne, te)


def ionisation(ne: Floats, te: Floats) -> Floats:
    """Direct and stepwise ionisation, in m^3/s."""
    return _fit("H.4 2.1.5", ne, te)


def recombination(ne: Floats, te: Floats) -> Floats:
    """Radiative and three-body recombination, in m^3/s."""
    return _fit("H.4 2.1.8", ne, te)


def line_radiation(ne: Floats, te: Floats) -> Floats:
    """What an atom radiates, in eV m^3/s: the electrons' loss without the binding energy."""
    return np.asarray(_fit("H.10 2.1.5", ne, te) - binding("H")[0] * ionisation(ne, te))


def recombination_cooling(ne: Floats, te: Floats) -> Floats:
    """What a recombination radiates beyond the binding energy, in eV. It is negative where
    three-body recombination heats the electrons."""
    loss = _fit("H.10 2.1.8", ne, te) / recombination(ne, te) - binding("H")[0]
    return np.asarray(np.where(loss > 0, loss * faded(te, COLDEST), loss))

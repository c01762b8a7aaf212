"""The p' and FF' with which a file is solved again. If they contradict its map, that counts."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.tokamak import Equilibrium
from alfven.tokamak.derivatives import currents_of_profiles
from alfven.tokamak.equilibrium import OfFlux

CONSISTENT = 0.05
"""The rms share by which the profiles' current density may miss the flux map's."""
LAST_FITTED = 0.97
"""The last psi_n that is fitted. Nearer to the boundary a map's curvature is not to be trusted."""
DEGREE = 8
"""The degree of the polynomials in psi_n that are added to the profiles."""


def with_consistent_profiles(source: Equilibrium) -> tuple[Equilibrium, list[str]]:
    """The equilibrium; if need be with p' and FF' fitted to the map's current, and a warning."""
    edge, shares = source.surface(LAST_FITTED, 64), (np.arange(96)[:, None] + 0.5) / 96
    r, z = (x.ravel() for x in edge.rays.at(shares * edge.distance))
    weights = (np.sqrt(shares) * edge.distance).ravel()
    basis = _basis(source.psi_n(r, z))
    terms = np.hstack([-r[:, None] * basis, -basis / (mu_0 * r[:, None])])
    of_map = _current_density(source, r, z)
    missing = of_map - source.current_density(r, z)
    sizes = np.linalg.norm(terms, axis=0)
    fit = np.linalg.lstsq(weights[:, None] * terms / sizes, weights * missing)[0] / sizes
    apart = np.linalg.norm(weights * (terms @ fit)) / np.linalg.norm(weights * of_map)
    if apart < CONSISTENT:
        return source, []

    def mended(profile: OfFlux, added: Floats) -> OfFlux:
        return lambda psi_n: profile(psi_n) + _basis(np.asarray(psi_n)) @ added

    p_prime, ff_prime = map(mended, (source.p_prime, source.ff_prime), fit.reshape(2, -1))
    warning = (
        f"its p' and FF' miss the current density of its flux map by {apart:.0%}. "
        "They are fitted to the map, so the pressure is not the file's"
    )
    return _with_whole_current(replace(source, p_prime=p_prime, ff_prime=ff_prime)), [warning]


def _with_whole_current(fitted: Equilibrium) -> Equilibrium:
    """Add the current that is still missing, beyond the last fitted surface."""

    def skin(psi_n: ArrayLike) -> Floats:
        return np.asarray(np.clip(psi_n, LAST_FITTED, 1) - LAST_FITTED)

    missing = fitted.current - currents_of_profiles(fitted).sum()
    size = missing / currents_of_profiles(replace(fitted, ff_prime=skin))[1]
    return replace(fitted, ff_prime=lambda psi_n: fitted.ff_prime(psi_n) + size * skin(psi_n))


def _basis(psi_n: Floats) -> Floats:
    place = 2 * np.clip(psi_n / LAST_FITTED, 0, 1) - 1
    return np.asarray(np.polynomial.chebyshev.chebvander(place, DEGREE))


def _current_density(source: Equilibrium, r: Floats, z: Floats) -> Floats:
    """div(grad psi / R) / mu0."""
    h = 1e-3 * source.boundary.minor_radius
    along_r = source.flux(r + h, z)[1] / (r + h) - source.flux(r - h, z)[1] / (r - h)
    along_z = (source.flux(r, z + h)[2] - source.flux(r, z - h)[2]) / r
    return np.asarray((along_r + along_z) / (2 * h * mu_0))

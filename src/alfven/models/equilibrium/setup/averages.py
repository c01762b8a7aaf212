"""Averages over the flux surfaces of a plasma, as tables over psi_n. They are found on demand."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.tokamak.flux import Flux, Normalised
from alfven.tokamak.rays import Rays

PSI_N = np.linspace(0, 1, 4097)
LEVELS = np.sin(np.pi / 2 * np.arange(1, 64) / 64) ** 2
"""The surfaces that are traced. They are close at the axis and at a separatrix."""
SMOOTH_LEVELS = np.linspace(0, 1, 41)[1:] ** 2
"""Those within a smooth boundary, where closer ones would only amplify the noise in the slopes."""
INNER, INNER_RAYS = 0.85, 64
"""Within this psi_n the surfaces are smooth, and need only so many points."""


def to_edge(table: Floats) -> Floats:
    """The integral of a table from each psi_n to 1."""
    steps = (table[1:] + table[:-1]) / (2 * (len(PSI_N) - 1))
    return np.append(np.cumsum(steps[::-1])[::-1], 0)


def _trace(psi_n: Flux, rays: Rays, edge: Floats, levels: Floats) -> Floats:
    """dA / dpsi_n, q / F, <1/R>, <1/R^2>, K / psi_n and the width over rho_pol, of which the second
    and the fifth lack a constant factor; as [quantity, level]."""
    marks = np.linspace(0.8 * levels[0], 1, 12)[:, None] * edge
    rho = np.sqrt(np.maximum.accumulate(psi_n(*rays.at(marks))[0].clip(0)))
    guess = [np.interp(np.sqrt(levels), *ray) for ray in zip(rho.T, marks.T, strict=True)]
    shape, every = (len(levels), len(edge)), Rays(rays.origin, np.tile(rays.angles, len(levels)))
    outside, wanted = np.tile(edge, len(levels)), np.repeat(levels, len(edge))
    distance = every.crossing(psi_n, wanted, 0 * outside, outside, np.ravel(guess, "F"))
    r, z = every.at(distance)
    _, by_r, by_z = psi_n(r, z)
    slope = by_r * every.directions[0] + by_z * every.directions[1]
    weight = distance / np.maximum(abs(slope), 1e-6 / edge.max())  # an early iterate may be flat
    terms = weight * np.array([r, r**0, 1 / r, (by_r**2 + by_z**2) / r])
    volume, area, over_r, field = 2 * np.pi * terms.reshape(4, *shape).mean(axis=2)
    width = np.ptp(r.reshape(shape), axis=1) / np.sqrt(levels)
    return np.array([area, over_r, area / volume, over_r / volume, over_r * field / levels, width])


@dataclass(frozen=True)
class Averages:
    geometry: Callable[[], tuple[Flux, float, Rays, Floats]]
    """Gives the flux, its value on the boundary, even rays from the axis, and their lengths."""
    may_divert: bool
    """Whether the boundary may be a separatrix."""

    @cached_property
    def _traced(self) -> Floats:
        """What `_trace` gives, over `PSI_N`."""
        from scipy.interpolate import CubicSpline

        flux, on_boundary, rays, edge = self.geometry()
        psi_n = Normalised(flux, float(flux(*np.array(rays.origin)[:, None])[0, 0]), on_boundary)
        stride = math.gcd(len(edge), 2 ** int(math.log2(len(edge) / INNER_RAYS)))
        levels = LEVELS if self.may_divert else SMOOTH_LEVELS
        fewer, inner = Rays(rays.origin, rays.angles[::stride]), levels < INNER
        parts = (
            (fewer, edge[::stride], levels[inner]),
            (rays, edge * (1 if self.may_divert else 1.001), levels[~inner]),
        )
        table = np.hstack([_trace(psi_n, *part) for part in parts])
        knots, places = np.sqrt(levels), np.sqrt(np.minimum(PSI_N, levels[-1]))
        if self.may_divert:
            knots, places = np.arcsin(knots), np.arcsin(places)
        return np.asarray(np.exp(CubicSpline(knots, np.log(table), axis=1)(places)))

    @property
    def area_slope(self) -> Floats:
        """dA / dpsi_n."""
        return np.asarray(self._traced[0])

    @property
    def inverse_r(self) -> Floats:
        return np.asarray(self._traced[2])

    @property
    def inverse_r_squared(self) -> Floats:
        return np.asarray(self._traced[3])

    @property
    def current_at_unit_q(self) -> Floats:
        """K = q I / F, from Ampere's law and the definition of q."""
        return np.asarray(PSI_N * self._traced[4] / (2 * np.pi * mu_0))

    def rho_tor(self, f: Floats | float) -> Floats:
        outside = to_edge(f * self._traced[1])
        return np.asarray(np.sqrt(1 - outside / outside[0]))

    @property
    def r_over_a(self) -> Floats:
        return np.asarray(np.sqrt(PSI_N) * self._traced[5] / self._traced[5, -1])

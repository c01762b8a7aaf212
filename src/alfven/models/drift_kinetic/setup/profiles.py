"""The radial profiles of the equilibrium."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from alfven.array_types import Floats
from alfven.case.profile import evaluate
from alfven.errors import InputError
from alfven.models.drift_kinetic.keys import PROFILES, DriftKineticCase, Radial

RANGE = 1e6
"""A profile lies within this factor of 1."""


@dataclass(frozen=True)
class Profiles:
    r: Floats
    density: Floats
    ion_temperature: Floats
    electron_temperature: Floats
    density_slope: Floats
    """d ln n0 / dr."""
    temperature_slope: Floats
    """d ln Ti / dr."""

    @classmethod
    def of(cls, case: DriftKineticCase, points: int) -> Self:
        """The profiles on so many evenly spaced points, with both ends."""
        low, high = case.geometry.r_min, case.geometry.r_max
        r = np.linspace(low, high, points)
        below, above = (np.clip(r + side * 1e-6 * (high - low), low, high) for side in (-1, 1))
        density, ion, electron = (_profile(case, name, r) for name in PROFILES)
        if case.density.profile is None:
            density /= _profile(case, "density", low + (high - low) * _MIDPOINTS).mean()
        density_slope, temperature_slope = (
            np.log(_profile(case, name, above) / _profile(case, name, below)) / (above - below)
            for name in PROFILES[:2]
        )
        return cls(r, density, ion, electron, density_slope, temperature_slope)

    def maxwellian(self, v: Floats) -> Floats:
        """f_eq, as [v, r]."""
        spread = 2 * self.ion_temperature
        return np.asarray(
            self.density * np.exp(-(v[:, None] ** 2) / spread) / np.sqrt(np.pi * spread)
        )


_MIDPOINTS = (np.arange(4096) + 0.5) / 4096


def _profile(case: DriftKineticCase, name: str, r: Floats) -> Floats:
    given: Radial = getattr(case, name)
    if given.profile is None:
        key = f"{name}.kappa"
        exponent = -given.kappa * given.width * np.tanh((r - case.geometry.middle) / given.width)
        values = np.exp(np.clip(exponent, -100, 100))
    else:
        key = f"{name}.profile"
        values = evaluate(key, given.profile, {"r": r}, case.constants) * np.ones_like(r)
    if (wrong := np.flatnonzero((values < 1 / RANGE) | (values > RANGE))).size:
        raise InputError(
            f"gives {values[wrong[0]]:.3g} at r = {r[wrong[0]]:.4g}. A profile must lie between "
            f"{1 / RANGE:g} and {RANGE:g}, in units of its value near the middle",
            key,
        )
    return np.asarray(values)

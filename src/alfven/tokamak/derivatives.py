"""Many files give p' or FF' in another convention than their flux: per turn, or with a sign."""

import itertools
import math
from dataclasses import replace

import numpy as np

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.tokamak.equilibrium import Equilibrium, OfFlux

FACTORS = {1.0: "1", 2.0: "2", 2 * math.pi: "2 pi", 1 / mu_0: "1 / mu0"}
FACTORS |= {0.5: "1/2", 1 / (2 * math.pi): "1 / (2 pi)", mu_0: "mu0"}
"""2 is for the derivative of F^2."""
PSI_N = np.linspace(0, 1, 513)


def currents_of_profiles(equilibrium: Equilibrium, last: float = 1.0) -> Floats:
    """The toroidal currents that p' and FF' each carry within psi_n = `last`, in A."""
    edge, shares = equilibrium.surface(last, 64), (np.arange(128)[:, None] + 0.5) / 128
    r, z = edge.rays.at(shares * edge.distance)
    psi_n, areas = equilibrium.psi_n(r, z), 2 * np.pi * shares * edge.distance**2
    densities = -r * equilibrium.p_prime(psi_n), -equilibrium.ff_prime(psi_n) / (mu_0 * r)
    return np.asarray(np.mean(densities * areas, axis=(1, 2)))


def repaired(equilibrium: Equilibrium) -> tuple[Equilibrium, list[str]]:
    """The equilibrium with p' and FF' scaled to fit its own p and F, and a warning for each.

    The current decides whether it is the derivative that is wrong, or p or F.
    """
    depth, carried = (
        equilibrium.psi_boundary - equilibrium.psi_axis,
        currents_of_profiles(equilibrium),
    )
    pairs = {
        "p'": (equilibrium.p_prime, equilibrium.pressure(PSI_N)),
        "FF'": (equilibrium.ff_prime, equilibrium.f(PSI_N) ** 2 / 2),
    }
    shown = [_factor(given(PSI_N) * depth, values) for given, values in pairs.values()]
    # A table that is constant tells nothing, and its derivative may go with the other.
    together = _nearest(equilibrium.current / (carried.sum() or math.nan), 0.05)
    choices = [(1.0, factor or next(filter(None, shown), together) or 1.0) for factor in shown]

    def misfit(factors: tuple[float, ...]) -> float:
        unlike_the_tables = sum(
            bool(due) and x != due for x, due in zip(factors, shown, strict=True)
        )
        return float(abs(carried @ factors / equilibrium.current - 1)) + 0.02 * unlike_the_tables

    factors = min(itertools.product(*choices), key=misfit)
    warnings = [
        f"the file's {name} is in another convention than its flux map. "
        f"It is multiplied by {'-' * (factor < 0)}{FACTORS[abs(factor)]}"
        for name, factor in zip(pairs, factors, strict=True)
        if factor != 1
    ]
    p_prime, ff_prime = map(_scaled, (given for given, _ in pairs.values()), factors)
    return replace(equilibrium, p_prime=p_prime, ff_prime=ff_prime), warnings


def _scaled(profile: OfFlux, factor: float) -> OfFlux:
    return profile if factor == 1 else lambda psi_n: factor * profile(psi_n)


def _factor(slope: Floats, values: Floats) -> float | None:
    """The factor that makes the integral of the slope over psi_n fit the values."""
    rise = np.cumsum(slope[1:] + slope[:-1]) * PSI_N[1] / 2
    rise, values = rise - rise.mean(), values[1:] - values[1:].mean()
    return _nearest(rise @ values / (rise @ rise), 0.15) if rise.any() else None


def _nearest(ratio: float, slack: float) -> float | None:
    near = (factor for factor in FACTORS if abs(abs(ratio) / factor - 1) < slack)
    return next((math.copysign(factor, ratio) for factor in near), None)

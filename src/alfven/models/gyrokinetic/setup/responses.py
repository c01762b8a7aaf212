"""How the plasma responds to a field of given k_perp: gyro-averages, polarisation, skin current."""

import numpy as np
from scipy import special

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.plasma import Species


def larmor_radius(species: Species, b: Floats) -> Floats:
    return np.asarray((species.temperature * species.mass) ** 0.5 / (abs(species.charge) * b))


def gyro_average(species: Species, k_perp_squared: Floats, b: Floats, u: Floats) -> Floats:
    """J0(k_perp u rho_s)."""
    return np.asarray(special.j0(np.sqrt(k_perp_squared) * u * larmor_radius(species, b)))


def gamma_0(species: Species, k_perp_squared: Floats, b: Floats) -> Floats:
    return np.asarray(special.i0e(k_perp_squared * larmor_radius(species, b) ** 2))


def adiabatic_response(case: GyrokineticCase) -> float:
    """n / T of the adiabatic species, whose charge is taken as one; 0 if there is none."""
    if case.adiabatic is None:
        return 0.0
    density = abs(sum(s.charge * s.density for s in case.species))
    return density * case.plasma.adiabatic_temperature_ratio / case.species[0].temperature


def polarisation(
    case: GyrokineticCase, k_perp_squared: Floats, b: Floats, factors: Floats
) -> Floats:
    """The kinetic species' polarisation charge over phi, with `factors` on their densities."""
    total = case.plasma.debye_length_squared * k_perp_squared
    for s, factor in zip(case.species, factors, strict=True):
        total += (
            s.density * factor * s.charge**2 / s.temperature * (1 - gamma_0(s, k_perp_squared, b))
        )
    return total


def inverse(values: Floats) -> Floats:
    """1 / values, and 0 where they are 0, as both fields are at k = 0."""
    return np.asarray(np.divide(1, values, out=np.zeros_like(values), where=values != 0))

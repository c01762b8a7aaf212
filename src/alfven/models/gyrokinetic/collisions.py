"""The collision frequency of a real plasma."""

from math import log, pi, sqrt
from typing import Any

ELEMENTARY_CHARGE = 4.80320425e-10  # statcoulomb
ERG_PER_EV = 1.60217657e-12


def reference_collision_frequency(
    species: dict[str, Any], density: float, length: float, temperature: float
) -> float:
    """The like-species frequency in v0 / R that GKV's `nu` multiplies.

    The reference density is in m^-3, the length in m and the temperature in keV.
    """
    if species["density"] == 0:
        return 0.0
    charge = abs(species["charge"])
    per_cm3 = 1e-6 * density * species["density"]
    ev = 1000 * temperature * species["temperature"]
    if species["charge"] < 0:
        logarithm = 23.5 - log(sqrt(per_cm3) * ev**-1.25) - sqrt(1e-5 + (log(ev) - 2) ** 2 / 16)
    else:
        logarithm = 23 - log(charge**3 / ev * sqrt(2 * per_cm3 / ev))
    scattering = sqrt(2) * pi * per_cm3 * (charge * ELEMENTARY_CHARGE) ** 4 * logarithm
    thermal_speed = sqrt(species["temperature"] / species["mass"])
    return float(scattering / (ev * ERG_PER_EV) ** 2 * 100 * length * thermal_speed)

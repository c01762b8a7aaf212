"""Physical sputtering at normal incidence, by Yamamura and Tawara's formula:

    Y = 0.042 Q alpha S_n / (U (1 + Gamma k_e eps^0.3)) (1 - sqrt(E_th / E))^s

At. Data Nucl. Data Tables 62, 149 (1996). As s > 2, the yield and two derivatives are continuous
at the threshold. Carbon's chemical erosion is not included.
"""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.keys.species import ELEMENTS
from alfven.models.edge.setup.atomic.published import reduced_energy


class Solid(NamedTuple):
    """A row of the paper's table I."""

    binding: float
    q: float
    w: float
    s: float


SOLIDS = {
    "Be": Solid(3.32, 1.66, 2.32, 2.5),
    "C": Solid(7.37, 1.70, 1.84, 2.5),
    "Mo": Solid(6.82, 0.85, 2.39, 2.8),
    "W": Solid(8.90, 0.72, 2.14, 2.8),
}


def surface_binding(target: str) -> float:
    """The surface binding energy, in eV."""
    return SOLIDS[target].binding


def threshold(projectile: str, target: str) -> float:
    """The least energy that sputters, in eV."""
    m1, m2 = ELEMENTS[projectile][1], ELEMENTS[target][1]
    transferred = 4 * m1 * m2 / (m1 + m2) ** 2
    return surface_binding(target) * (1 + 5.7 * min(m1 / m2, 1)) / transferred


def physical_yield(projectile: str, target: str, energy_eV: Floats) -> Floats:  # noqa: N803
    """Atoms of the target that leave for each projectile."""
    (z1, m1), (z2, m2), solid = ELEMENTS[projectile], ELEMENTS[target], SOLIDS[target]
    least = threshold(projectile, target)
    energy = np.maximum(energy_eV, least)
    eps = reduced_energy(projectile, target) * energy
    screening, root = np.sqrt(z1 ** (2 / 3) + z2 ** (2 / 3)), np.sqrt(eps)

    thomas_fermi = 3.441 * root * np.log(eps + 2.718)
    thomas_fermi /= 1 + 6.355 * root + eps * (6.882 * root - 1.708)
    nuclear = 84.78 * z1 * z2 / screening * m1 / (m1 + m2) * thomas_fermi
    electronic = 0.079 * ((m1 + m2) / (m1 * screening)) ** 1.5 * z1 ** (2 / 3) * (z2 / m2) ** 0.5
    gamma, ratio = solid.w / (1 + (m1 / 7) ** 3), m2 / m1
    if m1 <= m2:
        alpha = 0.249 * ratio**0.56 + 0.0035 * ratio**1.5
    else:
        alpha = 0.0875 * ratio**-0.15 + 0.165 * ratio

    cascade = 0.042 * solid.q * alpha * nuclear / (1 + gamma * electronic * eps**0.3)
    return np.asarray(cascade / solid.binding * (1 - np.sqrt(least / energy)) ** solid.s)

"""Sign conventions, after Sauter and Medvedev, Comput. Phys. Commun. 184, 293 (2013)."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from alfven.errors import InputError
from alfven.tokamak.equilibrium import Equilibrium

CONVENTIONS = (*range(1, 9), *range(11, 19))


def factors(cocos: int) -> tuple[float, float]:
    """The factors by which psi and F are multiplied to bring them to COCOS 1."""
    if cocos not in CONVENTIONS:
        raise InputError(f"is {cocos}, and must be from 1 to 8 or from 11 to 18", "cocos")
    toroidal = 1 if cocos % 2 else -1
    poloidal = 1 if cocos % 10 in (1, 2, 5, 6) else -1
    return poloidal * toroidal / (2 * math.pi if cocos > 10 else 1), toroidal


def detect(stored: Mapping[str, Any], as_stored: Equilibrium) -> tuple[int, bool]:
    """The convention, and whether the file tells it. `as_stored` takes its psi for Wb/rad.

    Nothing in a file tells the direction of phi, so this is the odd one of a pair.
    """
    rises = (as_stored.psi_boundary - as_stored.psi_axis) * (stored["cpasma"] or 1) > 0
    q = float(np.median(stored["qpsi"]))
    twists = q * stored["cpasma"] * (stored["bcentr"] or stored["fpol"][-1])
    cocos = {(True, True): 1, (False, False): 3, (True, False): 5, (False, True): 7}[
        rises, twists >= 0
    ]

    # Each is 1 for a flux per radian, and 2 pi for a whole one.
    own_q = float(as_stored.q(0.5))
    ratios = [abs(as_stored.current / (stored["cpasma"] or math.inf)), abs(q) / (own_q or math.inf)]
    for ratio in ratios:
        for whole in (False, True):
            if 0.7 < ratio / (2 * math.pi if whole else 1) < 1.4:
                return cocos + 10 * whole, twists != 0
    return cocos + 10 * (0 < as_stored.q(0.95) < 1.2), False

"""The points and the ends of a flux tube in a stellarator.

The ends follow Martin et al., Plasma Phys. Control. Fusion 60, 095008 (2018). On a line with
stellarator symmetry gxy is odd, and the rest of the metric even. So k_perp is continuous if a mode
that leaves one end enters the other with its kx moved by 2 ky gxy / gxx. That is the local shear,
and needs no global one. The tube ends where the factor is whole, which makes the box square.
"""

import math
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator

POINTS_IN_A_WAVE = 6
UNRESOLVED_POWER = 0.01
"""The share of the ripple of the mirror force, and of the drift, that may have fewer points."""
LEAST_POINTS = 32
SEARCH = np.linspace(0.75, 1.25, 401)
"""The lengths at which a tube may end, over that which the case asks for."""


class Ends(NamedTuple):
    z: float
    kx_jump: float
    """Over ky."""


def points_in_a_turn(stellarator: Stellarator) -> int:
    """Enough for the ripple of B, whose harmonic (m, n) has |m - n / iota| waves in a turn."""
    turns = 4
    wout = stellarator.wout
    most = abs(wout.b.m - wout.b.n / stellarator.iota).max()
    count = 2 ** math.ceil(math.log2(min(2.5 * most + 8, 1024) * turns))
    z = 2 * np.pi * turns * (np.arange(count) / count - 0.5)
    line, waves = stellarator.line(z), 0.0
    for table in (line.db_dz, line.drift_x):
        power = np.cumsum(abs(np.fft.rfft(table * np.hanning(count))) ** 2)
        waves = max(waves, np.searchsorted(power, (1 - UNRESOLVED_POWER) * power[-1]) / turns)
    return max(LEAST_POINTS, 16 * math.ceil(POINTS_IN_A_WAVE * waves / 16))


def _kx_jump(stellarator: Stellarator, z: Floats) -> Floats:
    line = stellarator.line(z)
    return 2 * line.gxy / line.gxx


def square_twist(stellarator: Stellarator, turns: int) -> int:
    """The twist of the square box whose length is nearest to `turns`; 0 only if no other is."""
    wholes = np.floor(_kx_jump(stellarator, np.pi * turns * SEARCH))
    crossed = np.flatnonzero(np.diff(wholes))
    twists = np.maximum(wholes[crossed], wholes[crossed + 1])
    if not len(twists):
        return max(1, round(abs(wholes[0] + 0.5)))
    return int(abs(twists[np.lexsort((abs(SEARCH[crossed] - 1), twists == 0))[0]]))


def ends(stellarator: Stellarator, turns: int, twist: int) -> Ends:
    """Where a tube of about so many turns has a square box with this twist, if it has one."""
    from scipy.optimize import brentq

    z = np.pi * turns * SEARCH
    if not np.allclose(stellarator.line(z[::50]).b, stellarator.line(-z[::50]).b, rtol=1e-6):
        raise InputError(
            "has no stellarator symmetry about its middle, so its ends cannot be joined. Use "
            "grid.nkx = 1, or a symmetric equilibrium with poloidal_angle = 0 or pi, and "
            f"toroidal_angle = 0 or pi / {stellarator.wout.field_periods}",
            "geometry",
        )
    jumps = _kx_jump(stellarator, z)
    found = [
        (abs(SEARCH[i] - 1), i, wanted)
        for wanted in {twist, -twist}
        for i in np.flatnonzero(np.diff(jumps > wanted))
    ]
    if not found:
        return Ends(np.pi * turns, float(jumps[len(z) // 2]))
    _, i, wanted = min(found)
    end = brentq(lambda at: _kx_jump(stellarator, np.array([at]))[0] - wanted, z[i], z[i + 1])
    return Ends(float(end), wanted)

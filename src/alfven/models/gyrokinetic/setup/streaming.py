"""The tables of the conservative scheme for streaming and the mirror force.

With S the root of the Maxwellian and q = g / S, the two terms together are

    dh/dt = -v_s / (B J) S (v Dz q - M Dv q)        M = -2 Dz S / S, which tends to mu B'

Dz and Dv are antisymmetric, v does not depend on z, and M not on v. So the terms keep the free
energy to rounding, on any grid. Dv is fitted to give Dv S = -v S / 2 exactly, so that they also
keep the particles, and leave a Maxwellian alone.
"""

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.geometry.field_line import FieldLine

OFFSETS = (-2, -1, 1, 2)
SLOPE = np.array([1, -8, 8, -1]) / 12
"""The fourth-order first difference, as weights at the offsets."""
STEEPEST_TAIL = 8.0
"""Where S falls by more than this from one v to the next, Dv goes over to second order."""
KEEPING_SHARE = 0.02
"""Of the species' n e^2 / T: the permittivity at k_perp rho of about 0.2."""
DAMPING_WAVENUMBER = 0.5
"""Above this k_perp the damping along z rises with it, as the drive and the drifts do. A fixed rate
would let waves at the scale of the grid grow, at electron scales and in the tails of a mode."""


def mirror_force(u: Floats, dz: float) -> Floats:
    """M, from the perpendicular speeds as [z][mu]."""
    ratios = (np.exp((u**2 - np.roll(u, -n, axis=0) ** 2) / 4) for n in OFFSETS)
    return np.asarray(-2 / dz * sum(w * ratio for w, ratio in zip(SLOPE, ratios, strict=True)))


def _couplings(v: Floats) -> tuple[Floats, Floats]:
    """S Dv S between each point and the next, and the next but one."""
    root, dv = np.exp(-(v**2) / 4), v[1] - v[0]
    neighbours = root[:-1] * root[1:]
    far = np.minimum(
        root[:-2] * root[2:], STEEPEST_TAIL * np.minimum(neighbours[:-1], neighbours[1:])
    )
    far *= SLOPE[-1] / dv
    # All that crosses between two points. Summed from the nearer end, it keeps its digits.
    from_below = -np.cumsum(v * root**2 / 2)[: len(v) // 2]
    crossing = np.concatenate([from_below, from_below[-2::-1]])
    return crossing - np.pad(far, (1, 0)) - np.pad(far, (0, 1)), far


def mirror_weights(v: Floats) -> Floats:
    """Of g at the offsets in S Dv (g / S), as [offset][v]."""
    near, far = _couplings(v)
    maxwellian = np.exp(-(v**2) / 2)
    return np.array(
        [
            np.pad(-far / maxwellian[:-2], (2, 0)),
            np.pad(-near / maxwellian[:-1], (1, 0)),
            np.pad(near / maxwellian[1:], (0, 1)),
            np.pad(far / maxwellian[2:], (0, 2)),
        ]
    )


def largest_slope(v: Floats) -> float:
    """Dv's largest eigenvalue, for which its strongest pair of couplings stands."""
    (near, far), root = _couplings(v), np.exp(-(v**2) / 4)
    near, far = abs(near / (root[:-1] * root[1:])).max(), abs(far / (root[:-2] * root[2:])).max()
    angles = np.linspace(0, np.pi / 2, 33)
    return float(2 * (near * np.sin(angles) + far * np.sin(2 * angles)).max())


def damping_rate(case: GyrokineticCase, k_perp_squared: Floats | float) -> Floats:
    """The coefficient of the fourth difference along z, in any scheme that has one."""
    rise = k_perp_squared / DAMPING_WAVENUMBER**2 * (case.z_scheme == "conservative")
    return np.asarray(case.numerics.z_diffusion * (case.z_scheme != "upwind") * np.sqrt(1 + rise))


def largest_fourth_difference(u: Floats) -> Floats:
    """Over z, from the largest perpendicular speed. It is 16 where B is constant."""
    below, above = (np.exp((np.roll(u, side) ** 2 - u**2) / 4) for side in (1, -1))
    second = 2 + below + above
    return np.asarray(2 * second + np.roll(second, 1) / below + np.roll(second, -1) / above)


def damping_profile(line: FieldLine) -> Floats:
    """The factor over z which makes the damping along z symmetric."""
    length = line.b * line.jacobian
    return np.asarray(length.mean() / length)


def outflow_per_permittivity(case: GyrokineticCase) -> float:
    """An end absorbs this times the permittivity of what leaves by it, and at most all.

    Where k_perp is small, the charge that leaves makes a large potential. With this factor that
    relaxes no faster than a thermal particle crosses a cell.
    """
    if case.numerics.z_boundary == "zero":
        return 0.0
    currents = sum(s.density * s.charge**2 / s.temperature * s.thermal_speed for s in case.species)
    return 5 * max(s.thermal_speed for s in case.species) / currents


def keeping_permittivity(case: GyrokineticCase) -> float:
    """Below this, the damping along z is kept from moving charge; see charge_keeper.hpp.

    An adiabatic species shields that charge, so then it is 0.
    """
    damps = case.z_scheme == "conservative" and case.numerics.z_diffusion > 0
    if case.adiabatic or not damps:
        return 0.0
    return KEEPING_SHARE * sum(s.density * s.charge**2 / s.temperature for s in case.species)

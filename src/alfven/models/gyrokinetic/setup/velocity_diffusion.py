"""The diffusion in velocity that Coulomb collisions cause, and its differences on the grid.

Arrays over velocity are [u][v].
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import special

from alfven.array_types import Floats, Indices
from alfven.models.gyrokinetic.setup.collisions import Scatterer
from alfven.models.gyrokinetic.setup.grids import Grids, maxwellian

SLOPE = np.array([1, -8, 0, 8, -1]) / 12
ROUGHNESS = np.array([1, -4, 6, -4, 1]) / 48**0.5
"""A fourth difference, scaled to damp a sawtooth as fast as the second difference does."""
ON_AXIS = np.array([15, -6, 1]) / 10
"""The weights that give an even function at u = 0 from the next three points."""


def differences(count: int, from_axis: bool) -> tuple[Floats, Floats]:
    """The slope and the roughness on a unit grid, as matrices. Both are exact for the energy.

    `from_axis` takes the points to be 1, 2, ... of an even function.
    """
    size = count + 3 * from_axis
    shifts = np.array([np.eye(size, k=n) for n in range(-2, 3)])
    slope, roughness = np.tensordot([SLOPE, ROUGHNESS], shifts, 1)
    for view, sign in ((np.s_[:, :], 1), (np.s_[::-1, ::-1], -1)):
        slope[view][:2], roughness[view][:2] = 0, 0
        slope[view][:2, :3] = sign * np.array([[-3, 4, -1], [-1, 0, 1]]) / 2
        roughness[view][1, :4] = np.array([1, -3, 3, -1]) / 12**0.5
    if not from_axis:
        return slope, roughness
    unfold = np.eye(size, count, -3)
    unfold[0, 1], unfold[1, 0], unfold[2, :3] = 1, 1, ON_AXIS
    return (slope @ unfold)[3:], (roughness @ unfold)[3:]


class Diffusion(NamedTuple):
    vv: Floats
    vu: Floats
    uu: Floats
    across: Floats


def _chandrasekhar(y: Floats) -> Floats:
    return np.asarray(special.gammainc(1.5, y**2) / (2 * y**2))


def across_and_along(scatterers: Iterable[Scatterer], v: Floats, u: Floats) -> Floats:
    """The parts of the diffusion tensor at right angles to the velocity, and along it."""
    x = np.sqrt((v**2 + u[..., None] ** 2) / 2)
    parts = np.zeros((2, *x.shape))
    for frequency, speed_ratio, _, conserves in scatterers:
        g = _chandrasekhar(speed_ratio * x)
        parts[0] += frequency * (special.erf(speed_ratio * x) - g) / x
        parts[1] += conserves * 2 * frequency * g / x
    return parts


def diffusion(scatterers: Iterable[Scatterer], v: Floats, u: Floats) -> Diffusion:
    across, along = across_and_along(scatterers, v, u)
    u = u[..., None]
    excess = (along - across) / (v**2 + u**2)
    return Diffusion(across + excess * v**2, excess * v * u, across + excess * u**2, across)


def speeds_and_masses(grids: Grids, z: Indices) -> tuple[Floats, Floats]:
    """u as [z][u], and F times the volume as [z][u][v], without u = 0."""
    u = grids.u(z, np.arange(1, grids.case.grid.nmu))
    return u, (grids.volumes(z)[:, 1:] * maxwellian(u, 2))[..., None] * maxwellian(grids.v, 1)

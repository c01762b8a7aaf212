"""The flux of axisymmetric conductors, in Wb/rad per A. Points are [R, Z] along the last axis."""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Floats
from alfven.constants import mu_0

FAR = 4
"""The distance, in half diagonals, from which Gauss's rule gives a rectangle's flux to 1e-6."""
FINEST = 64
"""Into how many parts a rectangle's diagonal is cut at most, for a point close to it or inside."""


def loop_flux(points: ArrayLike, loops: ArrayLike, wire: float = 0) -> Floats:
    """psi of circular loops, broadcast against the points. It is flat within a `wire`'s radius."""
    from scipy.special import ellipe, ellipkm1

    (r, z), (r_loop, z_loop) = (np.moveaxis(np.asarray(x), -1, 0) for x in (points, loops))
    near = np.maximum((r - r_loop) ** 2 + (z - z_loop) ** 2, wire**2)
    far = near + 4 * r * r_loop
    ratio = near / far
    elliptic = ellipe(1 - ratio) - (1 + ratio) / 2 * ellipkm1(ratio)
    return np.asarray(mu_0 / (2 * np.pi) * np.sqrt(far) * elliptic)


def coil_flux(points: Floats, middle: ArrayLike, size: ArrayLike, wire: float) -> Floats:
    """psi of an even current over a rectangle, which is halved until each part is far away."""
    half = np.asarray(size, np.float64) / 2
    rules = [np.polynomial.legendre.leggauss(3 if side else 1) for side in half]
    places = np.array(list(itertools.product(rules[0][0], rules[1][0])))
    weights = np.outer(rules[0][1], rules[1][1]).ravel() / 4
    flux, which = np.zeros(len(points)), np.arange(len(points))
    middles, least = np.broadcast_to(middle, points.shape), np.hypot(*half) / FINEST
    while len(which):
        reach = np.hypot(*half)
        done = (np.hypot(*(points[which] - middles).T) >= FAR * reach) | (reach <= least)
        loops = middles[done, None] + half * places
        parts = loop_flux(points[which[done], None], loops, reach / 8 or wire) @ weights
        flux += np.bincount(which[done], parts, len(flux))
        shift = half / 2 * (np.arange(2) == np.argmax(half))
        which, half, weights = np.tile(which[~done], 2), half - shift, weights / 2
        middles = np.concatenate([middles[~done] - shift, middles[~done] + shift])
    return flux

"""The equilibrium and the wall that a case names, with psi_n = 1 on the last closed surface."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.edge.keys.geometry import SingleNull
from alfven.models.edge.setup.geometry.wall import limiter_of, simple_outline
from alfven.numerics import polygon
from alfven.tokamak import Equilibrium, Solovev, read_geqdsk
from alfven.tokamak.flat_map import is_flat_outside
from alfven.tokamak.flux import Point, in_sight
from alfven.tokamak.iter import iter_equilibrium

FURTHEST_BOUNDARY = 1.02
"""The largest psi_n of the X-point or the limiter that bounds a file's plasma."""


class Source(NamedTuple):
    equilibrium: Equilibrium
    wall: Floats | None
    contact: Floats | None
    """Where a limited plasma touches the wall."""


def equilibrium_of(given: SingleNull) -> Equilibrium:
    return source_of(given).equilibrium


def source_of(given: SingleNull) -> Source:
    vessel = given.vessel and tuple(map(tuple, given.vessel))
    if given.file:
        equilibrium = read_geqdsk(given.file, given.cocos)
    elif given.machine:
        equilibrium = iter_equilibrium()
    else:
        equilibrium = _analytic(given.major_radius, given.toroidal_field, given.current)
    if not given.leg_length:
        return _bounded(equilibrium, vessel or None)
    if _null_level(equilibrium) > FURTHEST_BOUNDARY:
        problem = "has no meaning, since the plasma has no X-point on its boundary. Leave it out"
        raise InputError(problem, "single_null.leg_length")
    return _without_wall(equilibrium)


def _null_level(equilibrium: Equilibrium) -> float:
    return float(equilibrium.psi_n(*equilibrium.x_points[0])) if equilibrium.x_points else np.inf


@lru_cache(maxsize=4)
def _without_wall(equilibrium: Equilibrium) -> Source:
    return Source(equilibrium.to_separatrix(), None, None)


@lru_cache(maxsize=4)
def _analytic(radius: float, field: float, current: float) -> Equilibrium:
    try:
        whole = Solovev(radius, field=field, current=current).equilibrium
        return replace(whole, window=whole.window._replace(z_min=-radius))  # room for the legs
    except InputError as error:
        raise InputError(error.problem, "single_null") from None


@lru_cache(maxsize=4)
def _bounded(equilibrium: Equilibrium, vessel: tuple[tuple[float, ...], ...] | None) -> Source:
    if "psi" in equilibrium.stored and is_flat_outside(equilibrium.stored["psi"]):
        problem = "has no X-point and no flux outside the plasma. Give a free-boundary equilibrium"
        raise InputError(problem, "single_null.file")
    wall = simple_outline(np.array(vessel)) if vessel else limiter_of(equilibrium)
    if wall is not None and not polygon.encloses(wall, np.array([equilibrium.axis]))[0]:
        wall = None
    if vessel and wall is None:
        r, z = equilibrium.axis
        problem = f"must enclose the magnetic axis, at R = {r:.3f} m and Z = {z:.3f} m"
        raise InputError(f"{problem}. List [R, Z] in m, in order round it", "single_null.vessel")
    null = _null_level(equilibrium)
    touch, contact = (np.inf, None) if wall is None else _contact(equilibrium, wall)
    if min(null, touch) > FURTHEST_BOUNDARY:
        nearest = f"The wall begins at psi_n = {touch:.3f}" if touch < np.inf else "It has no wall"
        problem = f"has no X-point on its boundary and touches no limiter. {nearest}"
        raise InputError(f"{problem}: give one as single_null.vessel", "single_null.file")
    if null <= touch:
        return Source(equilibrium.to_separatrix(), wall, None)
    return Source(equilibrium.bounded_at(touch), wall, contact)


def _contact(equilibrium: Equilibrium, wall: Floats) -> tuple[float, Floats | None]:
    """The innermost surface that touches the wall, and where. Private regions do not count."""
    ring = polygon.subdivided(polygon.closed(wall), 1e-3 * equilibrium.boundary.minor_radius)
    levels = equilibrium.psi_n(*ring.T)
    for null in np.reshape(equilibrium.facing_x_points, (-1, 2)):
        levels[(ring - null) @ (null - equilibrium.axis) > 0] = np.nan
    dips = np.flatnonzero((levels <= np.roll(levels, 1)) & (levels <= np.roll(levels, -1)))
    for index in dips[np.argsort(levels[dips])]:
        if in_sight(equilibrium.flux, equilibrium.axis, Point(*ring[index])):
            return float(levels[index]), ring[index]
    return np.inf, None

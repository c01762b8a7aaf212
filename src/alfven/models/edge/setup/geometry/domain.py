"""The surfaces that bound the mesh: the user's, or as far as the wall and other X-points allow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from alfven.errors import InputError
from alfven.models.edge.keys.geometry import SingleNull
from alfven.models.edge.setup.geometry.room import (
    ROUGH,
    SMOOTH,
    Tolerance,
    open_room,
    private_room,
)
from alfven.models.edge.setup.geometry.separatrix import Separatrix, separatrix_of
from alfven.models.edge.setup.geometry.source import source_of
from alfven.numerics import polygon

ANALYTIC_WALL, ANALYTIC_PRIVATE = 1.025, 0.99
WIDTH_SHARE, WIDTH_RANGE = 0.05, (0.02, 0.04)
"""The widest default scrape-off layer at the outer midplane: in minor radii, and bounds in m."""
MARGIN = 0.9
"""The share of the room that a default takes."""
LEAST_BEYOND = {False: 1.3, True: 1.03}
"""A default meshes the second X-point if it can reach this many times as far; by whether
stopping before it would leave the layer narrow."""
BAFFLED = 0.4
"""A default goes on past a baffle that leaves it less than this share of its width."""
NARROWEST = 1e-4


@dataclass(frozen=True, eq=False)
class Domain:
    separatrix: Separatrix
    core: float
    wall: float
    landed: float
    """psi_n of the last surface that runs from target to target. Beyond it are the far rows."""
    private: list[float]
    """psi_n on the last surface of each X-point's private region."""
    plain: bool
    """Whether the mesh is strictly orthogonal, with a spacing that ignores the machine."""

    @property
    def width(self) -> float:
        """The scrape-off layer's width at the outer midplane, in m."""
        start = self.separatrix.midplane[None]
        last = self.separatrix.tracer.across(start, start, 1.0, np.array([self.wall]))
        return float(np.linalg.norm(last - start))


def domain_of(given: SingleNull) -> Domain:
    wall, private = given.wall, given.private
    if analytic := not (given.file or given.machine or given.vessel):
        wall, private = wall or ANALYTIC_WALL, private or ANALYTIC_PRIVATE
    with np.errstate(all="ignore"):
        single = separatrix_of(source_of(given), given.leg_length)
        plain = bool(single.legs and (analytic or given.leg_length))
        return _domain(single, given.core, wall, private, plain)


@lru_cache(maxsize=8)
def _domain(
    single: Separatrix, core: float, wall: float | None, private: float | None, plain: bool
) -> Domain:
    wall = wall or _default_wall(single)
    landed = _landed(single, wall)
    whole = _whole(single, landed)
    privates = []
    for index, null in enumerate(whole.nulls):
        if index:
            privates.append(null.level - _private_width(whole, index, wall))
        elif private:
            privates.append(_checked_private(whole, private))
        else:
            privates.append(_rounded(1 - _private_width(whole, index, wall)))
    return Domain(whole, core, wall, landed, privates, plain)


def _whole(single: Separatrix, landed: float) -> Separatrix:
    double = single.double
    return double if double and double.nulls[1].level < landed else single


def _default(room: Callable[[float, Tolerance], float], wanted: float, enough: float) -> float:
    """Puts up with a rough target only if that gets much nearer to `enough`."""
    width = MARGIN * room(wanted / MARGIN, SMOOTH)
    if width < enough / 2 and (rough := MARGIN * room(enough / MARGIN, ROUGH)) > 1.5 * width:
        width = rough
    return max(width, NARROWEST)


def _wanted_width(single: Separatrix) -> float:
    width = float(np.clip(WIDTH_SHARE * single.tracer.size, *WIDTH_RANGE))
    return min(single.flux_width(width), 0.5)


@lru_cache(maxsize=4)
def _default_landed(single: Separatrix) -> float:
    wanted = _wanted_width(single)
    width = _default(partial(open_room, single), wanted, wanted / 2)
    if single.double:
        gap = single.double.nulls[1].level - 1
        if width < LEAST_BEYOND[gap < BAFFLED * wanted] * gap:
            width = min(width, MARGIN * gap)
    return _rounded(1 + width)


def _far_room(single: Separatrix) -> float:
    """The width up to which rows may end on the wall: to the next X-point within the vessel."""
    tracer, landed = single.tracer, _default_landed(single)
    if tracer.wall is None or not single.legs:
        return 0.0
    inside = polygon.encloses(tracer.wall, np.array([null.point for null in tracer.nulls]))
    levels = (null.level for null, held in zip(tracer.nulls, inside, strict=True) if held)
    return MARGIN * min((level - 1 for level in levels if level > landed), default=np.inf)


def _default_wall(single: Separatrix) -> float:
    landed, width = _default_landed(single), min(_wanted_width(single), _far_room(single))
    return _rounded(1 + width) if landed - 1 < BAFFLED * width else landed


def _private_width(whole: Separatrix, index: int, wall: float) -> float:
    wanted = min(max((wall - 1) / 2, 12 * whole.finest_row), 0.3)
    return _default(partial(private_room, whole, index), wanted, 3 * whole.finest_row)


def _landed(single: Separatrix, wall: float) -> float:
    if (room := open_room(single, wall - 1, ROUGH)) >= wall - 1 or wall == _default_landed(single):
        return wall
    if _default_landed(single) < wall <= 1 + _far_room(single):
        return _default_landed(single)
    if single.tracer.wall is None:
        cause = "takes the mesh out of the flux map or beyond another X-point"
    else:
        cause = "takes flux tubes " + (
            "beyond another X-point" if single.legs else "off the limiter"
        )
    problem = (
        f"{cause}. The largest value that fits is {_rounded(1 + max(room, _far_room(single)))}"
    )
    raise InputError(problem, "single_null.wall")


def _checked_private(whole: Separatrix, private: float) -> float:
    if (room := private_room(whole, 0, 1 - private, ROUGH)) < 1 - private:
        place = "out of the flux map" if whole.tracer.wall is None else "into the wall"
        problem = f"takes flux tubes {place}. The smallest value that fits is {_rounded(1 - room)}"
        raise InputError(problem, "single_null.private")
    return private


def _rounded(level: float) -> float:
    """To five decimals, towards the separatrix."""
    return round(1 + float(np.trunc((level - 1) * 1e5 + np.sign(level - 1) * 1e-6)) / 1e5, 5)

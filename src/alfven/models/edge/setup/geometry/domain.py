"""How far the mesh reaches from the separatrix: as far as the wall and the next X-point allow."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from alfven.array_types import Flags, Floats
from alfven.errors import InputError
from alfven.models.edge.keys.geometry import SingleNull
from alfven.models.edge.setup.geometry import polygon
from alfven.models.edge.setup.geometry.polygon import arc_of, norm
from alfven.models.edge.setup.geometry.separatrix import Separatrix, separatrix_of
from alfven.models.edge.setup.geometry.source import source_of
from alfven.models.edge.setup.geometry.tracing import Course, Curve

ANALYTIC_WALL, ANALYTIC_PRIVATE = 1.025, 0.99
WIDTH_SHARE, WIDTH_RANGE = 0.05, (0.02, 0.04)
"""The widest default scrape-off layer at the outer midplane: in minor radii, and its bounds in m."""
MARGIN = 0.9
"""The share of the room that a default takes."""
PROBES = 0.6 / 1.05 ** np.arange(200)[::-1]
"""The distances in psi_n from the separatrix at which surfaces are tried."""
GRAZING, GRAZING_BY_DEFAULT = np.radians([4.0, 10.0])
"""The least poloidal angle between a row and its target."""
LEAST_BEYOND = 1.3
"""A default meshes the second X-point if it can reach this many times as far."""


@dataclass(frozen=True, eq=False)
class Domain:
    separatrix: Separatrix
    core: float
    wall: float
    private: list[float]
    """psi_n on the wall of each X-point's private region."""
    plain: bool
    """Whether the mesh is strictly orthogonal, with a spacing that ignores the machine."""


class Tube(NamedTuple):
    """The surfaces that run from the line across `start` to the target at `end`."""

    start: Floats
    end: Floats
    level: float
    sense: int


def domain_of(given: SingleNull) -> Domain:
    plain = bool(given.leg_length or not (given.file or given.vessel))
    with np.errstate(all="ignore"):
        single = separatrix_of(source_of(given), given.leg_length)
        wall, private = given.wall, given.private
        if not (given.file or given.vessel):
            wall, private = wall or ANALYTIC_WALL, private or ANALYTIC_PRIVATE
        wall = _checked_wall(single, wall) if wall else _default_wall(single)
        return _domain(single, given.core, wall, private, plain and bool(single.legs))


@lru_cache(maxsize=8)
def _domain(
    single: Separatrix, core: float, wall: float, private: float | None, plain: bool
) -> Domain:
    double = single.double
    whole = double if double and double.nulls[1].level < wall else single
    return Domain(whole, core, wall, _privates(whole, private, wall), plain)


@lru_cache(maxsize=8)
def _default_wall(single: Separatrix) -> float:
    wanted = single.flux_width(float(np.clip(WIDTH_SHARE * single.tracer.size, *WIDTH_RANGE)))
    width = MARGIN * _room(single, wanted / MARGIN, GRAZING_BY_DEFAULT)
    if single.double and width < LEAST_BEYOND * (gap := single.double.nulls[1].level - 1):
        width = min(width, MARGIN * gap)
    return _rounded(1 + max(width, 1e-4))


@lru_cache(maxsize=8)
def _checked_wall(single: Separatrix, wall: float) -> float:
    if (room := _room(single, wall - 1, GRAZING)) < wall - 1:
        if single.tracer.wall is None:
            cause = "takes the mesh out of the flux map or beyond another X-point"
        else:
            cause = "takes flux tubes out of the vessel, or off their targets"
        problem = f"{cause}. The largest value that fits is {_rounded(1 + room)}"
        raise InputError(problem, "single_null.wall")
    return wall


def _privates(whole: Separatrix, given: float | None, wall: float) -> list[float]:
    levels = []
    for index, null in enumerate(whole.nulls):
        sense, legs = whole.sense * (1 - 2 * index), whole.legs[2 * index : 2 * index + 2]
        tubes = [Tube(null.point, legs[k][-1], null.level, (2 * k - 1) * sense) for k in (0, 1)]
        if given and not index:
            if (room := _reach(whole, tubes, given - 1, GRAZING)) < 1 - given:
                cause = "takes flux tubes into the wall or out of the flux map"
                problem = f"{cause}. The smallest value that fits is {_rounded(1 - room)}"
                raise InputError(problem, "single_null.private")
            levels.append(given)
            continue
        wanted = 1 - levels[0] if index else max((wall - 1) / 2, 12 * whole.finest_row)
        room = MARGIN * _reach(whole, tubes, -wanted / MARGIN, GRAZING_BY_DEFAULT)
        levels.append(null.level - room if index else _rounded(1 - max(room, 1e-4)))
    return levels


def _rounded(level: float) -> float:
    """To five decimals, towards the separatrix."""
    return round(1 + float(np.trunc((level - 1) * 1e5 + np.sign(level - 1) * 1e-6)) / 1e5, 5)


def _room(single: Separatrix, wanted: float, grazing: float) -> float:
    """The width in psi_n that the scrape-off layer can have, up to `wanted`."""
    double = single.double
    if not double or (gap := double.nulls[1].level - 1) >= wanted:
        return _reach(single, _open_tubes(single, 1.0), wanted, grazing)
    short = 0.98 * gap
    if gap > 1e-9 and (room := _reach(single, _open_tubes(single, 1.0), short, grazing)) < short:
        return room
    beyond = _reach(double, _open_tubes(double, 1 + gap), wanted - gap, grazing)
    return wanted if beyond == wanted - gap else gap + beyond if beyond else short


def _open_tubes(whole: Separatrix, level: float) -> list[Tube]:
    """From the middle of each closed part to the targets on either side, at this level."""
    tracer, tubes = whole.tracer, []
    legs = whole.legs or whole.closed * 2
    ends = [[0, 1]] if len(whole.closed) == 1 else [[0, 2], [3, 1]]
    for line, pair in zip(whole.closed, ends, strict=True):
        middle = tracer.onto(polygon.at_arc(line, arc_of(line)[-1:] / 2), 1.0)
        points = np.vstack([middle, *(legs[leg][-1] for leg in pair)])
        if level > 1 + 1e-9:
            behind = np.array([True, pair[0] < 2, pair[1] < 2])
            points[behind] = tracer.across(points[behind], points[behind], 1, np.array([level]))[0]
        tubes += [Tube(points[0], points[1 + k], level, (2 * k - 1) * whole.sense) for k in (0, 1)]
    return tubes


def _reach(whole: Separatrix, tubes: list[Tube], wanted: float, grazing: float) -> float:
    """The largest distance in psi_n, up to that of `wanted`, within which all tubes are sound."""
    tracer, base = whole.tracer, tubes[0].level
    offsets = np.append(
        PROBES[(whole.finest_row / 4 < PROBES) & (abs(wanted) > PROBES)], abs(wanted)
    )
    levels = base + np.sign(wanted) * offsets
    starts, ends = np.array([[tube.start, tube.end] for tube in tubes]).transpose(1, 0, 2)
    lines = tracer.across(np.vstack([starts, ends]), np.vstack([ends, starts]), base, levels)
    courses = [
        Course(
            line[k],
            level,
            tube.sense,
            line[k],
            None if tracer.wall is not None else line[len(tubes) + k],
        )
        for k, tube in enumerate(tubes)
        for line, level in zip(lines, levels, strict=True)
    ]
    curves = tracer.along(courses)
    sound = np.array([curve.arrived for curve in curves]).reshape(len(tubes), -1)
    for k in range(len(tubes)):
        own = curves[k * len(levels) : (k + 1) * len(levels)]
        if tracer.wall is None:
            sound[k] &= tracer.equilibrium.window.holds(*lines[:, len(tubes) + k].T)
        else:
            sound[k] &= polygon.encloses(tracer.wall, np.nan_to_num(lines[:, k]))
        sound[k] &= _steep(whole, own, offsets, grazing)
    count = int(np.argmin(np.append(sound.all(axis=0), False)))
    return float(offsets[count - 1]) if count else 0.0


def _steep(whole: Separatrix, curves: list[Curve], offsets: Floats, grazing: float) -> Flags:
    """Whether a row that ends on each surface would meet its target at more than a grazing angle.
    It does not if the surfaces jump onto a baffle or round another X-point."""
    ends = np.array([curve.points[-1] for curve in curves])
    slopes = norm(whole.tracer.flux(ends)[1])
    inner = np.maximum(np.searchsorted(offsets, 0.8 * offsets - whole.finest_row / 2) - 1, 0)
    widths = (offsets - offsets[inner]) / np.maximum(slopes, slopes[inner])
    widths = np.maximum(widths, whole.finest_row / 2 / slopes[0])
    if not whole.legs:  # a smooth limiter is tangent to the last closed surface
        return np.asarray(norm(ends - ends[inner]) < 4 * np.sqrt(widths * whole.tracer.size))
    return np.asarray(widths > np.sin(grazing) * norm(ends - ends[inner]))

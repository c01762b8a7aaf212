"""How far from the separatrix flux tubes still run from target to target. Widths are in psi_n."""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Flags, Floats
from alfven.models.edge.setup.geometry.separatrix import SAME_LEVEL, Separatrix
from alfven.models.edge.setup.geometry.tracing import Course
from alfven.numerics import polygon
from alfven.numerics.polygon import arc_of, cross, norm

PROBES = 0.6 / 1.05 ** np.arange(200)[::-1]
"""The distances from the separatrix at which surfaces are tried."""
ROW, ROWS = 0.25, (0.06, 0.8)
"""The width of a usual row, and of the finest and coarsest, over its distance from there."""


class Tolerance(NamedTuple):
    """What a target may be like. Lengths are in minor radii."""

    grazing: float
    """The least poloidal angle between a row and its target, in degrees."""
    step: float
    """The largest step along the surfaces, such as the mouth of a pump."""
    gap: float
    """The largest jump in any direction, as when tubes pass either side of an X-point."""


SMOOTH, ROUGH = Tolerance(10.0, 0.01, 0.05), Tolerance(3.0, 0.1, 0.3)


class Tube(NamedTuple):
    """The surfaces that run from the line across `start` to the target at `end`."""

    start: Floats
    end: Floats
    sense: int


def open_room(single: Separatrix, wanted: float, tolerance: Tolerance) -> float:
    """The width that the scrape-off layer can have, up to `wanted`."""
    double = single.double
    if not double or (gap := double.nulls[1].level - 1) >= wanted:
        return _reach(single, _open_tubes(single, 1.0), 1.0, wanted, tolerance)
    room = short = 0.98 * gap
    if gap > SAME_LEVEL:
        room = _reach(single, _open_tubes(single, 1.0), 1.0, short, tolerance)
    if room < short:
        return room
    beyond = _reach(double, _open_tubes(double, 1 + gap), 1 + gap, wanted - gap, tolerance)
    return wanted if beyond == wanted - gap else gap + beyond if beyond else short


def private_room(whole: Separatrix, index: int, wanted: float, tolerance: Tolerance) -> float:
    """Likewise for the private region of an X-point."""
    null, sense = whole.nulls[index], whole.sense * (1 - 2 * index)
    tubes = [Tube(null.point, whole.legs[2 * index + k][-1], (2 * k - 1) * sense) for k in (0, 1)]
    return _reach(whole, tubes, null.level, -wanted, tolerance)


def _open_tubes(whole: Separatrix, level: float) -> list[Tube]:
    """From the middle of each closed part to the targets on either side, at this level."""
    tracer, tubes, legs = whole.tracer, [], whole.legs or whole.closed * 2
    for line, pair in zip(whole.closed, whole.legs_beside, strict=True):
        middle = tracer.onto(polygon.at_arc(line, arc_of(line)[-1:] / 2), 1.0)
        points = np.vstack([middle, *(legs[leg][-1] for leg in pair)])
        if level > 1 + SAME_LEVEL:
            behind = np.array([True, pair[0] < 2, pair[1] < 2])
            points[behind] = tracer.across(points[behind], points[behind], 1, np.array([level]))[0]
        tubes += [Tube(points[0], points[1 + k], (2 * k - 1) * whole.sense) for k in (0, 1)]
    return tubes


def _reach(
    whole: Separatrix, tubes: list[Tube], base: float, wanted: float, tolerance: Tolerance
) -> float:
    """The distance from `base`, up to that of `wanted`, within which all tubes are sound."""
    tracer, free = whole.tracer, whole.tracer.wall is not None
    least = whole.finest_row / (30 if whole.legs else 4)
    offsets = np.append(PROBES[(least < PROBES) & (abs(wanted) / 1.001 > PROBES)], abs(wanted))
    levels = base + np.sign(wanted) * offsets
    starts, ends = np.array([[tube.start, tube.end] for tube in tubes]).transpose(1, 0, 2)
    lines = tracer.across(np.vstack([starts, ends]), np.vstack([ends, starts]), base, levels)
    firsts, lasts = np.split(lines.transpose(1, 0, 2), 2)
    curves = tracer.along(
        [
            Course(start, level, tube.sense, start, None if free else goal)
            for tube, first, last in zip(tubes, firsts, lasts, strict=True)
            for start, goal, level in zip(first, last, levels, strict=True)
        ]
    )
    sound = np.reshape([curve.arrived for curve in curves], firsts.shape[:2]).all(axis=0)
    landings = np.reshape([curve.points[-1] for curve in curves], firsts.shape)
    for first, landing in zip(firsts, landings, strict=True):
        sound &= tracer.equilibrium.window.holds(*landing.T)
        sound &= _lands_well(whole, landing, offsets * np.sign(wanted), tolerance)
        if tracer.wall is not None:
            sound &= polygon.encloses(tracer.wall, np.nan_to_num(first))
    count = int(np.argmin(np.append(sound, False)))
    return float(offsets[count - 1]) if count else 0.0


def _lands_well(whole: Separatrix, ends: Floats, offsets: Floats, tolerance: Tolerance) -> Flags:
    """Whether each surface lands beside the last, and a row that ends on it would not graze its
    target. Neither holds where the surfaces jump onto a baffle."""
    size, gradients = whole.tracer.size, whole.tracer.flux(ends)[1]
    normals, distances = gradients / norm(gradients)[:, None], abs(offsets)
    before = np.maximum(np.arange(len(ends)) - 1, 0)
    fine = norm(ends - ends[before]) < tolerance.gap * size
    if not whole.legs:  # a smooth limiter is tangent to the last closed surface
        return np.asarray(fine)
    # A face that spans a step must not lie behind either surface, or its cell is not convex.
    rises = ((ends[:, None] - ends) * gradients[:, None]).sum(axis=2) * np.sign(offsets[0])
    widths = (distances[:, None] - distances) / np.maximum(distances, whole.finest_row)[:, None]
    rows = (widths > ROWS[0]) & (widths < ROWS[1])
    fine &= ~(rows & (np.minimum(rises, -rises.T) <= 0)).any(axis=1)
    row = np.searchsorted(distances, (1 - ROW) * distances - whole.finest_row / 2)
    for inner, grazing in ((before, tolerance.grazing / 3), (row, tolerance.grazing)):
        chords, normal = ends - ends[inner], normals + normals[inner]
        across = (chords * normal).sum(axis=1) / norm(normal) * np.sign(offsets)
        along = abs(cross(chords, normal)) / norm(normal)
        fine &= along - tolerance.step * size < np.maximum(across, 0) / np.tan(np.radians(grazing))
    return np.asarray(fine)

"""The branches of the separatrix, from which the mesh is swept."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.errors import InputError
from alfven.models.edge.setup.geometry.source import Source
from alfven.models.edge.setup.geometry.tracing import Course, Null, Tracer
from alfven.numerics import polygon
from alfven.numerics.polygon import arc_of, cross, norm
from alfven.tokamak import Equilibrium

USUAL_LEG = 0.4
"""The length of a leg that ends on no wall, in minor radii."""
SNOWFLAKE_DISTANCE, SNOWFLAKE_FLUX = 0.6, 0.02
"""Two X-points within this many minor radii and this much psi_n make a snowflake."""
SAME_LEVEL = 1e-9
CONNECTED = 0.3
"""Two separatrices that are closer than this share of the finest row count as one."""


@dataclass(frozen=True, eq=False)
class Separatrix:
    """Legs run from their X-point to their target, and the closed parts from inner to outer."""

    tracer: Tracer
    sense: int
    """1 if the flux rises to the left of x."""
    closed: list[Floats]
    """The last closed surface: whole, or on either side of a double null."""
    legs: list[Floats]
    """Inner and outer, and then those of a second X-point."""
    nulls: list[Null]
    notes: tuple[str, ...] = ()

    @property
    def legs_beside(self) -> list[tuple[int, int]]:
        """The legs at the start and at the end of each closed part."""
        return [(0, 1)] if len(self.closed) == 1 else [(0, 2), (3, 1)]

    @property
    def midplane(self) -> Floats:
        """The outermost point of the last closed surface."""
        return _midplane(self.tracer.equilibrium)

    @property
    def heat_flux_width(self) -> float:
        return _heat_flux_width(self.tracer.equilibrium)

    def flux_width(self, width: float) -> float:
        """A width at the outer midplane, from m to psi_n."""
        return width * float(norm(self.tracer.flux(self.midplane[None])[1])[0])

    @cached_property
    def finest_row(self) -> float:
        return _finest_row(self.tracer.equilibrium)

    @cached_property
    def double(self) -> "Separatrix | None":
        """The same with the X-point at the plasma's other end, if the vessel holds one."""
        tracer = self.tracer
        if not self.nulls or not (second := _opposite(tracer)):
            return None
        sides = _sides(tracer, second, self.sense)
        length = None if tracer.wall is not None else float(arc_of(self.legs[0])[-1])
        legs = _legs(tracer, second, -self.sense, length, shorten=True)
        if not (legs and sides):
            return None
        return replace(self, closed=sides, legs=self.legs + legs, nulls=[self.nulls[0], second])


def _sides(tracer: Tracer, second: Null, sense: int) -> list[Floats]:
    """The inner and the outer side of the separatrix, which meet in front of a second X-point."""
    first, join = tracer.nulls[0], second.point
    if second.level > first.level + SAME_LEVEL:
        axis, level = np.array([tracer.equilibrium.axis]), np.array([first.level])
        join = tracer.across(join[None], axis, second.level, level)[0, 0]
    inner, outer = tracer.along(
        [Course(first.point, first.level, -k * sense, first.branch(1, k), join) for k in (-1, 1)]
    )
    return [inner.points, outer.points[::-1]] if inner.arrived and outer.arrived else []


def _midplane(equilibrium: Equilibrium) -> Floats:
    edge = equilibrium.boundary
    return np.array([edge.r.max(), edge.z[edge.r.argmax()]])


def _heat_flux_width(equilibrium: Equilibrium) -> float:
    """0.63 mm / B_pol^1.19 (Eich et al., Nucl. Fusion 53, 093031), with the mean field."""
    edge = equilibrium.boundary
    around = arc_of(polygon.closed(np.column_stack([edge.r, edge.z])))[-1]
    return float(0.63e-3 * (mu_0 * abs(equilibrium.current) / around) ** -1.19)


def _finest_row(equilibrium: Equilibrium) -> float:
    """The width in psi_n that a row beside the separatrix should have: half the heat flux's."""
    least = 4e-4 * equilibrium.boundary.minor_radius
    width = min(max(_heat_flux_width(equilibrium) / 2, least), 1e-3)
    return float(width * norm(equilibrium.normalised(*_midplane(equilibrium))[1:]))


def separatrix_of(source: Source, leg_length: float | None) -> Separatrix:
    wall, contact = (None if one is None else tuple(one.ravel()) for one in source[1:])
    return _separatrix(source.equilibrium, wall, contact, leg_length)


@lru_cache(maxsize=4)
def _separatrix(
    equilibrium: Equilibrium,
    outline: tuple[float, ...] | None,
    contact: tuple[float, ...] | None,
    leg_length: float | None,
) -> Separatrix:
    tracer = Tracer(equilibrium, None if outline is None else np.reshape(outline, (-1, 2)))
    if contact:
        start = np.array(contact)
        ring = _ring(tracer, Course(start, 1.0, 1, start, start))
        return Separatrix(tracer, 1, [ring], [], [])
    _refuse_snowflake(tracer)
    tracer = _connected(tracer)
    null = tracer.nulls[0]
    notes: tuple[str, ...] = ()
    sense = -int(np.sign(cross(*null.axes)))
    if (second := _opposite(tracer)) and (sides := _sides(tracer, second, sense)):
        ring = np.vstack([sides[0], sides[1][1:]])
    else:
        ring = _ring(tracer, Course(null.point, null.level, sense, null.branch(1, -1), null.point))
    legs = _legs(tracer, null, sense, leg_length, shorten=False) if outline or leg_length else []
    if leg_length and not legs:
        problem = "takes a leg out of the flux map, so shorten leg_length"
        raise InputError(problem, "single_null.leg_length")
    if not legs:
        tracer = Tracer(tracer.equilibrium, None)
        null = tracer.nulls[0]
        legs = _legs(tracer, null, sense, USUAL_LEG * tracer.size, shorten=True)
        if equilibrium.stored or outline:
            notes = (_no_wall(bool(outline), legs),)
    return Separatrix(tracer, sense, [ring], legs, [null], notes)


def _no_wall(has_outline: bool, legs: list[Floats]) -> str:
    cause = "the wall lies beyond the flux map" if has_outline else "the file has no usable limiter"
    inner, outer = (arc_of(leg)[-1] for leg in legs)
    return (
        f"{cause}, so the legs end {inner:.3g} m and {outer:.3g} m from the X-point, on targets "
        "normal to the flux surfaces. Give the wall as single_null.vessel"
    )


def _ring(tracer: Tracer, course: Course) -> Floats:
    (ring,) = tracer.along([course], through_wall=True)
    if not ring.arrived:
        problem = "has a boundary that does not close within its map, as a fixed-boundary file may"
        raise InputError(f"{problem}. Give a free-boundary equilibrium", "single_null.file")
    return ring.points


def _legs(
    tracer: Tracer, null: Null, sense: int, length: float | None, shorten: bool
) -> list[Floats]:
    """An X-point's inner and outer leg, up to the wall or of a given length; or else none."""
    curves = tracer.along(
        [Course(null.point, null.level, side * sense, null.branch(-1, side)) for side in (-1, 1)]
    )
    if length is None:
        return [curve.points for curve in curves] * all(curve.arrived for curve in curves)
    legs = []
    for curve in curves:
        room = arc_of(curve.points)[-2]
        if room < length and not shorten:
            return []
        leg = polygon.up_to(curve.points, min(length, 0.6 * room) if shorten else length)
        legs.append(np.vstack([leg[:-1], tracer.onto(leg[-1:], null.level)]))
    return legs


def _in_vessel(tracer: Tracer) -> list[Null]:
    """The other X-points that the wall does not hide."""
    wall = tracer.wall
    return [n for n in tracer.nulls[1:] if wall is None or polygon.encloses(wall, n.point[None])[0]]


def _opposite(tracer: Tracer) -> Null | None:
    """The innermost X-point in the vessel that faces the plasma from its other end."""
    equilibrium, first = tracer.equilibrium, tracer.nulls[0]
    height = first.point[1] - equilibrium.axis.z
    found = [
        null
        for null in _in_vessel(tracer)
        if tuple(null.point) in equilibrium.facing_x_points
        and (null.point[1] - equilibrium.axis.z) / height < -0.5
    ]
    return min(found, key=lambda null: null.level, default=None)


def _refuse_snowflake(tracer: Tracer) -> None:
    first = tracer.nulls[0]
    for other in _in_vessel(tracer):
        distance, apart = norm(other.point - first.point), abs(other.level - first.level)
        if distance < SNOWFLAKE_DISTANCE * tracer.size and apart < SNOWFLAKE_FLUX:
            problem = f"is a snowflake: two X-points lie {distance:.2g} m and {apart:.2g} in psi_n"
            cure = "Only single nulls, double nulls and limited plasmas can be meshed"
            raise InputError(f"{problem} apart. {cure}", "single_null.file")


def _connected(tracer: Tracer) -> Tracer:
    """Puts a second X-point on the separatrix if no row would fit between, by a slight Gaussian
    dent in the flux round it."""
    equilibrium, first, second = tracer.equilibrium, tracer.nulls[0], _opposite(tracer)
    if not second or second.level - first.level > CONNECTED * _finest_row(equilibrium):
        return tracer
    depth = (second.level - first.level) * (equilibrium.psi_boundary - equilibrium.psi_axis)
    (r_null, z_null), width = second.point, norm(second.point - first.point) / 6

    def flux(r: Floats, z: Floats) -> Floats:
        x, y = (r - r_null) / width, (z - z_null) / width
        dent = depth * np.exp(-(x**2) - y**2)
        slopes = -2 * dent / width * np.array([x, y])
        return np.asarray(equilibrium.flux(r, z) - np.array([dent, *slopes]))

    return Tracer(replace(equilibrium, flux=flux), tracer.wall)

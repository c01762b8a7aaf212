"""Lines along and across the flux surfaces. Points are [point, axis], and levels are psi_n."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alfven.array_types import Flags, Floats
from alfven.numerics import polygon
from alfven.numerics.polygon import cross, norm
from alfven.tokamak import Equilibrium

SUBSTEPS = 48
"""The steps of a line along grad psi."""
LONGEST_STEP, SHORTEST_STEP, TURN = 0.03, 1e-3, 0.03
"""A step along a surface, in minor radii, and the angle through which it may turn."""
LONGEST_SURFACE, MOST_STEPS = 20, 3000
"""The length in minor radii, and the steps, after which a surface is given up."""


@dataclass(frozen=True, eq=False)
class Null:
    """An X-point. Near it psi_n = level + sum(curvatures * (axes @ offset)**2) / 2."""

    point: Floats
    level: float
    curvatures: Floats
    axes: Floats
    """Unit vectors towards the core, where the flux falls, and outboard, where it rises."""

    def branch(self, to_core: int, outboard: int) -> Floats:
        """The direction of the branch of the separatrix that has these signs along `axes`."""
        heading = (np.sqrt(abs(self.curvatures[::-1])) * [to_core, outboard]) @ self.axes
        return np.asarray(heading / norm(heading))


class Course(NamedTuple):
    """A surface to be traced. With `sense` = 1 the flux rises to its left."""

    start: Floats
    level: float
    sense: int
    hint: Floats
    """Its direction roughly, which tells the branch if it starts on an X-point."""
    goal: Floats | None = None
    """Where it ends. Without a goal it ends on the wall."""


class Curve(NamedTuple):
    points: Floats
    beyond: Floats
    """The same points, and those that follow behind the wall."""
    arrived: bool
    """Whether it got to its goal without meeting the wall, or to the wall if it has no goal."""


class Tracer:
    def __init__(self, equilibrium: Equilibrium, wall: Floats | None) -> None:
        self.equilibrium, self.wall = equilibrium, wall
        self.size = equilibrium.boundary.minor_radius
        self.nulls = [self._null(np.array(point)) for point in equilibrium.x_points]
        self._saddles = np.reshape(equilibrium.x_points, (-1, 2))
        if wall is not None:
            ring = polygon.subdivided(polygon.closed(wall), LONGEST_STEP * self.size)
            self._pieces = polygon.segments(ring)

    def _null(self, point: Floats) -> Null:
        steps = 1e-4 * self.size * np.eye(2)
        hessian = (self.flux(point + steps)[1] - self.flux(point - steps)[1]) / (2 * steps[0, 0])
        curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
        signs = np.sign([axes[:, 0] @ (np.array(self.equilibrium.axis) - point), axes[0, 1]])
        return Null(point, float(self.flux(point[None])[0][0]), curvatures, (axes * signs).T)

    def flux(self, points: Floats) -> tuple[Floats, Floats]:
        """psi_n and its gradient."""
        values = self.equilibrium.normalised(*points.T)
        return values[0], values[1:].T

    def onto(self, points: Floats, level: Floats | float) -> Floats:
        """The nearest points on a surface, by Newton's method."""
        for turn in range(8):
            value, gradient = self.flux(points)
            points = points + gradient * ((level - value) / (gradient**2).sum(axis=1))[:, None]
            if turn and not (abs(level - value) > 1e-6).any():
                break
        return points

    def across(self, starts: Floats, towards: Floats, base: float, levels: Floats) -> Floats:
        """Lines along grad psi from the level `base`, as [level, line, axis]. One that starts on
        an X-point leaves it between two branches, on the side of its point in `towards`.

        The variable is s = sqrt(share of the flux), in which those lines are smooth too.
        """
        reach = levels[-1] - base
        ends, rising = np.sqrt((levels - base) / reach), int(reach > 0)
        s, points = ends[0] / 50, starts.copy()
        for null in self.nulls:
            here, axis = (starts == null.point).all(axis=1), null.axes[rising]
            offset = s * np.sqrt(2 * reach / null.curvatures[rising])
            points[here] += np.outer(np.sign((towards - starts)[here] @ axis), offset * axis)
        points = self.onto(points, base + reach * s**2)

        def slope(where: Floats, at: float) -> Floats:
            gradient = self.flux(where)[1]
            return np.asarray(gradient * (2 * at * reach / (gradient**2).sum(axis=1))[:, None])

        lines = []
        for end, level in zip(ends, levels, strict=True):
            count = int(np.ceil(SUBSTEPS * (end - s)))
            h = (end - s) / count
            for at in s + h * np.arange(count):
                points = points + h * slope(points + h / 2 * slope(points, at), at + h / 2)
            s, points = end, self.onto(points, level)
            lines.append(points)
        return np.array(lines)

    def along(self, courses: Sequence[Course], through_wall: bool = False) -> list[Curve]:
        """Traces surfaces, all at once."""
        paths, counts, at_goal = self._march(courses)
        lines = [paths[:count, index] for index, count in enumerate(counts)]
        hits = {} if self.wall is None or through_wall else self._hits(lines, courses)
        curves = []
        for index, (line, course) in enumerate(zip(lines, courses, strict=True)):
            if index in hits:
                count, point = hits[index]
                curves.append(Curve(np.vstack([line[:count], point]), line, course.goal is None))
            else:
                curves.append(Curve(line, line, bool(at_goal[index])))
        return curves

    def _heading(self, course: Course) -> Floats:
        for null in self.nulls:
            if (course.start == null.point).all():
                turn = course.sense * int(np.sign(cross(*null.axes)))
                heading = null.branch(1, turn)
                return np.asarray(heading * np.sign(heading @ course.hint))
        gradient = self.flux(course.start[None])[1][0]
        return np.asarray(course.sense * gradient[::-1] * [1, -1] / norm(gradient))

    def _march(self, courses: Sequence[Course]) -> tuple[Floats, list[int], Flags]:
        """Steps along the tangent and back onto the surface: the paths as [step, course, axis],
        their counts of points, and whether they got to their goals."""
        points = np.array([course.start for course in courses])
        goals = np.array([[np.inf] * 2 if c.goal is None else c.goal for c in courses])
        levels, senses = np.array([(course.level, course.sense) for course in courses]).T
        headings = np.array([self._heading(course) for course in courses])
        shortest, longest = SHORTEST_STEP * self.size, LONGEST_STEP * self.size
        steps, lengths = np.full(len(points), shortest), np.zeros(len(points))
        counts, at_goal = np.ones(len(points), int), np.zeros(len(points), bool)
        low, high = np.reshape(self.equilibrium.window, (2, 2)).T
        if self.wall is not None:
            low = np.maximum(low, self.wall.min(axis=0) - 0.2 * self.size)
            high = np.minimum(high, self.wall.max(axis=0) + 0.2 * self.size)
        paths, live = [points.copy()], np.flatnonzero(np.isfinite(headings).all(axis=1))
        while len(live) and len(paths) < MOST_STEPS:
            here, heading = points[live], headings[live]
            to_saddle = norm(here[:, None] - self._saddles).min(axis=1, initial=np.inf)
            step = np.clip(np.minimum(steps[live], 0.15 * to_saddle), shortest, longest)
            ahead = here + step[:, None] * heading
            value, gradient = self.flux(ahead)
            slope = norm(gradient)
            ahead += gradient * ((levels[live] - value) / slope**2)[:, None]
            tangent = gradient[:, ::-1] * [1, -1] * (senses[live] / slope)[:, None]
            to_goal = goals[live] - here
            done = (norm(to_goal) < 1.5 * step) & ((to_goal * heading).sum(axis=1) > 0)
            ahead[done] = goals[live[done]]
            sound = done | (norm(ahead - here) < 2 * step)
            points[live[sound]], headings[live] = ahead[sound], tangent
            steps[live] = step * np.minimum(TURN / abs(cross(heading, tangent)), 1.5)
            lengths[live] += step
            counts[live] += sound
            at_goal[live] = done
            paths.append(points.copy())
            within = ((ahead > low) & (ahead < high)).all(axis=1)
            live = live[sound & within & ~done & (lengths[live] < LONGEST_SURFACE * self.size)]
        return np.array(paths), counts.tolist(), at_goal

    def _hits(
        self, lines: Sequence[Floats], courses: Sequence[Course]
    ) -> dict[int, tuple[int, Floats]]:
        """For the lines that meet the wall, the count of their points before it, and the place."""
        edges = np.concatenate([polygon.segments(line) for line in lines])
        if not len(edges):
            return {}
        firsts = np.cumsum([0, *(len(line) - 1 for line in lines)])
        edge, piece, share = polygon.crossings(edges, self._pieces)
        order = np.argsort(edge + share)
        owners, first = np.unique(np.searchsorted(firsts, edge[order], "right") - 1, True)
        edge, piece, share = edge[order[first]], piece[order[first]], share[order[first]]
        points = edges[edge, 0] + share[:, None] * (edges[edge, 1] - edges[edge, 0])
        levels = np.array([courses[owner].level for owner in owners])
        start, along = self._pieces[piece, 0], self._pieces[piece, 1] - self._pieces[piece, 0]
        share = ((points - start) * along).sum(axis=1) / norm(along) ** 2
        for _ in range(4):  # from the chord to the surface, along the wall
            value, gradient = self.flux(start + share[:, None] * along)
            change = np.nan_to_num((levels - value) / (gradient * along).sum(axis=1))
            share = np.clip(share + change, -0.5, 1.5)
        points = start + share[:, None] * along
        counts = edge - firsts[owners] + 1
        return dict(zip(owners.tolist(), zip(counts.tolist(), points, strict=True), strict=True))

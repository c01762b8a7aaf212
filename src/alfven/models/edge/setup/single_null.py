"""An orthogonal mesh round an X-point: grad psi is followed from points on the separatrix."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.edge.keys.geometry import SingleNull
from alfven.models.edge.setup.mesh import Mesh, corners_of, stretched
from alfven.tokamak import Equilibrium, Solovev, read_geqdsk

LEG_POINTS, SUBSTEPS = 48, 48
FURTHEST_SEPARATRIX = 1.02
"""The largest psi_n of a file's X-point. Beyond it the plasma is limited, with no divertor."""


def equilibrium_of(given: SingleNull) -> Equilibrium:
    if given.file:
        read = read_geqdsk(given.file, given.cocos)
        near = read.x_points and read.psi_n(*read.x_points[0]) < FURTHEST_SEPARATRIX
        return read.to_separatrix() if near else read
    return _analytic(given.major_radius, given.toroidal_field, given.current)


@lru_cache(maxsize=4)
def _analytic(radius: float, field: float, current: float) -> Equilibrium:
    try:
        whole = Solovev(radius, field=field, current=current).equilibrium
        return replace(whole, window=whole.window._replace(z_min=-radius))  # room for the legs
    except InputError as error:
        raise InputError(error.problem, "single_null") from None


class _Tracer:
    """Follows the separatrix and grad psi. Points are [point, axis]."""

    def __init__(self, equilibrium: Equilibrium) -> None:
        if not equilibrium.x_points or abs(equilibrium.psi_n(*equilibrium.x_points[0]) - 1) > 2e-3:
            raise InputError("has no X-point on its boundary, so no divertor", "single_null.file")
        self.equilibrium, self.null = equilibrium, np.array(equilibrium.x_points[0])
        self.size = equilibrium.boundary.minor_radius
        self.level = float(equilibrium.psi_n(*self.null))
        steps = 1e-4 * self.size * np.eye(2)
        hessian = (self.flux(self.null + steps)[1] - self.flux(self.null - steps)[1]) / (
            2 * steps[0, 0]
        )
        self.curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
        self.to_core = axes[:, 0] * np.sign(axes[:, 0] @ (np.array(equilibrium.axis) - self.null))
        self.outboard = axes[:, 1] * np.sign(axes[0, 1])

    def flux(self, points: Floats) -> tuple[Floats, Floats]:
        values = self.equilibrium.normalised(*points.T)
        return values[0], values[1:].T

    def onto(self, points: Floats, level: Floats | float) -> Floats:
        for _ in range(2):
            value, gradient = self.flux(points)
            points = points + gradient * ((level - value) / (gradient**2).sum(axis=1))[:, None]
        return points

    def branches(self, length: float) -> list[Floats]:
        """The inner leg from its target, the closed part from its inner side, and the outer leg."""
        along, across = np.sqrt(abs(self.curvatures[::-1]))
        heading = -along * self.to_core + np.outer([-1, 1], across * self.outboard)
        legs = [np.array([self.null] * 2)]
        for _ in range(LEG_POINTS):
            heading *= length / LEG_POINTS / np.linalg.norm(heading, axis=1, keepdims=True)
            legs.append(self.onto(legs[-1] + heading, self.level))
            heading = legs[-1] - legs[-2]
        surface = self.equilibrium.boundary
        ring = np.vstack([self.null, np.column_stack([surface.r, surface.z])[3:-2], self.null])
        inner, outer = np.swapaxes(legs, 0, 1)
        return [inner[::-1], ring[:: 1 if (ring[1] - ring[-2]) @ self.outboard < 0 else -1], outer]

    def spaced(self, branch: Floats, shares: Floats) -> Floats:
        arc = np.append(0, np.cumsum(np.linalg.norm(np.diff(branch, axis=0), axis=1)))
        points = np.column_stack([np.interp(shares * arc[-1], arc, axis) for axis in branch.T])
        free = (points != self.null).any(axis=1) & (
            np.linalg.norm(points - self.null, axis=1) > 1e-9
        )
        points[free] = self.onto(points[free], self.level)
        points[~free] = self.null
        return points

    def follow(self, starts: Floats, bisectors: Floats, reach: Floats, rows: int) -> Floats:
        """Lines along grad psi as [row, point, axis], up to psi_n = level + reach. They leave the
        X-point on `bisectors`.

        The variable is s = sqrt(share of the reach), in which those lines are smooth too.
        """
        even = np.linspace(0, 1, rows + 1)
        ends = np.sqrt(even * (0.35 + 0.65 * even))
        s, at_null = ends[1] / 50, (starts == self.null).all(axis=1)
        offset = s * np.sqrt(2 * reach / np.where(reach < 0, *self.curvatures))
        points = self.onto(
            starts + (at_null * offset)[:, None] * bisectors, self.level + reach * s**2
        )

        def slope(where: Floats, at: float) -> Floats:
            gradient = self.flux(where)[1]
            return np.asarray(gradient * (2 * at * reach / (gradient**2).sum(axis=1))[:, None])

        nodes = [starts]
        for end in ends[1:]:
            count = int(np.ceil(SUBSTEPS * (end - s)))
            h = (end - s) / count
            for at in s + h * np.arange(count):
                points = points + h * slope(points + h / 2 * slope(points, at), at + h / 2)
            s, points = end, self.onto(points, self.level + reach * end**2)
            nodes.append(points)
        return np.array(nodes)


def single_null_mesh(given: SingleNull, nx: int, ny: int, stretch: float) -> Mesh:
    equilibrium = equilibrium_of(given)
    tracer, leg = _Tracer(equilibrium), nx // 4
    for point in equilibrium.facing_x_points[1:]:
        if 1 < (second := float(equilibrium.psi_n(*point))) < given.wall:
            problem = f"lies beyond a second X-point at psi_n = {second:.4f}. Stay below that"
            raise InputError(problem, "single_null.wall")
    even, outer = np.linspace(0, 1, nx - 2 * leg + 1), stretched(leg, stretch)
    shares = 1 - outer[::-1], even - np.sin(2 * np.pi * even) / (4 * np.pi), outer
    with np.errstate(all="ignore"):
        branches = tracer.branches(given.leg_length or 0.4 * tracer.size)
        starts = np.vstack([tracer.spaced(*pair) for pair in zip(branches, shares, strict=True)])
        index = np.arange(nx + 3)
        main = (index > leg) & (index < nx - leg + 2)
        reach = np.where(main, given.core, given.private) - 1
        inward = tracer.follow(starts, np.outer(2 * main - 1, tracer.to_core), reach, ny // 2)
        bisectors = np.outer(np.sign(index - nx / 2), tracer.outboard)
        outward = tracer.follow(starts, bisectors, np.full(nx + 3, given.wall - 1), ny - ny // 2)
    nodes = np.concatenate([inward[::-1], outward[1:]])
    corners = np.delete(corners_of(nodes), [leg, nx - leg + 1], axis=1)
    _refuse_bad_cells(corners, equilibrium, leg)

    def pitch(ends: Floats, areas: Floats) -> Floats:
        """The field's pitch on the faces, such that each row is an exact flux tube."""
        flux = abs(np.diff(equilibrium.psi(ends[..., 0], ends[..., 1]))[:, 0])
        field = np.linalg.norm(equilibrium.field(*ends.mean(axis=1).T), axis=0)
        return np.asarray(np.minimum(2 * np.pi * flux / (field * areas), 1))

    return Mesh(corners, leg, pitch)


def _refuse_bad_cells(corners: Floats, equilibrium: Equilibrium, leg: int) -> None:
    ring = corners[:, :, [0, 1, 3, 2]]
    edges = np.roll(ring, -1, axis=2) - ring
    with np.errstate(invalid="ignore"):
        turns = np.linalg.det(np.stack([edges, np.roll(edges, -1, axis=2)], axis=-1))
    inside = equilibrium.window.holds(ring[..., 0], ring[..., 1])
    convex = turns * np.sign(np.nanmedian(turns)) > 0
    for fine, fault in ((inside, "leaves the flux map"), (convex, "is folded")):
        if not fine.all():
            (ny, nx), (row, column, _) = corners.shape[:2], np.argwhere(~fine)[0]
            in_leg = bool(min(column, nx - 1 - column) < leg)
            key = "wall" if row >= ny // 2 else "private" if in_leg else "core"
            cure = f"Move single_null.{key} nearer to 1" + ", or shorten leg_length" * in_leg
            raise InputError(
                f"the cell in column {column} and row {row} {fault}. {cure}", "single_null"
            )

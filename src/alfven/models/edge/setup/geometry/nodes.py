"""Puts nodes on the separatrix, sweeps them to both sides, and joins the parts into a mesh.

A part is a leg or half of a closed piece of the separatrix. Its nodes are [surface, node, axis],
and run from the X-point to the target, or from the middle of the piece to its end.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.edge.keys.geometry import SingleNull
from alfven.models.edge.setup.geometry import spacing, sweep
from alfven.models.edge.setup.geometry.baffles import within_wall
from alfven.models.edge.setup.geometry.domain import Domain, domain_of
from alfven.models.edge.setup.geometry.sweep import Strip
from alfven.models.edge.setup.geometry.tracing import Tracer
from alfven.models.edge.setup.geometry.wall import fitted_to
from alfven.models.edge.setup.mesh import Kind, Mesh, corners_of
from alfven.models.edge.setup.topology import Topology
from alfven.numerics import polygon

LEGS = {1: {}, 3: {0: 0, 2: 1}, 6: {0: 0, 2: 2, 3: 3, 5: 1}}
"""By the count of blocks of columns, which block is which of the separatrix's legs."""
OPEN = {1: [[0], [1]], 3: [[1, 0], [2, 3]], 6: [[1, 0], [2, 3], [5, 4], [6, 7]]}
"""The parts that the scrape-off layer runs through, from upstream to each target."""
BETWEEN = [[2, 1, 0], [5, 6, 7]]
"""Likewise between two separatrices, from the second X-point."""


def tokamak_mesh(given: SingleNull, nx: int, ny: int, stretch: float) -> Mesh:
    domain = domain_of(given)
    tracer, topology = domain.separatrix.tracer, spacing.topology_of(domain, nx, ny)
    equilibrium, corners = tracer.equilibrium, _corners(domain, topology, ny, stretch).copy()

    def pitch(ends: Floats, areas: Floats) -> Floats:
        """The field's pitch on the faces, such that each row is an exact flux tube."""
        flux = abs(np.diff(equilibrium.psi(ends[..., 0], ends[..., 1]))[:, 0])
        field = np.linalg.norm(equilibrium.field(*ends.mean(axis=1).T), axis=0)
        return np.asarray(np.minimum(2 * np.pi * flux / (field * areas), 1))

    landed = ny - topology.far_rows
    mesh = Mesh(corners[:landed], topology._replace(far_rows=0), pitch, equilibrium)
    if tracer.wall is not None:
        ends = (mesh.ends[faces] for faces in mesh.targets.values())
        targets = (np.vstack([own[:, 0], own[-1, 1]]) for own in ends)
        mesh.wall = fitted_to(tracer.wall, targets, _rims(mesh))
    if topology.far_rows and (wall := mesh.wall) is not None:
        present = within_wall(corners[landed:], wall, domain.separatrix, topology.closed_columns)
        corners[landed:][~present] = np.nan
        mesh = Mesh(corners, topology, pitch, equilibrium)
        mesh.wall = wall
    return mesh


def _rims(mesh: Mesh) -> Iterator[Floats]:
    """The outermost surfaces and those of the private regions, each from target to target."""
    for cell in mesh.high[mesh.cells : mesh.x_faces]:
        for side in (2, 3):
            if mesh.kind[mesh.faces[cell, side]] == Kind.WALL:
                row = [cell]
                while (east := mesh.neighbours[row[-1], 1]) >= 0:
                    row.append(east)
                ends = mesh.ends[mesh.faces[row, side]]
                yield np.vstack([ends[:, 0], ends[-1, 1]])


@lru_cache(maxsize=8)
def _corners(domain: Domain, topology: Topology, ny: int, stretch: float) -> Floats:
    with np.errstate(all="ignore"):
        parts = _Parts(domain, topology, stretch)
        parts.sweep_inwards()
        parts.sweep_outwards(ny - topology.inner_rows)
        corners = parts.corners()
        _refuse_bad_cells(corners[: ny - topology.far_rows], domain, topology)
    return corners


def _spaced(tracer: Tracer, line: Floats, shares: Floats, level: float) -> Floats:
    points = polygon.at_arc(line, shares[1:-1] * polygon.arc_of(line)[-1])
    return np.vstack([line[0], tracer.onto(points, level), line[-1]])


class _Parts:
    def __init__(self, domain: Domain, topology: Topology, stretch: float) -> None:
        self._domain, self._topology, whole = domain, topology, domain.separatrix
        self._tracer, self._sense = whole.tracer, whole.sense
        self._nodes: list[Floats] = []
        self._signs: list[int] = []
        """1 for a part that runs along x, and -1 for one that runs against it."""
        self._nulls: list[int | None] = []
        """The X-point that each leg belongs to."""
        legs, pieces = LEGS[len(topology.columns)], iter(enumerate(whole.closed))
        for block, count in enumerate(topology.columns):
            if block in legs:
                line, null = whole.legs[legs[block]], legs[block] // 2
                shares = spacing.leg_shares(domain, legs[block], count, stretch)
                self._nodes.append(_spaced(self._tracer, line, shares, self._base(null))[None])
                self._signs.append(-1 if legs[block] in (0, 3) else 1)
                self._nulls.append(null)
            else:
                index, line = next(pieces)
                shares = spacing.closed_shares(domain, index, count, stretch)
                nodes = _spaced(self._tracer, line, shares, 1.0)[None]
                self._nodes += [nodes[:, count // 2 :: -1], nodes[:, count // 2 :]]
                self._signs += [-1, 1]
                self._nulls += [None, None]

    def _base(self, null: int | None) -> float:
        return self._domain.separatrix.nulls[1].level if null else 1.0

    def _swept(self, strips: list[Strip]) -> list[Floats]:
        if self._domain.plain and len(self._domain.separatrix.nulls) == 1:
            return [sweep.orthogonal(self._tracer, strip) for strip in strips]
        return sweep.fitted(self._tracer, strips)

    def sweep_inwards(self) -> None:
        domain, strips = self._domain, []
        for nodes, sign, null in zip(self._nodes, self._signs, self._nulls, strict=True):
            rows = self._topology.second_rows if null else self._topology.inner_rows
            last = domain.core if null is None else domain.private[null]
            levels = spacing.inner_levels(domain, self._base(null), last, rows)
            strips.append(
                Strip(nodes[0], self._base(null), levels, sign * self._sense, null is not None)
            )
        self._nodes = [
            np.concatenate([swept[::-1], nodes])
            for swept, nodes in zip(self._swept(strips), self._nodes, strict=True)
        ]

    def sweep_outwards(self, rows: int) -> None:
        between = self._topology.second_rows - self._topology.inner_rows
        far = self._topology.far_rows
        levels = np.append(1.0, spacing.outer_levels(self._domain, rows, between, far))
        if between:
            second = self._domain.separatrix.nulls[1]
            axis = np.array([self._tracer.equilibrium.axis])
            cut = self._tracer.across(
                second.point[None], axis, second.level, levels[between - 1 :: -1]
            )
            self._extend(BETWEEN, levels[: between + 1], np.vstack([cut[-2::-1, 0], second.point]))
        self._extend(OPEN[len(self._topology.columns)], levels[between : rows - far + 1])
        if far:
            self._extend(OPEN[len(self._topology.columns)], levels[rows - far :], to_target=False)

    def _extend(
        self,
        chains: list[list[int]],
        levels: Floats,
        cut: Floats | None = None,
        to_target: bool = True,
    ) -> None:
        """Adds surfaces to chains of parts. Each runs the way of its last part."""
        strips, steps = [], []
        for chain in chains:
            sign = self._signs[chain[-1]]
            steps.append([sign * self._signs[part] for part in chain])
            rows = [self._nodes[p][-1, ::step] for p, step in zip(chain, steps[-1], strict=True)]
            nodes = np.vstack([rows[0][:1], *(row[1:] for row in rows)])
            sense, limited = sign * self._sense, not self._domain.separatrix.legs
            strips.append(Strip(nodes, levels[0], levels[1:], sense, to_target, cut, limited))
        upright = (sweep.orthogonal(self._tracer, strip) for strip in strips)
        for chain, ways, swept in zip(
            chains, steps, self._swept(strips) if to_target else upright, strict=True
        ):
            bounds = np.cumsum([0, *(self._nodes[part].shape[1] - 1 for part in chain)])
            for part, way, (first, last) in zip(chain, ways, pairwise(bounds), strict=True):
                added = swept[:, first : last + 1][:, ::way]
                self._nodes[part] = np.concatenate([self._nodes[part], added])

    def corners(self) -> Floats:
        parts = zip(self._nodes, self._signs, strict=True)
        return np.concatenate([corners_of(nodes[:, ::sign]) for nodes, sign in parts], axis=1)


def _refuse_bad_cells(corners: Floats, domain: Domain, topology: Topology) -> None:
    ring = corners[:, :, [0, 1, 3, 2]]
    edges = np.roll(ring, -1, axis=2) - ring
    convex = domain.separatrix.sense * polygon.cross(edges, np.roll(edges, -1, axis=2)) > 0
    inside = domain.separatrix.tracer.equilibrium.window.holds(ring[..., 0], ring[..., 1])
    for fine, fault in ((inside, "leaves the flux map"), (convex, "is folded")):
        if not fine.all():
            row, column, _ = np.argwhere(~fine)[0]
            in_leg = not topology.closed_columns[column]
            rows = topology.second_rows if in_leg else topology.inner_rows
            key = "wall" if row >= rows else "private" if in_leg else "core"
            cure = f"Raise grid.nx, or move single_null.{key} nearer to 1"
            cure += ", or shorten leg_length" * (in_leg and domain.plain)
            problem = f"the cell in column {column} and row {row} {fault}"
            raise InputError(f"{problem}. {cure}", "single_null")

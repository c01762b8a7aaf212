"""A rank's part of the mesh. Local indices count from the first point of its halo."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from alfven.array_types import Indices
from alfven.models.full_wave.setup.mesh import Mesh
from alfven.models.full_wave.setup.problem import Plan
from alfven.parallel.grid import Extent, blocks, possible_layouts
from alfven.parallel.subdomain import AXES, Cuts, even_cuts

Box = Sequence[range]
"""A box's ranges of indices along x, y and z."""

MEMBERS = "members"
DEPTHS = {1: 32, 2: 8, 3: 8}
BLOCK_CELLS = 1 << 15
"""The cells that Python works on at a time, so that it needs little memory."""
SHORT_ROW_COST = 2.0


def overlap(a: Box, b: Box) -> Box:
    return [range(max(p.start, q.start), min(p.stop, q.stop)) for p, q in zip(a, b, strict=True)]


def within(inner: Box, outer: Box) -> tuple[slice, ...]:
    """The index of one box in an array [z, y, x] over another."""
    pairs = zip(inner[::-1], outer[::-1], strict=True)
    return tuple(slice(a.start - b.start, a.stop - b.start) for a, b in pairs)


def shape_of(box: Box) -> list[int]:
    return [len(along) for along in box[::-1]]


def in_blocks(box: Box, most: int = BLOCK_CELLS) -> Iterator[Box]:
    for offset, shape in blocks(shape_of(box), most):
        yield [along[o : o + n] for along, o, n in zip(box, offset[::-1], shape[::-1], strict=True)]


def depth_for(plan: Plan, layout: Mapping[str, int]) -> int:
    """Steps in a pass. A halo is one point deeper, and must come from the next rank alone."""
    wanted = plan.case.numerics.depth
    depth = wanted or DEPTHS[plan.mesh.dimensions]
    for axis, parts in zip(plan.mesh.axes, layout.values(), strict=False):
        if axis.used and (parts > 1 or axis.periodic):
            own = axis.points // parts  # by default, halos add a quarter to it at most
            depth = min(depth, own - 1 if wanted else max(own // 8, 1))
    return depth


def cuts_for(plan: Plan, layout: Mapping[str, int]) -> Cuts:
    return even_cuts([axis.points for axis in plan.mesh.axes], [layout[axis] for axis in AXES])


def choose_layout(plan: Plan, ranks: int) -> dict[str, int]:
    points = [axis.points for axis in plan.mesh.axes]

    def cost(layout: dict[str, int]) -> float:
        halo = DEPTHS[plan.mesh.dimensions] * np.array([SHORT_ROW_COST, 1.01, 1])
        parts = np.array([layout[axis] for axis in AXES])
        return float(np.prod(np.ceil(points / parts) + halo * np.minimum(parts - 1, 2)))

    most = {name: max(count // 2, 1) for name, count in zip(AXES, points, strict=True)}
    wanted = plan.case.parallel.ranks
    if set(wanted) == {MEMBERS} and ranks % plan.groups == 0:
        wanted = min(possible_layouts(ranks // plan.groups, most, {}), key=cost) | wanted
    most[MEMBERS] = plan.members if MEMBERS in wanted else 1
    return min(possible_layouts(ranks, most, wanted), key=cost)


class Part:
    def __init__(self, plan: Plan, layout: Mapping[str, int], place: Sequence[int]) -> None:
        self.mesh: Mesh = plan.mesh
        self.depth = depth_for(plan, layout)
        self.cuts = cuts_for(plan, layout)
        self.starts: list[int] = []
        """The global index of the local 0. It is negative in a periodic image."""
        self.cells: list[range] = []
        self.owned: list[range] = []
        for axis, name, part in zip(self.mesh.axes, AXES, place, strict=True):
            parts = layout[name]
            extent, halo = Extent.share(axis.points, parts, part), (self.depth + 1) * axis.used
            low = halo * (axis.periodic or part > 0)
            high = halo * (axis.periodic or part < parts - 1)
            self.starts.append(extent.first - low)
            self.cells.append(range(low + extent.count + high))
            self.owned.append(range(low, low + extent.count))

    def indices(self, box: Box) -> list[Indices]:
        """The global indices of local points."""
        axes = zip(box, self.starts, self.mesh.axes, strict=True)
        return [(np.arange(a.start, a.stop) + start) % axis.points for a, start, axis in axes]

    def find(self, axis: int, wanted: Indices, owned: bool) -> tuple[Indices, Indices]:
        """The local points that are among some consecutive global ones, and which those are."""
        box = self.owned if owned else self.cells
        among = self.indices(box)[axis] - wanted[0]
        found = np.flatnonzero((among >= 0) & (among < len(wanted)))
        return found + box[axis].start, among[found]

    def local(self, box: Box) -> Box:
        """This rank's part of a global box, which must be whole along periodic axes."""
        shifted = [
            own if axis.periodic and len(along) else range(along.start - start, along.stop - start)
            for along, start, own, axis in zip(
                box, self.starts, self.cells, self.mesh.axes, strict=True
            )
        ]
        inside = overlap(shifted, self.cells)
        return inside if all(inside) else [range(0)] * 3

    def own(self, box: Box) -> Box:
        """The local points that this rank owns of any global box."""
        starts = zip(box, self.starts, strict=True)
        return overlap([range(a.start - s, a.stop - s) for a, s in starts], self.owned)

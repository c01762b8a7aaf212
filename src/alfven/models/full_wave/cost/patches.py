"""The memory, work and messages of the arrays in cpp/models/full_wave/step/state.hpp."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from alfven.models.cost import Counts, Work
from alfven.models.full_wave.checks.limits import Checks
from alfven.models.full_wave.setup import extents
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.subdomain import MEMBERS, Box, cuts_for, depth_for
from alfven.native import core
from alfven.parallel.messages import Messages, Ranks, forecast

ARRAYS = {"O": (3, 1, 2), "X": (3, 2, 3), "both": (6, 3, 5)}
"""The counts of arrays of the fields, of a current and of its medium."""
ROW_PADDING = 24
EFFICIENCY, ROW_COST = 0.39, 26
"""Starting a row takes as long as so many vectors of it."""


class Patch(NamedTuple):
    box: Box
    evolving: int
    """Arrays that a step advances, and a halo carries."""
    read_bytes: float
    """The bytes of the other arrays, for each cell."""
    operations: float


class Patches:
    """Arrays are over the ranks that share one mesh."""

    def __init__(self, plan: Plan, layout: Mapping[str, int], checks: Checks) -> None:
        case, mesh = plan.case, plan.mesh
        self._plan, self._layout, self.depth = plan, layout, depth_for(plan, layout)
        self._cuts = cuts_for(plan, layout)
        self._size = 4 if case.numerics.precision == "single" else 8
        fields, current, medium = ARRAYS[case.waves]
        across = 2 * fields // 3  # components that have a derivative along an axis
        fields -= mesh.dimensions == 1 and case.waves != "X"  # Hx cannot change
        counted = core.full_wave.count_operations(mesh.dimensions, core.full_wave.Waves[case.waves])
        self._patches = [
            Patch([range(axis.points) for axis in mesh.axes], fields, 0, counted.fields),
            *(
                Patch(box, current, medium * self._size, counted.current)
                for box in checks.currents()
            ),
            *(
                Patch(extents.layer(mesh, *face), across, 0, counted.pml * across)
                for face in extents.pml_faces(mesh)
            ),
        ]
        maps = fields * len(plan.maps)
        self._maps = Patch(extents.mapped(mesh), 0, 8 * maps, 4 * maps / plan.stride)

    def _cells(self, box: Box, halo: int = 0) -> Ranks:
        """The cells of a box that lie in each rank's own part and so much of its halo."""
        count, mesh = np.ones((), int), self._plan.mesh
        for axis, cuts, along in zip(mesh.axes[: mesh.dimensions], self._cuts, box, strict=False):
            first, end = np.subtract(cuts[:-1], halo), np.add(cuts[1:], halo)
            if not (axis.periodic and len(along)):
                first, end = np.maximum(first, along.start), np.minimum(end, along.stop)
            count = np.multiply.outer(np.maximum(end - first, 0), count)
        return count.ravel()

    @property
    def memory_bytes(self) -> float:
        """The memory of the rank that holds most."""
        sizes = []
        for patch in [*self._patches, self._maps]:
            row = min(len(patch.box[0]), self._plan.mesh.axes[0].points / self._layout["x"])
            cells = self._cells(patch.box, halo=self.depth + 1) * (1 + ROW_PADDING / max(row, 1))
            sizes.append(cells * (patch.evolving * self._size + patch.read_bytes))
        return float(np.max(sum(sizes)))

    def work(self, lanes: int, counts: Counts) -> dict[str, Work]:
        """A pass over memory takes several steps, and ranks repeat the work on their halos."""
        passes, plan = counts["passes"], self._plan
        operations, size = np.zeros((2, len(self._cells(self._maps.box))))
        for patch in self._patches:
            cells = self._cells(patch.box, halo=self.depth + 1)
            operations += cells * patch.operations
            size += cells * passes * (2 * patch.evolving * self._size + patch.read_bytes)
        cells = self._cells(self._maps.box)
        operations += cells * self._maps.operations
        size += cells * min(passes, 1 / plan.stride) * 2 * self._maps.read_bytes
        busiest, row = operations.argmax(), plan.mesh.axes[0].points / self._layout["x"]
        efficiency = EFFICIENCY * row / (row + ROW_COST * lanes * 8 / self._size)
        return {"sweep": Work(operations[busiest], size[busiest], efficiency, self._size == 4)}

    def messages(self, counts: Counts) -> Iterator[Messages]:
        mesh, box = self._plan.mesh, core.full_wave.Box
        step = core.full_wave.step_pattern(
            dimensions=mesh.dimensions,
            depth=self.depth,
            cuts=self._cuts,
            periodic=[axis.periodic for axis in mesh.axes],
            groups=self._layout[MEMBERS],
            patches=[
                (box([a.start for a in p.box], [a.stop for a in p.box]), p.evolving)
                for p in self._patches
            ],
        )
        return forecast(step, {"halo": counts["passes"]})

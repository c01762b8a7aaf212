"""The fields' own decomposition, and the fixed arrays of cpp/models/hybrid_vlasov/step/mesh.hpp."""

import itertools
import math

import numpy as np

from alfven.array_types import Flags, Indices
from alfven.models.hybrid_vlasov.keys.case import LAYERS, VlasovCase
from alfven.models.hybrid_vlasov.setup.geometry import BODY, PLASMA, Geometry
from alfven.models.hybrid_vlasov.setup.sampling import Cells, on_edge
from alfven.native import core
from alfven.parallel.mapping import factorisations
from alfven.parallel.subdomain import Cuts, even_cuts

FEWEST_CELLS = 8
"""The fewest cells along a split axis. With fewer, the subcycles' messages cost too much."""
GAUSS_POINTS = (0.5 - 0.5 / math.sqrt(3), 0.5 + 0.5 / math.sqrt(3))


def field_cuts(case: VlasovCase, ranks: int) -> Cuts:
    """Boxes for as many of the first ranks as the mesh can keep busy, with the least surface."""
    cells = case.grid.cells
    most = tuple(max(count // FEWEST_CELLS, 1) for count in cells)
    for used in range(min(ranks, math.prod(most)), 0, -1):
        if layouts := list(factorisations(used, most)):
            return even_cuts(cells, min(layouts, key=lambda p: (np.divide(p, cells).sum(), p[0])))
    raise AssertionError


class FieldBox:
    """One rank's box of the fields."""

    def __init__(self, geometry: Geometry, cuts: Cuts, rank: int) -> None:
        self._geometry = geometry
        place = list(map(int, np.unravel_index(rank, [len(c) - 1 for c in cuts], order="F")))
        self.first = np.array([along[i] for along, i in zip(cuts, place, strict=True)])
        counts = [along[i + 1] - along[i] for along, i in zip(cuts, place, strict=True)]
        self.shape = tuple(counts[::-1])
        self.offset = tuple(map(int, self.first[::-1]))
        self.cells = Cells(
            geometry.case, np.indices(self.shape).reshape(3, -1)[::-1].T + self.first
        )
        self.kinds = geometry.kinds[geometry.numbers(self.cells.places)]

    def _touches(self, places: Indices, axes: list[int], kinds: Flags) -> Flags:
        """Whether a cell is of these kinds, or one below it along any of the axes."""
        corners = itertools.product(*([0, -1] if axis in axes else [0] for axis in range(3)))
        touched = [self._geometry.kinds[self._geometry.numbers(places + c)] for c in corners]
        return np.asarray(kinds[np.array(touched)].any(axis=0))

    def fill(self, mesh: core.hybrid_vlasov.Mesh) -> None:
        """Set the mesh's fixed arrays, which are all but B1."""
        places, kinds = self.cells.places, np.arange(PLASMA + 1)
        is_plasma, is_inflow = kinds == PLASMA, kinds < BODY
        points = itertools.product(
            *(GAUSS_POINTS if n > 1 else [0.5] for n in self._geometry.cells)
        )
        samples = [self.cells.background(point, is_inflow[self.kinds]) for point in points]
        mesh.background[...] = np.mean(samples, axis=0).reshape(3, *self.shape)
        for axis in range(3):
            across = [other for other in range(3) if other != axis]
            edges = self.cells.background(on_edge(axis), self._touches(places, across, is_inflow))
            mesh.background_edges[3 * axis : 3 * axis + 3] = edges.reshape(3, *self.shape)
            mesh.solved_edges[axis] = self._touches(places, across, is_plasma).reshape(self.shape)
            solved = self._touches(places, [axis], is_plasma)
            mesh.solved_faces[axis] = solved.reshape(self.shape)
            self._add_face_rules(mesh, axis, ~solved)
        self._add_stand_ins(mesh)

    def _add_face_rules(self, mesh: core.hybrid_vlasov.Mesh, axis: int, unsolved: Flags) -> None:
        """Set B1 on unsolved faces: an inflow's own, or the mean of the nearest solved faces."""
        geometry, body = self._geometry, self._geometry.case.boundaries.body
        inflow = unsolved & (self.kinds < BODY)
        local = self.cells.places[inflow] - self.first
        base = Cells(geometry.case, self.cells.places[inflow]).from_potential(axis)
        mesh.add_inflow_faces(axis, np.column_stack([local, self.kinds[inflow]]), base)

        held = (self.kinds == BODY) & (body is not None and body.magnetic == "fixed")
        places = self.cells.places[unsolved & ~inflow & ~held]
        is_plasma = np.arange(PLASMA + 1) == PLASMA
        rows, offsets = geometry.nearest(places, lambda p: self._touches(p, [axis], is_plasma))
        local, ties = places[rows] - self.first, np.bincount(rows)[rows]
        mesh.add_face_copies(axis, np.column_stack([local, local + offsets, ties]))

    def _add_stand_ins(self, mesh: core.hybrid_vlasov.Mesh) -> None:
        geometry = self._geometry
        numbers = geometry.numbers(self.cells.places)
        taken = ~geometry.stored[numbers] & (geometry.stand_ins[numbers] >= 0)
        places, cells = self.cells.places[taken], np.array(geometry.cells)
        offsets = geometry.places(geometry.stand_ins[numbers[taken]].astype(np.int64)) - places
        offsets = np.where(abs(offsets) > LAYERS, offsets - np.sign(offsets) * cells, offsets)
        mesh.add_stand_ins(np.column_stack([places - self.first, places - self.first + offsets]))

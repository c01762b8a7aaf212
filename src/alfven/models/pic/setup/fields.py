"""The fields at the start, and the fixed arrays that say what the faces do to them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.pic.keys.boundaries import Rules
from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.setup import turbulence
from alfven.models.pic.setup.flow import Flow
from alfven.models.pic.setup.sampling import Places, curl, mean_of_corners
from alfven.parallel.grid import Extent

if TYPE_CHECKING:
    from alfven.native import core


@dataclass(frozen=True)
class InitialFields:
    """The initial fields, on a box of cells and on all of their corners."""

    case: PicCase
    cells: Sequence[Extent]

    @cached_property
    def corners(self) -> Places:
        return Places.corners(self.case, self.cells)

    def _from_potential(self, cells: Sequence[Extent]) -> Floats:
        corners = Places.corners(self.case, cells)
        potential = corners.vector("fields", "a")
        if self.case.fields.turbulence:
            potential += turbulence.potential(corners, self.case.fields.turbulence)
        return curl(self.case, potential)

    def magnetic(self) -> Floats:
        if self.case.fields.b_sampling == "nodes":
            given = mean_of_corners(self.corners.vector("fields", "b"), self.case.grid.dimensions)
        else:
            given = Places.centres(self.case, self.cells).vector("fields", "b")
        return given + self._from_potential(self.cells)

    def _round_corners(self, part: Callable[[Sequence[Extent]], Floats]) -> Floats:
        """The mean at the corners of something on centres, which is extrapolated to a wall."""
        dimensions = self.case.grid.dimensions
        layers, missing = [[cells] for cells in self.cells], [(0, 0)] * 4
        for axis, cells in enumerate(self.cells[:dimensions]):
            periodic = self.case.boundaries.rules(axis, 0).fields == "periodic"
            below, above = (
                [Extent(cells.total, cell % cells.total, 1)]
                if periodic or 0 <= cell < cells.total
                else []
                for cell in (cells.first - 1, cells.first + cells.count)
            )
            layers[axis] = [*below, cells, *above]
            missing[3 - axis] = (1 - len(below), 1 - len(above))
        wider = np.block(
            [[[part((x, y, z)) for x in layers[0]] for y in layers[1]] for z in layers[2]]
        )
        return mean_of_corners(np.pad(wider, missing, "reflect", reflect_type="odd"), dimensions)

    @cached_property
    def magnetic_at_corners(self) -> Floats:
        return self.corners.vector("fields", "b") + self._round_corners(self._from_potential)

    @cached_property
    def magnetic_from_centres(self) -> Floats:
        """B at the corners, as the mesh's curl sees it."""
        return self._round_corners(lambda cells: InitialFields(self.case, cells).magnetic())

    def walls(self) -> Iterator[tuple[int, int, Rules, tuple[Any, ...]]]:
        """Each wall that the box touches: its axis, side and rules, and the index of its nodes."""
        for axis, cells in enumerate(self.cells):
            for side, touches in enumerate((cells.first == 0, cells.owned.stop == cells.total)):
                rules = self.case.boundaries.rules(axis, side)
                if touches and rules.fields != "periodic":
                    yield axis, side, rules, (..., -side, *(slice(None),) * axis)

    def electric(self) -> Floats:
        """E, with the values that the walls hold."""
        values = self._frozen_in() if self._flows else self.corners.vector("fields", "e")
        # Where a conductor meets an inflow, the conductor has its way.
        for axis, _, rules, nodes in sorted(self.walls(), key=lambda w: w[2].fields != "inflow"):
            held = self._motional if rules.fields == "inflow" else np.zeros_like(values)
            for component in held_electric(rules, axis):
                values[component][nodes] = held[component][nodes]
        return values

    @cached_property
    def _flows(self) -> bool:
        fields, species = self.case.fields, self.case.species
        given = any((one.ex, one.ey, one.ez) != (0, 0, 0) for one in (fields, fields.external))
        drifting = {one.charge > 0 for one in species if one.drift != [0, 0, 0]}
        return fields.motional and not given and len(drifting) == 2

    def _frozen_in(self) -> Floats:
        """-u x B of the bulk flow, where the plasma is dense enough to carry B along: v_A < c."""

        def on_centres(cells: Sequence[Extent]) -> Floats:
            centres = Places.centres(self.case, cells)
            flow, external = Flow(centres), centres.vector("fields.external", "b")
            magnetic = InitialFields(self.case, cells).magnetic() + external
            dense = flow.mass_density > np.sum(magnetic**2, axis=0)
            return np.asarray(dense * np.cross(magnetic, flow.velocity, axis=0))

        return self._round_corners(on_centres)

    @cached_property
    def _motional(self) -> Floats:
        """-u x B, less the external E, with u the plasma's centre-of-mass velocity."""
        corners, shape = self.corners, self.corners.shape
        mass, momentum = np.zeros(shape), np.zeros((3, *shape))
        for index, species in enumerate(self.case.species):
            name = "density" if species.injected_density is None else "injected_density"
            share = species.mass * corners.density(index, name)
            mass += share
            momentum += share * np.stack(corners.drift(index))
        velocity = momentum / np.where(mass > 0, mass, 1)
        magnetic = self.magnetic_at_corners + corners.vector("fields.external", "b")
        motional: Floats = np.cross(magnetic, velocity, axis=0)
        return motional - corners.vector("fields.external", "e")


def held_electric(rules: Rules, axis: int) -> list[int]:
    """The components of E that a face takes out of the unknowns."""
    tangential = [component for component in range(3) if component != axis]
    return {"conducting": tangential, "inflow": tangential, "magnetic": [axis]}.get(
        rules.fields, []
    )


def set_fixed_fields(solver: core.pic.Simulation, initial: InitialFields) -> None:
    """The fixed arrays of cpp/models/pic/step/mesh.hpp, apart from those of the plasma."""
    corners, walls = initial.corners, list(initial.walls())
    solver.volume[...] = 1
    for *_, nodes in walls:
        solver.volume[nodes] /= 2
    solver.electric_weight[...] = solver.magnetic_weight[...] = 1 / solver.volume
    held = np.zeros((3, *corners.shape))
    for axis, side, rules, nodes in walls:
        for component in held_electric(rules, axis):
            solver.electric_weight[component][nodes] = 0
        if rules.fields == "open":
            _open_face(solver, initial, axis, side, nodes)
            continue
        # A conductor keeps the normal B that it has, and a magnetic wall has no tangential B.
        for component in {0, 1, 2}.difference(held_electric(rules, axis)):
            solver.magnetic_weight[component][nodes] = 0
            if component == axis:
                held[component][nodes] = initial.magnetic_at_corners[component][nodes]
    solver.held_magnetic[...] = held
    if len(solver.external_magnetic):
        solver.external_magnetic[...] = corners.vector("fields.external", "b")
    if len(solver.external_electric):
        solver.external_electric[...] = corners.vector("fields.external", "e")


def _open_face(
    solver: core.pic.Simulation,
    initial: InitialFields,
    axis: int,
    side: int,
    nodes: tuple[Any, ...],
) -> None:
    """The Silver-Mueller condition, speed (B - B0) = n x (E - E0), as a current in the face.

    A resistive sheet absorbs what differs from the initial fields, and a fixed current stands for
    the initial B beyond the face.
    """
    case = initial.case
    sheet = 2 / case.grid.spacing[axis]
    conductance = sheet / case.boundaries.rules(axis, side).wave_speed
    electric, magnetic = initial.electric(), initial.magnetic_from_centres
    outward = 2 * side - 1
    first, second = (axis + 1) % 3, (axis + 2) % 3
    for component, other, sign in ((first, second, 1), (second, first, -1)):
        solver.conductance[component][nodes] += conductance
        solver.face_current[component][nodes] += (
            sign * outward * sheet * magnetic[other][nodes]
            - conductance * electric[component][nodes]
        )

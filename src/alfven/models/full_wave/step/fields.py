"""The solver on this rank: its set-up, and its arrays by name."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Indices
from alfven.models.full_wave.antenna.metal import metal_runs
from alfven.models.full_wave.setup import extents
from alfven.models.full_wave.setup.mesh import COMPONENTS, bounds
from alfven.models.full_wave.setup.plasma.background import Sample
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.subdomain import Box, Part, in_blocks, overlap, shape_of, within
from alfven.models.full_wave.step import medium
from alfven.native import core
from alfven.parallel.collective import on_each

if TYPE_CHECKING:
    from mpi4py import MPI

TILES = {1: [2048], 2: [1664, 2], 3: [256, 32, 1]}
"""Tile sizes in cells of double precision. Rows are long, since each restarts the prefetching."""


def _native(box: Box) -> core.full_wave.Box:
    return core.full_wave.Box([along.start for along in box], [along.stop for along in box])


class Fields:
    """One rank's solver and arrays. Making it is collective, as are the methods that say so."""

    def __init__(self, plan: Plan, part: Part, comm: MPI.Intracomm) -> None:
        self.plan, self.part, self.comm = plan, part, comm
        self._samples: dict[tuple[range, ...], Sample] = {}
        self.member = 0
        self._fluctuations = plan.fluctuations()
        self.extents = self._extents()
        """The global box of each patch that is not the whole mesh, by the start of its names."""
        self._single = plan.case.numerics.precision == "single"
        self._width = core.lanes * (1 + self._single)
        self.solver = core.full_wave.Solver.create(comm.py2f(), self._setup())
        self._views = self.solver.views()
        self.components = [c for c, name in enumerate(COMPONENTS) if name in self._views]
        row = -(-len(part.cells[0]) // self._width) * self._width
        electric = [c for c in self.components if c < 3]
        on_each(comm, lambda: self.solver.set_metal(metal_runs(plan, part, electric, row)))

    def __contains__(self, name: str) -> bool:
        return name in self._views

    def dtypes(self) -> dict[str, type[np.generic]]:
        return {name: values.dtype.type for name, (_, values) in self._views.items()}

    def extent(self, name: str) -> Box:
        whole = [range(axis.points) for axis in self.plan.mesh.axes]
        return self.extents.get(name.partition("_")[0], whole)

    def view(self, name: str, box: Box) -> NDArray[Any]:
        """A view of local points that the array holds."""
        low, values = self._views[name]
        slices = [slice(a.start - first, a.stop - first) for a, first in zip(box, low, strict=True)]
        return values[tuple(slices[::-1])]

    def padded(self, name: str, box: Box) -> NDArray[Any]:
        """A copy, with 0 wherever the array has no point."""
        values = np.zeros(shape_of(box))
        held = overlap(box, self.part.local(self.extent(name)))
        if name in self and all(held):
            values[within(held, box)] = self.view(name, held)
        return values

    def sample(self, box: Box) -> Sample:
        """The plasma of the present member of the ensemble."""
        sample, mesh = self._calm(box), self.plan.mesh
        if not self._fluctuations:
            return sample
        places = (place.ravel() for place in mesh.places_in_box(self.part.indices(box)))
        change = sample.envelope * self._fluctuations(self.member, *places)
        return replace(sample, density=sample.density * np.maximum(1 + change, 0))

    def begin(self, member: int) -> None:
        """Empty the mesh, and fill in this member's plasma. Collective."""
        self.member = member
        self.solver.clear()
        medium.refuse_unstable_step(self.plan, max(on_each(self.comm, self._fill)))

    def _calm(self, box: Box) -> Sample:
        """The plasma without turbulence. An ensemble works it out once."""
        sample = self._samples.get(tuple(box)) or medium.sample_nodes(
            self.plan, self.part.indices(box), self.plan.case.numerics.cell_average
        )
        if self.plan.rounds > 1:
            self._samples[tuple(box)] = sample
        return sample

    def _fill(self) -> float:
        """Set the media's coefficients. Returns the time step over its limit on this rank."""
        largest = 0.0
        for box in in_blocks(self.part.cells):
            indices = self.part.indices(box)
            responses = medium.responses(self.plan, self.sample(box), indices)
            largest = max(largest, medium.step_over_limit(self.plan, responses, indices))
            for current, response in responses.items():
                held = overlap(box, self.part.local(self.extents[current]))
                for name, values in response.coefficients():
                    if f"{current}_{name}" in self and all(held):
                        whole = np.broadcast_to(values, shape_of(box))
                        self.view(f"{current}_{name}", held)[:] = whole[within(held, box)]
        return largest

    def _own_bounds(self) -> list[tuple[str, Indices]]:
        """The bounds of each current in each block."""
        found = []
        for box in in_blocks(self.part.cells):
            for current, where in medium.occupied(self.plan, self._calm(box)).items():
                if (ends := bounds(where, self.part.indices(box))) is not None:
                    found.append((current, ends))
        return found

    def _extents(self) -> dict[str, Box]:
        """Each current is kept in the least box that holds it; turbulence cannot leave that."""
        mesh = self.plan.mesh
        found = [one for rank in on_each(self.comm, self._own_bounds) for one in rank]
        boxes = {
            current: extents.enclosing(mesh, [ends for name, ends in found if name == current])
            for current in ("cold", "hot")
        }
        boxes |= {f"map{number}": extents.mapped(mesh) for number in range(len(self.plan.maps))}
        faces = enumerate(extents.pml_faces(mesh))
        return boxes | {f"layer{number}": extents.layer(mesh, *face) for number, face in faces}

    def _setup(self) -> core.full_wave.Setup:
        """As in cpp/models/full_wave/simulation.hpp."""
        case, mesh, part = self.plan.case, self.plan.mesh, self.part
        layers = []
        for number, (a, side) in enumerate(extents.pml_faces(mesh)):
            box = part.local(self.extents[f"layer{number}"])
            index = part.indices(box)[a]
            decay = [mesh.axes[a].pml_decay(index, s, side, mesh.courant[a]) for s in (0.0, 0.5)]
            layers.append((_native(box), a, decay[0].tolist(), decay[1].tolist()))
        default = TILES[mesh.dimensions]
        x, y, z = [*(case.numerics.tile or [default[0] << self._single, *default[1:]]), 1, 1][:3]
        return core.full_wave.Setup(
            dimensions=mesh.dimensions,
            waves=core.full_wave.Waves[case.waves],
            single=self._single,
            time_centred=case.numerics.current == "time-centred",
            on_nodes=case.numerics.on_nodes,
            courant=mesh.courant.tolist(),
            cells=_native(part.cells),
            owned=_native(part.owned),
            plasma=_native(part.local(self.extents["cold"])),
            hot=_native(part.local(self.extents["hot"])),
            layers=layers,
            mapped=_native(part.local(extents.mapped(mesh))),
            maps=len(self.plan.maps),
            depth=part.depth,
            tile=[min(count, 1 << 25) for count in (-(-x // self._width), y, z)],
            cuts=part.cuts,
            periodic=[axis.periodic for axis in mesh.axes],
            overlap=case.parallel.overlap,
        )

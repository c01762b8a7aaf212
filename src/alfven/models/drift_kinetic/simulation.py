"""A run: the C++ scheme on this rank's range of v, and its state."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats
from alfven.errors import RunError
from alfven.models.drift_kinetic.keys import DriftKineticCase
from alfven.models.drift_kinetic.results.diagnostics import Diagnostics
from alfven.models.drift_kinetic.setup.mesh import Mesh
from alfven.models.protocol import Kernel
from alfven.native import core
from alfven.output.arrays import CHUNK_BYTES, Array, Chunk, Dataset, Reader
from alfven.parallel.grid import Extent, ProcessGrid, blocks

if TYPE_CHECKING:
    from mpi4py import MPI

BLOCK = CHUNK_BYTES // 64
"""Values of f that are copied at a time."""


def _setup(mesh: Mesh, own: Extent) -> core.drift_kinetic.Mesh:
    """The C++ scheme's set-up, for a rank that owns these v."""
    return core.drift_kinetic.Mesh(
        nr=mesh.nr,
        ntheta=mesh.ntheta,
        nz=mesh.nz,
        nv=mesh.nv,
        r_min=mesh.r_min,
        dr=mesh.dr,
        dtheta=mesh.dtheta,
        dz=mesh.dz,
        v_max=mesh.v_max,
        dv=mesh.dv,
        major_radius=mesh.major_radius,
        iota=mesh.iota,
        zonal_flows=mesh.zonal_flows,
        density=mesh.density,
        density_slope=mesh.density_slope,
        ion_temperature=mesh.ion_temperature,
        electron_temperature=mesh.electron_temperature,
        f_eq=mesh.f_eq,
        own=core.Extent(**vars(own)),
    )


class ScrewPinch:
    warnings = ()

    def __init__(self, case: DriftKineticCase, comm: MPI.Intracomm) -> None:
        self.case, self.mesh, self.step = case, Mesh(case), 0
        self._grid = ProcessGrid(comm, {"v": comm.size}, case.parallel.torus)
        self.comm, self.own = self._grid.comm, self._grid.extent("v", self.mesh.nv)
        setup, handle = _setup(self.mesh, self.own), self.comm.py2f()
        self.scheme = (
            core.drift_kinetic.Split(handle, setup, case.parallel.overlap)
            if case.numerics.scheme == "split"
            else core.drift_kinetic.Unsplit(handle, setup)
        )
        self.views: dict[str, Floats] = self.scheme.views()
        self.f = self.views["f"]
        """This rank's [v, z, theta, r], in the scheme's own memory."""

        self._f_eq = self.mesh.f_eq[self.own.owned, None, :]
        for plane, z in enumerate(self.mesh.z):
            np.multiply(self._f_eq, 1 + self.mesh.perturbation(z), out=self.f[:, plane])
        self.scheme.solve_field()
        self._diagnostics = Diagnostics(self.mesh, self.scheme, self.views, self.comm)

    @property
    def time(self) -> float:
        return self.step * self.case.time.step

    @property
    def finished(self) -> bool:
        return self.step >= self.case.time.steps

    @property
    def progress(self) -> float:
        return min(self.step / self.case.time.steps, 1.0)

    def advance(self, steps: int, until: float) -> None:
        if self.finished:
            return
        time = self.case.time
        last = min(math.ceil(min(until, 2 * time.end) / time.step), time.steps)
        steps = max(1, min(steps, last - self.step))
        taken = self.scheme.advance(steps, time.step)
        self.step += taken
        if taken < steps:
            raise RunError(
                f"the potential is not finite in step {self.step + 1}, after t = {self.time:.6g}. "
                "Most likely time.step is too long for the eddies. Use a shorter one"
            )

    def units(self) -> None:
        """None, since a step advances as many grid points as the estimate says."""

    def scalars(self) -> dict[str, float]:
        return self._diagnostics.columns()

    def snapshot(self) -> Dataset:
        mesh = self.mesh
        fields = self._diagnostics.fields()
        arrays = [Array(name, mesh.space, description=text) for name, (_, text) in fields.items()]
        if with_f := self.case.output.distribution:
            axes = {"v": mesh.v, "theta": mesh.theta, "r": mesh.r}
            arrays.append(Array("delta_f", axes, description="f - f_eq at z = 0"))

        def chunks() -> Iterator[Chunk]:
            for name, (values, _) in fields.items():
                for z in range(self.comm.rank, mesh.nz, self.comm.size):
                    yield Chunk(name, (z, 0, 0), values[z : z + 1].copy())
            for v in range(self.own.count if with_f else 0):
                plane = self.f[v, :1] - self._f_eq[v]
                yield Chunk("delta_f", (self.own.first + v, 0, 0), plane)

        return Dataset(arrays, chunks(), dt=self.case.time.step)

    def _blocks(self) -> Iterator[tuple[tuple[int, ...], Floats]]:
        """The blocks of f, each as its global offset and a view."""
        for offset, shape in blocks(self.f.shape, BLOCK):
            part = tuple(slice(first, first + n) for first, n in zip(offset, shape, strict=True))
            yield (self.own.first + offset[0], *offset[1:]), self.f[part]

    def state(self) -> Dataset:
        chunks = (Chunk("f", offset, view.copy()) for offset, view in self._blocks())
        array = Array("f", self.mesh.shape, description="The density of guiding centres")
        return Dataset([array], chunks, {"step": self.step})

    def restore(self, stored: Reader) -> None:
        for offset, view in self._blocks():
            view[...] = stored.read("f", offset, view.shape)
        self.step = int(stored.attributes["step"])
        self.scheme.solve_field()

    def kernels(self) -> dict[str, Kernel]:
        def alone(phase: str) -> Callable[[], object]:
            return partial(self.scheme.run_alone, phase, self.case.time.step)

        def interpolated() -> list[Floats]:
            alone("interpolation")()
            return [self.f]

        kernels = {
            "density": Kernel(alone("density"), result=lambda: [self.views["density"]]),
            "field": Kernel(alone("field"), result=lambda: [self.views["phi"]]),
        }
        if self.case.numerics.scheme == "split":
            return kernels | {p: Kernel(alone(p)) for p in ("streaming", "acceleration", "drift")}
        return kernels | {
            "splines": Kernel(alone("splines"), result=interpolated),
            "interpolation": Kernel(alone("interpolation"), alone("splines")),
        }

    def phase_seconds(self) -> dict[str, float]:
        return dict(self.scheme.seconds())

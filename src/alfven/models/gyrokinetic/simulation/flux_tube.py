"""What linear and nonlinear runs share: the solvers on their ranks, diagnostics and state."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results import diagnostics
from alfven.models.gyrokinetic.results.snapshot import FIELDS, snapshot
from alfven.models.gyrokinetic.setup import coulomb
from alfven.models.gyrokinetic.setup.decomposition import choose_layout, collision_share, share_of
from alfven.models.gyrokinetic.setup.grids import Grids, Tubes
from alfven.models.gyrokinetic.setup.initial import perturb
from alfven.models.gyrokinetic.setup.subdomain import Index, Subdomain
from alfven.models.gyrokinetic.setup.time_step import stepping
from alfven.models.gyrokinetic.setup.tube import Tube
from alfven.models.protocol import Kernel
from alfven.native import core
from alfven.output.arrays import Array, Chunk, Dataset, Reader
from alfven.parallel.grid import Extent, ProcessGrid

if TYPE_CHECKING:
    from mpi4py import MPI


class FluxTube:
    warnings = ()

    def __init__(self, case: GyrokineticCase, comm: MPI.Intracomm) -> None:
        self.case, self.grids = case, Grids(case)
        self.stepping = stepping(self.grids)
        layout = choose_layout(self.grids, comm.size, core.lanes)
        self.grid = ProcessGrid(comm, layout, case.parallel.torus)
        self.comm, self._across_ky = self.grid.comm, self.grid.along("xy")
        self.share = share_of(self.grids, layout, self.grid.coordinates)
        self.reports_fields = self.grid.leads("v", "mu", "species")
        """Ranks that differ only in velocity and species hold the same fields."""

        self.ranks = core.gyrokinetic.Ranks(
            self.comm.py2f(), list(layout.items()), case.parallel.overlap
        )
        self._timers = core.gyrokinetic.make_timers()
        self._coulomb_tables: dict[Grids, core.gyrokinetic.CoulombTables] = {}
        ky = self.share.ky
        rows = [ky] if case.nonlinear else [Extent(ky.total, int(j), 1) for j in ky.with_ghosts]
        self.tubes = Tubes(self.grids)
        tubes = self.tubes.of_rows()
        self.subdomains = [self.make_subdomain(tubes[row.first], row) for row in rows]
        for subdomain in self.subdomains:
            perturb(subdomain)
        self._set_up_seconds: dict[str, float] = self._timers.seconds()

    def make_subdomain(self, grids: Grids, ky: Extent) -> Subdomain:
        """A new solver for these ky. Collective over the ranks that share them."""
        share = replace(share_of(grids, self.grid.layout, self.grid.coordinates), ky=ky)
        if not self.case.coulomb:
            return Subdomain(Tube(grids, share), self.ranks, self._timers)
        colliding = collision_share(share, self.grid.layout, self.grid.coordinates)
        if grids not in self._coulomb_tables:
            self._coulomb_tables[grids] = coulomb.tables(grids, colliding.z.owned)
        transposed = None if colliding == share else Tube(grids, colliding)
        tables = self._coulomb_tables[grids]
        return Subdomain(Tube(grids, share), self.ranks, self._timers, tables, transposed)

    @property
    def end(self) -> float:
        """A step that ends here has reached the end time, but for rounding."""
        return self.case.time.end - 1e-5 * self.stepping.step

    def units(self) -> int | None:
        """None, since a step advances as many grid points as the estimate says."""
        return None

    def phase_seconds(self) -> dict[str, float]:
        seconds = self._timers.seconds()
        return {name: seconds[name] - before for name, before in self._set_up_seconds.items()}

    def kernels(self) -> dict[str, Kernel]:
        def run(phase: str) -> None:
            for subdomain in self.subdomains:
                subdomain.solver.run_alone(phase, self.stepping.step / max(self.stepping.substeps))

        kernels = {
            "linear_terms": Kernel(partial(run, "linear_terms")),
            "fields": Kernel(partial(run, "fields"), partial(run, "linear_terms")),
        }
        present = {"bracket": self.case.nonlinear, "collisions": self.case.coulomb}
        return kernels | {name: Kernel(partial(run, name)) for name in present if present[name]}

    def summed(self, parts: Sequence[diagnostics.Spectra]) -> diagnostics.Spectra:
        """The spectra summed over this rank's subdomains and over the ranks."""
        from mpi4py import MPI

        flat = sum(np.concatenate([values.ravel() for values in part.values()]) for part in parts)
        self.comm.Allreduce(MPI.IN_PLACE, flat)
        ends = np.cumsum([values.size for values in parts[0].values()])
        return {
            name: values.reshape(like.shape)
            for (name, like), values in zip(parts[0].items(), np.split(flat, ends), strict=False)
        }

    def snapshot_of(
        self, first_z: int, own: list[Complexes] | None, by_ky: Mapping[str, Floats]
    ) -> Dataset:
        """`own` has each subdomain's fields from `first_z` on, on the ranks that report them."""
        parts = None if own is None else self._across_ky.gather(own)
        fields = np.concatenate(list(chain.from_iterable(parts)), axis=1) if parts else None
        if self.case.plasma.shearing_rate:
            by_ky = {
                **by_ky,
                "kx_offset": self.over_ky(lambda subdomain: subdomain.solver.kx_offsets),
                "kx_moves": self.over_ky(lambda subdomain: subdomain.solver.kx_moves),
            }
        return snapshot(self.grids, self.grids.z, first_z, fields, by_ky)

    def margin(self, subdomain: Subdomain) -> int:
        """The levels of z by which each end of its tube falls short of the longest."""
        return (self.grids.nz - subdomain.tube.grids.nz) // 2

    def over_ky(self, rows_of: Callable[[Subdomain], Any]) -> Floats:
        own = np.concatenate([rows_of(subdomain) for subdomain in self.subdomains], dtype=float)
        return np.concatenate(self._across_ky.allgather(own))

    def solver_state(self, attributes: Mapping[str, Any]) -> Dataset:
        """The fields follow from h, but only stored ones make a restart exact to the last bit."""
        shape = self.grids.shape
        field_axes = {axis: shape[axis] for axis in ("z", "ky", "kx")}
        arrays = [Array("h", shape, np.complex128, "The advanced distribution, f + E v_s v J0 A")]
        arrays += [
            Array(name, field_axes, np.complex128, FIELDS[name])
            for name in self.subdomains[0].by_name
        ]

        if self.case.plasma.shearing_rate:
            clocks = self.over_ky(
                lambda subdomain: [subdomain.solver.shear_clock] * subdomain.tube.ky.count
            )
            attributes = {**attributes, "shear_clocks": clocks.tolist()}
        return Dataset(arrays, chain.from_iterable(map(self._chunks, self.subdomains)), attributes)

    def _chunks(self, subdomain: Subdomain) -> Iterator[Chunk]:
        """A short tube lies in the middle of the longest, between zeros."""
        margin, (first_z, first_ky, _) = self.margin(subdomain), subdomain.field_offset
        names = list(subdomain.by_name) if self.reports_fields else []
        for _, offset, block in subdomain.h_chunks():
            yield Chunk("h", _raised(offset, margin), block)
        for name in names:
            yield Chunk(name, (first_z + margin, first_ky, 0), subdomain.by_name[name].copy())
        for first in (0, self.grids.nz - margin) if margin and first_z == 0 else ():
            for _, offset, shape in subdomain.blocks(Extent(self.grids.nz, first, margin)):
                yield Chunk("h", offset, np.zeros(shape, np.complex128))
            zeros = np.zeros((margin, *subdomain.fields.shape[1:3]), np.complex128)
            yield from (Chunk(name, (first, first_ky, 0), zeros) for name in names)

    def restore_solvers(self, stored: Reader) -> None:
        for subdomain in self.subdomains:
            self._restore(subdomain, stored)

    def _restore(self, subdomain: Subdomain, stored: Reader) -> None:
        margin, (first_z, first_ky, _) = self.margin(subdomain), subdomain.field_offset
        if self.case.plasma.shearing_rate:
            subdomain.solver.shear_clock = stored.attributes["shear_clocks"][first_ky]
        subdomain.set_h(lambda offset, shape: stored.read("h", _raised(offset, margin), shape))
        for name, field in subdomain.by_name.items():
            field[...] = stored.read(name, (first_z + margin, first_ky, 0), field.shape)
        subdomain.solver.fill_field_ghosts()


def _raised(offset: Index, levels: int) -> Index:
    """An offset in h, moved along z."""
    return (*offset[:2], offset[2] + levels, *offset[3:])

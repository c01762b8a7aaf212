"""What linear and nonlinear runs share: the solvers on their ranks, diagnostics and state."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.models.gyrokinetic import diagnostics
from alfven.models.gyrokinetic.case import GyrokineticCase
from alfven.models.gyrokinetic.field_line import Floats
from alfven.models.gyrokinetic.grids import Grids
from alfven.models.gyrokinetic.initial import perturb
from alfven.models.gyrokinetic.layout import choose_layout, share_of
from alfven.models.gyrokinetic.piece import Piece
from alfven.models.gyrokinetic.snapshot import FIELDS, snapshot
from alfven.models.gyrokinetic.step import stepping
from alfven.models.gyrokinetic.tube import Tube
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
        lanes = core.build_info()["vector_width"]
        layout = choose_layout(self.grids, comm.size, lanes)
        self.grid = ProcessGrid(comm, layout, case.parallel.torus)
        self.comm, self._across_ky = self.grid.comm, self.grid.along("xy")
        self.share = share_of(self.grids, layout, self.grid.coordinates)
        self.reports_fields = self.grid.leads("v", "mu", "species")
        """Ranks that differ only in velocity and species hold the same fields."""

        self.ranks = core.gyrokinetic.Ranks(
            self.comm.py2f(), list(layout.items()), case.parallel.overlap
        )
        self._timers = core.gyrokinetic.make_timers()
        ky = self.share.ky
        rows = [ky] if case.nonlinear else [Extent(ky.total, int(j), 1) for j in ky.with_ghosts]
        tubes = (Tube(self.grids, replace(self.share, ky=row)) for row in rows)
        tables = None
        if case.coulomb:
            from alfven.models.gyrokinetic import coulomb

            tables = core.gyrokinetic.CoulombTables(
                coulomb.tables(self.grids, self.share.z.owned, lanes)
            )
        self.pieces = [Piece(tube, self.ranks, self._timers, tables) for tube in tubes]
        for piece in self.pieces:
            perturb(piece)
        self._set_up_seconds: dict[str, float] = self._timers.seconds()

    @property
    def end(self) -> float:
        """A step that ends here has reached the end time, but for rounding."""
        return self.case.time.end - 1e-5 * self.stepping.step

    def units(self) -> None:
        """Those of the estimate."""

    def phase_seconds(self) -> dict[str, float]:
        seconds = self._timers.seconds()
        return {name: seconds[name] - before for name, before in self._set_up_seconds.items()}

    def kernels(self) -> dict[str, Kernel]:
        def run(phase: str) -> None:
            for piece in self.pieces:
                piece.solver.run_alone(phase, self.stepping.step / max(self.stepping.substeps))

        kernels = {
            "linear_terms": Kernel(partial(run, "linear_terms")),
            "fields": Kernel(partial(run, "fields"), partial(run, "linear_terms")),
        }
        present = {"bracket": self.case.nonlinear, "collisions": self.case.coulomb}
        return kernels | {name: Kernel(partial(run, name)) for name in present if present[name]}

    def summed(self, parts: Sequence[diagnostics.Spectra]) -> diagnostics.Spectra:
        """Over this rank's pieces, and over the ranks."""
        from mpi4py import MPI

        flat = sum(np.concatenate([values.ravel() for values in part.values()]) for part in parts)
        self.comm.Allreduce(MPI.IN_PLACE, flat)
        ends = np.cumsum([values.size for values in parts[0].values()])
        return {
            name: values.reshape(like.shape)
            for (name, like), values in zip(parts[0].items(), np.split(flat, ends), strict=False)
        }

    def snapshot(self) -> Dataset:
        fields = None
        if self.reports_fields:
            parts = self._across_ky.gather([piece.fields for piece in self.pieces])
            if parts is not None:
                fields = np.concatenate([rows for part in parts for rows in part], axis=1)
        turned = {
            "kx_offset": self._over_ky(lambda piece: piece.solver.kx_offsets),
            "kx_moves": self._over_ky(lambda piece: piece.solver.kx_moves),
        }
        return snapshot(self.grids, self.share.z.first, fields, turned)

    def _over_ky(self, rows_of: Callable[[Piece], Any]) -> Floats:
        own = np.concatenate([rows_of(piece) for piece in self.pieces], dtype=float)
        return np.concatenate(self._across_ky.allgather(own))

    def solver_state(self, attributes: Mapping[str, Any]) -> Dataset:
        """The fields follow from h, but only stored ones make a restart exact to the last bit."""
        shape = self.grids.shape
        field_axes = {axis: shape[axis] for axis in ("z", "ky", "kx")}
        arrays = [Array("h", shape, np.complex128, "The advanced distribution, f + E v_s v J0 A")]
        arrays += [Array(name, field_axes, np.complex128, text) for name, text in FIELDS.items()]

        def chunks() -> Iterator[Chunk]:
            for piece in self.pieces:
                yield from piece.h_chunks()
                for index, name in enumerate(FIELDS if self.reports_fields else ()):
                    yield Chunk(name, piece.field_offset, piece.fields[..., index].copy())

        if self.case.plasma.shearing_rate:
            clocks = self._over_ky(lambda piece: [piece.solver.shear_clock] * piece.tube.ky.count)
            attributes = {**attributes, "shear_clocks": clocks.tolist()}
        return Dataset(arrays, chunks(), attributes)

    def restore_solvers(self, stored: Reader) -> None:
        for piece in self.pieces:
            if self.case.plasma.shearing_rate:
                piece.solver.shear_clock = stored.attributes["shear_clocks"][piece.tube.ky.first]
            piece.set_h(partial(stored.read, "h"))
            for index, name in enumerate(FIELDS):
                field = piece.fields[..., index]
                field[...] = stored.read(name, piece.field_offset, field.shape)
            piece.solver.fill_field_ghosts()

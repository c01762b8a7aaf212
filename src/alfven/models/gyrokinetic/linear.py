"""A linear run: each ky advances by itself until its frequency has settled."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from alfven.errors import RunError
from alfven.models.gyrokinetic import diagnostics
from alfven.models.gyrokinetic.case import GyrokineticCase
from alfven.models.gyrokinetic.plasma import inverse
from alfven.models.gyrokinetic.simulation import FluxTube
from alfven.native import core
from alfven.output.arrays import Array, Chunk, Dataset, Reader

if TYPE_CHECKING:
    from mpi4py import MPI

STOP_MARGIN = 10
PER_KY = ("growth_rate", "frequency", "wander", "converged")


class LinearRun(FluxTube):
    def __init__(self, case: GyrokineticCase, comm: MPI.Intracomm) -> None:
        super().__init__(case, comm)
        stops = case.linear.stop_early and not case.zonal_test
        self._modes = [
            core.gyrokinetic.LinearMode(
                piece.solver,
                self.ranks,
                dt=self.stepping.step / substeps,
                substeps=substeps,
                stop_tolerance=case.linear.tolerance / STOP_MARGIN if stops else 0.0,
                period=self.grids.shear_period,
            )
            for piece, substeps in zip(
                self.pieces, self.stepping.substeps[self.share.ky.owned], strict=True
            )
        ]
        self._reports_records = self.reports_fields and self.grid.leads("z")
        self.step = 0
        self._origin = (0, 0.0)
        """The step and time since which the step has had its present length."""
        self._running = len(self.grids.ky)
        self._final_sums: dict[int, diagnostics.Spectra] = {}
        self._initial_zonal_phi = float(self._sums()["zonal_phi"][0, self._first_kx])

    @property
    def _first_kx(self) -> int:
        return min(len(self.grids.kx) // 2 + 1, len(self.grids.kx) - 1)

    @property
    def time(self) -> float:
        return self._origin[1] + (self.step - self._origin[0]) * self.stepping.step

    @property
    def finished(self) -> bool:
        return self.time >= self.end or self._running == 0

    @property
    def progress(self) -> float:
        if self.finished:
            return 1.0
        return self.time / (self.time + (self.end - self.time) * self._running / len(self.grids.ky))

    def advance(self, steps: int, until: float) -> None:
        if self.finished:
            return
        due = math.ceil((min(until, self.end) - self.time) / self.stepping.step)
        self._agree(
            core.gyrokinetic.advance_modes(self._modes, self.ranks, max(1, min(steps, due)))
        )

    def _agree(self, taken: int) -> None:
        from mpi4py import MPI

        flags = np.zeros((3, len(self.grids.ky)), np.int64)
        local = [(taken, not mode.stopped, not mode.finite) for mode in self._modes]
        flags[:, self.share.ky.owned] = np.transpose(local)
        self.comm.Allreduce(MPI.IN_PLACE, flags, MPI.MAX)
        self.step += int(flags[0].max())
        self._running = int(flags[1].sum())
        if flags[2].any():
            raise RunError(
                f"the potential is not finite at ky = {self.grids.ky[flags[2].argmax()]:g}, by "
                f"t = {self.time:.6g}. Most likely the step is too long for these gradients: "
                f"set time.step well below {self.stepping.step:.2g}"
            )

    def _sums(self) -> diagnostics.Spectra:
        parts = []
        for index, mode in enumerate(self._modes):
            parts.append(self._final_sums.get(index) or self._local_sums(index))
            if mode.stopped:
                self._final_sums[index] = parts[-1]
        return self.summed(parts)

    def _local_sums(self, index: int) -> diagnostics.Spectra:
        piece, mode, row = self.pieces[index], self._modes[index], self.share.ky.first + index
        spectra = diagnostics.local_spectra(piece, self.reports_fields)
        links, _ = self.grids.chain(row, piece.solver.kx_moves[0])
        energies = ("entropy", "electric_energy", "magnetic_energy")
        own = {
            "chain_drive": spectra["drive"][..., links].sum(),
            "chain_energy": sum(spectra[name][..., links].sum() for name in energies),
            "growth_rate": mode.frequency.imag,
            "frequency": mode.frequency.real,
            "wander": mode.wander,
            "converged": mode.converged(self.case.linear.tolerance),
        }
        sums = diagnostics.local_sums(piece, spectra, self.reports_fields)
        for name, value in own.items():
            sums[name] = np.zeros(len(self.grids.ky))
            if name not in PER_KY or self._reports_records:
                sums[name][row] = value
        return sums

    def scalars(self) -> dict[str, float]:
        sums, row = self._sums(), {"dt": self.stepping.step}
        if self.case.zonal_test:
            row["zonal_phi"] = float(sums["zonal_phi"][0, self._first_kx])
            row["zonal_potential"] = row["zonal_phi"] / (self._initial_zonal_phi or math.nan)
        else:
            sums["driven_growth_rate"] = sums["chain_drive"] * inverse(2 * sums["chain_energy"])
            for name in (*PER_KY, "driven_growth_rate"):
                row |= diagnostics.by_axis(name, "ky", self.grids.ky, sums[name])
        return row | diagnostics.columns(self.grids, sums)

    def state(self) -> Dataset:
        clock = {"step": self.step, "dt": self.stepping.step, "origin": self._origin}
        state = self.solver_state({"clock": clock, "initial_zonal_phi": self._initial_zonal_phi})
        axes = {"ky": len(self.grids.ky), "entry": core.gyrokinetic.record_size}
        array = Array("frequency_record", axes, description="FrequencyRecord of frequency.hpp")
        records = np.array([mode.record for mode in self._modes])
        mine = [Chunk(array.name, (self.share.ky.first, 0), records)]
        chunks = chain(state.chunks, mine if self._reports_records else ())
        return replace(state, arrays=[*state.arrays, array], chunks=chunks)

    def restore(self, stored: Reader) -> None:
        self.restore_solvers(stored)
        shape = (len(self._modes), core.gyrokinetic.record_size)
        records = stored.read("frequency_record", (self.share.ky.first, 0), shape)
        for mode, record in zip(self._modes, records, strict=True):
            mode.record = record.tolist()
        self._initial_zonal_phi = stored.attributes["initial_zonal_phi"]
        clock = stored.attributes["clock"]
        self.step, (step, time) = clock["step"], clock["origin"]
        if clock["dt"] != self.stepping.step:
            step, time = self.step, time + (self.step - step) * clock["dt"]
        self._origin = (step, time)
        self._agree(0)

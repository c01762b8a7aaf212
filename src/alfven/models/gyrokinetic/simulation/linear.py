"""A linear run: each ky advances by itself until its frequency has settled."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.array_types import Complexes
from alfven.errors import RunError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results import diagnostics
from alfven.models.gyrokinetic.results.eigenfunction import Eigenfunction
from alfven.models.gyrokinetic.setup.lengthening import Length, Look, next_look, reconsidered
from alfven.models.gyrokinetic.setup.responses import inverse
from alfven.models.gyrokinetic.setup.subdomain import Subdomain
from alfven.models.gyrokinetic.setup.time_step import stepping
from alfven.models.gyrokinetic.simulation.flux_tube import FluxTube
from alfven.native import core
from alfven.output.arrays import Array, Chunk, Dataset, Reader

if TYPE_CHECKING:
    from mpi4py import MPI

STOP_MARGIN = 10
PER_KY = ("growth_rate", "frequency", "wander", "converged")


class LinearRun(FluxTube):
    def __init__(self, case: GyrokineticCase, comm: MPI.Intracomm) -> None:
        super().__init__(case, comm)
        self._modes = self._make_modes()
        self._along_z = self.grid.along("z")
        self._lengths = [Length(self.grids.turns)] * len(self.grids.ky)
        self._reports_records = self.reports_fields and self.grid.leads("z")
        self.step = 0
        self._origin = (0, 0.0)
        """The step and time since which the step has had its present length."""
        self._running = len(self.grids.ky)
        self._final_sums: dict[int, diagnostics.Spectra] = {}
        self._initial_zonal_phi = float(self._sums()["zonal_phi"][0, self._first_kx])

    def _make_modes(self) -> list[Any]:
        stops = self.case.linear.stop_early and not self.case.zonal_test
        return [
            core.gyrokinetic.LinearMode(
                subdomain.solver,
                self.ranks,
                dt=self.stepping.step / substeps,
                substeps=substeps,
                stop_tolerance=self.case.tolerance / STOP_MARGIN if stops else 0.0,
                period=self.grids.shear_period,
            )
            for subdomain, substeps in zip(
                self.subdomains, self.stepping.substeps[self.share.ky.owned], strict=True
            )
        ]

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

    def units(self) -> int | None:
        if self.grids.turns == self.case.first_turns:
            return None
        levels = sum(subdomain.tube.z.count for subdomain in self.subdomains)
        share = self.share
        return levels * share.species.count * share.mu.count * len(self.grids.kx) * share.v.count

    def advance(self, steps: int, until: float) -> None:
        last = self.step + steps
        while not self.finished:
            look = next_look(self.step) if self.case.lengthens else last
            due = math.ceil((min(until, self.end) - self.time) / self.stepping.step)
            count = max(1, min(due, look - self.step, last - self.step))
            self._agree(core.gyrokinetic.advance_modes(self._modes, self.ranks, count))
            if self.case.lengthens and (self.step == look or self._running == 0):
                self._fit_tubes()
            if self.step >= last or self.time >= until:
                break

    def _whole_fields(self, subdomain: Subdomain) -> Complexes:
        return np.concatenate(self._along_z.allgather(subdomain.all_fields()))

    def _fit_tubes(self) -> None:
        """Lengthen the tubes whose mode reaches the ends, and carry on from the mode as it is."""
        own = []
        for subdomain, mode in zip(self.subdomains, self._modes, strict=True):
            row, grids = subdomain.tube.ky.first, subdomain.tube.grids
            shape = Eigenfunction(grids, row, self._whole_fields(subdomain)[:, 0, :, 0])
            seen = Look(self.time, mode.frequency, mode.wander, shape.at_ends)
            own.append(reconsidered(self._lengths[row], seen, grids, row))
        # Ranks that share a ky agree only to rounding, so the first of them decides.
        lengths = self.comm.bcast(list(chain.from_iterable(self._across_ky.allgather(own))))
        earlier, self._lengths = self._lengths, lengths
        if any(old.turns != new.turns for old, new in zip(earlier, lengths, strict=True)):
            self._lengthen()

    def _lengthen(self) -> None:
        shorter, records = self.subdomains, [mode.record for mode in self._modes]
        self._origin = (self.step, self.time)
        self._take_lengths()
        for old, new, mode, record in zip(
            shorter, self.subdomains, self._modes, records, strict=True
        ):
            mode.record = record
            if new is not old:
                h = np.concatenate(self._along_z.allgather(old.own_h()), axis=2)
                margin = (new.tube.grids.nz - old.tube.grids.nz) // 2
                h = np.pad(h, [(0, 0), (0, 0), (margin, margin), (0, 0), (0, 0), (0, 0)])
                new.solver.write((0, 0, 0, 0), np.ascontiguousarray(h[:, :, new.tube.z.owned]))
                new.solver.solve_for_fields()
                mode.forget_older_windows()
        self._final_sums.clear()
        self._agree(0)

    def _take_lengths(self) -> None:
        """Make the grids, the step and the solvers for these lengths. New solvers are empty."""
        turns = [length.turns for length in self._lengths]
        tubes = self.tubes.of_rows(turns)
        self.grids = self.tubes(max(turns))  # the longest, for the shapes of the output
        self.stepping = stepping(self.grids, tubes)
        self.subdomains = [
            subdomain
            if subdomain.tube.grids is grids
            else self.make_subdomain(grids, subdomain.tube.ky)
            for subdomain, grids in zip(self.subdomains, tubes[self.share.ky.owned], strict=True)
        ]
        self._modes = self._make_modes()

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
        subdomain, mode, row = (
            self.subdomains[index],
            self._modes[index],
            self.share.ky.first + index,
        )
        spectra = diagnostics.local_spectra(subdomain, self.reports_fields)
        links, _ = subdomain.tube.grids.chain(row, subdomain.solver.kx_moves[0])
        energies = ("entropy", "electric_energy", "magnetic_energy")
        own = {
            "chain_drive": spectra["drive"][..., links].sum(),
            "chain_energy": sum(spectra[name][..., links].sum() for name in energies),
            "growth_rate": mode.frequency.imag,
            "frequency": mode.frequency.real,
            "wander": mode.wander,
            "converged": mode.converged(self.case.tolerance),
        }
        sums = diagnostics.local_sums(subdomain, spectra, self.reports_fields)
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
                row |= diagnostics.by_row(name, self.grids, sums[name])
        return row | diagnostics.columns(self.grids, sums)

    def snapshot(self) -> Dataset:
        own = [
            np.pad(
                self._whole_fields(subdomain),
                [(self.margin(subdomain),) * 2, (0, 0), (0, 0), (0, 0)],
            )
            for subdomain in self.subdomains
        ]
        by_ky = {"ballooning_angle": self.grids.angles} if self.case.grid.ballooning_angle else {}
        if self.case.lengthens:
            by_ky["turns"] = np.array([length.turns for length in self._lengths], float)
            by_ky["length_change"] = np.array([length.change for length in self._lengths])
        return self.snapshot_of(0, own if self._reports_records else None, by_ky)

    def state(self) -> Dataset:
        clock = {"step": self.step, "dt": self.stepping.step, "origin": self._origin}
        attributes = {"clock": clock, "initial_zonal_phi": self._initial_zonal_phi}
        state = self.solver_state(attributes | {"lengths": self._lengths})
        axes = {"ky": len(self.grids.ky), "entry": core.gyrokinetic.record_size}
        array = Array("frequency_record", axes, description="FrequencyRecord of frequency.hpp")
        records = np.array([mode.record for mode in self._modes])
        mine = [Chunk(array.name, (self.share.ky.first, 0), records)]
        chunks = chain(state.chunks, mine if self._reports_records else ())
        return replace(state, arrays=[*state.arrays, array], chunks=chunks)

    def restore(self, stored: Reader) -> None:
        if self.case.lengthens:
            self._lengths = [Length(*length) for length in stored.attributes["lengths"]]
            self._take_lengths()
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
        if self.case.lengthens and self._running == 0:  # a later end may leave time for that
            self._fit_tubes()

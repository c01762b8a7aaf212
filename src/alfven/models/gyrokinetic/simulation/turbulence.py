"""A nonlinear run."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from alfven.errors import RunError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results import diagnostics
from alfven.models.gyrokinetic.simulation.flux_tube import FluxTube
from alfven.models.gyrokinetic.simulation.flux_watch import FluxWatch
from alfven.models.gyrokinetic.simulation.transfer_means import TransferMeans
from alfven.native import core
from alfven.output.arrays import Dataset, Reader

if TYPE_CHECKING:
    from mpi4py import MPI

CLOCK = ("step", "time", "dt", "next_look", "uncollided")


class Turbulence(FluxTube):
    def __init__(self, case: GyrokineticCase, comm: MPI.Intracomm) -> None:
        super().__init__(case, comm)
        self.substep = self.stepping.step / self.stepping.substeps[0]
        """The longest step of the linear terms."""
        self._run = core.gyrokinetic.Turbulence(
            self.subdomains[0].solver,
            self.ranks,
            adaptive=case.time.step is None,
            largest=self.stepping.step,
            substep=self.substep,
            collision_interval=self.stepping.collision_interval,
            courant=case.time.courant,
            interval=case.time.adapt_interval,
        )
        self._run.begin()
        self._transfer = TransferMeans(self) if case.output.transfer else None
        self._watch = FluxWatch(case, case.time.tolerance) if case.time.tolerance else None

    @property
    def step(self) -> int:
        return int(self._run.clock.step)

    @property
    def time(self) -> float:
        return float(self._run.clock.time)

    @property
    def finished(self) -> bool:
        return self.time >= self.end or bool(self._watch and self._watch.is_satisfied)

    @property
    def progress(self) -> float:
        """The share that is done, if the steps to come are as long as the present one."""
        if self.finished:
            return 1.0
        end = min(self.end, self._watch.expected_end(self.time)) if self._watch else self.end
        return float(self.step / (self.step + (end - self.time) / self._run.clock.dt))

    def advance(self, steps: int, until: float) -> None:
        if self._transfer is None:
            self._advance(steps, until)
            return
        last = self.step + steps
        self._transfer.begin(self.time)
        while self.step < last:
            period = self._transfer.keys.steps
            self._advance(min(last - self.step, period - self.step % period), until)
            if self.step % period == 0:
                self._transfer.sample(self.time)
            if self.finished or self.time >= until:
                break

    def _advance(self, steps: int, until: float) -> None:
        if not self.finished and not self._run.advance(steps, min(until, self.end)):
            raise RunError(self._diagnosis())

    def _diagnosis(self) -> str:
        subdomain = self.subdomains[0]
        squared, place = self._run.last_finite_peak
        index = np.add(np.unravel_index(place, subdomain.fields.shape[:3]), subdomain.field_offset)
        squared, (z, ky, kx) = max(self.comm.allgather((squared, index.tolist())))
        what, cure = "is not finite", "time.step is too long: leave it out for an adaptive step"
        if self.case.time.step is None:
            what = "has run away"
            cure = (
                "the turbulence does not saturate on this grid, or the initial amplitude is too "
                "large. Try more modes, more dissipation or a smaller time.courant"
            )
        return (
            f"the potential {what} at step {self.step}, t = {self.time:.6g}. It last peaked at "
            f"{squared**0.5:.3g}, at kx = {self.grids.kx[kx]:.4g}, ky = {self.grids.ky[ky]:.4g}, "
            f"z = {self.grids.z[z]:.3g}. Most likely {cure}"
        )

    def scalars(self) -> dict[str, float]:
        (subdomain,) = self.subdomains
        spectra = diagnostics.local_spectra(subdomain, self.reports_fields)
        sums = self.summed([diagnostics.local_sums(subdomain, spectra, self.reports_fields)])
        row = {"dt": self._run.clock.dt, **diagnostics.columns(self.grids, sums)}
        if self._watch:
            self._watch.add(self.time, row)
        return row

    def snapshot(self) -> Dataset:
        own = [self.subdomains[0].all_fields()] if self.reports_fields else None
        fields = self.snapshot_of(self.share.z.first, own, {})
        return self._transfer.with_means(fields, self.time) if self._transfer else fields

    def state(self) -> Dataset:
        state = self.solver_state({"clock": {key: getattr(self._run.clock, key) for key in CLOCK}})
        if self._watch:
            state = self._watch.with_state(state, writes=self.comm.rank == 0)
        return self._transfer.with_state(state) if self._transfer else state

    def restore(self, stored: Reader) -> None:
        self.restore_solvers(stored)
        clock = self._run.clock
        for key in CLOCK:
            setattr(clock, key, stored.attributes["clock"].get(key, 0))
        clock.dt = self.case.time.step or min(clock.dt, self.stepping.step)
        if self._watch:
            self._watch.restore(stored)
        if self._transfer:
            self._transfer.restore(stored)

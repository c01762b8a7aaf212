"""A run: each member of the ensemble in turn, from an empty mesh until its echoes have ended."""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING

import numpy as np

from alfven.errors import InputError, RunError
from alfven.models.full_wave.antenna import ports
from alfven.models.full_wave.checkpoint import Checkpoint
from alfven.models.full_wave.keys.case import WaveCase
from alfven.models.full_wave.reflectometry.detector import Detector
from alfven.models.full_wave.results.ensemble import Ensemble
from alfven.models.full_wave.results.snapshot import Meshes
from alfven.models.full_wave.setup.plasma.dispersion import EPSILON0
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.subdomain import MEMBERS, Part, choose_layout
from alfven.models.full_wave.step.fields import Fields
from alfven.models.protocol import Kernel
from alfven.output.arrays import Array, Dataset, Reader, chunks_of
from alfven.parallel.collective import on_each
from alfven.parallel.grid import ProcessGrid
from alfven.parallel.subdomain import AXES

if TYPE_CHECKING:
    from mpi4py import MPI

WATCH_STEPS = 4096
"""The steps between checks of the energy."""
MOST_GAIN = 1e3
"""The allowed energy over what was sent. A resonant closed box may gain one more each period."""
MOST_REGROWTH = 2.0
"""The allowed growth of the energy once all has been sent."""


class Simulation:
    def __init__(self, case: WaveCase, comm: MPI.Intracomm) -> None:
        plan = Plan(case)
        self._plan: Plan = plan
        layout = choose_layout(plan, comm.size)
        self._grid = grid = ProcessGrid(comm, layout, case.parallel.torus)
        self._group, self._space = grid.coordinates[MEMBERS], grid.along(*AXES)
        part = Part(plan, layout, [grid.coordinates[axis] for axis in AXES])
        self._fields = fields = Fields(plan, part, self._space)
        self._source = ports.source(plan)
        receivers = [ports.receiver(plan, key) for key in case.apertures]
        for on_e in (False, True):
            components = [c for c in fields.components if (c < 3) == on_e]
            fields.solver.set_source(on_e, *self._source.taps(part, components, owned=False))
        for receiver in receivers:
            fields.solver.add_receiver(*receiver.taps(part, fields.components, owned=True))
        self._detector = Detector(plan, self._source, receivers)
        self._ensemble = Ensemble(fields, self._detector, grid)
        self.warnings = [
            f"the pattern of {key} changes too much across the band, and is good to "
            f"{port.error:.0%} only. Narrow the band, or widen the beam or the guide"
            for key, port in zip(case.apertures, receivers, strict=True)
            if port.error > 0.01
        ]
        self.step: int = 0
        self._round: int = 0
        self._passes = 0
        self._maps_are_whole = True
        self._energy_sent: float | None = None
        """The energy in the mesh, at the first check after the source has ended."""
        self._begin()

    @property
    def time(self) -> float:
        return self.step * self._plan.dt

    @property
    def finished(self) -> bool:
        return self.step >= self._plan.steps

    @property
    def progress(self) -> float:
        return self.step / self._plan.steps

    @property
    def _own_step(self) -> int:
        """The step, counted from the start of the present member."""
        return self.step - self._round * self._plan.member_steps

    @property
    def _samples(self) -> int:
        return min(self._own_step // self._plan.stride, self._plan.samples)

    def advance(self, steps: int, until: float) -> None:
        plan = self._plan
        due = max(math.ceil(min(until / plan.dt, plan.steps)), self.step + 1)
        last = min(self.step + steps, due, plan.steps)
        while self.step < last:
            if self._own_step == plan.member_steps:
                self._round += 1
                self._begin()
            own = self._own_step
            self._take(
                min(last - self.step, plan.member_steps - own, WATCH_STEPS - own % WATCH_STEPS)
            )
            if self._own_step % WATCH_STEPS == 0 or self._own_step == plan.member_steps:
                self._watch()
            if self._own_step == plan.member_steps:
                self._ensemble.record(self._round, self._samples, self._maps_are_whole)

    def units(self) -> None:
        return None

    def scalars(self) -> dict[str, float]:
        iq = self._detector.present(self._samples)
        row = {"energy": self._energy()}
        if self._plan.members > 1:
            row["realisation"] = self._fields.member
        for name, values in (("i", iq.real), ("q", iq.imag)):
            row |= {f"{name}[receiver={number}]": value for number, value in enumerate(values)}
        return dict(self._grid.comm.bcast(row))

    def snapshot(self) -> Dataset:
        has_maps = self._own_step == self._plan.member_steps and self._maps_are_whole
        # openPMD-viewer offers only what the first snapshot holds, so that has the empty maps.
        meshes = Meshes(self._fields, has_maps or self.step == 0)
        arrays, chunks, attributes = self._ensemble.findings(self._samples)
        chunks = itertools.chain(chunks, meshes.chunks() if self._group == 0 else ())
        return Dataset([*meshes.arrays, *arrays], chunks, attributes, dt=self._plan.dt)

    def state(self) -> Dataset:
        fields = Checkpoint(self._fields, self._group)
        heard = self._detector.heard[None, : max(self._samples, 1)]
        signals = Array(
            "heard",
            {"group": self._plan.groups, "sample": heard.shape[1], "signal": heard.shape[2]},
        )
        own = chunks_of("heard", heard, self._group) if self._space.rank == 0 else ()
        arrays, chunks, attributes = self._ensemble.state()
        attributes |= {
            "step": self.step,
            "round": self._round,
            "samples": self._plan.samples,
            "maps_are_whole": self._maps_are_whole,
            "energy_sent": self._grid.along(MEMBERS).allgather(self._energy_sent),
        }
        return Dataset(
            [*fields.arrays(), signals, *arrays],
            itertools.chain(fields.chunks(), own, chunks),
            attributes,
            dt=self._plan.dt,
        )

    def restore(self, stored: Reader) -> None:
        plan, saved = self._plan, stored.attributes
        self.step, self._round = saved["step"], saved["round"]
        same_end = saved["samples"] == plan.samples
        if not same_end and plan.rounds > 1:
            raise InputError("cannot change in the middle of an ensemble. Set it back", "time.end")
        self._begin()
        self._energy_sent = saved["energy_sent"][self._group]
        # The maps' window ends with the run. With another end, a fixed frequency begins it afresh.
        done = self._samples
        before, now = (self._detector.window(n)[:done] for n in (saved["samples"], plan.samples))
        keeps = same_end or np.array_equal(before, now)
        self._maps_are_whole = (saved["maps_are_whole"] and keeps) or not now.any()
        Checkpoint(self._fields, self._group).restore(stored, maps=keeps)
        heard = self._detector.heard
        heard[:done] = stored.read("heard", [self._group, 0, 0], [1, done, heard.shape[1]])[0]
        if same_end:
            self._ensemble.restore(stored)
        elif self.finished:
            self._ensemble.record(self._round, done, self._maps_are_whole)
        if not self._maps_are_whole:
            self.warnings.append(
                "time.end has changed, so there are no field maps or power balance"
            )

    def counts(self) -> dict[str, float]:
        return {"passes": self._passes}

    def kernels(self) -> dict[str, Kernel]:
        """One pass, with the source silent and no sample taken."""
        steps, none = self._fields.part.depth, np.zeros((0, self._detector.heard.shape[1]))
        silence = np.zeros((steps, 2, 2 * self._source.terms))
        arguments = silence, np.full(steps, -1, np.int32), self._detector.phasors(0, 0), none
        return {"sweep": Kernel(lambda: self._fields.solver.advance(*arguments))}

    def phase_seconds(self) -> dict[str, float]:
        return dict(self._fields.solver.seconds())

    def _begin(self) -> None:
        plan = self._plan
        member = min(self._round * plan.groups + self._group, plan.members - 1)
        on_each(self._grid.comm, lambda: self._fields.begin(member))
        self._detector.heard[:] = 0
        self._energy_sent = None

    def _take(self, steps: int) -> None:
        plan, first, done = self._plan, self._own_step, self._samples
        half_steps = np.arange(2 * first, 2 * (first + steps))
        waveforms = plan.waveform.filtered(half_steps, plan.dt, self._source.terms)
        ends, rest = np.divmod(np.arange(first + 1, first + steps + 1), plan.stride)
        sample = np.where(rest == 0, ends - 1 - done, -1).astype(np.int32)
        heard = np.zeros((ends[-1] - done, self._detector.heard.shape[1]))
        self._fields.solver.advance(
            np.ascontiguousarray(waveforms.conj()).view(float).reshape(steps, 2, -1),
            sample,
            self._detector.phasors(done, int(ends[-1])),
            heard,
        )
        self._detector.heard[done : ends[-1]] = self._space.allreduce(heard)
        self.step += steps
        self._passes += math.ceil(steps / self._fields.part.depth)

    def _energy(self) -> float:
        total = self._space.allreduce(self._fields.solver.energy())
        return float(total * EPSILON0 / 2 * self._plan.mesh.cell_volume)

    def _watch(self) -> None:
        plan, energy, time = self._plan, self._energy(), self._own_step * self._plan.dt
        sent = plan.case.source.power * min(time, plan.waveform.ends)
        if self._energy_sent is None and time > plan.waveform.ends:
            self._energy_sent = energy
        limit = (MOST_GAIN + time * plan.waveform.high) * sent
        if self._energy_sent is not None:
            limit = min(limit, MOST_REGROWTH * self._energy_sent + 1e-3 * sent)
        if self._grid.comm.allreduce(int(not abs(energy) <= limit)):
            raise RunError(
                f"the energy is growing by step {self.step}, which no plasma here can cause. Lower "
                "time.courant, or raise boundaries.fade if a magnetised plasma meets the PML"
            )

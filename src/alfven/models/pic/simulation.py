"""A particle-in-cell run, as the driver sees it."""

from __future__ import annotations

import math
import time
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from alfven.errors import RunError
from alfven.models.pic import checkpoint
from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.results import diagnostics
from alfven.models.pic.results.snapshot import snapshot
from alfven.models.pic.setup.decomposition import choose_layout
from alfven.models.pic.setup.subdomain import PicSubdomain
from alfven.models.protocol import Kernel
from alfven.native import core
from alfven.output.arrays import Dataset, Reader
from alfven.parallel.grid import ProcessGrid
from alfven.parallel.subdomain import Cuts, Subdomain, even_cuts

if TYPE_CHECKING:
    from mpi4py import MPI


class Simulation:
    warnings = ()

    def __init__(self, case: PicCase, comm: MPI.Intracomm) -> None:
        self._case = case
        layout = choose_layout(case, comm.size)
        self._grid = ProcessGrid(comm, layout, case.parallel.torus)
        self._even = even_cuts(case.grid.cells, list(layout.values()))
        self._balancing_seconds = 0.0
        self.subdomain = PicSubdomain(case, self._box(self._even))
        self.subdomain.load()
        self._balance()

    def _box(self, cuts: Cuts) -> Subdomain:
        walls = [face.fields != "periodic" for face in self._case.faces[::2]]
        return Subdomain(self._grid, cuts, walls)

    @property
    def step(self) -> int:
        return int(self.subdomain.solver.progress.step)

    @property
    def time(self) -> float:
        return self.step * self._case.time.step

    @property
    def finished(self) -> bool:
        return self.step >= self._case.time.steps

    @property
    def progress(self) -> float:
        return self.step / max(self._case.time.steps, 1)

    def advance(self, steps: int, until: float) -> None:
        case, look = self._case, self._case.parallel.balance_steps
        reaching = math.ceil(min(until / case.time.step, case.time.steps))
        last = min(self.step + steps, max(reaching, self.step + 1), case.time.steps)
        while self.step < last:
            pause = (self.step // look + 1) * look if self._balances else last
            failure = self.subdomain.solver.advance(min(last, pause) - self.step)
            if failure != core.pic.Failure.none:
                raise RunError(self._explain(failure.name))
            if self.step == pause:
                self._balance()

    @cached_property
    def _balances(self) -> bool:
        return self._grid.comm.size > 1 and self._case.parallel.balance_steps > 0

    def _balance(self) -> None:
        """Move the cuts between the ranks, if that pays."""
        if not self._balances:
            return
        start, subdomain = time.perf_counter(), self.subdomain
        weights = np.ones(subdomain.box.shape(), np.int64)
        for index in range(len(self._case.species)):
            weights += subdomain.counts(index)
        better, gain = subdomain.box.balanced(weights)
        if gain > 1 + self._case.parallel.balance_tolerance:
            self.subdomain = PicSubdomain(self._case, better, subdomain)
        self._balancing_seconds += time.perf_counter() - start

    def _explain(self, failure: str) -> str:
        place, solver = f"in step {self.step + 1}, from t = {self.time:.6g}", self._case.solver
        if failure == "not_converged":
            return (
                f"the field solver did not converge {place}: {solver.max_iterations} iterations "
                f"reduced the residual to {self.subdomain.solver.last_reduction:.2g}, not "
                f"{solver.tolerance:g}. Raise solver.max_iterations or solver.restart, or shorten "
                "time.step"
            )
        what = "a particle crossed 1e9 cells" if failure == "runaway" else "the fields overflowed"
        return f"{what} {place}. Look for a field, density or time step of the wrong magnitude"

    def units(self) -> int | None:
        return int(self.subdomain.solver.particle_count()) if self._case.species else None

    def scalars(self) -> dict[str, float]:
        return diagnostics.scalars(self.subdomain)

    def snapshot(self) -> Dataset:
        period, last = self._case.output.particle_steps, self.step == self._case.last_step
        due = period is not None and (self.step % period == 0 or self.finished or last)
        return snapshot(self.subdomain, with_particles=due)

    def state(self) -> Dataset:
        return checkpoint.state(self.subdomain)

    def restore(self, stored: Reader) -> None:
        """Restore a run. The same layout keeps the stored cuts, and so the order of sums."""
        cuts = stored.attributes["cuts"]
        same_layout = list(map(len, cuts)) == list(map(len, self._even))
        del self.subdomain
        self.subdomain = PicSubdomain(self._case, self._box(cuts if same_layout else self._even))
        checkpoint.restore(self.subdomain, stored)
        if not same_layout:
            self._balance()

    def counts(self) -> dict[str, float]:
        progress = self.subdomain.solver.progress
        return {"iterations": progress.iterations, "cycles": progress.cycles}

    def kernels(self) -> dict[str, Kernel]:
        solver, phases = self.subdomain.solver, ("deposit", "field_solve", "field_update", "push")

        def run(*some: str) -> None:
            for phase in some:
                solver.run_alone(phase)

        results = {
            "deposit": lambda: [solver.moments],
            "field_solve": lambda: [solver.acting_electric],
        }
        return {
            phase: Kernel(partial(run, phase), partial(run, *phases[:i]), results.get(phase))
            for i, phase in enumerate((*phases, "migration"))
        }

    def phase_seconds(self) -> dict[str, float]:
        return {**self.subdomain.solver.phase_seconds(), "balancing": self._balancing_seconds}

"""A hybrid-Vlasov run, as the driver sees it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.errors import InputError, RunError
from alfven.models.hybrid_vlasov import checkpoint
from alfven.models.hybrid_vlasov.checks import velocity_box
from alfven.models.hybrid_vlasov.keys.case import ENDLESS, VlasovCase
from alfven.models.hybrid_vlasov.results import diagnostics, ledger
from alfven.models.hybrid_vlasov.results.snapshot import snapshot
from alfven.models.hybrid_vlasov.setup.geometry import Geometry
from alfven.models.hybrid_vlasov.setup.partition import Balancer, work
from alfven.models.hybrid_vlasov.setup.sources import Sources
from alfven.models.hybrid_vlasov.setup.subdomain import Subdomain
from alfven.models.protocol import COMPUTE_CPU, Kernel
from alfven.output.arrays import Dataset, Reader

if TYPE_CHECKING:
    from mpi4py import MPI


class Simulation:
    def __init__(self, case: VlasovCase, comm: MPI.Intracomm) -> None:
        from mpi4py import MPI

        if case.parallel.communication == "multiple" and MPI.Query_thread() < MPI.THREAD_MULTIPLE:
            problem = 'needs an MPI that was started with MPI_THREAD_MULTIPLE. Use "funnelled"'
            raise InputError(problem, "parallel.communication")
        self._case, self._comm, self._geometry = case, comm, Geometry(case)
        self._balancer = Balancer(self._geometry, comm)
        self._balancing_seconds = 0.0
        self._near_wall: dict[str, str] = {}
        self._counts = {"field subcycles": 0.0, "shears": 0.0}
        self._sources = sources = Sources(case)
        self.subdomain = Subdomain(
            self._geometry, comm, self._balancer.even(), sources.thresholds(), sources
        )
        self.subdomain.load()
        if (failure := self.subdomain.solver.begin().name) != "none":
            raise InputError(f"cannot start: {self._explain(failure)}")
        if self.subdomain.solver.clock.dt >= ENDLESS:
            raise InputError("nothing limits the step. Give time.step or time.max_step", "time")
        self._look_at_walls()
        self._balance()
        self._ledger_start = self._ledger_now()

    def _ledger_now(self) -> dict[str, float]:
        row = diagnostics.scalars(self.subdomain, {})
        return {name: row[name] for name in ledger.SOURCES}

    @property
    def step(self) -> int:
        return int(self.subdomain.solver.clock.step)

    @property
    def time(self) -> float:
        return float(self.subdomain.solver.clock.time)

    @property
    def _end(self) -> float:
        """A step that ends here has reached the end, but for rounding."""
        return self._case.end_time * (1 - 1e-9) if self._case.time.end != 0 else 0.0

    @property
    def finished(self) -> bool:
        return self.time >= self._end

    @property
    def progress(self) -> float:
        return min(self.time / self._case.end_time, 1.0)

    @property
    def warnings(self) -> list[str]:
        return list(self._near_wall.values())

    def advance(self, steps: int, until: float) -> None:
        look, last = self._case.parallel.balance_steps, self.step + steps
        while not self.finished:
            # Only a look at every step keeps the warnings independent of how steps are grouped.
            failure = self.subdomain.solver.advance(1, until).name
            if failure != "none":
                raise RunError(
                    f"in step {self.step}, at t = {self.time:.6g}: {self._explain(failure)}"
                )
            self._count()
            self._look_at_walls()
            if look and self.step % look == 0:
                self._balance()
            if self.step >= last or self.time >= until:
                return

    def _count(self) -> None:
        solver = self.subdomain.solver
        self._counts["field subcycles"] += solver.clock.field_subcycles
        self._counts["shears"] += 64 * int(solver.cell_table(0)[:, 2].sum()) / (self.units() or 1)

    def counts(self) -> dict[str, float]:
        """The repeats in a step, for `alfven plan`. The shears are those of the mean block."""
        return self._counts

    def kernels(self) -> dict[str, Kernel]:
        solver = self.subdomain.solver

        def alone(phase: str) -> Callable[[], object]:
            return partial(solver.run_alone, phase)

        return {
            "translation": Kernel(alone("translation")),
            "moments": Kernel(
                alone("moments"),
                result=lambda: map(solver.moment_table, self.subdomain.populations),
            ),
            "fields": Kernel(alone("fields")),
            "acceleration": Kernel(alone("acceleration"), alone("fields")),
            "adjustment": Kernel(
                alone("adjustment"), lambda: (alone("fields")(), alone("acceleration")())
            ),
        }

    def _look_at_walls(self) -> None:
        for index, population in enumerate(self._case.populations):
            if population.name in self._near_wall:
                continue
            approach = velocity_box.nearest_approach(self.subdomain, index)
            if approach and approach.free_blocks <= population.velocity.wall_margin:
                problem = velocity_box.describe(self.subdomain, index, approach)
                self._near_wall[population.name] = f"at t = {self.time:.6g}, {problem}"

    def _balance(self) -> None:
        if self._comm.size == 1 or self._case.parallel.balance_steps == 0:
            return
        start, subdomain = time.perf_counter(), self.subdomain
        blocks = np.sum([subdomain.blocks(index) for index in subdomain.populations], axis=0)
        weights = work(
            self._geometry, subdomain.numbers, blocks, subdomain.solver.cell_table(0)[:, 2]
        )
        if (owners := self._balancer.improve(subdomain.owners, weights)) is not None:
            subdomain.move(owners)
        self._balancing_seconds += time.perf_counter() - start

    def _explain(self, failure: str) -> str:
        case, rates = self._case, self.subdomain.solver.rates
        if failure == "wall":
            for index, population in enumerate(case.populations):
                approach = velocity_box.nearest_approach(self.subdomain, index)
                if approach and approach.free_blocks < population.velocity.wall_margin:
                    problem = velocity_box.describe(self.subdomain, index, approach)
                    return f"{problem}. Or set its wall_margin = 0"
                if (cell := velocity_box.first_thrown_out(self.subdomain, index)) is not None:
                    return (
                        f"{population.name} was thrown out of its velocity box within one step, in "
                        f"{velocity_box.locate(self.subdomain, cell)}. Widen the box, or "
                        "shorten the step. If the plasma is thin there, raise ohm.least_density"
                    )
        if failure == "courant":
            cells = rates.content_crossing * self.subdomain.solver.clock.dt
            return (
                f"the fastest ions cross {cells:.3g} cells in a step, and the limit is 1. "
                "Make time.step less than "
                f"{1 / rates.crossing:.3g}, or leave it out so that it adapts"
            )
        if failure == "short_step":
            turn = math.radians(case.time.rotation) * case.time.acceleration_subcycles
            ions, fields = sum(case.time.courant) / 2, sum(case.time.field_courant) / 2
            waves = rates.field_waves / case.time.field_subcycles
            rate, cause, cure = max(
                (rates.crossing / ions, "the fastest ions", "Lower that, or widen the cells"),
                (rates.sound / ions, "ion sound waves", "Lower that, or widen the cells"),
                (rates.gyration / turn / ions, "the gyration", STRONG),
                (waves / fields, "the field's waves", THIN),
                (1 / (case.time.max_step or ENDLESS), "time.max_step", "Lower the second"),
            )
            problem = f"{cause} would need a step of {1 / rate:.3g} s"
            return f"{problem}, below time.min_step = {case.min_step:g}. {cure}"
        what = "the subcycles have no end" if failure == "subcycles" else "the solution overflowed"
        return f"{what}. {THIN}"

    def units(self) -> int:
        return sum(
            64 * int(self.subdomain.blocks(index).sum()) for index in self.subdomain.populations
        )

    def scalars(self) -> dict[str, float]:
        return diagnostics.scalars(self.subdomain, self._ledger_start)

    def snapshot(self) -> Dataset:
        return snapshot(self.subdomain)

    def state(self) -> Dataset:
        kept = {"near_wall": self._near_wall, "ledger_start": self._ledger_start}
        return checkpoint.state(self.subdomain, kept)

    def restore(self, stored: Reader) -> None:
        """Restore a run. As many ranks keep the stored owners, and so the order of sums."""
        shape = self.subdomain.owners.shape
        if stored.attributes["ranks"] == self._comm.size:
            owners = stored.read("owners", (0,), shape)
        else:
            blocks: Any = sum(
                stored.read(f"counts_{s}", (0,), shape) for s in self.subdomain.populations
            )
            numbers = self._balancer.numbers
            swept = 3 * blocks[numbers] * self._geometry.plasma[numbers]
            owners = self._balancer.along(work(self._geometry, numbers, blocks[numbers], swept))
        thresholds = list(stored.attributes.get("thresholds", self.subdomain.thresholds))
        del self.subdomain
        self.subdomain = Subdomain(self._geometry, self._comm, owners, thresholds, self._sources)
        checkpoint.restore(self.subdomain, stored)
        self._near_wall = dict(stored.attributes["near_wall"])
        self._ledger_start = dict(stored.attributes.get("ledger_start") or self._ledger_now())

    def phase_seconds(self) -> dict[str, float]:
        solver = self.subdomain.solver
        others = {"balancing": self._balancing_seconds, COMPUTE_CPU: solver.compute_seconds()}
        return {**solver.phase_seconds(), **others}


STRONG = (
    "Raise time.acceleration_subcycles, or lower time.min_step. A dipole needs a body around it"
)
THIN = (
    "Look for a near vacuum in a strong field, where the waves are too fast: raise "
    "ohm.least_density or time.field_subcycles"
)

"""One step towards the steady state on one mesh, with the atoms' trajectories frozen.

A step is one factorisation of the coupled system and all that is done with it: moves of the
hydrogen and the temperatures, then rounds in which the impurities and those take turns.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats
from alfven.errors import RunError
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.step.anderson import RoundMixer
from alfven.models.edge.step.impurities import RELAXATION, Impurities
from alfven.models.edge.step.jacobian import Implicit
from alfven.models.edge.step.newton import STEADY_STEP, Move, Newton
from alfven.models.edge.step.progress import Progress
from alfven.models.edge.step.segregated import Simple
from alfven.models.protocol import Kernel

if TYPE_CHECKING:
    from mpi4py import MPI

NEARLY_STEADY_STEP = 0.05
"""Impurities stay a trace until the pseudo-time step has first grown to this."""
SEEDING_STEP = 1e-3
"""The pseudo-time step below which impurities wait, once they have been seeded."""
IMPURITY_STEP = 1e3
SMALL_CHANGE = 0.3
"""Rounds go on while the plasma's moves stay below this, and are mixed once all changes do."""
SLOW_CONTRACTION, LEAST_SHARE, STALE_PRODUCTS, REACH = 0.7, 0.1, 8, 100
"""Limits beyond which the factorisation is stale. The last is the pseudo-time step's growth."""
MOVES, ROUNDS, SIMPLE_PASSES = 20, 12, 50
"""A step's Newton moves, rounds of plasma and impurities, or passes of B2's iteration."""


class Phases:
    def __init__(self) -> None:
        self.seconds = dict.fromkeys(("matrix", "plasma", "impurities", "atoms", "mesh"), 0.0)
        self.counts = dict.fromkeys(
            ("factorisations", "products", "updates", "passes", "strata"), 0.0
        )

    def count(self, plasma: Plasma, **times: float) -> None:
        """Count the work done, in units of the finest mesh."""
        for name, number in times.items():
            self.counts[name] += (
                number * plasma.mesh.cells / plasma.case.grid.nx / plasma.case.grid.ny
            )

    @contextmanager
    def __call__(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[phase] += time.perf_counter() - start


class Iteration:
    def __init__(self, plasma: Plasma, comm: MPI.Intracomm, timed: Phases) -> None:
        case, self._plasma, self._timed = plasma.case, plasma, timed
        self._solver = Simple(plasma) if case.solver.method == "simple" else Newton(plasma)
        self._impurities = Impurities(plasma, comm) if case.impure else None

    def step(self, now: Progress, enough: float) -> None:
        """Take one step. Its rounds end once the changes are below `enough`."""
        with np.errstate(all="ignore"):
            if isinstance(self._solver, Simple):
                self._relax(self._solver, now)
            else:
                self._solve(self._solver, now, enough)

    def _solve(self, newton: Newton, now: Progress, enough: float) -> None:
        with self._timed("matrix"):
            factors = newton.factorise(now.dt)
        self._timed.count(self._plasma, factorisations=1)
        reach = REACH * now.dt
        for _ in range(MOVES):
            now.seeded = bool(self._impurities) and (now.seeded or now.dt >= NEARLY_STEADY_STEP)
            move = self._move(newton, factors, now)
            self._note(now, move.step, None)
            if now.seeded and now.dt >= SEEDING_STEP and _small(move):
                now.adapt(self._take_turns(newton, factors, now, enough))
                return
            now.adapt(move)
            stale = move.share < LEAST_SHARE or move.products > STALE_PRODUCTS
            settled = now.change < enough and now.dt > NEARLY_STEADY_STEP
            if stale or settled or min(now.dt, NEARLY_STEADY_STEP) > reach:
                break
        if settled and not self._impurities:
            with self._timed("matrix"):
                suspect = bool(factors and factors.outrun)
                del factors  # to make room for the exact ones
                now.leave(newton.growth_time(NEARLY_STEADY_STEP) if suspect else None)

    def _move(self, newton: Newton, factors: Implicit | None, now: Progress) -> Move:
        with self._timed("plasma"):
            move = newton.move(factors, now.dt)
        self._timed.count(self._plasma, products=move.products + 3)
        return move

    def kernels(self, now: Progress) -> dict[str, Kernel]:
        newton = Newton(self._plasma)
        held: list[Implicit | None] = []

        def factorise() -> None:
            held[:] = [newton.factorise(now.dt)]

        def move() -> list[Floats]:
            return [newton.move(held[0], now.dt).step]

        kernels = {"matrix": Kernel(factorise, result=move), "plasma": Kernel(move, factorise)}
        if self._impurities:
            kernels["impurities"] = Kernel(
                partial(self._impurities.update, IMPURITY_STEP), self._plasma.rates
            )
        return kernels

    def _take_turns(
        self, newton: Newton, factors: Implicit | None, now: Progress, enough: float
    ) -> Move:
        anderson = None
        for turn in range(ROUNDS):
            before = self._radiation()
            changes = self._update_impurities(IMPURITY_STEP, now.relaxation)
            if not anderson:
                now.damp(self._radiation() - before)
            move = self._move(newton, factors, now)
            self._note(now, move.step, changes)
            if not _small(move) or move.contraction > SLOW_CONTRACTION or now.change < enough:
                break
            if anderson and turn + 1 < ROUNDS:
                anderson.mix()
            elif now.change < SMALL_CHANGE:
                anderson = RoundMixer(self._plasma, ROUNDS)
        return move

    def _relax(self, simple: Simple, now: Progress) -> None:
        longest = self._plasma.case.solver.simple_step
        now.seeded = bool(self._impurities)
        for _ in range(SIMPLE_PASSES):
            now.dt = min(1.05 * now.dt, longest)
            with self._timed("plasma"):
                step = simple.sweep(now.dt)
        self._note(now, step, self._update_impurities(STEADY_STEP))
        if not np.isfinite(step).all():
            raise RunError(f"{now.worst} is not finite. Shorten solver.simple_step")
        if now.dt == longest:
            now.dt = STEADY_STEP

    def _radiation(self) -> Floats:
        plasma, mesh = self._plasma, self._plasma.mesh
        power = sum(map(plasma.radiation, range(len(plasma.case.species)))) * mesh.volume
        parts = np.array_split(np.bincount(mesh.columns, power), 4)
        return np.array([part.sum() for part in parts])

    def _update_impurities(self, dt: float, relaxation: float = RELAXATION) -> Floats | None:
        self._timed.count(self._plasma, updates=bool(self._impurities))
        with self._timed("impurities"):
            return self._impurities.update(dt, relaxation) if self._impurities else None

    def _note(self, now: Progress, step: Floats, of_impurities: Floats | None) -> None:
        plasma, mixture = self._plasma, self._plasma.mixture
        changes = abs(step.reshape(-1, plasma.fields).T)
        if of_impurities is not None:
            changes = np.vstack([changes, abs(of_impurities)])
        equation, cell = np.unravel_index(changes.argmax(), changes.shape)
        if (s := equation - plasma.fields) < 0:
            name = plasma.field_name(int(equation))
        else:
            name = f"the density of {mixture.names[mixture.element[s]]}{mixture.charge[s]}+"
        row, column = plasma.mesh.rows[cell], plasma.mesh.columns[cell]
        centre = zip(plasma.case.coordinates, plasma.mesh.centres[cell], strict=True)
        place = ", ".join(f"{axis} = {x:.4g}" for axis, x in centre)
        now.change = float(np.nan_to_num(changes[equation, cell], nan=1e300, posinf=1e300))
        now.worst = f"{name} in column {column}, row {row} ({place})"


def _small(move: Move) -> bool:
    return move.share == 1 and move.size < SMALL_CHANGE

"""The Grad-Shafranov equation in the field of coils: a design, or a solve with given currents."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError, RunError
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.setup.currents import Currents
from alfven.models.equilibrium.setup.guesses import Guesses
from alfven.models.equilibrium.setup.machine import Machine
from alfven.models.equilibrium.setup.targets import Targets
from alfven.models.equilibrium.step.free_map import Drive, FreeMap, Image, Start, polar_rule
from alfven.models.equilibrium.step.iteration import COARSE_TOLERANCE
from alfven.models.equilibrium.step.position import balanced, hold, vertical_scan
from alfven.numerics.fixed_point import Outcome, UndefinedError, newton_krylov, picard
from alfven.tokamak.flux import Point
from alfven.tokamak.rays import Rays

SEARCHES = 5
"""The guesses that are tried for a better plasma, once there is one."""
LEAST_CELLS = 2
"""The mean radius below which a plasma is only a stray filament."""
MISS = 0.25
"""The default of `max_miss`, in minor radii."""
MERIT = {"x_point": 1.25, "wall": 1.0, "box": 1e-6}
"""The weight of a plasma's volume in the choice among several, by what bounds it."""
RIVAL = 0.8
"""The share of the chosen plasma's volume from which another gets a warning."""


@dataclass(frozen=True)
class State:
    """A solution on one grid."""

    grid: FreeMap
    drive: Drive
    outcome: Outcome
    image: Image

    @property
    def currents(self) -> Floats:
        """The circuits', in A."""
        return self.grid.all_currents(self.image.currents)

    @property
    def volume(self) -> float:
        column = self.image.source.column
        return float(2 * np.pi * column.r @ column.areas)


def _rivals(best: State, others: list[State]) -> Iterator[str]:
    for other in others:
        (r, z), plasma = other.image.plasma.axis, best.image.plasma
        apart = math.dist((r, z), plasma.axis) > 0.01 * plasma.distance.min()
        if apart and other.volume > RIVAL * best.volume and other.image.plasma.limit != "box":
            yield (
                f"these currents also hold a plasma of {other.volume / best.volume:.0%} of this "
                f"volume. For that one, set free_boundary.axis = [{r:.3f}, {z:.3f}]"
            )


class FreeBoundary:
    def __init__(self, case: EquilibriumCase) -> None:
        given = case.free_boundary
        assert given
        self._solver, self._given = case.solver, given
        self.warnings: list[str] = []
        self.machine, self.targets = Machine(case), Targets.of(given)
        self.is_design = any(circuit.current is None for circuit in self.machine.circuits)
        self.guesses = Guesses(self.machine, self.targets.points, given.axis)
        self.currents = Currents(case)
        # Only a shape tells the size. Otherwise the plasma may be much smaller than the guess.
        half = self.guesses.half * (1 if given.shape else 0.3)
        self.currents.check_pressure(self.machine.room[:, 0].mean(), half[0], np.pi * half.prod())
        if given.axis and not self.machine.is_clear(np.array([given.axis]), 0)[0]:
            raise InputError("must lie within the wall, and in no coil", "free_boundary.axis")

    def _grid(self, cells: int, start: Start) -> tuple[FreeMap, Drive]:
        grid = FreeMap(self.machine, self.currents, cells, start)
        return grid, grid.design(self.targets) if self.is_design else grid.forward

    def restored(self, cells: int, start: Start, outcome: Outcome) -> State:
        grid, drive = self._grid(cells, start)
        return State(grid, drive, outcome, grid(outcome.values, drive))

    def first(self, cells: int) -> State:
        """A solution from nothing but the case.

        The same currents may hold several plasmas. Unless the case points to one, this is the
        largest of those that a search finds, with a preference for a diverted one.
        """
        grid, drive = self._grid(cells, Start(0, 0, 0, 1))
        searches = not self._given.has_targets and not self._given.axis
        found: list[tuple[State, Start]] = []
        for count, (middle, half) in enumerate(self.guesses):
            good = any(self._will_do(state) for state, _ in found)
            if (good and not searches) or (found and count >= SEARCHES):
                break
            with suppress(UndefinedError):
                own = self._blob(grid, middle, half)
                if self.is_design:
                    self._try(grid, drive, own, found)
                    continue
                starts = [hold(grid, middle, own)]
                if searches and not count:
                    starts[:0] = vertical_scan(grid, starts[0], half.min())
                for start in starts:
                    with suppress(UndefinedError):
                        known = [state.image.plasma.axis for state, _ in found]
                        self._try(grid, drive, balanced(grid, start, half.min(), known), found)
        if not found:
            raise RunError(self._why_none(grid, drive))
        best, grid.start = max(found, key=lambda pair: self._merit(pair[0]))
        if searches:
            self.warnings = list(_rivals(best, [state for state, _ in found]))[:1]
        return best

    def _try(
        self, grid: FreeMap, drive: Drive, own: Floats, found: list[tuple[State, Start]]
    ) -> None:
        state = self._solve(grid, drive, own, COARSE_TOLERANCE)
        resolved = state.image.plasma.distance.mean() > LEAST_CELLS * grid.box.cell
        if resolved and state.outcome.residual <= COARSE_TOLERANCE:
            found.append((state, grid.start))

    def _merit(self, state: State) -> float:
        size = 1 / (self.misses(state).max() + 1e-9) if self.is_design else state.volume
        return float(size * MERIT[state.image.plasma.limit])

    def _will_do(self, state: State) -> bool:
        return state.image.plasma.limit != "box" and not self.misses_too_much(state)

    def misses_too_much(self, state: State) -> bool:
        width = np.ptp(state.image.plasma.edge.r)
        allowed = self._given.max_miss or MISS * width / 2
        return self.is_design and bool(self.misses(state).max() > allowed)

    def refined(self, cells: int, before: State) -> State:
        plasma, old = before.image.plasma, before.grid
        start = Start(*plasma.axis, float(plasma.distance.max()), old.start.sign)
        grid, drive = self._grid(cells, start)
        own = grid.box.through(old.box.flux(before.image.own).values(*grid.box.nodes.T.copy()))
        try:
            return self._solve(grid, drive, own.ravel(), self._solver.tolerance)
        except UndefinedError as error:
            raise RunError(f"on {cells} cells {error}. {self._cure}") from None

    def _solve(self, grid: FreeMap, drive: Drive, own: Floats, tolerance: float) -> State:
        """A design's fit holds the plasma in place, as a rule. Without it Picard would drift."""
        g, most = grid.under(drive), self._solver.max_iterations
        outcome = picard(g, own, tolerance, most) if self.is_design else Outcome(own, 0, np.inf)
        if outcome.residual > tolerance:
            newton = newton_krylov(g, outcome.values, tolerance, most)
            outcome = newton._replace(iterations=outcome.iterations + newton.iterations)
        return State(grid, drive, outcome, grid(outcome.values, drive))

    def _blob(self, grid: FreeMap, middle: Floats, half: Floats) -> Floats:
        """Start a grid with a parabolic current in an ellipse, and give its flux."""
        angles, shares, areas = polar_rule(128, 24)
        x, y = Rays(Point(0, 0), angles).at(shares)
        r, z = (middle[0] + half[0] * x).ravel(), (middle[1] + half[1] * y).ravel()
        psi_n, areas = (x**2 + y**2).ravel(), np.repeat(areas * half.prod(), len(angles))
        current = self.currents.first_current(psi_n, r, 1.5 * areas)
        grid.start = Start(middle[0], middle[1], 1.4 * half.max(), np.sign(current))
        weights = areas * (1 - psi_n)
        return grid.own_flux(r, z, current * weights / weights.sum()).ravel()

    def misses(self, state: State) -> Floats:
        """The distance to each target."""
        plasma = state.image.plasma
        slope = (plasma.on_boundary - plasma.on_axis) / plasma.distance.mean()
        return self.targets.misses(plasma.rising, plasma.saddles[:, :2], plasma.on_boundary, slope)

    @property
    def _cure(self) -> str:
        if self.is_design:
            return "Move the targets, widen the limits, or add targets that fix the plasma's place"
        return (
            "Check the currents' signs, as the vertical field needs outer coils that oppose the "
            "plasma current; or give free_boundary.axis, or find the currents by a design"
        )

    def _why_none(self, grid: FreeMap, drive: Drive) -> str:
        if not self.is_design:
            return f"no plasma was found that these currents hold. {self._cure}"
        problem = "the design found no plasma"
        for middle, half in self.guesses:
            table, fitted = grid.total(self._blob(grid, middle, half), drive)
            worst = self.targets.names[self.targets.furthest(grid.box.flux(table))]
            limits = self.machine.limits_reached(grid.all_currents(fitted))
            return f"{problem}. The target furthest from reach is {worst}{limits}. {self._cure}"
        return (
            f"{problem}, as the middle of its targets is outside the wall. Give free_boundary.axis"
        )

"""The Grad-Shafranov equation within a given boundary, on a grid that follows the flux."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.errors import InputError, RunError
from alfven.models.equilibrium.keys import EquilibriumCase
from alfven.models.equilibrium.setup import outline as outlines
from alfven.models.equilibrium.setup.currents import PSI_N, Currents
from alfven.models.equilibrium.setup.file_profiles import with_consistent_profiles
from alfven.models.equilibrium.setup.grid import Grid, Placement, nodes_up_to
from alfven.models.equilibrium.step.axis import AxisFinder
from alfven.models.equilibrium.step.iteration import Outcome, iterate
from alfven.models.equilibrium.step.sadourny import MOST_RINGS_TO_FACTOR, Operator
from alfven.models.equilibrium.step.solution import Solution, checked_operator
from alfven.tokamak import Equilibrium, read_geqdsk
from alfven.tokamak.flux import Normalised, Window

COARSE_TOLERANCE = 1e-6
"""The tolerance on the grids that only lead up to the case's own."""


class FixedBoundary:
    """The nonlinear equation within an outline, or within open rings that hold a known flux."""

    follows_flux = True

    def __init__(self, case: EquilibriumCase) -> None:
        self._case, self.warnings = case, list[str]()
        self._known, self._last = self._find_known()
        if self._known:
            outline = outlines.of_surface(self._known, self._last)
        elif case.shape:
            outline = outlines.of_shape(case.shape)
        else:
            assert case.polygon
            outline = outlines.of_polygon(case.polygon.corners)
        if case.grid.open_rings and outline.x_point is None:
            raise InputError(
                "need an X-point on the boundary, and this one has none", "grid.open_rings"
            )
        self.placement = Placement(outline, case.grid.blend_angle, self._known)
        self._radius = (case.plasma and case.plasma.reference_radius) or outline.middle_radius
        self._currents = Currents.of(case, self._known, self._last, self._radius)
        self.ring_counts = [case.grid.rings]
        while self.ring_counts[0] > MOST_RINGS_TO_FACTOR:
            self.ring_counts.insert(0, (self.ring_counts[0] + 1) // 2)

    def _find_known(self) -> tuple[Equilibrium | None, float]:
        """The equilibrium that gives the boundary, and the boundary's psi_n in it."""
        if (file := self._case.file) is None:
            return None, 1.0
        known = read_geqdsk(file.name, file.cocos)
        if not known.is_closed(file.psi_n):
            raise InputError("is a surface that leaves the flux map. Lower it", "file.psi_n")
        warnings, plasma = list(known.warnings), self._case.plasma
        if not plasma or (plasma.p_prime is None and plasma.ff_prime is None):
            known, fitted = with_consistent_profiles(known)
            warnings += fitted
        self.warnings += [f"{file.name}: {warning}" for warning in warnings]
        return known, file.psi_n

    def _opened(self, rings: int) -> int:
        return self._case.grid.open_rings * rings // self._case.grid.rings

    def _with_boundary(self, grid: Grid, guess: Floats) -> tuple[Grid, Floats]:
        if (known := self._known) and grid.rings > grid.closed_rings:
            guess[grid.inner :] = known.flux(*grid.points[:, grid.inner :])[0]
        else:
            guess[grid.inner :] = (
                np.interp(self._last, [0, 1], [known.psi_axis, known.psi_boundary]) if known else 0
            )
        return grid, guess

    def start(self, rings: int, before: Solution | None) -> tuple[Grid, Floats]:
        if before and (last := before.equilibrium):
            grid = self.placement.grid(rings, self._opened(rings), last.axis, last.normalised)
            if before.grid.rings == grid.rings:
                grid = self._without_flips(before.grid, grid)
            return self._with_boundary(grid, last.flux(*grid.points)[0])
        if known := self._known:
            return self._on_known(known, rings)
        grid = self.placement.grid(rings, 0, self.placement.outline.centre, None)
        psi_n, r = (grid.ring / rings) ** 2, grid.points[0]
        current = self._currents.current or np.sum(
            self._currents.parts(psi_n, r) @ checked_operator(self._case, grid).areas
        )
        return grid, mu_0 * (current or 1) * self._radius / (4 * np.pi) * (psi_n - 1)

    def _on_known(self, known: Equilibrium, rings: int) -> tuple[Grid, Floats]:
        edge = known.psi_axis + self._last * (known.psi_boundary - known.psi_axis)
        psi_n = Normalised(known.flux, known.psi_axis, edge)
        grid = self.placement.grid(rings, self._opened(rings), known.axis, psi_n)
        return self._with_boundary(grid, known.flux(*grid.points)[0])

    def _without_flips(self, old: Grid, new: Grid) -> Grid:
        for _ in range(5):
            if Operator(new, False, False).flipped_ring is None:
                break
            new = replace(new, points=(old.points + new.points) / 2)
        return new

    def solve(self, grid: Grid, guess: Floats) -> Outcome:
        operator, solver = checked_operator(self._case, grid), self._case.solver
        plasma = _Plasma(self._case, self._currents, operator)
        final = grid.closed_rings == self._case.grid.rings
        tolerance = solver.tolerance if final else max(solver.tolerance, COARSE_TOLERANCE)
        return iterate(operator, plasma.load, guess, tolerance, solver.max_iterations)

    def describe(self, grid: Grid, outcome: Outcome) -> Solution:
        psi, outline = outcome.values, self.placement.outline
        plasma = _Plasma(self._case, self._currents, checked_operator(self._case, grid))
        current = plasma.load(psi).sum() / mu_0
        if not outline.is_seen_whole_from(plasma.axis):
            raise RunError(
                "the axis has moved to where it cannot see the whole boundary. Lower the pressure"
            )
        edge, depth = (
            psi[nodes_up_to(grid.closed_rings - 1) :][: 6 * grid.closed_rings],
            plasma.depth,
        )
        low, high = grid.points.min(axis=1), grid.points.max(axis=1)
        margin = 0.12 * (high - low).min()
        window = Window(
            max(low[0] - margin, low[0] / 2), high[0] + margin, low[1] - margin, high[1] + margin
        )
        equilibrium = Equilibrium(
            grid.flux(psi),
            window,
            plasma.axis,
            [outline.x_point] if outline.x_point else [],
            plasma.on_axis,
            plasma.on_axis + depth,
            *self._currents.profiles(plasma.scales, depth),
            resolved_from=min((5 / grid.closed_rings) ** 2, 0.2),
        )
        central = plasma.scales * self._currents.parts(np.zeros(1), np.array([self._radius]))[:, 0]
        scalars = {
            "current": current,
            "volume": outline.volume,
            "area": outline.area,
            "current_density_scale": central.sum(),
            "pressure_share": central[0] / (central.sum() or np.inf),
            "boundary_misalignment": np.ptp(edge) / abs(depth),
            "least_pressure": equilibrium.pressure(PSI_N).min(),
        }
        if self._case.file and self._known:
            scalars["file_cocos"] = self._known.cocos or 0
        return Solution(grid, outcome, plasma.density, scalars, equilibrium)


class _Plasma:
    """The current on one grid. Open rings have none, though psi_n is below 1 beyond the X."""

    def __init__(self, case: EquilibriumCase, currents: Currents, operator: Operator) -> None:
        self._grid, self._currents, self._find_axis = operator.grid, currents, AxisFinder(operator)
        closed = self._grid.rings == self._grid.closed_rings
        self._areas = (operator if closed else checked_operator(case, self._grid.closed)).areas

    def load(self, psi: Floats) -> Floats:
        count, edge = len(self._areas), psi[nodes_up_to(self._grid.closed_rings - 1)]
        if not np.isfinite(psi).all():
            raise RunError("the iteration overflowed. Look for p' and FF' whose currents cancel")
        self.axis, self.on_axis = self._find_axis(psi, int(np.argmax(abs(psi[:count] - edge))))
        self.depth = float(edge - self.on_axis)
        parts = self._currents.parts(
            (psi[:count] - self.on_axis) / self.depth, self._grid.points[0, :count]
        )
        self.scales = self._currents.scales(parts @ self._areas, self.depth)
        self.density, load = np.zeros((2, len(psi)))
        self.density[:count] = self.scales @ parts
        load[:count] = mu_0 * self._areas * self.density[:count]
        return load

"""The Grad-Shafranov equation within a given boundary, on the hexagonal grid."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.errors import InputError, RunError
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.setup import mesh
from alfven.models.equilibrium.setup import outline as outlines
from alfven.models.equilibrium.setup.averages import Averages
from alfven.models.equilibrium.setup.currents import Column, Currents
from alfven.models.equilibrium.setup.file_profiles import with_consistent_profiles
from alfven.models.equilibrium.setup.grid import Grid, Placement, nodes_up_to
from alfven.models.equilibrium.step.axis import AxisFinder
from alfven.models.equilibrium.step.elements import Elements
from alfven.models.equilibrium.step.iteration import COARSE_TOLERANCE, Scheme, iterate
from alfven.models.equilibrium.step.sadourny import Cells, Operator
from alfven.models.equilibrium.step.solution import Nodes, Solution, refuse_flips
from alfven.models.equilibrium.step.totals import totals
from alfven.numerics.fixed_point import Outcome
from alfven.tokamak import Equilibrium, read_geqdsk
from alfven.tokamak.flux import Flux, Normalised, Point, Window
from alfven.tokamak.rays import Rays

FIRST_RINGS = 16
"""The most rings of the first grid of quartic triangles."""


class FixedBoundary:
    """The nonlinear equation within an outline, or within open rings that hold a known flux."""

    sources_everywhere = False

    def __init__(self, case: EquilibriumCase) -> None:
        self._case, self.warnings = case, list[str]()
        self._quartic = case.grid.order == 4
        self.follows_flux = not self._quartic
        self._known, self._last = self._find_known()
        if self._known:
            outline = outlines.of_surface(self._known, self._last)
        elif case.shape:
            outline = outlines.of_shape(case.shape)
        else:
            assert case.polygon
            outline = outlines.of_polygon(case.polygon.corners)
        if case.grid.open_rings and not outline.x_points:
            raise InputError(
                "need an X-point on the boundary, and this one has none", "grid.open_rings"
            )
        self.outline = outline
        self._placement = Placement(outline, case.grid.blend_angle, self._known)
        self._radius = (case.plasma and case.plasma.reference_radius) or outline.middle_radius
        self._currents = Currents(case, self._known, self._last)
        self._currents.check_pressure(outline.middle_radius, outline.minor_radius, outline.area)
        self.ring_counts = self._count_rings()
        self._latest: Scheme | None = None

    def _count_rings(self) -> list[int]:
        counts = [self._case.grid.rings]
        if not self._quartic:
            while counts[0] > Cells.most_rings_to_factor:
                counts.insert(0, (counts[0] + 1) // 2)
            return counts
        counts = [mesh.rounded_up(counts[0])]
        while counts[0] > (FIRST_RINGS if counts[1:] else mesh.DEGREE):
            half = mesh.rounded_up(counts[0] // 2)
            if not self.outline.fits(half // mesh.DEGREE):
                break
            counts.insert(0, half)
        return counts

    def _find_known(self) -> tuple[Equilibrium | None, float]:
        """The equilibrium that gives the boundary, and the boundary's psi_n in it."""
        if (file := self._case.file) is None:
            return None, 1.0
        known = read_geqdsk(file.name, file.cocos)
        if not known.is_closed(file.psi_n):
            raise InputError("is a surface that leaves the flux map. Lower it", "file.psi_n")
        warnings, plasma = list(known.warnings), self._case.plasma
        if not plasma or not plasma.has_profiles:
            known, fitted = with_consistent_profiles(known)
            warnings += fitted
        self.warnings += [f"{file.name}: {warning}" for warning in warnings]
        return known, file.psi_n

    def _scheme(self, grid: Grid) -> Scheme:
        if self._latest is None or self._latest.grid is not grid:
            self._latest = self._discretised(grid, sources_everywhere=False)
        return self._latest

    def _discretised(self, grid: Grid, sources_everywhere: bool) -> Scheme:
        if self._quartic:
            return refuse_flips(Elements(grid, sources_everywhere))
        return refuse_flips(Cells(grid, self._case.grid.area == "voronoi", sources_everywhere))

    def _aligned(self, rings: int, axis: Point, psi_n: Flux | None) -> Grid:
        opened = self._case.grid.open_rings * rings // self._case.grid.rings
        return self._placement.grid(rings, opened, axis, psi_n)

    def _place(self, rings: int, axis: Point, psi_n: Flux | None, last: Equilibrium | None) -> Grid:
        if not self._quartic:
            return self._aligned(rings, axis, psi_n)
        scales = mesh.ring_scales(rings // mesh.DEGREE, last, self.outline.middle_radius)
        beyond = self._case.grid.open_rings / self._case.grid.rings
        opened = np.linspace(1, 1 + beyond, int(np.ceil(beyond * rings / mesh.DEGREE)) + 1)
        grid = mesh.scaled_mesh(self.outline, axis, np.append(scales, opened[1:]), rings)
        if beyond and self._known and not self._known.window.holds(*grid.points).all():
            raise InputError(
                "leave the flux map. Use fewer, or more closed rings", "grid.open_rings"
            )
        return grid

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
            grid = self._place(rings, last.axis, last.normalised, last)
            if self.follows_flux and before.grid.rings == grid.rings:
                grid = self._without_flips(before.grid, grid)
            return self._with_boundary(grid, last.flux(*grid.points)[0])
        if known := self._known:
            return self._on_known(known, rings)
        grid = self._place(rings, self.outline.centre, None, None)
        scheme, psi_n = self._scheme(grid), (grid.ring / rings) ** 2
        current = self._currents.first_current(scheme.on_points(psi_n), scheme.r, scheme.areas)
        return grid, mu_0 * current * self._radius / (4 * np.pi) * (psi_n - 1)

    def _on_known(self, known: Equilibrium, rings: int) -> tuple[Grid, Floats]:
        edge = known.psi_axis + self._last * (known.psi_boundary - known.psi_axis)
        psi_n = Normalised(known.flux, known.psi_axis, edge)
        if self._case.grid.open_rings:  # those of the snapshots must fit too
            self._aligned(self.ring_counts[-1], known.axis, None)
        grid = self._place(rings, known.axis, psi_n, None)
        return self._with_boundary(grid, known.flux(*grid.points)[0])

    def _without_flips(self, old: Grid, new: Grid) -> Grid:
        for _ in range(5):
            if Operator(new, False, False).flipped_ring is None:
                break
            new = replace(new, points=(old.points + new.points) / 2)
        return new

    def solve(self, grid: Grid, guess: Floats) -> Outcome:
        scheme, solver = self._scheme(grid), self._case.solver
        plasma = _Plasma(self._currents, scheme, self.outline)
        final = grid.closed_rings == self.ring_counts[-1]
        tolerance = solver.tolerance if final else max(solver.tolerance, COARSE_TOLERANCE)
        return iterate(scheme, plasma.load, guess, tolerance, solver.max_iterations)

    def describe(self, grid: Grid, outcome: Outcome) -> Solution:
        psi, outline, scheme = outcome.values, self.outline, self._scheme(grid)
        plasma = _Plasma(self._currents, scheme, outline)
        plasma.load(psi)
        if not outline.is_seen_whole_from(plasma.axis):
            raise RunError(
                "the axis has moved to where it cannot see the whole boundary. Lower the pressure"
            )
        edge = psi[nodes_up_to(grid.closed_rings - 1) : nodes_up_to(grid.closed_rings)]
        depth, opened = plasma.source.column.depth, grid.rings > grid.closed_rings
        beyond = self._known if opened and self._quartic else None
        # With q as input, the current close to the axis is extrapolated, and less smooth.
        trusted_ring = (1 if plasma.source.q_scale else 0.5) if self._quartic else 5
        equilibrium = Equilibrium(
            scheme.flux(psi, beyond.flux if beyond else None),
            beyond.window if beyond else _window_round(grid.points),
            plasma.axis,
            outline.x_points,
            plasma.on_axis,
            plasma.on_axis + depth,
            *plasma.source.profiles(),
            resolved_from=min((trusted_ring / grid.closed_rings) ** 2, 0.2),
            stated_current=abs(plasma.source.current),
        )
        sums = totals(plasma.source, outline.minor_radius)
        scalars = {  # A stored history has its columns in this order.
            "current": sums["current"],
            "volume": outline.volume,
            "area": outline.area,
            "current_density_scale": sums["current_density_scale"],
            "pressure_share": sums["pressure_share"],
            "boundary_misalignment": float(np.ptp(edge) / abs(depth)),
        } | sums
        if self._case.file and self._known:
            scalars["file_cocos"] = self._known.cocos or 0
        return Solution(grid, outcome, scalars, equilibrium)

    def nodes(self, solution: Solution) -> Nodes:
        """On flux surfaces, where the quartic triangles' own nodes are not."""
        grid, psi, found = solution.grid, solution.outcome.values, solution.equilibrium
        assert found
        if self._quartic:
            grid = self._aligned(grid.closed_rings, found.axis, found.normalised)
            psi = found.flux(*grid.points)[0]
        psi_n = (psi - found.psi_axis) / (found.psi_boundary - found.psi_axis)
        carries = (grid.ring <= grid.closed_rings) | self.sources_everywhere
        return Nodes(grid, psi, carries * found.density_at(psi_n, grid.points[0]))


def _window_round(points: Floats) -> Window:
    low, high = points.min(axis=1), points.max(axis=1)
    margin = 0.12 * (high - low).min()
    return Window(
        max(low[0] - margin, low[0] / 2), high[0] + margin, low[1] - margin, high[1] + margin
    )


class _Plasma:
    """The current on one grid. Open rings have none, though psi_n is below 1 beyond the X."""

    def __init__(self, currents: Currents, scheme: Scheme, outline: outlines.Outline) -> None:
        self._currents, self._scheme, self._outline = currents, scheme, outline
        self._find_axis = AxisFinder(scheme.grid, scheme.axis_degree)

    def load(self, psi: Floats) -> Floats:
        scheme, closed = self._scheme, self._scheme.grid.closed_rings
        edge = float(psi[nodes_up_to(closed - 1)])
        if not np.isfinite(psi).all():
            raise RunError("the iteration overflowed. Look for p' and FF' whose currents cancel")
        deepest = int(np.argmax(abs(psi[: nodes_up_to(closed)] - edge)))
        self.axis, self.on_axis = axis, on_axis = self._find_axis(psi, deepest)

        def geometry() -> tuple[Flux, float, Rays, Floats]:
            return scheme.flux(psi, None), edge, *self._outline.rays_from(axis, 512)

        psi_n = (scheme.on_points(psi) - on_axis) / (edge - on_axis)
        averages = Averages(geometry, may_divert=bool(self._outline.corners))
        column = Column(
            psi_n, scheme.r, scheme.areas, edge - on_axis, self._outline.middle_radius, averages
        )
        self.source = self._currents.in_column(column)
        return mu_0 * scheme.load(self.source.density)

"""The Maxwellians and fields that a case starts with, on a sample of its cells."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alfven.array_types import Floats
from alfven.constants import elementary_charge, m_p, mu_0
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.checks.unit_slips import refuse_unit_slips
from alfven.models.hybrid_vlasov.keys.case import LAYERS, VlasovCase
from alfven.models.hybrid_vlasov.keys.population import BLOCK, Population
from alfven.models.hybrid_vlasov.setup.geometry import BODY, OUTFLOW, PLASMA, in_body
from alfven.models.hybrid_vlasov.setup.parameters import least_densities, setup
from alfven.models.hybrid_vlasov.setup.sampling import CENTRE
from alfven.models.hybrid_vlasov.setup.sources import Sources, peak_values, thermal_speeds
from alfven.native import core
from alfven.parallel.subdomain import AXES

COUNTED = 64
"""How many of the sampled cells have their blocks counted."""
NEGLIGIBLE = 1e-5
"""As in cpp/models/hybrid_vlasov/step/distribution.hpp."""


@dataclass(frozen=True)
class Peaks:
    """Maxwellians of one population, as [peak, axis]."""

    key: str
    density: Floats
    drift: Floats
    thermal_speed: Floats
    reach: Floats
    """The speed from the drift to where f falls to the threshold; 0 if it is never that high."""

    @classmethod
    def of(cls, case: VlasovCase, index: int, threshold: float, key: str, rows: Floats) -> "Peaks":
        population = case.populations[index]
        speed, top = thermal_speeds(population, rows), peak_values(population, rows)[:, None]
        height = np.log(np.maximum(top / threshold, 1))
        if height.max(initial=0) > 18 * math.log(10):
            problem = f"is over 1e18 times below the peak of f, {top.max():.3g}"
            raise InputError(f"{problem}. Raise it", f"populations[{index}].sparse.threshold")
        return cls(key, rows[:, 0], rows[:, 1:4], speed, speed * np.sqrt(2 * height))

    def mean_blocks(self, population: Population) -> float:
        """The mean number of blocks with a value above the threshold, and of their halo.

        They are counted, since a narrow peak's depend on where it lies among the blocks' edges.
        """
        seen = np.flatnonzero(self.reach[:, 0] > 0)
        by_size = seen[np.argsort(self.reach[seen].prod(axis=1), kind="stable")]
        chosen = by_size[((np.arange(COUNTED) + 0.5) * len(seen) / COUNTED).astype(np.int64)]
        grid, halo, gaps = population.velocity, population.sparse.halo, []
        for axis, (bottom, _) in enumerate(grid.ranges):
            v = bottom + (np.arange(BLOCK * grid.blocks[axis]) + 0.5) * grid.spacing[axis]
            apart = (v - self.drift[chosen, axis, None]) / self.reach[chosen, axis, None]
            nearest = (apart**2).reshape(COUNTED, -1, BLOCK).min(axis=2)
            padded = np.pad(nearest, [(0, 0), (halo, halo)], mode="edge")
            gaps.append(sliding_window_view(padded, 2 * halo + 1, axis=1).min(axis=2))
        count = sum(
            int(np.searchsorted(np.sort(x), 1 - np.add.outer(y, z)).sum())
            for x, y, z in zip(*gaps, strict=True)
        )
        return count / COUNTED * len(seen) / len(self.reach)


class Checks:
    """The initial plasma and fields on a sample of cells. Refuses what cannot work."""

    def __init__(self, case: VlasovCase) -> None:
        self._case, grid = case, case.grid
        sources = Sources(case)
        kinds, cells, starts = sources.kinds, sources.cells, sources.starts
        plasma = kinds == PLASMA
        self.plasma_cells = round(math.prod(grid.cells) * float(plasma.mean()))
        surface = float(np.mean((kinds < OUTFLOW) & (kinds != BODY))) / LAYERS
        self.stored_cells = self.plasma_cells + round(math.prod(grid.cells) * surface)
        """The cells that store f, with the inner layer of the faces that have an f of their own."""
        field = cells.magnetic() + cells.background(CENTRE, np.zeros(len(cells.places), bool))
        self.field: Floats = np.hypot.reduce(field)
        self.warnings = list(sources.inflows.warnings())
        self.blocks: list[float] = []
        """The blocks of each population, in a plasma cell on average."""
        self.crossing = self.content_crossing = 0.0
        self.charge, self.mass, self._response = np.zeros((3, len(self.field)))
        refuse_unit_slips(case, sources, self.field)
        self._floors = least_densities(case, sources)
        self.thresholds = sources.thresholds()
        self.setup = setup(case, self.thresholds, sources)
        for index, (population, initial) in enumerate(zip(case.populations, starts, strict=True)):
            density = initial[..., 0].sum(axis=1)
            charge, mass = population.charge * elementary_charge, population.mass * m_p
            self.charge += charge * density
            self.mass += mass * density
            self._response += charge**2 / mass * density
            blocks = [
                self._take(index, Peaks.of(case, index, self.thresholds[index], *source))
                for source in sources.maxwellians(index)
            ]
            own = sum(blocks[: initial.shape[1]])
            self.blocks.append(
                min(own or max(blocks, default=0), math.prod(population.velocity.blocks))
            )
        self._check_electrons()
        self._check_body()
        self._check_dynamic_thresholds()

    def _check_dynamic_thresholds(self) -> None:
        for index, population in enumerate(self._case.populations):
            sparse, key = population.sparse, f"populations[{index}].sparse"
            if (
                sparse.dynamic
                and min(sparse.dynamic.thresholds) < NEGLIGIBLE * self.thresholds[index]
            ):
                problem = f"{key}.dynamic goes below {NEGLIGIBLE:g} of {key}.threshold"
                self.warnings.append(f"{problem}, where f is deleted anyway. Lower the second")

    def _check_electrons(self) -> None:
        case = self._case
        if not (case.grid.resolved and case.numerics.advance_fields):
            return
        floor = self._floors[0]
        if floor < 1e-5 * self.charge.max() and (self.field[self.charge <= floor] > 0).any():
            self.warnings.append(
                "some cells have a magnetic field and no net positive charge, so their waves and "
                f"forces are set by ohm.least_density = {floor / elementary_charge:.3g} m^-3. "
                "About a hundredth of the plasma's density keeps the step long"
            )

    def _check_body(self) -> None:
        grid, body = self._case.grid, self._case.boundaries.body
        if body is None:
            return
        nearest = (np.array(body.centre) - np.array(grid.ranges)[:, 0]) // grid.spacing
        place = np.clip(nearest, 0, np.subtract(grid.cells, 1)).astype(np.int64)
        if not in_body(self._case, body, tuple(place[:, None])).any():
            problem = "boundaries.body holds the centre of no cell, so it has no effect"
            self.warnings.append(f"{problem}. Move it into the box, or make it larger")

    def _take(self, index: int, peaks: Peaks) -> float:
        """Check a source against the velocity grid, and return its mean number of blocks."""
        population = self._case.populations[index]
        grid, seen = population.velocity, peaks.reach[:, 0] > 0
        if not seen.any():
            if peaks.density.any():
                problem = f"f of {peaks.key} stays below sparse.threshold, so none of it is stored"
                self.warnings.append(f"{problem}. Lower the threshold")
            return 0.0
        width = BLOCK * np.array(grid.spacing)
        low, high = (
            (peaks.drift - peaks.reach)[seen].min(0),
            (peaks.drift + peaks.reach)[seen].max(0),
        )
        for axis, name in enumerate(AXES):
            self._check_resolution(
                peaks.key, name, grid.spacing[axis] / peaks.thermal_speed[seen, axis].min()
            )
            drifts, (bottom, top) = peaks.drift[seen, axis], grid.ranges[axis]
            if drifts.min() < bottom or drifts.max() > top:
                problem = f"lies outside the velocity box, which needs v{name} from {low[axis]:.3g}"
                raise InputError(f"{problem} to {high[axis]:.3g} m/s at least", peaks.key)
            margin = grid.wall_margin * width[axis]
            if margin and (low[axis] < bottom or high[axis] > top):
                needed = f"{low[axis] - margin:.3g} to {high[axis] + margin:.3g} m/s"
                self.warnings.append(
                    f"{peaks.key} reaches the v{name} wall of its velocity box, which stops a run. "
                    f"It needs v{name} from {needed} at least, or velocity.wall_margin = 0"
                )
            if axis in self._case.grid.resolved:
                fastest, cell = max(-low[axis], high[axis]), self._case.grid.spacing[axis]
                stored = min(
                    fastest + (population.sparse.halo + 0.5) * width[axis], max(-bottom, top)
                )
                self.crossing = max(self.crossing, stored / cell)
                self.content_crossing = max(self.content_crossing, min(fastest, stored) / cell)
        return peaks.mean_blocks(population)

    def _check_resolution(self, key: str, axis: str, ratio: float) -> None:
        problem = f"has velocity cells {ratio:.3g} thermal speeds wide along v{axis}"
        cure = "It needs 1 or less, and 0.5 is good: add blocks, or narrow the box"
        if ratio > 2.5:
            raise InputError(f"{problem}. {cure}", key)
        if ratio > 1.1 and not any(warning.startswith(key) for warning in self.warnings):
            self.warnings.append(f"{key} {problem}. {cure}")

    @property
    def gyration(self) -> float:
        ratio = max(abs(one.charge) / one.mass for one in self._case.populations)
        return float(ratio * elementary_charge / m_p * float(self.field.max()))

    @property
    def typical_gyration(self) -> float:
        return self.gyration * float(self.field.mean() / (self.field.max() or 1))

    @property
    def ion_length(self) -> float:
        """The median d_i; infinite in a vacuum."""
        filled = self.charge > 0
        lengths = np.sqrt(self.mass[filled] / mu_0) / self.charge[filled]
        return float(np.median(lengths)) if filled.any() else math.inf

    @cached_property
    def field_waves(self) -> float:
        """The fastest wave's speed over the size of a cell, without the ions' flow and pressure."""
        plasmas = np.column_stack([self.field, self.charge, self.mass])
        return core.hybrid_vlasov.fastest_field_wave(self.setup, plasmas)

    @cached_property
    def sound(self) -> float:
        """The largest frequency of the ion sound waves that the electrons' pressure drives."""
        frequency = partial(core.hybrid_vlasov.sound_frequency, self.setup)
        return max(map(frequency, self.charge.tolist(), self._response.tolist()))

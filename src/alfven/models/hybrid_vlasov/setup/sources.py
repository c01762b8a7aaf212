"""The Maxwellians that a case starts with or lets in, and the sparse threshold that suits them."""

import math
from collections.abc import Iterator

import numpy as np

from alfven.array_types import Floats
from alfven.constants import Boltzmann, m_p
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.keys.population import Population
from alfven.models.hybrid_vlasov.setup.geometry import PLASMA, kinds_at
from alfven.models.hybrid_vlasov.setup.sampling import Cells, spread_places
from alfven.models.hybrid_vlasov.setup.wind.inflows import Inflows

SAMPLES = 2**14
USUAL_THRESHOLD = 1e-15
"""The sparsity threshold that is usual for the solar wind, in s^3 / m^6."""
DEEPEST, SHALLOWEST = 1e-8, 1e-5
"""The bounds of a threshold that is left out, over the peak of f. The second leaves 4e-5 of a
Maxwellian out, and 3% once a shock has heated it a hundredfold."""


def thermal_speeds(population: Population, rows: Floats) -> Floats:
    speeds: Floats = np.sqrt(Boltzmann * rows[:, 4:] / (population.mass * m_p))
    return speeds


def peak_values(population: Population, rows: Floats) -> Floats:
    """The peaks of f, for rows of n, the velocity and the three temperatures."""
    widths = math.sqrt(2 * np.pi) * thermal_speeds(population, rows)
    peaks: Floats = rows[:, 0] / np.prod(widths, axis=1)
    return peaks


class Sources:
    """The Maxwellians of the start and the boundaries, on a sample of the cells."""

    def __init__(self, case: VlasovCase) -> None:
        self._case, places = case, spread_places(case.grid.cells, SAMPLES)
        self.kinds = kinds_at(case, *places.T)
        if not (self.kinds == PLASMA).any():
            raise InputError("covers all cells. Make it smaller", "boundaries.body")
        self.cells = Cells(case, places[self.kinds == PLASMA])
        self.starts = [self.cells.peaks(index) for index in range(len(case.populations))]
        self.inflows = Inflows(case)

    def maxwellians(self, index: int) -> Iterator[tuple[str, Floats]]:
        """A population's sources, its peaks first: each one's key, and its rows."""
        case, key = self._case, f"populations[{index}]"
        for number, rows in enumerate(self.starts[index].transpose(1, 0, 2)):
            yield f"{key}.peaks[{number}]", rows
        for inflow in self.inflows.of[index].values():
            yield inflow.key, inflow.until(case.end_time)[:, [1, 3, 4, 5, 2, 2, 2]]
        if case.boundaries.body:
            body = case.populations[index].body
            yield f"{key}.body", np.array([[body.density, *body.velocity, *[body.temperature] * 3]])

    def least_density(self) -> float:
        """The floor on the electron density. Under a millionth of the densest counts as vacuum."""
        case, entering = self._case, np.zeros(6)
        if case.ohm.least_density:
            return case.ohm.least_density
        inside = np.zeros(len(self.cells.places))
        for population, start, faces in zip(
            case.populations, self.starts, self.inflows.of, strict=True
        ):
            inside += population.charge * start[..., 0].sum(axis=1)
            for face, inflow in faces.items():
                entering[face] += population.charge * inflow.until(0)[0, 1]
        density = np.concatenate([inside, entering])
        filled = density[density > 1e-6 * abs(density).max()]
        return float(0.01 * filled.min()) if len(filled) else 1.0

    def thresholds(self) -> list[float]:
        populations = enumerate(self._case.populations)
        return [one.sparse.threshold or self._suitable(index) for index, one in populations]

    def _suitable(self, index: int) -> float:
        """A default threshold, from the lowest peak of f, where sources have a tenth of their n."""
        population = self._case.populations[index]
        peaks = [
            peak_values(population, rows[rows[:, 0] >= 0.1 * rows[:, 0].max()])
            for _, rows in self.maxwellians(index)
            if rows[:, 0].any()
        ]
        if not peaks:
            return USUAL_THRESHOLD
        lowest, highest = min(map(np.min, peaks)), max(map(np.max, peaks))
        usual = min(max(USUAL_THRESHOLD, DEEPEST * lowest), SHALLOWEST * lowest)
        share = population.sparse.relative_threshold
        return float(f"{max(share * lowest if share else usual, 1e-16 * highest):.0e}")

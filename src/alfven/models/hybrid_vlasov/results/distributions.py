"""f of chosen cells as an openPMD particle species: a weighted particle for each value above 0."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Indices
from alfven.constants import elementary_charge, m_p
from alfven.models.hybrid_vlasov.checkpoint import all_counts
from alfven.models.hybrid_vlasov.keys.population import BLOCK
from alfven.models.hybrid_vlasov.setup.geometry import Geometry
from alfven.models.hybrid_vlasov.setup.sampling import Cells
from alfven.models.hybrid_vlasov.setup.subdomain import Subdomain
from alfven.output.arrays import Array, Chunk, Constant, Unit
from alfven.parallel.subdomain import AXES


def chosen_cells(geometry: Geometry) -> Indices:
    """The cells whose f is written. A point in a boundary gets the cell that stands in there."""
    output, grid = geometry.case.output, geometry.case.grid
    points = np.reshape(output.distribution_points, (-1, 3)) - np.array(grid.ranges)[:, 0]
    places = np.minimum(points // grid.spacing, np.subtract(grid.cells, 1)).astype(np.int64)
    chosen = [geometry.stand_ins[geometry.numbers(places)].astype(np.int64)]
    stored = np.flatnonzero(geometry.stored)
    if output.distribution_stride:
        chosen.append(stored[stored % output.distribution_stride == 0])
    if output.distribution_lines:
        chosen.append(stored[~(geometry.places(stored) % output.distribution_lines).any(axis=1)])
    return np.setdiff1d(np.concatenate(chosen), [-1])


class Distributions:
    """The written values of one population's f. Making one is collective."""

    def __init__(self, subdomain: Subdomain, index: int, chosen: Indices) -> None:
        self._subdomain, self._index = subdomain, index
        population, numbers = subdomain.case.populations[index], subdomain.numbers
        self._cells = np.flatnonzero(np.isin(numbers, chosen))
        own = np.zeros(len(numbers), np.int64)
        own[self._cells] = [
            np.count_nonzero(subdomain.solver.values(index, i) > 0) for i in self._cells.tolist()
        ]
        counts = all_counts(subdomain, own)
        self._numbers = numbers[self._cells]
        self._starts = (np.cumsum(counts) - counts)[self._numbers]

        prefix, axes = f"particles/{population.name}/", {"particle": int(counts.sum())}
        ahead = subdomain.solver.clock.dt / 2
        momentum = Unit(m_p, {"L": 1, "M": 1, "T": -1})
        self.arrays = [
            *(
                Array(f"{prefix}position/{a}", axes, np.float64, "", Unit(1, {"L": 1}))
                for a in AXES
            ),
            *(Array(f"{prefix}momentum/{a}", axes, np.float32, "", momentum, ahead) for a in AXES),
            Array(f"{prefix}weighting", axes, np.float64),
            Array(f"{prefix}f", axes, np.float32, "", Unit(1, {"L": -6, "T": 3}), ahead),
        ]
        self.constants = [
            Constant(
                f"{prefix}charge", population.charge, Unit(elementary_charge, {"T": 1, "I": 1})
            ),
            Constant(f"{prefix}mass", population.mass, Unit(m_p, {"M": 1})),
        ]

    def _columns(self, cell: int, number: int) -> Iterator[NDArray[Any]]:
        """A cell's quantities, in the order of `arrays`."""
        subdomain, population = self._subdomain, self._subdomain.case.populations[self._index]
        keys, values = (
            subdomain.solver.keys(self._index, cell),
            subdomain.solver.values(self._index, cell),
        )
        block, within = np.nonzero(values > 0)
        centre = Cells(subdomain.case, subdomain.geometry.places(np.array([number]))).positions()[0]
        yield from (np.full(len(block), x) for x in centre)
        grid = population.velocity
        for axis, ((low, _), step) in enumerate(zip(grid.ranges, grid.spacing, strict=True)):
            index = BLOCK * (keys[block] >> 8 * axis & 255) + (within >> 2 * axis & 3)
            yield population.mass * (low + (index + 0.5) * step)
        f = self._subdomain.thresholds[self._index] * values[block, within].astype(np.float64)
        yield f * np.prod(grid.spacing) * subdomain.cell_volume
        yield f

    def chunks(self) -> Iterator[Chunk]:
        for cell, number, start in zip(self._cells, self._numbers, self._starts, strict=True):
            for array, values in zip(self.arrays, self._columns(int(cell), number), strict=True):
                yield Chunk(array.name, (start,), values)

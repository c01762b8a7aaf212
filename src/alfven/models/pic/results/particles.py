"""A species' particles as openPMD records, in global cell order and thinned if asked."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Flags, Floats, Indices
from alfven.models.pic.checkpoint import ROWS_AT_ONCE
from alfven.models.pic.setup.subdomain import PicSubdomain
from alfven.models.pic.setup.units import Scales
from alfven.output.arrays import Array, Chunk, Constant, Unit
from alfven.parallel.subdomain import AXES, Run


def one_in(keys: NDArray[np.uint64], group: int) -> Flags:
    """Picks one of each `group` keys in a row. A fixed one would pick a pattern of the loading."""
    numbers, members = np.divmod(keys, np.uint64(group))
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
        numbers = (numbers ^ (numbers >> np.uint64(30))) * np.uint64(multiplier)
    picked: Flags = members == (numbers >> np.uint64(31)) % np.uint64(group)
    return picked


class ParticleRecords:
    """Collective to make. With identifiers, thinning keeps the same particles in every snapshot."""

    def __init__(
        self, subdomain: PicSubdomain, index: int, scales: Scales, dtype: type[np.generic]
    ) -> None:
        self._subdomain, self._index, self._scales = subdomain, index, scales
        case, species = subdomain.case, subdomain.case.species[index]
        self._counts = subdomain.counts(index)
        self._runs, total = subdomain.box.runs(self._counts, ROWS_AT_ONCE)
        self._offsets = [run.offset for run in self._runs]
        if case.output.thinning > 1:
            kept = np.zeros(self._counts.size, np.int64)
            for run in self._runs:
                cells = self._select(run)[0] - run.first
                kept[run.first : run.end] = np.bincount(cells, minlength=run.end - run.first)
            before, total = subdomain.box.offsets(kept.reshape(self._counts.shape))
            self._offsets = [int(before[run.first]) for run in self._runs]

        prefix = f"particles/{species.name}/"
        axes, ahead = {"particle": total}, case.time.step / 2
        self.arrays = [
            *(
                Array(f"{prefix}position/{axis}", axes, dtype, "", scales.length, ahead)
                for axis in AXES[: case.grid.dimensions]
            ),
            *(Array(f"{prefix}momentum/{axis}", axes, dtype, "", scales.momentum) for axis in AXES),
            Array(f"{prefix}weighting", axes, np.float64, "", Unit()),
            *([Array(f"{prefix}id", axes, np.uint64)] if case.ids else []),
        ]
        self.constants = [
            Constant(f"{prefix}charge", species.charge, scales.charge),
            Constant(f"{prefix}mass", species.mass, scales.mass),
        ]

    def _select(self, run: Run) -> tuple[Indices, Floats]:
        """The cell and the row of each particle of a run that is written."""
        case, rows = self._subdomain.case, self._subdomain.particles(self._index, run)
        cells = np.repeat(np.arange(run.first, run.end), self._counts.ravel()[run.first : run.end])
        if case.output.thinning == 1:
            return cells, rows
        in_order = np.arange(run.offset, run.offset + run.size, dtype=np.uint64)
        kept = one_in(rows.view(np.uint64)[:, -1] if case.ids else in_order, case.output.thinning)
        return cells[kept], rows[kept]

    def _columns(self, cells: Indices, rows: Floats) -> Iterator[NDArray[Any]]:
        """The particles' quantities, in the order of `arrays`."""
        case, box = self._subdomain.case, self._subdomain.box
        species, dimensions = case.species[self._index], case.grid.dimensions
        place = np.unravel_index(cells, box.shape())[::-1]
        for axis, extent in enumerate(box.extents()[:dimensions]):
            position = (extent.first + place[axis] + rows[:, axis]) * case.grid.spacing[axis]
            yield np.minimum(position, np.nextafter(case.grid.lengths[axis], 0))
        yield from species.mass * rows[:, dimensions : dimensions + 3].T
        number = 4 * np.pi / species.charge * np.prod(case.grid.spacing) * self._scales.particles
        yield case.output.thinning * number * rows[:, dimensions + 3]
        if case.ids:
            yield rows.view(np.uint64)[:, -1]

    def chunks(self) -> Iterator[Chunk]:
        for run, offset in zip(self._runs, self._offsets, strict=True):
            for array, values in zip(self.arrays, self._columns(*self._select(run)), strict=True):
                yield Chunk(array.name, (offset,), values)

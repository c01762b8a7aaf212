"""The line or plane that the figures show, read from the snapshots a bounded part at a time."""

from functools import cached_property

import numpy as np

from alfven.models.figures import Cut, some
from alfven.models.pic.keys.case import PicCase
from alfven.output.directory import Directory
from alfven.output.run import Run
from alfven.output.snapshots import snapshot_files
from alfven.output.stored import Stored
from alfven.parallel.subdomain import AXES

MOST_POINTS = 1024
"""Along an axis of a plane. A larger mesh is sampled."""
MOST_SPECIES = 8


class View:
    """Along the first two axes that have more than one cell, and half way along the third."""

    def __init__(self, case: PicCase, run: Run) -> None:
        self.case, self.steps = case, run.snapshot_steps
        self.axes = [axis for axis, cells in enumerate(case.grid.cells) if cells > 1][:2] or [0]
        self._files = snapshot_files(Directory(run.directory).data)

    def open(self, step: int) -> Stored:
        return Stored(self._files[step])

    def some_steps(self, most: int) -> list[int]:
        return [self.steps[index] for index in some(len(self.steps), most)]

    @cached_property
    def fields(self) -> list[str]:
        """The components of E and B in the last snapshot."""
        return self._written([f"{field}/{axis}" for field in "EB" for axis in AXES])

    @cached_property
    def densities(self) -> list[str]:
        """Of the first species, or else of the charge."""
        names = [f"{species.name}_density" for species in self.case.species[:MOST_SPECIES]]
        return self._written(names) or self._written(["rho"])

    def _written(self, names: list[str]) -> list[str]:
        with self.open(self.steps[-1]) as stored:
            return [name for name in names if name in stored.shapes]

    def cut(self, stored: Stored, name: str) -> Cut:
        whole = stored.shapes[name][::-1]
        most = MOST_POINTS ** (2 // len(self.axes))
        kept = [range(0, whole[axis], -(-whole[axis] // most)) for axis in self.axes]
        shift = 0.5 if name.startswith("B/") else 0.0
        places = [
            (np.array(points) + shift) * self.case.grid.spacing[axis]
            for axis, points in zip(self.axes, kept, strict=True)
        ]
        start = [0 if axis in self.axes else size // 2 for axis, size in enumerate(whole)]
        block = [size if axis in self.axes else 1 for axis, size in enumerate(whole)]
        values = np.empty([len(points) for points in reversed(kept)])
        if len(kept) == 2 and kept[1].step > 1:
            block[self.axes[1]] = 1
            for row, index in zip(values, kept[1], strict=True):
                start[self.axes[1]] = index
                row[...] = stored.read(name, start[::-1], block[::-1]).ravel()[:: kept[0].step]
        else:
            read = stored.read(name, start[::-1], block[::-1])
            read = read.reshape([whole[axis] for axis in reversed(self.axes)])
            values[...] = read[tuple(slice(None, None, points.step) for points in reversed(kept))]
        return Cut(places, values)

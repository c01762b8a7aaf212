"""The line or plane that the figures show, read from the snapshots a bounded part at a time."""

from functools import cached_property, partial

from alfven.models.figures import Cut, some
from alfven.models.pic.keys.case import PicCase
from alfven.numerics.box import read_cut
from alfven.output.directory import Directory
from alfven.output.run import Run
from alfven.output.snapshots import snapshot_files
from alfven.output.stored import Stored
from alfven.parallel.subdomain import AXES

MOST_SPECIES = 8


class View:
    """A cut along the first two axes that have several cells, half way along the third."""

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
        """The density of the first species, or else of the charge."""
        names = [f"{species.name}_density" for species in self.case.species[:MOST_SPECIES]]
        return self._written(names) or self._written(["rho"])

    def _written(self, names: list[str]) -> list[str]:
        with self.open(self.steps[-1]) as stored:
            return [name for name in names if name in stored.shapes]

    def cut(self, stored: Stored, name: str) -> Cut:
        shape, spacing = stored.shapes[name][::-1], self.case.grid.spacing
        middle = [size // 2 for size in shape]
        kept, values = read_cut(partial(stored.read, name), shape, self.axes, middle)
        shift = 0.5 if name.startswith("B/") else 0.0
        return Cut([(i + shift) * spacing[a] for a, i in zip(self.axes, kept, strict=True)], values)

"""Lines and planes of the snapshots, read a row at a time."""

from functools import partial

import numpy as np

from alfven.models.figures import Cut
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.results.measurements import subsolar_origin
from alfven.models.hybrid_vlasov.setup.geometry import PLASMA
from alfven.numerics.box import read_cut
from alfven.output.directory import Directory
from alfven.output.run import Run
from alfven.output.snapshots import snapshot_files
from alfven.output.stored import Stored

MOST_POPULATIONS = 3
KM = 1e3


class View:
    """Cuts of the snapshots through the body's centre, or else the middle of the box."""

    def __init__(self, case: VlasovCase, run: Run) -> None:
        grid = case.grid
        self.case, self.axes = case, grid.resolved or [0]
        self.files = list(snapshot_files(Directory(run.directory).data).values())
        self.populations = case.populations[:MOST_POPULATIONS]
        low, high = np.transpose(grid.ranges)
        centre = subsolar_origin(case) if case.boundaries.body else (low + high) / 2
        self._middle = np.minimum((centre - low) // grid.spacing, np.subtract(grid.cells, 1))

    def cut(self, stored: Stored, name: str, axes: list[int]) -> Cut:
        """A field along one or two axes; the first is the last index."""
        grid = self.case.grid
        kept, values = read_cut(
            partial(stored.read, name),
            [grid.cells[a] for a in self.axes],
            [self.axes.index(a) for a in axes],
            [int(self._middle[a]) for a in self.axes],
        )
        places = [
            (grid.ranges[a][0] + (cells + 0.5) * grid.spacing[a]) / KM
            for a, cells in zip(axes, kept, strict=True)
        ]
        return Cut(places, values)

    def plasma(self, stored: Stored, name: str, axes: list[int]) -> Cut:
        """A cut with NaN in the boundary cells."""
        places, values = self.cut(stored, name, axes)
        return Cut(
            places, np.where(self.cut(stored, "kind", axes).values == PLASMA, values, np.nan)
        )

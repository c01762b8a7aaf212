"""Lines and planes of the snapshots, read a row at a time."""

import numpy as np

from alfven.models.figures import Cut
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.results.measurements import subsolar_origin
from alfven.models.hybrid_vlasov.setup.geometry import PLASMA
from alfven.output.directory import Directory
from alfven.output.run import Run
from alfven.output.snapshots import snapshot_files
from alfven.output.stored import Stored

MOST_POINTS = 1024
"""Along an axis of a plane. A larger mesh is sampled."""
MOST_POPULATIONS = 3
KM = 1e3


class View:
    """Cuts pass through the body's centre, or else the middle of the box."""

    def __init__(self, case: VlasovCase, run: Run) -> None:
        grid = case.grid
        self.case, self.axes = case, grid.resolved or [0]
        self.files = list(snapshot_files(Directory(run.directory).data).values())
        self.populations = case.populations[:MOST_POPULATIONS]
        low, high = np.transpose(grid.ranges)
        centre = subsolar_origin(case) if case.boundaries.body else (low + high) / 2
        self._middle = np.minimum((centre - low) // grid.spacing, np.subtract(grid.cells, 1))

    def cut(self, stored: Stored, name: str, axes: list[int]) -> Cut:
        """Along one or two axes; the first is the last index."""
        grid, most = self.case.grid, MOST_POINTS ** (2 // len(axes))
        kept = [np.arange(0, grid.cells[a], -(-grid.cells[a] // most)) for a in axes]
        order, rows = self.axes[::-1], []
        shape = [grid.cells[a] if a == axes[0] else 1 for a in order]
        for row in kept[1] if len(axes) == 2 else [0]:
            start = [0 if a == axes[0] else row if a in axes else self._middle[a] for a in order]
            rows.append(stored.read(name, start, shape).ravel()[kept[0]])
        places = [
            (grid.ranges[a][0] + (cells + 0.5) * grid.spacing[a]) / KM
            for a, cells in zip(axes, kept, strict=True)
        ]
        return Cut(places, np.array(rows) if len(axes) == 2 else rows[0])

    def plasma(self, stored: Stored, name: str, axes: list[int]) -> Cut:
        """With NaN in the boundary cells."""
        places, values = self.cut(stored, name, axes)
        return Cut(
            places, np.where(self.cut(stored, "kind", axes).values == PLASMA, values, np.nan)
        )

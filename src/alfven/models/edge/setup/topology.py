"""How the columns of the logical rectangle are joined, as in B2.

| Blocks of columns | Are |
| --- | --- |
| 1 | A slab, or a limited plasma if it has `inner_rows` |
| 3 | A single null: the inner leg, the closed part, the outer leg |
| 6 | A double null: leg, closed part and second leg inboard; the same in reverse outboard |
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from alfven.array_types import Flags, Indices


class Topology(NamedTuple):
    columns: tuple[int, ...]
    """The counts of columns in each block."""
    inner_rows: int = 0
    """The rows inside the separatrix."""
    second_rows: int = 0
    """The rows inside the outermost separatrix. Only a disconnected double null has more."""
    far_rows: int = 0
    """The outermost rows, which meet a baffle or the wall before they reach their targets."""

    @property
    def name(self) -> str:
        if len(self.columns) == 6:
            return f"{'dis' * (self.second_rows > self.inner_rows)}connected double null"
        return "single null" if len(self.columns) == 3 else "limited" if self.inner_rows else "slab"

    @property
    def closed_columns(self) -> Flags:
        """Whether each column starts on the core."""
        closed = {1: [self.inner_rows > 0], 3: [0, 1, 0], 6: [0, 1, 0, 0, 1, 0]}
        return np.repeat(np.array(closed[len(self.columns)], bool), self.columns)

    @property
    def targets(self) -> dict[str, tuple[int, int]]:
        """The column at each target, and its side: 0 for west and 1 for east."""
        edges = list(accumulate(self.columns))
        found = {"outer": (edges[-1] - 1, 1)} | ({"inner": (0, 0)} if self.inner_rows else {})
        if len(edges) == 6:
            found |= {"second_outer": (edges[2], 0), "second_inner": (edges[2] - 1, 1)}
        return found

    def east(self, rows: int) -> Indices:
        """The column to the east of each cell, as [row, column]; -1 on a target."""
        edges = [0, *accumulate(self.columns)]
        east = np.tile(np.arange(1, edges[-1] + 1), (rows, 1))
        east[:, [column for column, side in self.targets.values() if side]] = -1
        inner, second = self.inner_rows, self.second_rows
        cuts = {
            1: [(0, 0, inner)],
            3: [(0, 2, inner), (1, 1, inner)],
            6: [(0, 5, inner), (4, 1, inner), (1, 4, second), (3, 2, second)],
        }
        for block, following, below in cuts[len(self.columns)]:
            east[:below, edges[block + 1] - 1] = edges[following]
        return east

"""The magnetic axis of values on a grid, from a cubic through the nodes round their extremum."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.step.sadourny import Operator
from alfven.tokamak.flux import Point

POWERS = np.array([(i, j) for i in range(4) for j in range(4 - i)])


class AxisFinder:
    """Keeps its nodes while the axis stays among them, so that the axis moves smoothly."""

    def __init__(self, operator: Operator) -> None:
        self._operator, self._centre = operator, -1

    def _move_to(self, node: int) -> None:
        neighbours, points = self._operator.neighbours, self._operator.grid.points
        self._centre, self._nodes = node, np.unique(neighbours[neighbours[neighbours[node]]])
        offsets = points[:, self._nodes].T - points[:, node]
        self._scale = abs(offsets).max(axis=0)
        self._fit = np.linalg.pinv(np.prod((offsets / self._scale)[:, None] ** POWERS, axis=-1))

    def __call__(self, psi: Floats, deepest: int) -> tuple[Point, float]:
        """The place, and psi there. `deepest` is the node of the extremum."""
        if self._centre < 0 or deepest not in (
            self._centre,
            *self._operator.neighbours[self._centre],
        ):
            self._move_to(deepest)
        terms = self._fit @ psi[self._nodes]
        c = dict(zip(map(tuple, POWERS.tolist()), terms.tolist(), strict=True))
        x = y = 0.0
        for _ in range(4):
            xx, yy = (
                2 * c[2, 0] + 6 * c[3, 0] * x + 2 * c[2, 1] * y,
                2 * c[0, 2] + 6 * c[0, 3] * y + 2 * c[1, 2] * x,
            )
            xy = c[1, 1] + 2 * c[2, 1] * x + 2 * c[1, 2] * y
            by_x = c[1, 0] + ((2 * c[2, 0] + xx) * x + (c[1, 1] + xy) * y) / 2
            by_y = c[0, 1] + ((2 * c[0, 2] + yy) * y + (c[1, 1] + xy) * x) / 2
            if (determinant := xx * yy - xy**2) <= 0:
                break
            x = min(max(x - (yy * by_x - xy * by_y) / determinant, -1), 1)
            y = min(max(y - (xx * by_y - xy * by_x) / determinant, -1), 1)
        place = self._operator.grid.points[:, self._centre] + self._scale * [x, y]
        return Point(*place.tolist()), float(terms @ np.prod([x, y] ** POWERS, axis=-1))

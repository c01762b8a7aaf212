"""The magnetic axis of values on a grid, from a polynomial fitted round their extremum."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.setup.grid import Grid
from alfven.tokamak.flux import Point


class AxisFinder:
    """Keeps its nodes while the axis stays among them, so that the axis moves smoothly."""

    def __init__(self, grid: Grid, degree: int) -> None:
        self._grid, self._centre, self._degree = grid, -1, degree
        powers = np.arange(degree + 1)
        self._terms = np.nonzero(np.add.outer(powers, powers) <= degree)
        self._factors = np.array([powers**0, powers, powers * (powers - 1)])
        self._powers = np.maximum(powers - np.arange(3)[:, None], 0)

    def _move_to(self, node: int) -> None:
        neighbours, points = self._grid.neighbours, self._grid.points
        self._centre, self._nodes = node, neighbours[node]
        for _ in range((self._degree + 1) // 2):
            self._nodes = np.unique(neighbours[self._nodes])
        offsets = points[:, self._nodes] - points[:, node, None]
        self._scale = abs(offsets).max(axis=1)
        x, y = (
            np.vander(along, self._degree + 1, True) for along in offsets / self._scale[:, None]
        )
        terms = x[:, self._terms[0]] * y[:, self._terms[1]]
        self._fit = np.linalg.solve(terms.T @ terms + 1e-14 * np.eye(terms.shape[1]), terms.T)

    def __call__(self, psi: Floats, deepest: int) -> tuple[Point, float]:
        """The place, and psi there. `deepest` is the node of the extremum."""
        if self._centre < 0 or deepest not in (self._centre, *self._grid.neighbours[self._centre]):
            self._move_to(deepest)
        table = np.zeros((self._degree + 1,) * 2)
        table[self._terms] = self._fit @ (psi[self._nodes] - psi[self._centre])
        x = y = 0.0
        for left in range(4, -1, -1):
            across, up = self._factors * x**self._powers, self._factors * y**self._powers
            (value, by_y, yy), (by_x, xy, _), (xx, _, _) = (across @ table @ up.T).tolist()
            determinant, slope = xx * yy - xy**2, abs(by_x) + abs(by_y)
            if not left or determinant <= 0 or slope < 1e-12 * abs(xx):
                break
            x = min(max(x - (yy * by_x - xy * by_y) / determinant, -1), 1)
            y = min(max(y - (xx * by_y - xy * by_x) / determinant, -1), 1)
        place = self._grid.points[:, self._centre] + self._scale * [x, y]
        return Point(*place.tolist()), value + float(psi[self._centre])

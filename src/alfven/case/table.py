"""Values on a rectilinear grid, and their multilinear interpolation."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alfven.case.formula import Array
from alfven.errors import InputError

_SLACK = 1e-4
"""Of a spacing, for coordinates that were written with few digits."""

Neighbours = list[tuple[NDArray[np.intp], Array]]


@dataclass(frozen=True)
class Table:
    axes: dict[str, Array]
    """Two or more rising points for each coordinate, in the order of the axes of `values`."""
    values: Array

    def __call__(self, coordinates: Mapping[str, Array | float]) -> Array:
        """Up to one spacing beyond the grid the edge value holds; further out is an error."""
        places = [np.asarray(coordinates[name], dtype=np.float64) for name in self.axes]
        shape = np.broadcast_shapes(*(at.shape for at in places))
        neighbours = list(map(_neighbours, self.axes, self.axes.values(), places))
        if (order := _grid_order(places)) is not None:
            return _on_grid(self.values, neighbours, order).reshape(shape)
        total = np.zeros(())
        for corner in itertools.product(*neighbours):
            indices, weights = zip(*corner, strict=True)
            total = total + self.values[indices] * math.prod(weights)
        return np.asarray(total)


def _grid_order(places: list[Array]) -> list[int] | None:
    """If each coordinate varies along an axis of its own, their order from slowest to fastest."""
    varying = [[axis - at.ndim for axis, n in enumerate(at.shape) if n > 1] for at in places]
    used = [axis for axes in varying for axis in axes]
    if len(set(used)) < len(used) or any(len(axes) > 1 for axes in varying):
        return None
    return (
        sorted(range(len(places)), key=varying.__getitem__) if all(map(np.size, places)) else None
    )


def _on_grid(values: Array, neighbours: list[Neighbours], order: list[int]) -> Array:
    """One axis at a time, in the part of the table that the points touch."""
    part = tuple(slice(below.min(), above.max() + 1) for (below, _), (above, _) in neighbours)
    values = values[part].transpose(order)
    for number, pair in enumerate(neighbours):
        axis = order.index(number)
        along = (-1,) + (1,) * (values.ndim - 1 - axis)
        below, above = (
            values.take(index.ravel() - part[number].start, axis) * weight.reshape(along)
            for index, weight in pair
        )
        values = below + above
    return values


def _neighbours(name: str, points: Array, at: Array) -> Neighbours:
    """The index and weight of the point below, and of the point above."""
    lowest = points[0] - (1 + _SLACK) * (points[1] - points[0])
    highest = points[-1] + (1 + _SLACK) * (points[-1] - points[-2])
    if at.size and not lowest <= at.min() <= at.max() <= highest:
        outside = at.max() if at.max() > highest else at.min()
        raise InputError(
            f"covers {name} from {points[0]:g} to {points[-1]:g}, and {name} = {outside:g} is "
            "outside that range. Extend the table, or check its units"
        )
    below = np.clip(np.searchsorted(points, at, side="right") - 1, 0, len(points) - 2)
    fraction = np.clip((at - points[below]) / (points[below + 1] - points[below]), 0, 1)
    return [(below, 1 - fraction), (below + 1, fraction)]


def from_grid(axes: Mapping[str, Array], values: Array) -> Table:
    """The points of an axis may come in any order. The values are constant along a lone point."""
    rising = {}
    for number, (name, points) in enumerate(axes.items()):
        rising[name], order = np.unique(points, return_index=True)
        if len(order) < len(points):
            raise InputError(f"repeats a value of {name}. Give each once")
        values = values.take(order, axis=number)
    if values.size < 2:
        raise InputError("has fewer than two points. Add more, or give a number in its place")
    return Table({name: at for name, at in rising.items() if len(at) > 1}, values.squeeze())


def from_rows(columns: Mapping[str, Array], values: Array, lines: list[int]) -> Table:
    """One row for each point of the grid, in any order. `lines` are for messages."""
    axes = {name: np.unique(column) for name, column in columns.items()}
    order = np.lexsort(list(columns.values())[::-1])
    points = np.column_stack(list(columns.values()))[order]

    def place(point: tuple[float, ...] | Array) -> str:
        return ", ".join(f"{name} = {float(at)!r}" for name, at in zip(axes, point, strict=True))

    if (repeats := np.flatnonzero((points[1:] == points[:-1]).all(axis=1))).size:
        first, second = (lines[row] for row in order[repeats[0] : repeats[0] + 2])
        raise InputError(f"lines {first} and {second} both give {place(points[repeats[0]])}")
    shape = tuple(map(len, axes.values()))
    if math.prod(shape) != len(values):
        given = set(map(tuple, points.tolist()))
        gap = next(point for point in itertools.product(*axes.values()) if point not in given)
        cure = "The points must fill a rectilinear grid"
        if set(shape) == {len(values)}:
            cure += f". If {' and '.join(axes)} are one coordinate in other forms, keep only one"
        raise InputError(f"has no row for {place(gap)}. {cure}")
    return from_grid(axes, values[order].reshape(shape))

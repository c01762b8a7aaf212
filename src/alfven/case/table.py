"""Values on a rectilinear grid, which can be asked for at any place."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from alfven.array_types import Floats
from alfven.case.interpolation import Places, at_points, on_grid
from alfven.case.title import Title
from alfven.errors import InputError

_SLACK = 1e-4
"""Tolerance on coordinates written with few digits, as a fraction of the grid spacing."""


@dataclass(frozen=True)
class Table:
    axes: dict[str, Floats]
    """Two or more rising points for each coordinate, in the order of the axes of `values`."""
    values: Floats
    title: Title = field(default_factory=Title)
    """What the file calls the values, with the unit that they are still in."""
    converted: tuple[Title, ...] = ()
    """The coordinates whose numbers were converted from the file's unit."""

    def __call__(self, coordinates: Mapping[str, Floats | float], straight: bool = False) -> Floats:
        """Interpolate. The edge value holds one spacing beyond the grid; further is an error."""
        wanted = [np.asarray(coordinates[name], dtype=np.float64) for name in self.axes]
        shape = np.broadcast_shapes(*(at.shape for at in wanted))
        if 0 in shape:
            return np.empty(shape)
        if (order := _grid_order(wanted)) is None:
            wanted = list(np.broadcast_arrays(*wanted))
        places = list(map(_places, self.axes, self.axes.values(), wanted))
        if order is None:
            return at_points(self.values, places, straight).reshape(shape)
        return on_grid(self.values, places, straight).transpose(order).reshape(shape)


def _grid_order(wanted: Sequence[Floats]) -> list[int] | None:
    """If each coordinate varies along axes of its own, their order from slowest to fastest."""
    varying = [[axis - at.ndim for axis, n in enumerate(at.shape) if n > 1] for at in wanted]
    order = sorted(range(len(wanted)), key=varying.__getitem__)
    used = [axis for number in order for axis in varying[number]]
    return order if used == sorted(set(used)) else None


def _places(name: str, points: Floats, at: Floats) -> Places:
    lowest = points[0] - (1 + _SLACK) * (points[1] - points[0])
    highest = points[-1] + (1 + _SLACK) * (points[-1] - points[-2])
    if not lowest <= at.min() <= at.max() <= highest:
        outside = at.max() if at.max() > highest else at.min()
        raise InputError(
            f"covers {name} from {points[0]:g} to {points[-1]:g}, and {name} = {outside:g} is "
            "outside that range. Extend the table, or check its units"
        )
    at = at.ravel()
    cell = np.clip(np.searchsorted(points, at, side="right") - 1, 0, len(points) - 2)
    fraction = np.clip((at - points[cell]) / (points[cell + 1] - points[cell]), 0, 1)
    return Places(points, cell, fraction)


def from_grid(axes: Mapping[str, Floats], values: Floats, title: Title) -> Table:
    """A table from a grid whose points may come in any order. It is constant along a lone point."""
    rising = {}
    for number, (name, points) in enumerate(axes.items()):
        rising[name], order, copies = np.unique(points, return_index=True, return_inverse=True)
        given, values = values, values.take(order, axis=number)
        if len(order) < len(points) and (values.take(copies, axis=number) != given).any():
            raise InputError(f"repeats a value of {name}, with other values there. Give each once")
    if values.size < 2:
        raise InputError("has fewer than two points. Add more, or give a number in its place")
    # Interpolation takes the axes in turn, and must not depend on the order of a file's columns.
    names = sorted(rising)
    values = values.transpose([list(rising).index(name) for name in names]).squeeze()
    return Table({name: rising[name] for name in names if len(rising[name]) > 1}, values, title)


def from_rows(
    columns: Mapping[str, Floats], values: Floats, title: Title, lines: list[int]
) -> Table:
    """A table from a row for each grid point, in any order and any number of times.

    `lines` are the rows' numbers, for messages.
    """
    axes = {name: np.unique(column) for name, column in columns.items()}
    order = np.lexsort(list(columns.values())[::-1])
    points, values = np.column_stack(list(columns.values()))[order], values[order]

    def place(point: tuple[float, ...] | Floats) -> str:
        return ", ".join(f"{name} = {float(at)!r}" for name, at in zip(axes, point, strict=True))

    repeated = (points[1:] == points[:-1]).all(axis=1)
    if (clashes := np.flatnonzero(repeated & (values[1:] != values[:-1]))).size:
        first, second = (lines[row] for row in order[clashes[0] : clashes[0] + 2])
        problem = f"lines {first} and {second} both give {place(points[clashes[0]])}"
        raise InputError(f"{problem}, with different values. Keep one")
    values = values[np.append(True, ~repeated)]
    shape = tuple(map(len, axes.values()))
    if math.prod(shape) != len(values):
        given = set(map(tuple, points.tolist()))
        gap = next(point for point in itertools.product(*axes.values()) if point not in given)
        cure = "The points must fill a rectilinear grid"
        if set(shape) == {len(values)}:
            cure += f". If {' and '.join(axes)} are one coordinate in other forms, keep only one"
        raise InputError(f"has no row for {place(gap)}. {cure}")
    return from_grid(axes, values.reshape(shape), title)

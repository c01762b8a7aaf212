"""Samples of a Cartesian box, and its line and plane cuts. Axes count x, y, z from 0."""

from collections.abc import Callable, Sequence

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.errors import InputError

MOST_POINTS = 1024
"""The most points along an axis of a plane cut. A larger mesh is read with a stride."""


def sample_cells(cells: Sequence[int], most: int) -> list[Indices]:
    """Indices along each axis: of all cells, or of about `most` spread from wall to wall."""
    along = round(most ** (1 / max(sum(n > 1 for n in cells), 1)))
    return [np.linspace(0, n - 1, min(n, along)).astype(np.int64) for n in cells]


def place_of(index: Sequence[int | np.intp], coordinates: Sequence[Floats]) -> str:
    """A point as `x = 1, y = 2`, from coordinates that broadcast against each other."""
    axes = zip("xyz", np.broadcast_arrays(*coordinates), strict=False)
    return ", ".join(f"{axis} = {along[tuple(index)]:g}" for axis, along in axes)


def within(
    key: str,
    values: Floats,
    bounds: tuple[float, float],
    cure: str,
    coordinates: Callable[[], Sequence[Floats]],
) -> Floats:
    """A profile's values. The first one out of bounds is refused, with its place."""
    low, high = bounds
    distinct = values[tuple(slice(None) if step else slice(1) for step in values.strides)]
    if distinct.size and (distinct.min() < low or distinct.max() > high):
        index = np.unravel_index(np.argmax((values < low) | (values > high)), values.shape)
        raise InputError(f"is {values[index]:g} at {place_of(index, coordinates())}. {cure}", key)
    return values


def read_cut(
    read: Callable[[Sequence[int], Sequence[int]], Floats],
    shape: Sequence[int],
    axes: Sequence[int],
    through: Sequence[int],
) -> tuple[list[Indices], Floats]:
    """The indices kept along one or two `axes` through a point, and the values there.

    `read(offset, shape)` gives a block of bounded size. Like a file, it counts z, y, x; so the
    first of `axes` is the last index of the values.
    """
    most = MOST_POINTS ** (2 // len(axes))
    kept = [np.arange(0, shape[axis], -(-shape[axis] // most)) for axis in axes]
    start = [0 if axis == axes[0] else index for axis, index in enumerate(through)]
    line = [size if axis == axes[0] else 1 for axis, size in enumerate(shape)]
    if len(axes) == 1:
        return kept, read(start[::-1], line[::-1]).ravel()[kept[0]]
    values = np.empty((len(kept[1]), len(kept[0])))
    for row, index in zip(values, kept[1].tolist(), strict=True):
        start[axes[1]] = index
        row[...] = read(start[::-1], line[::-1]).ravel()[kept[0]]
    return kept, values

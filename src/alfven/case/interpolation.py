"""The one rule by which tables are interpolated: Akima's cubic, limited so that it is monotone.

The slope at a point is the modified Akima mean of the secants on its two sides (Akima, J. ACM 17,
589, with the weights of SciPy's "makima"), cut to the range in which Fritsch and Carlson (SIAM J.
Numer. Anal. 17, 238) show a cubic to be monotone. So the gradient is continuous, a straight line
stays straight, and every value lies between those of the two points round it.

Several axes are taken one after the other, always in the table's order. SciPy's interpolators have
no limited Akima slope, and loop in Python over scattered points of a map.
"""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats, Indices

REACH = 2
"""The stencil's half-width: a slope depends on this many points on each side."""
_BLOCK = 1 << 16
"""Block size in numbers, small enough to stay in the cache."""


class Places(NamedTuple):
    """The points at which to interpolate, along one axis of a table."""

    points: Floats
    cell: Indices
    """The index of the table's point below each place."""
    fraction: Floats
    """The position within the cell, from 0 at its lower point to 1 at its upper."""


def on_grid(values: Floats, axes: list[Places], straight: bool) -> Floats:
    """Interpolate on the tensor product of the axes' places. The result has an axis for each.

    `straight` leaves out the cubic's bend.
    """
    values, axes = _touched(values, axes)
    for points, cell, fraction in axes:
        column = (-1,) + (1,) * (values.ndim - 1)
        widths = np.diff(points).reshape(column)
        slopes = _table_slopes(values, widths)
        result = np.empty((len(cell), *values.shape[1:]))
        for part in _blocks(len(cell), values[0].size):
            i, t = cell[part], fraction[part].reshape(column)
            result[part] = _cubic(
                values[i], values[i + 1], slopes[i], slopes[i + 1], widths[i], t, straight
            )
        values = np.ascontiguousarray(np.moveaxis(result, 0, -1))
    return values


def at_points(values: Floats, axes: list[Places], straight: bool) -> Floats:
    """Interpolate at scattered points, with a coordinate from each axis, as `on_grid` would."""
    values, (first, *others) = _touched(values, axes)
    values, widths = np.ascontiguousarray(values), np.diff(first.points)
    slopes = _table_slopes(values, widths.reshape((-1,) + (1,) * len(others)))
    sizes = [min(len(axis.points), 2 * REACH + 2) for axis in others]
    result = np.empty(len(first.cell))
    for part in _blocks(len(result), int(np.prod(sizes))):
        # Each point has a window of the table along the other axes, as [window..., point].
        index, windows = first.cell[part], []
        for axis, size in zip(others, sizes, strict=True):
            start = np.clip(axis.cell[part] - REACH, 0, len(axis.points) - size)
            windows.append(start + np.arange(size)[:, None])
            index = index[..., None, :] * len(axis.points) + windows[-1]
        above, width = index + values[0].size, widths[first.cell[part]]
        ends = values.take(index), values.take(above), slopes.take(index), slopes.take(above)
        found = _cubic(*ends, width, first.fraction[part], straight)
        for (points, cell, fraction), window in zip(others, windows, strict=True):
            found = _in_windows(
                found, points[window], cell[part] - window[0], fraction[part], straight
            )
        result[part] = found
    return result


def _in_windows(
    values: Floats, points: Floats, cell: Indices, fraction: Floats, straight: bool
) -> Floats:
    """Interpolate along the first axis. Each entry of the last axis has its own points."""
    widths = np.diff(points, axis=0).reshape((-1,) + (1,) * (values.ndim - 2) + cell.shape)
    slopes = _slopes(values, widths)

    def at(array: Floats, step: int) -> Floats:
        return np.moveaxis(array[cell + step, ..., np.arange(len(cell))], 0, -1)

    return _cubic(
        at(values, 0),
        at(values, 1),
        at(slopes, 0),
        at(slopes, 1),
        at(widths, 0),
        fraction,
        straight,
    )


def _touched(values: Floats, axes: list[Places]) -> tuple[Floats, list[Places]]:
    """The part of the table on which the places depend."""
    parts = [slice(max(a.cell.min() - REACH, 0), a.cell.max() + REACH + 2) for a in axes]
    return values[tuple(parts)], [
        Places(axis.points[part], axis.cell - part.start, axis.fraction)
        for axis, part in zip(axes, parts, strict=True)
    ]


def _blocks(count: int, numbers_in_each: int) -> list[slice]:
    step = max(_BLOCK // numbers_in_each, 1)
    return [slice(start, start + step) for start in range(0, count, step)]


def _table_slopes(values: Floats, widths: Floats) -> Floats:
    """`_slopes` in slabs, so that a large map needs the memory of only one more copy."""
    if values.ndim == 1:
        return _slopes(values, widths)
    slopes = np.empty(values.shape)
    for part in _blocks(values.shape[1], values[:, 0].size):
        slopes[:, part] = _slopes(values[:, part], widths)
    return slopes


def _slopes(values: Floats, widths: Floats) -> Floats:
    """The limited Akima slope at each point along the first axis."""
    inner = np.diff(values, axis=0) / widths
    if len(inner) == 1:
        return np.concatenate([inner, inner])
    # Beyond each end, two more secants continue the trend of the last two.
    low, high = 2 * inner[:1] - inner[1:2], 2 * inner[-1:] - inner[-2:-1]
    secants = np.concatenate([2 * low - inner[:1], low, inner, high, 2 * high - inner[-1:]])
    roughness = abs(np.diff(secants, axis=0)) + abs(secants[1:] + secants[:-1]) / 2
    before, after = secants[1:-2], secants[2:-1]
    share = roughness[:-2] / np.maximum(roughness[:-2] + roughness[2:], np.finfo(float).tiny)
    slopes: Floats = before + share * (after - before)
    least, most = np.minimum(3 * inner, 0), np.maximum(3 * inner, 0)
    for ends in (slopes[:-1], slopes[1:]):
        np.minimum(np.maximum(ends, least, out=ends), most, out=ends)
    return slopes


def _cubic(
    low: Floats,
    high: Floats,
    low_slope: Floats,
    high_slope: Floats,
    width: Floats,
    t: Floats,
    straight: bool,
) -> Floats:
    """The cubic Hermite interpolant in a cell, clipped to the values at its ends."""
    rise, rest = high - low, 1 - t
    bend = rest * (width * low_slope - rise) - t * (width * high_slope - rise)
    values = rest * low + t * high + (not straight) * t * rest * bend
    # Rounding must not take a density below zero, nor ripple a plateau.
    return np.minimum(np.maximum(values, np.minimum(low, high)), np.maximum(low, high))

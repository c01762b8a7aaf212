"""Cells dealt to ranks by weight, along a Hilbert curve."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Indices
from alfven.native import core


def hilbert_keys(places: Indices, cells: Sequence[int]) -> NDArray[np.uint64]:
    """The order of these [cell, axis] indices on a curve through the box.

    Each axis is stretched to a power of two, so the curve's halves and quarters are the box's.
    The transform is that of Skilling, AIP Conf. Proc. 707, 381 (2004).
    """
    axes = sorted((axis for axis, count in enumerate(cells) if count > 1), key=lambda a: -cells[a])
    if len(axes) < 2:
        return np.asarray(places.sum(axis=1), np.uint64)
    longest = cells[axes[0]]
    bits = min((longest - 1).bit_length() + 1, 63 // len(axes))
    sides = [2.0 ** (bits - round(np.log2(longest / cells[axis]))) for axis in axes]
    x = [
        ((places[:, axis] + 0.5) / cells[axis] * side).astype(np.int64)
        for axis, side in zip(axes, sides, strict=True)
    ]
    for bit in range(bits - 1, 0, -1):
        below = (1 << bit) - 1
        for axis in range(len(x)):
            is_set = x[axis] >> bit & 1 == 1
            swapped = np.where(is_set, 0, (x[0] ^ x[axis]) & below)
            x[axis] = x[axis] ^ swapped
            x[0] = x[0] ^ np.where(is_set, below, swapped)
    keys, parity = np.zeros(len(places), np.uint64), np.zeros(len(places), np.int64)
    for bit in range(bits - 1, -1, -1):
        for along in x:  # from the Gray code
            parity ^= along >> bit & 1
            keys = keys << np.uint64(1) | parity.astype(np.uint64)
    return keys


def cut_curve(order: Indices, weights: Indices, parts: int) -> NDArray[np.int32]:
    """The part of each cell, given their order on the curve."""
    bounds = core.weighted_partition(weights[order].tolist(), parts)
    owners = np.empty(len(order), np.int32)
    owners[order] = np.repeat(np.arange(parts), np.diff(bounds))
    return owners

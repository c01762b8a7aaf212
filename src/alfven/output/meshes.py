"""How an `Array` is described as an openPMD mesh, or as one component of a mesh."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.output.arrays import Array
from alfven.output.records import allocate, describe, locate, set_long_attribute

_LONG_WRITE_BYTES = 16 << 10


def lattice_of(array: Array) -> tuple[Floats, Floats]:
    """The corner of an array's first cell, and its mean grid spacing."""
    axes = [np.asarray(axis) if np.ndim(axis) else np.arange(2.0) for axis in array.axes.values()]
    first = np.array([axis[0] if len(axis) else 0 for axis in axes], float)
    spacing = np.array([np.diff(axis).mean() if len(axis) > 1 else 1 for axis in axes], float)
    return first - np.asarray(array.position) * spacing, spacing


def declare_mesh(iteration: Any, array: Array, block: Sequence[int], length_unit: float) -> None:
    """Lay out an array that comes in blocks of this shape. A mesh's components share its grid.

    openPMD knows only even spacing, so the exact coordinates go into attributes too.
    """
    known = {name: np.asarray(axis) for name, axis in array.axes.items() if np.ndim(axis)}
    position = np.broadcast_to(array.position, len(array.axes)).astype(float)
    is_new = array.name.partition("/")[0] not in iteration.meshes
    mesh, component = locate(iteration, array.name)
    if is_new:
        offset, spacing = lattice_of(array.grid or array)
        mesh.axis_labels = list(array.axes)
        mesh.grid_spacing = spacing.tolist()
        mesh.grid_global_offset = offset.tolist()
        mesh.set_attribute("gridUnitSI", float(length_unit))
        describe(mesh, array.unit, array.time_offset)
    component.position = position.tolist()
    for name, axis in known.items():
        set_long_attribute(component, f"coordinates_{name}", [float(x) for x in axis])
    allocate(component, array, _tile_for(array, block))


def _tile_for(array: Array, block: Sequence[int]) -> list[int] | None:
    """The HDF5 chunk shape for an array that comes in blocks like this one; None for no chunks.

    A split along a fast axis would scatter each block over the file in short runs. Tiles that end
    where the blocks end keep the writes long.
    """
    split = [axis for axis, size in enumerate(block) if size < array.shape[axis]]
    if not split:
        return None
    last = split[-1]
    tile = [*map(math.gcd, block[:last], array.shape), *block[last:]]
    long_write = _LONG_WRITE_BYTES // np.dtype(array.dtype).itemsize
    return tile if math.prod(block[last:]) < long_write <= math.prod(tile) else None

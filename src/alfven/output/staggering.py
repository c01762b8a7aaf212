"""Staggered meshes as openPMD readers want them: with one shape, spacing and offset, to the bit."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from alfven.output.arrays import Array, Chunk, Dataset
from alfven.output.meshes import lattice_of
from alfven.output.records import PARTICLES


def on_common_grids(dataset: Dataset) -> Dataset:
    """Pad cell-centred arrays to the shape of the nodes, by repeating their last layer."""
    meshes = [array for array in dataset.arrays if not array.name.startswith(PARTICLES)]
    largest: dict[tuple[str, ...], Array] = {}
    for array in sorted(meshes, key=lambda array: -sum(array.shape)):
        largest.setdefault(tuple(array.axes), array)
    placed = {
        array.name: replace(array, grid=grid)
        for array in meshes
        if (grid := largest[tuple(array.axes)]) is not array and _lies_on(array, grid)
    }
    short = {one.name: one.shape for one in meshes if placed.get(one.name, one).shape != one.shape}
    chunks = _padded(dataset, short, placed) if short else dataset.chunks
    return replace(dataset, arrays=[placed.get(a.name, a) for a in dataset.arrays], chunks=chunks)


def _lies_on(array: Array, grid: Array) -> bool:
    if not all(np.ndim(axis) for axis in array.axes.values()) or 0 in array.shape:
        return False
    (offset, spacing), spare = lattice_of(grid), np.subtract(grid.shape, array.shape)
    position = np.broadcast_to(array.position, spare.shape)
    ends = np.array([np.asarray(axis)[[0, -1]] for axis in array.axes.values()]).T
    due = offset + (position + np.outer([0, 1], np.subtract(array.shape, 1))) * spacing
    agree = (abs(ends - due) <= 1e-6 * abs(spacing)) | np.equal(grid.shape, 1)
    return bool(agree.all() and ((spare == 0) | (spare == 1) & (position > 0)).all())


def _padded(
    dataset: Dataset, short: Mapping[str, tuple[int, ...]], placed: Mapping[str, Array]
) -> Iterator[Chunk]:
    for name, offset, block in dataset.chunks:
        if name in short and block.size:
            at_end = np.add(offset, block.shape) == short[name]
            more = at_end * np.subtract(placed[name].shape, short[name])
            yield Chunk(name, offset, np.pad(block, [(0, n) for n in more], "edge"))
        else:
            yield Chunk(name, offset, block)

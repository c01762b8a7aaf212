"""Regroups a rank's chunks for writing: large ones are cut, and small ones gathered and joined."""

import math
from collections.abc import Iterator

import numpy as np

from alfven.errors import InputError
from alfven.output.arrays import CHUNK_BYTES, Array, Chunk, Dataset, fits

Batch = list[Chunk]
"""Chunks that are written with one flush."""

_BOOKKEEPING_BYTES = 1024
"""What Python and the libraries need for a chunk, whatever its size."""


def in_batches(dataset: Dataset, counts: dict[str, int]) -> Iterator[Batch]:
    """This rank's chunks, about `CHUNK_BYTES` at a time. Counts the values of each array.

    A batch lasts until the next is asked for. A small block is copied, since the model may go on
    to change it; a large one ends its batch instead.
    """
    runs: list[_Run] = []
    latest: dict[str, _Run] = {}
    pending = 0
    for chunk in _blocks(dataset, counts):
        large = chunk.block.nbytes >= CHUNK_BYTES // 8
        if not large:
            pending += chunk.block.nbytes
            if chunk.name not in latest or not latest[chunk.name].extend(chunk):
                runs.append(_Run(chunk))
                latest[chunk.name] = runs[-1]
                pending += _BOOKKEEPING_BYTES
        if large or pending >= CHUNK_BYTES:
            batch = [run.chunk() for run in runs] + [chunk] * large
            runs, latest, pending = [], {}, 0
            yield batch
            batch.clear()
        del chunk  # or two blocks would be in memory while the model makes the next
    if runs:
        yield [run.chunk() for run in runs]


class _Run:
    """A copy of blocks that follow one another along an axis, and so form one block."""

    def __init__(self, chunk: Chunk) -> None:
        self._name, self._offset, self._dtype = chunk.name, chunk.offset, chunk.block.dtype
        self._shape = chunk.block.shape
        self._bytes = bytearray(chunk.block.data)

    def extend(self, chunk: Chunk) -> bool:
        """Add the chunk, if its values come next in the memory of the joined block."""
        offset, shape, other = self._offset, self._shape, chunk.block.shape
        axis = next((a for a, i in enumerate(offset) if i != chunk.offset[a]), 0)
        after = axis + 1
        follows = (
            chunk.offset[axis:] == (offset[axis] + shape[axis], *offset[after:])
            and other[after:] == shape[after:]
            and math.prod(shape[:axis] + other[:axis]) == 1
        )
        if follows:
            self._bytes += chunk.block.data
            self._shape = (*shape[:axis], shape[axis] + other[axis], *shape[after:])
        return follows

    def chunk(self) -> Chunk:
        block = np.frombuffer(self._bytes, self._dtype).reshape(self._shape)
        return Chunk(self._name, self._offset, block)


def _blocks(dataset: Dataset, counts: dict[str, int]) -> Iterator[Chunk]:
    """This rank's chunks, contiguous and of bounded size."""
    arrays = {array.name: array for array in dataset.arrays}
    for chunk in dataset.chunks:
        array = arrays[chunk.name]
        if not fits(chunk.offset, chunk.block.shape, array.shape):
            problem = f"a block of {chunk.block.shape} at {chunk.offset} lies outside {array.shape}"
            raise InputError(problem, chunk.name)
        counts[chunk.name] += chunk.block.size
        yield from (_as_stored(part, array) for part in _split(chunk))
        del chunk


def _as_stored(chunk: Chunk, array: Array) -> Chunk:
    block = np.require(chunk.block, array.dtype, ["C", "A", "W"])
    block = block.view(array.dtype)  # openpmd-api wants this very dtype
    return Chunk(chunk.name, tuple(map(int, chunk.offset)), block)


def _split(chunk: Chunk) -> Iterator[Chunk]:
    name, offset, block = chunk
    if block.nbytes <= CHUNK_BYTES:
        yield from [chunk] if block.size else []
        return
    axis = next(axis for axis, size in enumerate(block.shape) if size > 1)
    stride = max(1, CHUNK_BYTES * block.shape[axis] // block.nbytes)
    for start in range(0, block.shape[axis], stride):
        moved = (*offset[:axis], offset[axis] + start, *offset[axis + 1 :])
        part = block[(slice(None),) * axis + (slice(start, start + stride),)]
        yield from _split(Chunk(name, moved, part))

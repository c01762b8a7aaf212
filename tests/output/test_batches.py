from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from alfven.output import batches
from alfven.output.arrays import Array, Chunk, Dataset


def regroup(shape, chunks):
    """The chunks of each batch, copied before the next is asked for, as a flush would."""
    array = Array("a", dict(zip("zyx", shape, strict=False)))
    return [
        [Chunk(name, offset, block.copy()) for name, offset, block in batch]
        for batch in batches.in_batches(Dataset([array], chunks), Counter())
    ]


def region(offset, shape):
    return tuple(slice(start, start + size) for start, size in zip(offset, shape, strict=True))


def test_thousands_of_rows_from_one_buffer_become_one_block():
    def rows():
        row = np.empty((1, 5))
        for y in range(4000):
            row[:] = y
            yield Chunk("a", (y, 0), row)

    ((joined,),) = regroup((4000, 5), rows())
    np.testing.assert_array_equal(joined.block, np.indices((4000, 5))[0])


def test_a_batch_is_of_bounded_size(monkeypatch):
    monkeypatch.setattr(batches, "CHUNK_BYTES", 8000)
    chunks = (Chunk("a", (i,), np.ones(10)) for i in range(0, 5000, 10))
    sizes = [sum(chunk.block.nbytes for chunk in batch) for batch in regroup((5000,), chunks)]
    assert (sum(sizes), len(sizes)) == (40000, 6)
    assert max(sizes) <= 8000


def test_a_large_block_is_not_copied():
    block = np.ones(batches.CHUNK_BYTES // 16)
    dataset = Dataset([Array("a", {"x": block.size})], [Chunk("a", (0,), block)])
    assert np.shares_memory(next(batches.in_batches(dataset, Counter()))[0].block, block)


@given(st.tuples(*[st.integers(1, 3)] * 3), st.permutations(range(3)), st.integers(100, 10000))
def test_blocks_of_any_shape_and_order_keep_their_places(monkeypatch, size, order, limit):
    monkeypatch.setattr(batches, "CHUNK_BYTES", limit)
    whole = np.arange(60.0).reshape(3, 4, 5)
    offsets = [at for at in np.ndindex(whole.shape) if not np.any(np.mod(at, size))]
    offsets.sort(key=lambda at: [at[axis] for axis in order])
    found = np.zeros_like(whole)
    for batch in regroup(whole.shape, [Chunk("a", at, whole[region(at, size)]) for at in offsets]):
        for _, offset, block in batch:
            found[region(offset, block.shape)] += block
    np.testing.assert_array_equal(found, whole)

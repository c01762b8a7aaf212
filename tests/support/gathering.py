import numpy as np


def gathered(dataset, comm):
    """A dataset's whole arrays, on every rank."""
    arrays = {array.name: np.zeros(array.shape, array.dtype) for array in dataset.arrays}
    for name, offset, block in dataset.chunks:
        arrays[name][tuple(map(slice, offset, np.add(offset, block.shape)))] += block
    return {name: comm.allreduce(values) for name, values in arrays.items()}

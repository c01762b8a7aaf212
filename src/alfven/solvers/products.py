"""How the threads of a rank share a product."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from alfven.errors import InputError, suggestion
from alfven.parallel.launcher import world

PRODUCTS = ("auto", "vector", "task", "balanced")

OVERLAPPED = 0.85
"""The share of a product's time that is assumed to be left if a thread drives the messages."""


class Sharing(NamedTuple):
    product: str
    bounds: list[int]
    """Worker w takes the rank's rows bounds[w] to bounds[w + 1]."""
    messenger: bool
    """Whether one more thread is dedicated to communication."""


def balanced_split(weights: ArrayLike, parts: int) -> list[int]:
    """The bounds of `parts` runs of items, of which the heaviest is as light as it can be."""
    world()
    from alfven.native import core

    counts = np.asarray(weights)
    if counts.ndim != 1 or (counts.size and (counts.dtype.kind not in "iu" or counts.min() < 0)):
        raise InputError("must be a list of whole numbers, none below 0", "weights")
    if parts < 1:
        raise InputError("must be at least 1", "parts")
    before = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
    return list(core.balanced_partition(before, parts))


def share(product: str, starts: NDArray[np.integer], threads: int, ranks: int) -> Sharing:
    """Divide the rows among threads. `starts` is the CSR row pointer."""
    if product not in PRODUCTS:
        raise InputError(f'there is no "{product}". {suggestion(product, PRODUCTS)}', "product")
    if product == "auto":

        def cost(sharing: Sharing) -> float:
            heaviest = float(np.diff(starts[sharing.bounds]).max())
            return heaviest * (OVERLAPPED if sharing.messenger else 1)

        return min((share(one, starts, threads, ranks) for one in ("vector", "balanced")), key=cost)
    messenger = product != "vector" and threads > 1 and ranks > 1
    workers, rows = threads - messenger, len(starts) - 1
    if product == "balanced" and threads > 1:
        return Sharing(product, balanced_split(np.diff(starts), workers), messenger)
    bounds = [rows * worker // workers for worker in range(workers + 1)]
    return Sharing("task" if messenger else "vector", bounds, messenger)

"""Places a process grid on a torus of nodes: the segmented mapping of Maeyama et al.

See Parallel Computing 49, 1 (2015), section 3.2. The ranks of the first axis, which transpose
together, fill a compact box: a segment. Segments are stacked so that the neighbours along each
further axis lie in adjacent boxes, in a direction of their own where the shapes allow it.

A place is a rank's number if ranks fill one node after another and nodes count along the torus's
first axis, then its second, and so on.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from alfven.errors import InputError

Shape = tuple[int, ...]
Indices = NDArray[np.int_]


def factorisations(count: int, most: Shape) -> Iterator[Shape]:
    """Every way to write `count` as a product of factors no larger than those in `most`."""
    if len(most) == 1:
        if count <= most[0]:
            yield (count,)
        return
    for factor in _divisors(count):
        if factor <= most[0]:
            yield from ((factor, *rest) for rest in factorisations(count // factor, most[1:]))


@cache
def _divisors(count: int) -> list[int]:
    small = [n for n in range(1, math.isqrt(count) + 1) if count % n == 0]
    return sorted({*small, *(count // n for n in small)})


def machine_shape(ranks: int, torus: Sequence[int]) -> Shape:
    """Ranks on a node, then the torus."""
    nodes = math.prod(torus)
    if ranks % nodes:
        raise InputError(
            f"has {nodes} nodes, which {ranks} ranks cannot fill evenly. "
            "Give the shape of the job's own nodes, or leave the key out",
            "parallel.torus",
        )
    return (ranks // nodes, *torus)


def hops(machine: Shape, first: Indices, second: Indices) -> Indices:
    """Links on the shortest way between pairs of places."""
    total, stride = np.zeros((), np.int_), machine[0]
    for size in machine[1:]:
        apart = (first // stride - second // stride) % size
        total, stride = total + np.minimum(apart, size - apart), stride * size
    return total


def segmented_mapping(layout: Sequence[int], torus: Sequence[int]) -> Indices:
    """The place of each rank of a process grid whose first axis varies fastest."""
    machine = machine_shape(math.prod(layout), torus)

    @cache
    def best(axis: int, filled: Shape) -> tuple[tuple[float, ...], tuple[Indices, ...]]:
        """Mean hops and offsets of the axes from this one on. Earlier axes have their way first."""
        if axis == len(layout):
            return (), ()
        room = tuple(size // used for size, used in zip(machine, filled, strict=True))
        options = []
        for box in factorisations(layout[axis], room):
            if any(free % side for free, side in zip(room, box, strict=True)):
                continue
            offsets = _snake(box, filled, machine)
            to_next = float(hops(machine, offsets, np.roll(offsets, 1)).mean())
            cost = round(to_next if axis else _mean_distance(box, machine), 9)
            costs, paths = best(axis + 1, tuple(np.multiply(filled, box).tolist()))
            options.append(((cost, *costs), (offsets, *paths)))
        return min(options, key=lambda option: option[0])

    places = np.zeros(1, dtype=np.int_)
    for offsets in best(0, (1,) * len(machine))[1]:
        places = np.add.outer(offsets, places).ravel()
    return places


def _snake(box: Shape, cell: Shape, machine: Shape) -> Indices:
    """The places of a box of cells, in an order in which each is beside the one before."""
    path, stride = np.zeros(1, dtype=np.int_), 1
    for count, side, size in zip(box, cell, machine, strict=True):
        path = np.concatenate([path[:: (-1) ** i] + i * side * stride for i in range(count)])
        stride *= size
    return path


def _mean_distance(box: Shape, machine: Shape) -> float:
    total = 0.0
    for side, size in zip(box[1:], machine[1:], strict=True):
        apart = abs(np.subtract.outer(np.arange(side), np.arange(side)))
        total += float(np.minimum(apart, size - apart).mean())
    return total

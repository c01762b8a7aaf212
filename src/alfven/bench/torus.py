"""The links that messages cross on a torus of nodes."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.parallel.messages import Ranks

MOST_AXES = 6


def parse_torus(text: str, option: str = "--torus") -> list[int]:
    sides = text.lower().replace("\u00d7", "x").split("x")
    if len(sides) > MOST_AXES or not all(s.strip().isdecimal() and 0 < len(s) < 9 for s in sides):
        raise InputError(f'must be nodes along each axis, as in 8x6x4, not "{text}"', option)
    if not all(shape := list(map(int, sides))):
        raise InputError(f'must have a node along each axis, not "{text}"', option)
    return shape


class Links:
    """Adds up routes, which go the shortest way along each axis in turn."""

    def __init__(self, torus: Sequence[int]) -> None:
        self._torus, self._nodes = torus, math.prod(torus)
        # For each axis and direction: changes of the load along each ring, unrolled to two turns.
        self._changes = np.zeros((len(torus), 4 * self._nodes))
        self.most_hops, self._bytes, self._byte_hops = 0, 0.0, 0.0

    def add(self, source: Ranks, target: Ranks, size: Floats) -> None:
        """Between nodes, which count along the first axis fastest."""
        hops, stride = np.zeros_like(source), 1
        for axis, side in enumerate(self._torus):
            start, end = source // stride % side, target // stride % side
            ahead = (end - start) % side
            backwards = 2 * ahead + start % 2 > side  # half-way round, nodes take turns
            length = np.where(backwards, side - ahead, ahead) % side
            ring = target % stride + source // (stride * side) * stride
            first = (2 * ring + backwards) * 2 * side + np.where(backwards, end, start)
            self._changes[axis] += np.bincount(first, size, 4 * self._nodes)
            self._changes[axis] -= np.bincount(first + length, size, 4 * self._nodes)
            hops, stride = hops + length, stride * side
        self.most_hops = max(self.most_hops, int(hops.max(initial=0)))
        self._bytes += float(size.sum())
        self._byte_hops += float(size @ hops)

    @property
    def mean_hops(self) -> float:
        """Of a byte."""
        return self._byte_hops / self._bytes if self._bytes else 0.0

    def loads(self) -> NDArray[np.float64]:
        """Bytes on every link, each way."""
        rings = (
            changes.reshape(-1, 2 * side).cumsum(axis=1).reshape(-1, 2, side).sum(axis=1).ravel()
            for changes, side in zip(self._changes, self._torus, strict=True)
            if side > 1
        )
        return np.concatenate([*rings, np.zeros(int(self._nodes == 1))]).round(3)


def rank_file(nodes: Ranks, torus: Sequence[int]) -> str:
    """A line for each rank, with its node's coordinates: the format of Fujitsu's rank maps."""
    places = np.column_stack(np.unravel_index(nodes, tuple(torus), order="F")).tolist()
    return "".join(f"({','.join(map(str, place))})\n" for place in places)

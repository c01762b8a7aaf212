"""The messages of a step, for all ranks at once and without any of them running."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ranks = NDArray[np.signedinteger[Any]]
Amounts = NDArray[np.float64]


@dataclass(frozen=True)
class Messages:
    """In a step, each source sends its target `number` messages of `size` bytes."""

    name: str
    """What the runtime counts them as. Several sets may have the same."""
    source: Ranks
    target: Ranks
    number: Amounts
    size: Amounts
    group: int = 1
    """Above 1 they are reductions over so many ranks, and the target is the next of those."""
    behind: tuple[str, ...] = ()
    """The phases that compute while they travel."""
    typical: bool = False
    """Whether their sizes follow the solution, and so are only estimates."""

    @classmethod
    def of(
        cls, name: str, source: ArrayLike, target: ArrayLike, number: ArrayLike, size: ArrayLike
    ) -> Messages:
        """Leaves out a rank's messages to itself, and those that are never sent."""
        source, target, number, size = np.broadcast_arrays(source, target, number, size)
        sent = (source != target) & (number > 0)
        return cls(
            name, source[sent], target[sent], number[sent].astype(float), size[sent].astype(float)
        )

    def during(self, *phases: str) -> Messages:
        return replace(self, behind=phases)

    def roughly(self) -> Messages:
        return replace(self, typical=True)


def by_pair(source: Ranks, target: Ranks, amounts: ArrayLike = 1) -> tuple[Ranks, Ranks, Amounts]:
    """Each pair of ranks once, with the sum of its amounts."""
    pairs, which = np.unique(source.astype(np.int64) << 32 | target, return_inverse=True)
    sums = np.bincount(which, np.broadcast_to(amounts, which.shape), len(pairs))
    return pairs >> 32, pairs & 0xFFFFFFFF, sums.astype(float)


def totals(messages: Iterable[Messages]) -> dict[str, tuple[float, float]]:
    """The number and the bytes under each name, over all ranks."""
    sums: dict[str, tuple[float, float]] = {}
    for some in messages:
        if len(some.source):
            number, size = sums.get(some.name, (0.0, 0.0))
            sums[some.name] = number + some.number.sum(), size + float(some.number @ some.size)
    return sums


class RankGrid:
    """As `ProcessGrid`, with an array over the ranks in place of each rank's own value."""

    def __init__(self, layout: Mapping[str, int]) -> None:
        self.layout, self.ranks = layout, np.arange(math.prod(layout.values()))
        strides = np.cumprod([1, *layout.values()])
        self._strides = dict(zip(layout, map(int, strides), strict=False))
        self.places = {a: self.ranks // self._strides[a] % layout[a] for a in layout}

    def firsts(self, axis: str, total: int, step: int = 0) -> Ranks:
        """Where the part of an axis begins, as in `Extent.share`; or that of the next rank."""
        return total * (self.places[axis] + step) // self.layout[axis]

    def counts(self, axis: str, total: int) -> Ranks:
        return self.firsts(axis, total, 1) - self.firsts(axis, total)

    def has(self, axis: str, step: int) -> NDArray[np.bool_]:
        """Whether there is a rank so far along the axis, without going round."""
        return (self.places[axis] + step >= 0) & (self.places[axis] + step < self.layout[axis])

    def leads(self, axis: str) -> NDArray[np.bool_]:
        return ~self.has(axis, -1)

    def neighbours(self, steps: Mapping[str, int]) -> Ranks:
        """Every axis goes round."""
        ranks = self.ranks.copy()
        for axis, step in steps.items():
            place = self.places[axis]
            ranks += ((place + step) % self.layout[axis] - place) * self._strides[axis]
        return ranks

    def reduction(
        self, name: str, axes: Collection[str], number: ArrayLike, size: ArrayLike
    ) -> Messages:
        """Over the ranks that differ only along these axes."""
        target, carries = self.ranks, np.ones(len(self.ranks), bool)
        for axis in axes:
            target = target + carries * (self.neighbours({axis: 1}) - self.ranks)
            carries &= ~self.has(axis, 1)
        group = math.prod(self.layout[axis] for axis in axes)
        return replace(Messages.of(name, self.ranks, target, number, size), group=group)

    def halo(
        self,
        name: str,
        periodic: Mapping[str, bool],
        number: float,
        size: Callable[[Mapping[str, int]], ArrayLike],
        steps: Sequence[int] = (-1, 0, 1),
    ) -> Messages:
        """One message for each neighbour along the axes of `periodic`, with the bytes that `size`
        gives for all the directions that lead to it."""
        parts = [
            (self.ranks[exists], peer[exists], np.broadcast_to(size(way), exists.shape)[exists])
            for way, exists, peer in self._directions(periodic, steps)
        ]
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        source, target, sizes = by_pair(*(columns or [self.ranks[:0]] * 3))
        return Messages.of(name, source, target, number, sizes)

    def ghosts(
        self,
        name: str,
        nodes: Mapping[str, Ranks],
        periodic: Mapping[str, bool],
        number: float,
        node_bytes: int,
        depth: int = 1,
        steps: Sequence[int] = (-1, 0, 1),
    ) -> Messages:
        """Those of cpp/parallel/ghosts.hpp, for boxes of so many nodes."""

        def size(way: Mapping[str, int]) -> ArrayLike:
            return node_bytes * math.prod(depth if way[a] else nodes[a] for a in way)

        return self.halo(name, periodic, number * (node_bytes > 0), size, steps)

    def _directions(
        self, periodic: Mapping[str, bool], steps: Sequence[int]
    ) -> Iterator[tuple[dict[str, int], NDArray[np.bool_], Ranks]]:
        for offsets in filter(any, itertools.product(steps, repeat=len(periodic))):
            direction = dict(zip(periodic, offsets, strict=True))
            exists = np.ones(len(self.ranks), bool)
            for axis, step in direction.items():
                exists &= periodic[axis] or self.has(axis, step)
            yield direction, exists, self.neighbours(direction)

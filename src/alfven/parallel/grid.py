"""Ranks along named axes, and the part of a mesh that each one owns."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from alfven.errors import InputError, suggestion
from alfven.parallel.collective import abandon, free_abandoned, node_of
from alfven.parallel.mapping import factorisations, segmented_mapping

if TYPE_CHECKING:
    from mpi4py import MPI


@dataclass(frozen=True)
class Extent:
    """One rank's part of an axis, as in cpp/parallel/process_grid.hpp."""

    total: int
    first: int
    count: int
    ghosts: int = 0

    @classmethod
    def share(cls, total: int, parts: int, part: int, ghosts: int = 0) -> Extent:
        """Parts differ by one point at most, and the last is never the smaller."""
        first, end = total * part // parts, total * (part + 1) // parts
        return cls(total, first, end - first, ghosts if parts > 1 else 0)

    @property
    def owned(self) -> slice:
        return slice(self.first, self.first + self.count)

    @property
    def with_ghosts(self) -> NDArray[np.int_]:
        return np.arange(self.first - self.ghosts, self.first + self.count + self.ghosts)


class ProcessGrid:
    """The first axis varies fastest with the rank in `comm`, and its ranks are kept closest."""

    def __init__(
        self, comm: MPI.Intracomm, layout: Mapping[str, int], torus: Sequence[int] | None = None
    ) -> None:
        free_abandoned()
        with node_of(comm) as node:
            leader = node.bcast(comm.rank)
        place = sorted(comm.allgather((leader, comm.rank))).index((leader, comm.rank))
        if torus:
            places = segmented_mapping(list(layout.values()), torus)
            place = int(np.flatnonzero(places == place)[0])
        self.layout = dict(layout)
        self.comm = _split(comm, 0, place)
        indices = np.unravel_index(place, tuple(layout.values()), order="F")
        self.coordinates = dict(zip(layout, map(int, indices), strict=True))
        self._made: dict[tuple[str, ...] | None, MPI.Intracomm] = {None: self.comm}

    def __del__(self) -> None:
        abandon(*getattr(self, "_made", {}).values())

    def extent(self, axis: str, total: int, ghosts: int = 0) -> Extent:
        return Extent.share(total, self.layout[axis], self.coordinates[axis], ghosts)

    def leads(self, *axes: str) -> bool:
        """Whether this rank is the first of those that differ from it only along these axes."""
        return not any(self.coordinates[axis] for axis in axes)

    def along(self, *axes: str) -> MPI.Intracomm:
        """Those ranks, as a communicator that lasts as long as the grid. Collective."""
        if axes in self._made:
            return self._made[axes]
        origin = [0 if axis in axes else index for axis, index in self.coordinates.items()]
        colour = np.ravel_multi_index(origin, tuple(self.layout.values()), order="F")
        return self._made.setdefault(axes, _split(self.comm, int(colour), self.comm.rank))


def _split(comm: MPI.Intracomm, colour: int, key: int) -> MPI.Intracomm:
    return type(comm)(comm.Split(colour, key))


def possible_layouts(
    ranks: int, most: Mapping[str, int], wanted: Mapping[str, int]
) -> list[dict[str, int]]:
    """The layouts of these ranks with at most `most` along each axis; only `wanted`, if given."""
    limits = ", ".join(f"{axis} = {count}" for axis, count in most.items())
    if not wanted:
        counts = factorisations(ranks, tuple(most.values()))
        if layouts := [dict(zip(most, layout, strict=True)) for layout in counts]:
            return layouts
        raise InputError(
            f"this grid cannot be split over {ranks} ranks: they must be a product of at most "
            f"{limits}. Use fewer ranks and more threads"
        )
    for axis, count in wanted.items():
        key = f"parallel.ranks.{axis}"
        if axis not in most:
            raise InputError(f"unknown axis. {suggestion(axis, most)}", key)
        if count > most[axis]:
            raise InputError(f"{count} is too many for this grid. The most are {limits}", key)
    if (asked := math.prod(wanted.values())) != ranks:
        raise InputError(
            f"needs {asked} ranks, and the run has {ranks}. "
            f"Use --ranks {asked}, or --set parallel.ranks={{}} for an automatic choice",
            "parallel.ranks",
        )
    return [{axis: wanted.get(axis, 1) for axis in most}]


def blocks(shape: Sequence[int], most: int) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Cover an array, in C order, by (offset, shape) blocks of at most `most` elements."""
    sizes: list[int] = []
    room = max(most, 1)
    for length in reversed(shape):
        sizes.insert(0, max(1, min(length, room)))
        room //= max(length, 1)
    starts = (range(0, length, size) for length, size in zip(shape, sizes, strict=True))
    for offset in itertools.product(*starts):
        yield offset, tuple(map(min, sizes, (n - o for n, o in zip(shape, offset, strict=True))))

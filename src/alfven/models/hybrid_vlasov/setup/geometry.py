"""What each cell of the mesh is, and which cells stand in for those that store no f.

Cells are numbered with x running fastest. Places are arrays of [x, y, z] indices.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Flags, Indices
from alfven.models.hybrid_vlasov.keys.case import LAYERS, Body, VlasovCase

BODY, FROZEN, OUTFLOW, PLASMA = range(6, 10)
"""The kinds of cell, as in step/cell.hpp. Inflow cells have the number of their face."""


def kinds_at(case: VlasovCase, *indices: Indices) -> NDArray[np.uint8]:
    """The kinds of the cells with these indices along x, y and z, which broadcast together."""
    boundaries = case.boundaries
    kinds = np.full(np.broadcast(*indices).shape, PLASMA, np.uint8)
    for winner in reversed(boundaries.precedence):
        if winner == "body" and boundaries.body:
            np.copyto(kinds, np.uint8(BODY), where=in_body(case, boundaries.body, indices))
        for face, rule in enumerate(boundaries.faces):
            if rule.replace("frozen", "outflow") == winner:
                index = indices[face // 2]
                depth = case.grid.cells[face // 2] - 1 - index if face % 2 else index
                kind = {"inflow": face, "frozen": FROZEN, "outflow": OUTFLOW}[rule]
                np.copyto(kinds, np.uint8(kind), where=depth < LAYERS)
    return kinds


def in_body(case: VlasovCase, body: Body, indices: tuple[Indices, ...]) -> Flags:
    grid = case.grid
    x, y, z = (
        abs(grid.ranges[axis][0] + (index + 0.5) * grid.spacing[axis] - body.centre[axis])
        for axis, index in enumerate(indices)
    )
    if body.shape == "cube":
        distance = np.maximum(np.maximum(x, y), z)
    elif body.shape == "diamond":
        distance = x + y + z
    else:
        distance = np.sqrt(x**2 + (body.shape == "sphere") * y**2 + z**2)
    inside: Flags = distance < body.radius
    return inside


class Geometry:
    def __init__(self, case: VlasovCase) -> None:
        self.case, self.cells = case, case.grid.cells
        self.kinds = kinds_at(case, *np.indices(self.cells[::-1], sparse=True)[::-1]).ravel()
        self.plasma = self.kinds == PLASMA

    def places(self, numbers: Indices) -> Indices:
        return np.stack(np.unravel_index(numbers, self.cells[::-1])[::-1], axis=-1)

    def numbers(self, places: Indices) -> Indices:
        """The cells' numbers. Every axis wraps round; boundary cells hide that from the plasma."""
        indices = tuple(places[..., axis] for axis in (2, 1, 0))
        return np.asarray(np.ravel_multi_index(indices, self.cells[::-1], mode="wrap"))

    def shells(self, reach: int) -> Iterator[Indices]:
        """The offsets up to this far along each resolved axis, in groups of rising length."""
        ranges = [range(-reach, reach + 1) if count > 1 else [0] for count in self.cells]

        def length(offset: tuple[int, ...]) -> float:
            return round(math.hypot(*offset), 9)

        for _, group in itertools.groupby(sorted(itertools.product(*ranges), key=length), length):
            yield np.array(list(group))

    def nearest(
        self, places: Indices, wanted: Callable[[Indices], Flags], reach: int = LAYERS
    ) -> tuple[Indices, Indices]:
        """Every tie for the nearest wanted place: its row of `places`, and its offset."""
        left, rows, offsets = np.arange(len(places)), [], []
        for shell in self.shells(reach):
            hits = wanted(places[left, None] + shell)
            row, member = np.nonzero(hits)
            rows.append(left[row])
            offsets.append(shell[member])
            left = left[~hits.any(axis=1)]
        return np.concatenate(rows), np.concatenate(offsets)

    def is_plasma(self, places: Indices) -> Flags:
        found: Flags = self.plasma[self.numbers(places)]
        return found

    @cached_property
    def stored(self) -> Flags:
        """The cells that store f: the plasma, and the surface of boundaries with their own f."""
        numbers = np.flatnonzero(self.kinds < OUTFLOW)
        stored: Flags = self.plasma.copy()
        stored[numbers[self.nearest(self.places(numbers), self.is_plasma, 1)[0]]] = True
        return stored

    @cached_property
    def stand_ins(self) -> NDArray[np.int32]:
        """Each cell's stand-in: the nearest plasma for an outflow, and else its kind's surface."""
        stand_ins = np.where(self.stored, np.arange(len(self.kinds)), -1).astype(np.int32)
        for kind in map(int, np.unique(self.kinds[~self.stored])):
            surface = self.plasma if kind == OUTFLOW else self.stored & (self.kinds == kind)
            for sources in (surface, self.stored):
                numbers = np.flatnonzero((self.kinds == kind) & (stand_ins < 0))
                places = self.places(numbers)
                rows, offsets = self.nearest(places, self._among(sources))
                stand_ins[numbers[rows[::-1]]] = self.numbers(places[rows] + offsets)[::-1]
        return stand_ins

    def _among(self, cells: Flags) -> Callable[[Indices], Flags]:
        """A test of whether places are among these cells, which wraps only round periodic axes."""
        periodic = np.array([rule == "periodic" for rule in self.case.boundaries.faces[::2]])

        def test(places: Indices) -> Flags:
            inside = (periodic | ((places >= 0) & (places < self.cells))).all(axis=-1)
            found: Flags = inside & cells[self.numbers(places)]
            return found

        return test

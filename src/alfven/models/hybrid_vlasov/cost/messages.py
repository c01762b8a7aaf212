"""The messages of a step, as cpp/models/hybrid_vlasov/ sends them if all cells are alike."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Indices
from alfven.models.cost import Counts
from alfven.models.hybrid_vlasov.checks.initial_state import Survey
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.setup.field_mesh import field_cuts
from alfven.models.hybrid_vlasov.setup.geometry import BODY, Geometry
from alfven.models.hybrid_vlasov.setup.parameters import has_boundaries
from alfven.models.hybrid_vlasov.setup.partition import Curve, work
from alfven.parallel.messages import Amounts, Messages, RankGrid, Ranks, by_pair
from alfven.parallel.subdomain import AXES

BLOCK_BYTES, CONTENT_WORD_BYTES = 260, 16
SOURCES, FORCES, BUDGET_ENTRIES, LEDGER_ENTRIES = 14, 11, 5, 7
REACH = 3
"""Of a line of cells, beyond its ends."""

Reads = Iterable[tuple[Indices, NDArray[np.signedinteger[Any]]]]
"""Cells, and another that each of them reads."""
Border = tuple[Ranks, Ranks, Amounts]
"""Owners, readers, and the cells between each pair."""


class StepMessages:
    def __init__(self, case: VlasovCase, ranks: int, survey: Survey, counts: Counts) -> None:
        self._case, self._ranks, self._counts = case, ranks, counts
        self._geometry = geometry = Geometry(case)
        curve = Curve(geometry, ranks)
        self._plasma = np.flatnonzero(geometry.plasma)
        scale = counts["units"] / max(64 * survey.stored_cells * sum(survey.blocks), 1)
        self._blocks = [scale * blocks for blocks in survey.blocks]
        self._owners = curve.even()
        if case.parallel.balance_steps:
            blocks = np.full(len(curve.numbers), round(sum(self._blocks)))
            swept = 3 * blocks * geometry.plasma[curve.numbers] * case.numerics.accelerate
            weights = work(geometry, curve.numbers, blocks, swept)
            better = curve.along(weights)
            before, after = (
                np.bincount(o[curve.numbers], weights).max() for o in (self._owners, better)
            )
            if before > (1 + case.parallel.balance_tolerance) * after:
                self._owners = better

    def __iter__(self) -> Iterator[Messages]:
        yield from self._distributions()
        yield from self._fields()
        everyone = RankGrid({"cells": self._ranks})
        for size in (32, 32, 8 * BUDGET_ENTRIES * len(self._case.populations), 8 * LEDGER_ENTRIES):
            yield everyone.reduction("reduction", ["cells"], 1, size)

    def _offsets(self, reach: int = 1) -> list[tuple[int, ...]]:
        along = (range(-reach, reach + 1) if count > 1 else [0] for count in self._geometry.cells)
        return list(itertools.product(*along))

    def _round(self, cells: Indices, offsets: Iterable[tuple[int, ...]]) -> Reads:
        places = self._geometry.places(cells)
        return ((cells, self._geometry.numbers(places + offset)) for offset in offsets)

    def _along_lines(self, axis: int) -> Reads:
        """A line ends in the first cell that is not plasma."""
        geometry, unit = self._geometry, np.eye(3, dtype=np.int64)[axis]
        for side in (-1, 1):
            read = self._plasma
            for _ in range(REACH):
                read = geometry.numbers(
                    geometry.places(read) + side * unit * geometry.plasma[read, None]
                )
                yield self._plasma, geometry.stand_ins[read]

    def _border(self, reads: Reads) -> Border:
        owners, cells, readers = self._owners, [], []
        for cell, read in reads:
            remote = (owners[read] >= 0) & (owners[read] != owners[cell])
            cells.append(read[remote])
            readers.append(owners[cell[remote]])
        cell, reader, _ = by_pair(np.concatenate(cells), np.concatenate(readers))
        return by_pair(owners[cell], reader)

    def _exchange(
        self, name: str, border: Border, times: int, size: float, phase: str
    ) -> Iterator[Messages]:
        owner, reader, cells = border
        yield Messages.of("sizes", owner, reader, times, 8 * cells)
        yield Messages.of(name, owner, reader, times * cells, size).roughly().during(phase)

    def _distributions(self) -> Iterator[Messages]:
        case, geometry, plasma = self._case, self._geometry, self._plasma
        borders = [self._border(self._along_lines(axis)) for axis in case.grid.resolved]
        if case.numerics.scheme == "leveque":
            lines = [o for o in self._offsets(2) if np.sum(np.abs(o) == 2) < 2]
            reads = ((cell, geometry.stand_ins[read]) for cell, read in self._round(plasma, lines))
            borders = [self._border(reads)]
        body = self._round(
            np.flatnonzero(geometry.stored & (geometry.kinds == BODY)), self._offsets()
        )
        round_body = self._border((a[geometry.plasma[b]], b[geometry.plasma[b]]) for a, b in body)
        neighbours = self._border(self._round(plasma, self._offsets()))
        for population, blocks in zip(case.populations, self._blocks, strict=True):
            size = BLOCK_BYTES * blocks
            for border in borders if case.numerics.translate else ():
                yield from self._exchange("cells", border, 1, size, "translation")
            mixes = 2 * (population.body.fluffiness > 0)
            yield from self._exchange("cells", round_body, mixes, size, "translation")
            # A word for each row along vx of a ball of blocks, without its halo.
            radius = max((blocks / 4.19) ** (1 / 3) - 1.3 * population.sparse.halo, 0.5)
            size = CONTENT_WORD_BYTES * np.pi * radius**2
            yield from self._exchange("content", neighbours, 1, size, "adjustment")

    def _fields(self) -> Iterator[Messages]:
        case, geometry, cuts = self._case, self._geometry, field_cuts(self._case, self._ranks)
        grid = RankGrid({axis: len(along) - 1 for axis, along in zip(AXES, cuts, strict=True)})
        stored = np.flatnonzero(geometry.stored)
        parts = [
            np.searchsorted(c, p, "right") - 1
            for c, p in zip(cuts, geometry.places(stored).T, strict=True)
        ]
        boxes = np.ravel_multi_index(parts, tuple(grid.layout.values()), order="F")
        owner, box, cells = by_pair(self._owners[stored], np.asarray(boxes))
        yield Messages.of("to mesh", owner, box, 1, 8 * SOURCES * cells)
        yield Messages.of("from mesh", box, owner, 1, 8 * FORCES * cells)

        nodes = {AXES[a]: grid.counts(AXES[a], geometry.cells[a]) for a in case.grid.resolved}
        periodic, subcycles = dict.fromkeys(nodes, True), self._counts["field subcycles"]
        twice = 1 + has_boundaries(case)
        yield grid.ghosts("moment halo", nodes, periodic, twice, 8 * SOURCES, depth=2)
        yield grid.ghosts(
            "field halo", nodes, periodic, 2 * subcycles * (1 + twice) + 1, 24, depth=2
        )
        yield grid.reduction("subcycle limit", AXES, subcycles, 8)

"""The messages of a step, for all ranks at once and without any of them running."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from alfven.array_types import Floats

if TYPE_CHECKING:
    from alfven.native import core

Ranks = NDArray[np.signedinteger[Any]]


@dataclass(frozen=True)
class Messages:
    """In a step, each source sends its target `number` messages of `size` bytes."""

    name: str
    """The name under which a run counts them. Several sets may have the same."""
    source: Ranks
    target: Ranks
    number: Floats
    size: Floats
    group: int = 1
    """Above 1 they are reductions over so many ranks, and the target is the next of those."""
    behind: tuple[str, ...] = ()
    """The phases that compute while they travel."""
    typical: bool = False
    """Whether their sizes follow the solution, and so are only estimates."""


def forecast(
    step: core.StepPattern, repeats: Mapping[str, float] | None = None
) -> Iterator[Messages]:
    """The messages of a model's `StepPattern`, in sets of bounded size.

    `repeats` says how often a step runs the pattern of each name, if that is not once.
    """
    first = None
    while first != 0:
        first, by_name = step.forecast(first or 0)
        for name, sent in by_name.items():
            if (times := (repeats or {}).get(name, 1)) and len(sent.source):
                columns = sent.source, sent.target, times * sent.number, sent.bytes
                yield Messages(name, *columns, sent.group, tuple(sent.overlaps), sent.typical)


def collective(name: str, ranks: int, number: float, size: ArrayLike) -> Messages:
    """An operation of all ranks that Python calls `number` times, with `size` bytes from each."""
    source = np.arange(ranks if ranks > 1 and number else 0)
    sizes = np.broadcast_to(size, ranks)[source].astype(float)
    return Messages(name, source, (source + 1) % ranks, np.full_like(sizes, number), sizes, ranks)


def totals(messages: Iterable[Messages]) -> dict[str, tuple[float, float]]:
    """The number and the bytes under each name, over all ranks."""
    sums: dict[str, tuple[float, float]] = {}
    for some in messages:
        if len(some.source):
            number, size = sums.get(some.name, (0.0, 0.0))
            sums[some.name] = number + some.number.sum(), size + float(some.number @ some.size)
    return sums

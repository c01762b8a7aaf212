"""Distributed arrays as a model hands them over: global shapes, and each rank's blocks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

CHUNK_BYTES = 8 << 20
"""A block should be no larger than this, so that writing needs little memory of its own."""


@dataclass(frozen=True)
class Array:
    """One global array. Every rank declares the same ones, in the same order."""

    name: str
    axes: Mapping[str, NDArray[np.floating[Any]] | int]
    """Slowest axis first: its name, and its coordinates or just its length."""
    dtype: type[np.generic] = np.float64
    description: str = ""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(n if isinstance(n, int) else len(n) for n in self.axes.values())


class Chunk(NamedTuple):
    """A block of the array called `name`, whose first element has the global index `offset`."""

    name: str
    offset: tuple[int, ...]
    block: NDArray[Any]


@dataclass(frozen=True)
class Dataset:
    """A snapshot or a checkpoint. The chunks of all ranks cover each array exactly once."""

    arrays: Sequence[Array]
    chunks: Iterable[Chunk]
    """This rank's blocks. Read once, with no communication; ranks may have different counts."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """Small values that JSON can hold, equal on all ranks."""


class Reader(Protocol):
    """A stored dataset. A rank reads any blocks, in any order, without the other ranks."""

    @property
    def attributes(self) -> Mapping[str, Any]: ...

    def read(self, name: str, offset: Sequence[int], shape: Sequence[int]) -> NDArray[Any]: ...

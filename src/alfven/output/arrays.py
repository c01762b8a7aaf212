"""Distributed arrays as a model hands them over: global shapes, and each rank's blocks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Floats
from alfven.parallel.grid import blocks

CHUNK_BYTES = 8 << 20
"""A block should be no larger than this, so that writing needs little memory of its own."""

COMPONENTS = {
    1: [""],
    3: ["/x", "/y", "/z"],
    6: ["_xx", "_xy", "_xz", "_yy", "_yz", "_zz"],
}
"""Names of a mesh's components, by their count. openPMD-viewer reads no tensor as one record."""


@dataclass(frozen=True)
class Unit:
    si: float = 1.0
    """The factor that converts this unit to SI."""
    dimension: Mapping[str, float] = field(default_factory=dict)
    """Powers of L, M, T, I, theta, N and J."""


@dataclass(frozen=True)
class Array:
    """One global array. Every rank declares the same ones, in the same order."""

    name: str
    """A mesh, `rho`; a component of one, `E/x`; or `particles/<species>/<record>[/<component>]`."""
    axes: Mapping[str, Floats | int]
    """Slowest axis first: its name, and its coordinates or just its length. Particles have one."""
    dtype: type[np.generic] = np.float64
    description: str = ""
    unit: Unit = Unit()
    time_offset: float = 0.0
    position: float | Sequence[float] = 0.0
    """Where in its cell a value sits, in cells. The coordinates in `axes` already include it."""
    grid: "Array | None" = None
    """An array whose shape, spacing and offset this one takes in a file; see `staggering.py`."""

    @cached_property
    def shape(self) -> tuple[int, ...]:
        if self.grid:
            return self.grid.shape
        return tuple(int(n) if np.ndim(n) == 0 else np.size(n) for n in self.axes.values())


@dataclass(frozen=True)
class Constant:
    """A record that is equal for all particles of a species, such as `particles/ion/mass`."""

    name: str
    value: float
    unit: Unit = Unit()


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
    """This rank's blocks. Read once, with no communication; ranks may have different counts.

    A block's memory may be used again as soon as the next block is asked for.
    """
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """Small values that JSON can hold, equal on all ranks."""
    constants: Sequence[Constant] = ()
    dt: float = 1.0
    time_unit: float = 1.0
    """Seconds in a unit of time."""
    length_unit: float = 1.0
    """Metres in a unit of the meshes' coordinates."""
    geqdsk: str | None = None
    """The text of a G-EQDSK file to keep beside a snapshot. Only rank 0's is used."""


class Reader(Protocol):
    """A stored dataset. A rank reads any blocks, in any order, without the other ranks."""

    @property
    def attributes(self) -> Mapping[str, Any]: ...

    def read(self, name: str, offset: Sequence[int], shape: Sequence[int]) -> NDArray[Any]: ...


def fits(offset: Sequence[int], shape: Sequence[int], whole: Sequence[int]) -> bool:
    return len(offset) == len(shape) == len(whole) and all(
        0 <= start <= start + size <= end
        for start, size, end in zip(offset, shape, whole, strict=True)
    )


def chunks_of(name: str, values: NDArray[Any], first: int = 0) -> Iterator[Chunk]:
    """Of an array that one rank holds, from `first` along its slowest axis."""
    for offset, shape in blocks(values.shape, CHUNK_BYTES // values.itemsize):
        block = values[tuple(slice(o, o + n) for o, n in zip(offset, shape, strict=True))]
        yield Chunk(name, (first + offset[0], *offset[1:]), np.ascontiguousarray(block))

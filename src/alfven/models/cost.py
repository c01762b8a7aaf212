"""What a model says that a case will cost, without allocating it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from alfven.parallel.messages import Messages

Counts = Mapping[str, float]
"""How often a step repeats what the solution decides, such as the iterations of a solver."""


class Resources(NamedTuple):
    ranks: int
    threads: int
    """The number of threads of each rank."""
    lanes: int
    """Doubles in a vector."""


class Work(NamedTuple):
    """The busiest rank's work in one phase of a step, counted from the algorithm."""

    operations: float
    """Sums, products, quotients and comparisons of reals. A complex transform is 5 n log2 n."""
    bytes: float
    """Bytes read from and written to memory, if the caches keep whatever is soon used again."""
    efficiency: float
    """The fraction of the peak that the arithmetic reaches, apart from waiting for memory. It
    serves predictions alone, and is fitted on the reference machine of bench/machine.py."""
    single: bool = False
    """Whether it is in single precision, which doubles the peak."""
    footprint: float | None = None
    """The bytes of the arrays that the phase passes over repeatedly, which a cache may hold."""
    serial: float = 0.0
    """The share of its arithmetic that the threads do not divide."""


@dataclass(frozen=True)
class Estimate:
    unit: str
    units: int
    """How many of `unit` a step advances."""
    memory_bytes: int
    """The memory summed over ranks, as if each were the busiest."""
    steps: int
    layout: Mapping[str, int]
    """Ranks along each axis of the decomposition."""
    work: Callable[[Counts], Mapping[str, Work]] = lambda _: {}
    """The work of each phase."""
    messages: Callable[[Counts], Iterable[Messages]] = lambda _: ()
    counts: Counts = field(default_factory=dict)
    """The expected counts. A run gives the true ones, and its `units`, in its summary's timing."""
    alike_steps: bool = True
    """Whether all steps cost the same. If not, the work is that of the whole run's mean step."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """Resolution and step limits, by label, for `alfven check`."""
    warnings: Sequence[str] = ()

    @property
    def expected(self) -> Counts:
        return {"units": self.units, **self.counts}

"""All that the driver knows about a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar, runtime_checkable

from alfven.case.schema import Case
from alfven.models.cost import Estimate, Resources

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from mpi4py import MPI
    from numpy.typing import NDArray

    from alfven.output.arrays import Dataset, Reader
    from alfven.output.plain import Plain
    from alfven.output.run import Run

CaseT = TypeVar("CaseT", bound=Case)

COMPUTE_CPU = "compute_cpu"
"""The name, among a model's phases, of its threads' CPU time without their waiting."""


class Simulation(Protocol):
    """A run in progress. Methods are collective, and values are equal on all ranks."""

    @property
    def step(self) -> int: ...

    @property
    def time(self) -> float: ...

    @property
    def finished(self) -> bool:
        """Whether the end time is reached or nothing is left to advance."""

    @property
    def progress(self) -> float:
        """The share of the work that is done, from 0 to 1."""

    @property
    def warnings(self) -> Sequence[str]:
        """What has come up so far that the user should hear of at once."""

    def advance(self, steps: int, until: float) -> None:
        """Take up to `steps` steps: at least one, unless finished or steps go on in the background.

        Stops early when finished, or after the first step that ends at `until` or later. The
        state after a given step never depends on how the steps were grouped into calls.
        Raises `RunError` on all ranks when the solution goes non-finite.
        """

    def units(self) -> int | None:
        """The units of work that this rank advances now, if that differs from the estimate."""

    def scalars(self) -> dict[str, float]:
        """One row of the history. Columns called `name[axis=value]` read back as one array."""

    def snapshot(self) -> Dataset:
        """The fields that users look at."""

    def state(self) -> Dataset:
        """All that `restore` needs, whatever the decomposition."""

    def restore(self, stored: Reader) -> None: ...

    def phase_seconds(self) -> dict[str, float]:
        """This rank's wall time so far in each phase of the step. Not collective."""


@runtime_checkable
class Counting(Protocol):
    """A simulation whose step repeats something as often as the solution demands."""

    def counts(self) -> Mapping[str, float]:
        """This rank's totals so far, named as in `Estimate.counts`. Not collective."""


@runtime_checkable
class Guessing(Protocol):
    """A simulation that seeks a steady state, for which another case's will do as a first guess."""

    def guess(self, stored: Reader) -> None:
        """Start at step 0 from a `state` whose case has the same fixed keys."""


class Kernel(NamedTuple):
    """A phase of the step that can run by itself, on one rank."""

    run: Callable[[], object]
    prepare: Callable[[], object] | None = None
    """Computes the kernel's inputs that a checkpoint lacks."""
    result: Callable[[], Iterable[NDArray[Any]]] | None = None
    """Returns what the kernel has computed, if that is not in the state."""


@runtime_checkable
class Replayable(Protocol):
    def kernels(self) -> Mapping[str, Kernel]:
        """The kernels by phase. After one has run, the simulation is good only for `restore`."""


@dataclass(frozen=True)
class Results:
    """The answer of a run: `values` goes into the summary, `table` on screen and in the report."""

    values: dict[str, Any]
    table: Sequence[Sequence[str]]
    """The header row, then the others."""
    warnings: Sequence[str] = ()
    inputs: Sequence[Sequence[Sequence[str]]] = ()
    """Tables for the report, of the physical parameters that the case comes to."""


class Plot(NamedTuple):
    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Deck:
    """Another code's input, as the tables of a case."""

    tables: dict[str, Any]
    notes: Sequence[str] = ()
    """Notes that the user is told once, such as the keys that have no effect."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The deck's own name for a case key, for error messages."""
    missing: Mapping[str, str] = field(default_factory=dict)
    """Case keys that the deck cannot give, each with the message if no override gives it."""


@dataclass(frozen=True)
class Model(Generic[CaseT]):
    """A model's entry in the registry."""

    name: str
    schema: type[CaseT]
    folder: Path
    """Holds `examples/` and `verification/`."""
    fixed_keys: Callable[[CaseT], Mapping[str, Any]]
    """The keys, with their values, that a restart may not change."""
    estimate: Callable[[CaseT, Resources], Estimate]
    """The cost of a case. Raises `InputError` for an unstable step or a bad layout."""
    start: Callable[[CaseT, MPI.Intracomm], Simulation]
    analyse: Callable[[CaseT, Run], Results]
    """The results of a run, which may be unfinished, with a history as short as one row."""
    figures: Callable[[CaseT, Run], Iterator[Plot]]
    read_deck: Callable[[Path, str], Deck | None] | None = None
    """Reads a deck from a file's path and text. Returns None if it is not this model's kind."""
    earlier_defaults: Callable[[CaseT, Mapping[str, Any]], Mapping[str, Any]] = lambda *_: {}
    """For a run of version 0.1.0, whose stored keys are given: its values of the defaults that have
    changed since. A steady state needs none, as it does not depend on the way there."""
    newer_columns: Sequence[str] = ()
    """Columns of the history that version 0.1.0 did not write, with `*` for any text. When one of
    its runs goes on they are added, with NaN in the rows so far: the analysis must allow that."""
    enlarged: Callable[[CaseT, int], Mapping[str, Any]] | None = None
    """The keys that make a step about so many times the work, for weak scaling."""
    timing_case: tuple[str, Mapping[str, Any]] | None = None
    """An example and changes to it, which make a typical step that does not fit in a cache."""
    headline: Mapping[str, str | None] = field(default_factory=dict)
    """The results that a scan plots, each with the result that labels its entries, if any.

    More names may follow that one after spaces. They are shown where the entries differ in them.
    """
    takes_guess: bool = False
    """Whether its simulation is `Guessing`, so that each point of a scan starts from the last."""
    foretells_time: bool = True
    """Whether its progress is even enough to tell the time that remains."""
    writes_geqdsk: bool = False
    """Whether a snapshot may come with a G-EQDSK file."""


def of_history(analyse: Callable[[CaseT, Plain], Results]) -> Callable[[CaseT, Run], Results]:
    """An analysis that needs no snapshot."""
    return lambda case, run: analyse(case, run.plain_history)


def deferred(module: str, name: str) -> Callable[..., Any]:
    """A part of a model that is imported only when it is called, so that commands start fast."""

    def call(*arguments: Any) -> Any:
        return getattr(import_module(module), name)(*arguments)

    return call

"""Version 0.1.0 took a table's numbers as they were written, whatever units the file gave.

Its runs are still read in that way. They go on only if the units would change no number.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Literal, TypeVar

from alfven.errors import InputError

Purpose = Literal["show", "continue"]

_PURPOSE: ContextVar[Purpose | None] = ContextVar("purpose", default=None)
_Read = TypeVar("_Read")


@contextmanager
def as_written(purpose: Purpose | None) -> Iterator[None]:
    """Within the block, tables are read without unit conversion, unless `purpose` is None."""
    token = _PURPOSE.set(purpose)
    try:
        yield
    finally:
        _PURPOSE.reset(token)


def is_as_written() -> bool:
    return _PURPOSE.get() is not None


def as_the_run_reads(
    converted: Callable[[], _Read],
    written: Callable[[], _Read],
    difference: Callable[[_Read, _Read], str | None],
) -> _Read:
    """A file read with or without unit conversion. `difference` names what that changes."""
    plain = None
    if is_as_written():
        with suppress(InputError):  # The run cannot have read such a file.
            plain = written()
    if plain is None:
        return converted()
    if _PURPOSE.get() == "show":
        return plain
    try:
        today = converted()
    except InputError:  # A unit that cannot be used gives the numbers no other meaning.
        return plain
    if changed := difference(today, plain):
        raise InputError(
            f"{changed}, which version 0.1.0 ignored when it began this run, so a restart would "
            "go on with another plasma. Start again in another directory, or with --force"
        )
    return plain

"""Errors that end all ranks together. One rank that left alone would hang the rest."""

from __future__ import annotations

import math
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, TypeVar, cast

from alfven.errors import AlfvenError, RunError, WriteError

if TYPE_CHECKING:
    from mpi4py import MPI

T = TypeVar("T")

PATIENCE = 2.0
"""Seconds that a failed rank waits for the others to fail too."""

_abandoned: list[MPI.Intracomm] = []


def abandon(*comms: MPI.Intracomm) -> None:
    """For finalisers. The collector may run inside mpi4py, which would then deadlock on `Free`."""
    _abandoned.extend(comms)


def free_abandoned() -> None:
    """Before making communicators that will be abandoned in their turn."""
    while _abandoned:
        _abandoned.pop(0).free()


def private_to(comm: MPI.Intracomm) -> MPI.Intracomm:
    """A duplicate that lasts as long as `comm`, and that all its solvers share. Collective.

    MPI has room for only some 2000 communicators. A solver leaves no message under way when a call
    returns, so theirs cannot mix.
    """
    if (private := comm.Get_attr(_private_key())) is None:
        comm.Set_attr(_private_key(), private := comm.Dup())
    return cast("MPI.Intracomm", private)


@cache
def _private_key() -> int:
    from mpi4py import MPI

    return MPI.Comm.Create_keyval(delete_fn=lambda _comm, _key, private: private.free())


def as_expected(error: BaseException) -> AlfvenError | None:
    """The one-line form of a failure that is no fault of the program, or None for a bug."""
    if isinstance(error, AlfvenError):
        return error
    if isinstance(error, MemoryError):
        return RunError("out of memory. Use more nodes or a smaller grid")
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return RunError(f"{place}{error.strerror or error}")
    return None


def on_each(comm: MPI.Intracomm, work: Callable[[], T]) -> list[T]:
    """Every rank's result of some local work. An expected error on any is raised on all."""
    outcomes = comm.allgather(_attempt(work))
    return [_unwrap(outcome) for outcome in outcomes]


def on_root(comm: MPI.Intracomm, work: Callable[[], T]) -> T:
    """Do the work on rank 0. All ranks get its result or its expected error."""
    return cast(T, _unwrap(comm.bcast(_attempt(work) if comm.rank == 0 else None)))


def _attempt(work: Callable[[], T]) -> T | AlfvenError:
    try:
        return work()
    except Exception as error:
        if expected := as_expected(error):
            return expected
        raise


def _unwrap(outcome: T | AlfvenError) -> T:
    if isinstance(outcome, AlfvenError):
        raise outcome
    return outcome


@contextmanager
def counted(comm: MPI.Intracomm, name: str, size: int) -> Iterator[None]:
    """Adds a collective operation of a step to the count of cpp/parallel/traffic.hpp."""
    from alfven.native import core

    start = time.perf_counter()
    yield
    if comm.size > 1:
        core.count_message(name, size, time.perf_counter() - start)


@contextmanager
def node_of(comm: MPI.Intracomm) -> Iterator[MPI.Intracomm]:
    """The ranks that share this one's memory."""
    from mpi4py import MPI

    node = MPI.Intracomm(comm.Split_type(MPI.COMM_TYPE_SHARED))
    yield node
    node.Free()


@contextmanager
def all_or_none(
    comm: MPI.Intracomm, record: Callable[[str], None] = lambda _: None
) -> Iterator[None]:
    """Let an exception out only if every rank has one; otherwise report it and abort the job.

    Either way, one rank passes the message to `record`.
    """
    roll_call = comm.Dup()
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        expected = as_expected(error)
        message = str(expected or f"{type(error).__name__}: {error}")
        # After a failed write MPI cannot even be shut down, so that always aborts.
        shared = comm.size == 1 or _all_arrive(roll_call, join=not isinstance(error, WriteError))
        if comm.rank == 0 or not shared:
            with suppress(OSError, AlfvenError):
                record(message)
        if not shared:
            if expected is None:
                traceback.print_exc()
            print(f"rank {comm.rank}: {message}", file=sys.stderr, flush=True)
            time.sleep(0.1)  # for the launcher to pass the message on
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # MPI would add a message of its own
            comm.Abort(expected.exit_status if expected else 1)
            os._exit(1)
        roll_call.Free()
        if expected is None or expected is error:
            raise
        raise expected from error
    roll_call.Free()


def _all_arrive(comm: MPI.Intracomm, join: bool) -> bool:
    # Low ranks give up first, so that of several failed ranks only one gets to speak.
    deadline = time.monotonic() + PATIENCE * join + math.log2(1 + comm.rank)
    barrier = comm.Ibarrier() if join else None
    while time.monotonic() < deadline:
        if barrier is not None and barrier.Test():
            return True
        time.sleep(0.002)
    return False

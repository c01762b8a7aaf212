"""What a factorising library has to offer, and what the libraries share."""

import ctypes
from typing import Any, Protocol

from alfven.errors import InputError
from alfven.output.files import format_bytes
from alfven.parallel.machine import memory_limit
from alfven.solvers.entries import Vector
from alfven.solvers.rows import Rows
from alfven.solvers.solution import SolverError


class Backend(Protocol):
    """A direct solver's factors. All calls are collective."""

    facts: dict[str, Any]
    """`bytes` of the factors on all ranks, and whatever else it knows of the last factorisation."""

    def factor(self, matrix: Rows) -> None: ...

    def solve(self, b: Vector) -> Vector:
        """Solve for whole columns of the matrix's type. Every rank gets the whole solution."""


def singular(evidence: str) -> SolverError:
    return SolverError(f"the matrix is singular: {evidence}", "singular", 0, float("nan"))


def check_memory(backend: str, size: float) -> None:
    if size > memory_limit():
        raise InputError(
            f"needs {format_bytes(size)} for its factors, and this node has "
            f'{format_bytes(memory_limit())}. Use "mumps", which keeps them sparse',
            backend,
        )


def has_mumps() -> bool:
    from alfven.native import optional_libraries

    return optional_libraries()["mumps"]


def best_backend() -> str:
    """The best direct solver here for a sparse matrix of any pattern."""
    return "mumps" if has_mumps() else "superlu"


def load(library: str, title: str) -> ctypes.CDLL:
    from alfven.native import core

    cure = "The cluster environment has it: see docs/cluster.md"
    if library not in core.factorisers():
        raise InputError(f"this install was built without {title}. {cure}", "backend")
    try:
        return ctypes.CDLL(core.factorisers()[library])
    except OSError as error:
        raise InputError(f"{title} cannot be loaded: {error}. {cure}", "backend") from None

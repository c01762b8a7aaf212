"""PETSc's solvers and preconditioners, named as "petsc:bcgs" or "petsc:hypre"."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from alfven.errors import InputError, RunError
from alfven.solvers.entries import Vector
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.method import Attempt, Method, Settings

_OUTCOMES = {
    "DIVERGED_NANORINF": "not_finite",
    "DIVERGED_INDEFINITE_MAT": "indefinite",
    "DIVERGED_INDEFINITE_PC": "indefinite_preconditioner",
}
_UNKNOWN_TYPE = 86
_prefixes = (f"alfven{number}_" for number in itertools.count())


def is_named(name: str) -> bool:
    return name.partition(":")[0] == "petsc"


def library() -> Any:
    try:
        from petsc4py import PETSc
    except ImportError:
        raise InputError(
            "this install has no petsc4py. The cluster environment has it: see docs/cluster.md",
            "petsc",
        ) from None
    return PETSc


def to_petsc(matrix: SparseMatrix) -> Any:
    """The matrix in PETSc's AIJ format, with the same rows on each rank."""
    petsc, rows = library(), matrix.local
    if not np.can_cast(matrix.dtype, petsc.ScalarType):
        raise InputError('is built for real numbers. Use the method "gmres"', "petsc")
    size = matrix.own_size, matrix.shape[0]
    parts = rows.indptr.astype(petsc.IntType), rows.indices.astype(petsc.IntType), rows.data
    return petsc.Mat().createAIJ((size, size), csr=parts, comm=matrix.comm)


def preconditioner(matrix: SparseMatrix, settings: Settings) -> Callable[[Vector], Vector]:
    ksp = _set_up(matrix, "preonly", settings)
    return lambda residual: _apply(ksp, ksp.pc.apply, residual)


def method(name: str, matrix: SparseMatrix, settings: Settings) -> Method:
    ksp = _set_up(matrix, name.partition(":")[2], settings)
    reasons = {code: word for word, code in vars(library().KSP.ConvergedReason).items()}

    def attempt(b: Vector, tolerance: float, most: int) -> Attempt:
        ksp.setTolerances(rtol=tolerance, atol=0, max_it=most)
        x = _apply(ksp, ksp.solve, b)
        code, iterations = ksp.getConvergedReason(), ksp.getIterationNumber()
        outcome = "converged" if code > 0 else _OUTCOMES.get(reasons[code], "not_converged")
        return Attempt(x, outcome, iterations, f"PETSc says {reasons[code]}")

    return attempt


def _set_up(matrix: SparseMatrix, kind: str, settings: Settings) -> Any:
    petsc, chosen = (
        library(),
        "none" if settings.preconditioner is None else settings.preconditioner,
    )
    if not isinstance(chosen, str):
        raise InputError("must be a name for PETSc's solvers, as petsc:ilu", "preconditioner")
    if chosen == "jacobi":
        matrix.inverse_diagonal()  # PETSc would put a one in place of a zero
    named = {"ksp_type": kind, "pc_type": chosen.removeprefix("petsc").removeprefix(":")}
    named |= {"ksp_gmres_restart": str(settings.restart or "")}
    given = {key.lstrip("-"): value for key, value in settings.options.items()}
    for key in given.keys() & {"ksp_max_it", "ksp_rtol", "ksp_atol"}:
        raise InputError("is set by the tolerance and the iteration limit. Give those", key)
    ksp = petsc.KSP().create(matrix.comm)
    ksp.setOptionsPrefix(next(_prefixes))
    database = petsc.Options(ksp.getOptionsPrefix())
    options = {key: value for key, value in named.items() if value} | given
    for key, value in options.items():
        database[key] = value
    try:
        with _explained():
            ksp.setOperators(to_petsc(matrix))
            ksp.setFromOptions()
            ksp.setUp()
            ksp.pc.setUpOnBlocks()
        if unused := [key for key in given if not petsc.Options().used(database.prefix + key)]:
            raise InputError("is not an option of this solver of PETSc's", unused[0])
    finally:
        for key in options:
            del database[key]
    return ksp


def _apply(ksp: Any, operation: Callable[[Any, Any], None], values: Vector) -> Vector:
    result, given = ksp.getOperators()[0].createVecs()
    given.array[:] = values
    with _explained():
        operation(given, result)
    return np.array(result.array, dtype=values.dtype)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except library().Error as error:
        lines = [line.partition("] ")[2] for line in str(error).splitlines()[1:]]
        cause = next((line for line in reversed(lines) if line and "() at " not in line), "")
        if error.ierr == _UNKNOWN_TYPE:
            raise InputError(cause, "petsc") from None
        raise RunError(f"PETSc failed: {cause or error}") from None

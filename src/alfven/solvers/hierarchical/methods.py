"""CG or GMRES, preconditioned by a hierarchical matrix."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from alfven.errors import InputError
from alfven.parallel.collective import on_root
from alfven.solvers import krylov
from alfven.solvers.entries import Vector
from alfven.solvers.hierarchical.blocks import check_picture
from alfven.solvers.hierarchical.matrix import HierarchicalMatrix
from alfven.solvers.hierarchical.options import Kind, MethodOptions, Options
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.method import Attempt, Method, Settings, read_options

REMARKS = {
    "not_converged": "A smaller eps may help, unless the matrix is singular",
    "indefinite": 'Use "h-ldl"',
    "indefinite_preconditioner": 'Use "h-ldl"',
}


def _method(kind: Kind, matrix: SparseMatrix, settings: Settings) -> Method:
    """CG as long as both the matrix and its approximation prove definite."""
    approximation, error_steps = _approximate(kind, matrix, settings)
    details = approximation.statistics()
    if error_steps:
        details["inversion_error"] = approximation.inversion_error(error_steps)
    inner = Settings(approximation, settings.restart)
    gmres = krylov.gmres(matrix, inner)
    cg = None if approximation.negative_pivots else krylov.cg(matrix, inner)

    def attempt(b: Vector, tolerance: float, most: int) -> Attempt:
        nonlocal cg
        result = (cg or gmres)(b, tolerance, most)
        if cg and kind != "cholesky" and result.outcome.startswith("indefinite"):
            cg, spent = None, result.iterations
            result = gmres(b, tolerance, max(most - spent, 1))
            result = result._replace(iterations=result.iterations + spent)
        told = {"iteration": "cg" if cg else "gmres", **details}
        return result._replace(remark=REMARKS.get(result.outcome, ""), details=told)

    return attempt


def _approximate(
    kind: Kind, matrix: SparseMatrix, settings: Settings
) -> tuple[HierarchicalMatrix, int]:
    if not (isinstance(settings.preconditioner, str) and settings.preconditioner == "jacobi"):
        raise InputError(f'cannot be chosen, since "h-{kind}" is one', "preconditioner")
    given = {k: str(v) if isinstance(v, Path) else v for k, v in settings.options.items()}
    points = None if isinstance(given.get("coordinates"), str) else given.pop("coordinates", None)
    options = read_options(MethodOptions, replace(settings, options=given))
    if picture := options.picture:
        on_root(matrix.comm, lambda: check_picture(Path(picture)))
    approximation = HierarchicalMatrix(
        matrix,
        kind,
        coordinates=options.coordinates or points,
        **options.model_dump(include=set(Options.model_fields)),
    )
    if picture:
        approximation.save_picture(picture)
    return approximation, options.error_steps


METHODS = {f"h-{kind}": partial(_method, kind) for kind in get_args(Kind)}

"""The core's hierarchical factors of a matrix that this process holds whole."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg  # noqa: F401  The controller must find its BLAS loaded.
from threadpoolctl import ThreadpoolController

from alfven.errors import InputError, RunError
from alfven.output.files import format_bytes
from alfven.parallel.machine import memory_limit, peak_memory
from alfven.solvers.entries import SIZE_LIMIT, Csr, Vector
from alfven.solvers.hierarchical.blocks import BLOCK
from alfven.solvers.hierarchical.coordinates import Coordinates, locate
from alfven.solvers.hierarchical.options import Kind, Options
from alfven.solvers.solution import SolverError

MEMORY_SHARE = 0.9
"""The fraction of the node's memory at which a factorisation gives up."""
LESS_MEMORY = "Raise eps or eta, give coordinates, or use another method"


class LocalFactors:
    def __init__(self, matrix: Csr, kind: Kind, coordinates: Coordinates, options: Options) -> None:
        from alfven.native import core

        scaled, self._scale = _unit_diagonal(matrix, definite=kind == "cholesky")
        with _one_blas_thread():
            points = locate(scaled, coordinates, options.nmin)
            dissect = options.clustering == "nested-dissection"
            self._native = core.HierarchicalMatrix(scaled, points, options.nmin, dissect)
            self._compute(scaled, kind, options)
        self.order = np.frombuffer(self._native.order(), np.int32)
        self.blocks: NDArray[Any] = np.frombuffer(self._native.leaves(), BLOCK)
        self.first_parts: list[int] = self._native.first_parts()
        self.negative_pivots: int = self._native.negative_pivots

    def _compute(self, scaled: Csr, kind: Kind, options: Options) -> None:
        from alfven.native import core

        room = MEMORY_SHARE * memory_limit()
        too_much = f"more than {format_bytes(room)}, most of this node's memory. {LESS_MEMORY}"
        if 8 * self._native.near_field(options.eta, room / 8) >= room:
            raise InputError(f"has dense blocks that would take {too_much}", "matrix")
        room = max(room, peak_memory())

        def watch() -> None:
            """Check the memory while factorising. Python also handles Ctrl-C here."""
            if peak_memory() > room:
                raise RunError(f"the hierarchical matrix takes {too_much}")

        choices = options.eps, options.eta, options.stabilise, kind == "cholesky", kind == "inverse"
        try:
            self._native.compute(scaled, *choices, watch)
        except core.NotDefinite:
            cause = "The matrix is indefinite or singular"
            if not options.stabilise:
                cause += ", or eps is too large for it without stabilise"
            raise _indefinite(f"a pivot that is not positive. {cause}") from None
        except ValueError:
            message = "the hierarchical factorisation met a number that is not finite"
            raise SolverError(message, "not finite", 0, math.nan) from None

    def solve(self, b: Vector) -> Vector:
        scaled = (self._scale * b)[self.order]
        parts = np.array([scaled.real, scaled.imag] if np.iscomplexobj(b) else [scaled])
        with _one_blas_thread():
            self._native.solve(parts)
        x = np.empty_like(scaled)
        x[self.order] = parts[0] + 1j * parts[1] if np.iscomplexobj(b) else parts[0]
        return np.asarray(self._scale * x)


def _unit_diagonal(matrix: Csr, definite: bool) -> tuple[Csr, Vector]:
    """S A S, symmetric to the last bit, and the diagonal of S."""
    diagonal = matrix.diagonal()
    if definite and (diagonal <= 0).any():
        row = np.argmax(diagonal <= 0)
        raise _indefinite(f"a diagonal that is not positive in row {row} (counted from 0)")
    if not diagonal.all():
        diagonal = np.where(diagonal == 0, abs(matrix).max(axis=1).toarray().ravel(), diagonal)
    if not diagonal.all():
        message = f"the matrix is singular: row {np.argmin(diagonal != 0)} (counted from 0) is zero"
        raise SolverError(message, "singular", 0, math.nan)
    scale, half = 1 / np.sqrt(abs(diagonal)), matrix.copy()
    half.data *= np.repeat(scale / 2, np.diff(half.indptr))
    half.data *= scale[half.indices]
    scaled = half + half.T
    if scaled.nnz > SIZE_LIMIT:
        raise InputError(f"has {scaled.nnz:,} entries, and the limit is {SIZE_LIMIT:,}", "matrix")
    scaled.indptr = scaled.indptr.astype(np.int32, copy=False)
    scaled.indices = scaled.indices.astype(np.int32, copy=False)
    return scaled, scale


def _indefinite(found: str) -> SolverError:
    return SolverError(f'H-Cholesky found {found}. Use "h-ldl"', "indefinite", 0, math.nan)


def _one_blas_thread() -> Any:
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> Any:
    return ThreadpoolController()

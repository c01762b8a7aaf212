"""A hierarchical approximation M of a sparse matrix A, to precondition with."""

from __future__ import annotations

import math
import os
import time
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from alfven.array_types import Indices
from alfven.errors import InputError, suggestion
from alfven.output.files import format_bytes
from alfven.parallel.collective import on_root
from alfven.solvers.entries import Csr, Vector, as_vector
from alfven.solvers.hierarchical.blocks import draw, write_picture
from alfven.solvers.hierarchical.coordinates import Coordinates
from alfven.solvers.hierarchical.factors import LocalFactors
from alfven.solvers.hierarchical.options import Kind, Options
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.method import Settings, read_options
from alfven.solvers.rows import Rows

NAMES = {"cholesky": "H-Cholesky", "ldl": "H-LDL", "inverse": "H-inverse"}


class HierarchicalMatrix:
    """The H-Cholesky or H-LDL factors, or the H-inverse, of a real symmetric matrix.

    `coordinates` has a row for each unknown, or names a file of them; without it they come from the
    matrix's graph. The other `options` are those of `Options`. Every rank makes the same calls, and
    the threads of rank 0 do the work.
    """

    def __init__(
        self,
        matrix: Any,
        kind: Kind = "cholesky",
        *,
        coordinates: Coordinates = None,
        **options: Any,
    ) -> None:
        if kind not in get_args(Kind):
            raise InputError(f'there is no "{kind}". {suggestion(str(kind), NAMES)}', "kind")
        self.kind, self.options = kind, read_options(Options, Settings(options=options))
        self.matrix = matrix if isinstance(matrix, SparseMatrix) else SparseMatrix(matrix)
        self.shape: tuple[int, int] = self.matrix.shape
        began, whole = time.perf_counter(), _gathered(self.matrix)

        def compute() -> tuple[NDArray[np.int32], NDArray[Any], list[int], int]:
            self._factors = made = LocalFactors(whole, kind, coordinates, self.options)
            return made.order, made.blocks, made.first_parts, made.negative_pivots

        self.matrix.use_threads()
        order, blocks, first_parts, negative_pivots = on_root(self.matrix.comm, compute)
        self.order = order
        """The unknown at each place in the order of the clusters."""
        self.blocks = blocks
        """The leaves of the lower half that are not zero, as records of `blocks.BLOCK`."""
        self.first_parts = first_parts
        """The sizes of the root's parts: two domains and any separator, or two halves."""
        self.negative_pivots = negative_pivots
        """The number of negative pivots, which is that of M's negative eigenvalues."""
        self.seconds = time.perf_counter() - began

    @property
    def bytes(self) -> int:
        """The memory of the leaves, with their lists of rows and their headers."""
        return int(self.blocks["bytes"].sum())

    @property
    def ranks(self) -> Indices:
        """The ranks of the low-rank blocks, which are kept as U V^T."""
        return np.asarray(self.blocks["rank"][self.blocks["rank"] >= 0])

    def solve(self, b: ArrayLike) -> Vector:
        """M^-1 b, for a whole vector."""
        vector, comm = as_vector(b, "b"), self.matrix.comm
        if len(vector) != self.shape[0]:
            problem = f"has {len(vector)} entries, but the matrix has {self.shape[0]} rows"
            raise InputError(problem, "b")
        self.matrix.use_threads()
        if comm.size == 1:
            return self._factors.solve(vector)
        return on_root(comm, lambda: self._factors.solve(vector))

    def inversion_error(self, steps: int = 20) -> float:
        """|I - M^-1 A| in the 2-norm, from below, by power iteration. A step takes two solves."""
        v, error = np.random.default_rng(0).standard_normal(self.shape[0]), math.nan
        for _ in range(steps):
            if (length := _norm(v)) == 0:
                return 0.0
            w = (v - self.solve((self.matrix @ v).real)) / length
            v = w - (self.matrix @ self.solve(w)).real
            error = _norm(v) / (_norm(w) or 1)
        return error

    def statistics(self) -> dict[str, Any]:
        ranks = self.ranks
        return {
            "clustering": self.options.clustering,
            "memory_bytes": self.bytes,
            "dense_blocks": len(self.blocks) - len(ranks),
            "low_rank_blocks": len(ranks),
            "largest_rank": int(ranks.max(initial=0)),
            "mean_rank": float(ranks.mean()) if len(ranks) else 0.0,
            "negative_pivots": self.negative_pivots,
            "set_up_seconds": self.seconds,
        }

    def save_picture(self, path: str | os.PathLike[str]) -> None:
        """The block structure of the lower half, as a PNG file."""
        size, chosen = self.shape[0], self.options
        title = (
            f"{NAMES[self.kind]} of {size:,} unknowns: {format_bytes(self.bytes)}\n"
            f"{chosen.clustering}, nmin {chosen.nmin}, eps {chosen.eps:g}, eta {chosen.eta:g}"
        )
        on_root(self.matrix.comm, lambda: write_picture(Path(path), draw(self.blocks, size, title)))


def _gathered(matrix: SparseMatrix) -> Csr:
    """All rows on rank 0. A complex type will do if the numbers are real."""
    rows, cure = matrix.local, 'as the hierarchical methods need. Use "gmres"'
    if matrix.dtype == complex:
        if any(matrix.comm.allgather(rows.data.imag.any())):
            raise InputError(f"is not real, {cure}", "matrix")
        rows = rows.real
    if not matrix.hermitian:
        raise InputError(f"is not symmetric, {cure}", "matrix")
    return Rows(rows, matrix.comm).on_root()


def _norm(vector: Vector) -> float:
    """The 2-norm without BLAS, whose sums may depend on its threads."""
    return math.sqrt(np.einsum("i,i", vector, vector))

"""The two operators of FETI-DP for one coefficient, over SuperLU's factors of the subdomains."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from alfven.array_types import Floats, Indices
from alfven.parallel.collective import on_each
from alfven.solvers.poisson.subdomains import Subdomains
from alfven.solvers.solution import SolverError

if TYPE_CHECKING:
    from mpi4py import MPI


def _factor(matrix: Any) -> Callable[[Floats], Floats]:
    """The inverse of a positive definite matrix, which needs no pivoting."""
    if not matrix.shape[0]:
        return np.copy
    try:
        factors = splu(matrix.tocsc(), "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
    except RuntimeError:
        message = "feti-dp: singular: rounding gave a zero pivot. Narrow the coefficient's range"
        raise SolverError(message, "singular", 0, np.nan) from None
    solve: Callable[[Floats], Floats] = factors.solve
    return solve


class TornSystem:
    """K is the stiffness joined at the primal nodes alone, and B the jump across the dual ones.

    Multipliers and primal values are whole on every rank.
    """

    def __init__(self, parts: Subdomains, coefficient: Floats, comm: MPI.Intracomm) -> None:
        self._parts, self._comm = parts, comm
        self.matrix = matrix = parts.stiffness(coefficient)
        self._rest = np.concatenate([parts.interior, parts.dual])
        diagonal = matrix.diagonal()
        # Each copy's share of its node, which follows the coefficient.
        self.shares = diagonal / self.assembled(diagonal)

        def block(rows: Indices, columns: Indices) -> Any:
            return matrix[rows][:, columns]

        def factor_own() -> None:
            self._solve_rest = _factor(block(self._rest, self._rest))
            self._solve_interior = _factor(block(parts.interior, parts.interior))

        on_each(comm, factor_own)
        self._dual_dual = block(parts.dual, parts.dual)
        self._interior_dual = block(parts.interior, parts.dual)
        coupling = block(self._rest, parts.primal)
        self._responses = self._find_responses(coupling)
        own = (block(parts.primal, parts.primal) - coupling.T @ self._responses).tocoo()
        places = parts.primal_of[own.row], parts.primal_of[own.col]
        coarse = sparse.coo_array((own.data, places), (parts.primals, parts.primals))
        self._solve_coarse = _factor(comm.allreduce(coarse.tocsr()))

    def _find_responses(self, coupling: Any) -> Any:
        """K_rr^-1 K_rp. One solve serves the first primal node of every box, and so on."""
        boxes, primal_boxes = self._parts.boxes[self._rest], self._parts.boxes[self._parts.primal]
        first = np.searchsorted(primal_boxes, boxes)
        counts = np.searchsorted(primal_boxes, boxes, "right") - first
        turns = np.arange(primal_boxes.size) - np.searchsorted(primal_boxes, primal_boxes)
        responses = sparse.csr_array(coupling.shape)
        for turn in range(counts.max(initial=0)):
            rows = np.flatnonzero(counts > turn)
            values = self._solve_rest(coupling @ (turns == turn).astype(float))[rows]
            responses += sparse.csr_array((values, (rows, first[rows] + turn)), coupling.shape)
        return responses

    def total(self, places: Indices, values: Floats, size: int) -> Floats:
        """The sums of all ranks' values, by place."""
        sums = np.empty(size)
        self._comm.Allreduce(np.bincount(places, values, size).astype(float), sums)
        return sums

    def assembled(self, values: Floats) -> Floats:
        """On each copy of an unknown, the sum over all its copies."""
        parts = self._parts
        shared = np.concatenate([parts.dual, parts.primal])
        places = np.concatenate([parts.multiplier_of, parts.multipliers + parts.primal_of])
        sums = values.copy()
        sums[shared] = self.total(places, values[shared], parts.multipliers + parts.primals)[places]
        return sums

    def solve(self, load: Floats) -> Floats:
        """K^-1 load: the subdomains on their own, and the primal nodes together."""
        parts, rest = self._parts, load[self._rest]
        reduced = load[parts.primal] - self._responses.T @ rest
        primal = self._solve_coarse(self.total(parts.primal_of, reduced, parts.primals))
        u = np.zeros_like(load)
        u[parts.primal] = primal[parts.primal_of]
        u[self._rest] = self._solve_rest(rest) - self._responses @ u[parts.primal]
        return u

    def jump(self, u: Floats) -> Floats:
        """B u."""
        parts = self._parts
        return self.total(parts.multiplier_of, parts.signs * u[parts.dual], parts.multipliers)

    def forces(self, multipliers: Floats) -> Floats:
        """B^T multipliers."""
        parts = self._parts
        load = np.zeros(parts.nodes.size)
        load[parts.dual] = parts.signs * multipliers[parts.multiplier_of]
        return load

    def precondition(self, jump: Floats) -> Floats:
        """The Dirichlet preconditioner B_D S B_D^T; B_D is B times the neighbour's share."""
        parts = self._parts
        weights = parts.signs * (1 - self.shares[parts.dual])
        border = weights * jump[parts.multiplier_of]
        inside = self._solve_interior(self._interior_dual @ border)
        flux = self._dual_dual @ border - self._interior_dual.T @ inside
        return self.total(parts.multiplier_of, weights * flux, parts.multipliers)

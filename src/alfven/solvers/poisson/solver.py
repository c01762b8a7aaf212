"""The class that users see."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.parallel.collective import on_each
from alfven.parallel.launcher import world
from alfven.parallel.threads import start_threads
from alfven.solvers.entries import check_alike
from alfven.solvers.poisson import inputs
from alfven.solvers.poisson.domain import SIDES, Domain
from alfven.solvers.poisson.feti import FetiDp
from alfven.solvers.poisson.method import Method, Report
from alfven.solvers.poisson.multigrid import Multigrid
from alfven.solvers.poisson.strips import Strips
from alfven.solvers.solution import Solution, SolverError

if TYPE_CHECKING:
    from mpi4py import MPI

T = TypeVar("T")

METHODS = ("cg", "gmres", "multigrid", "feti-dp")
TOLERANCE, WORST_ROUNDING = 1e-8, 1e-5
REASONS = {
    "converged": "converged",
    "zero_right_side": "zero right-hand side",
    "at_rounding": "limited by rounding",
}
FAILURES = {
    "not_converged": ("not converged", "Raise max_iterations"),
    "at_rounding": ("not converged", "Rounding keeps it from falling further; raise the tolerance"),
    "indefinite": ("indefinite", "Rounding has spoilt the matrix; narrow the coefficient's range"),
    "not_finite": ("not finite", "The numbers overflow; choose other units"),
}


class Poisson:
    """-div(coefficient grad phi) = source, with phi on the nodes of a rectangular grid.

    Arrays are indexed [y, x]. The coefficient and the hole belong to cells, and the rest to nodes.
    Every call is collective. Masks cover the whole grid; a field may also be a number, or only this
    rank's `rows` or `cell_rows`.

    Args:
        cells: (nx, ny), or one number for both.
        spacing: (dx, dy), or one number for both.
        coefficient: Positive outside the hole.
        hole: The cells left out. No field crosses their wall.
        conductors: Masks of the nodes held at a potential, by name.
        wall: The sides held at the wall's potential. No field crosses the others.
        stencil: "fem" for bilinear elements, or "fdm" for five-point differences.
        method: "cg" or "gmres" with a multigrid preconditioner, "multigrid" alone, or "feti-dp".
        subdomain: The cells along x and y of a subdomain of FETI-DP.
        comm: The ranks that share the work; by default, all.
        threads: On each rank; by default, OMP_NUM_THREADS or its share of the cores.
    """

    def __init__(
        self,
        cells: int | tuple[int, int],
        spacing: float | tuple[float, float],
        coefficient: ArrayLike = 1.0,
        *,
        hole: ArrayLike | None = None,
        conductors: Mapping[str, ArrayLike] | None = None,
        wall: Collection[str] = tuple(SIDES),
        stencil: str = "fem",
        method: str = "cg",
        subdomain: int | tuple[int, int] = 32,
        comm: MPI.Intracomm | None = None,
        threads: int | None = None,
    ) -> None:
        self._comm = world() if comm is None else comm
        self.method = inputs.choice(method, METHODS, "method")
        asked = None if threads is None else inputs.count(threads, "threads")
        self.threads, self.warnings = start_threads(self._comm, asked)
        masks = {} if conductors is None else conductors
        self._domain = self._together(partial(Domain, cells, spacing, stencil, hole, masks, wall))
        self._require_one_domain()
        self._strips = Strips(self._domain, self._comm)
        self.unknowns = self._domain.unknowns
        self.rows, self.cell_rows = self._strips.nodes, self._strips.cells
        self._method: Method = (
            FetiDp(self._domain, self._strips, subdomain)
            if method == "feti-dp"
            else Multigrid(self._domain, self._strips, method)
        )
        self._solved = False
        self.update(coefficient)

    def update(self, coefficient: ArrayLike) -> None:
        """Take a new coefficient. If it is refused, the old one stays."""
        domain, rows = self._domain, self.cell_rows
        values = self._together(
            lambda: inputs.strip(coefficient, domain.cells, rows, "coefficient", "cells")
        )
        self._require_alike(coefficient, domain.cells, "coefficient")
        if not self._method.update(values):
            self._together(lambda: inputs.require_positive(values, domain.hole, rows))

    def solve(
        self,
        source: ArrayLike = 0.0,
        potentials: Mapping[str, float] | None = None,
        *,
        start: ArrayLike | Literal["previous"] | None = None,
        tolerance: float | None = None,
        max_iterations: int = 200,
        gather: bool = True,
    ) -> Solution:
        """The potential on the nodes, which is zero inside the hole.

        Args:
            source: On the nodes.
            potentials: Of each conductor, and of "wall" unless that is zero.
            start: A first guess; or "previous" for the last solution, if there is one.
            tolerance: On |b - A x| / |b|, over the unknowns. The default is 1e-8, or up to 1e-5
                where rounding allows no less, as with large jumps on a fine grid.
            max_iterations: Before the solve fails.
            gather: Whether each rank gets the whole potential, or only its `rows`.
        """
        began = time.perf_counter()
        domain = self._domain
        previous = isinstance(start, str)
        goal = TOLERANCE if tolerance is None else tolerance

        def check() -> tuple[Floats, Floats, Floats | None]:
            if inputs.positive(goal, "tolerance") >= 1:
                raise InputError(f"must be below 1, not {goal:g}", "tolerance")
            inputs.count(max_iterations, "max_iterations")
            if previous:
                inputs.choice(start, ["previous"], "start")
            return (
                self._on_nodes(source, "source"),
                domain.potentials({} if potentials is None else potentials),
                None if previous or start is None else self._on_nodes(start, "start"),
            )

        load, held, guess = self._together(check)
        check_alike(self._comm, [held], "potentials", "Give all ranks the same")
        self._require_alike(source, domain.nodes, "source")
        if guess is not None:
            self._method.set_potential(guess)
        warm = guess is not None or (previous and self._solved)
        report = self._method.solve(load, held, warm, float(goal), int(max_iterations))
        self._solved = report.outcome in REASONS
        if report.outcome == "at_rounding":
            self._solved = tolerance is None and report.residual <= WORST_ROUNDING
        if report.outcome == "not_finite":
            self._together(lambda: self._blame(load, guess))
        if not self._solved:
            raise self._failure(report, goal)
        x = self._method.get_potential()
        charges = dict(zip(domain.names, report.charges, strict=True))
        return Solution(
            self._strips.gather(x) if gather else x,
            report.iterations,
            report.residual,
            REASONS[report.outcome],
            time.perf_counter() - began,
            self.method,
            {"charges": charges, "norm_of_b": report.norm_of_b, **report.details},
        )

    def _together(self, work: Callable[[], T]) -> T:
        """This rank's result. An error on any rank is raised on all."""
        results: list[T] = []
        on_each(self._comm, lambda: results.append(work()))
        return results[0]

    def _require_one_domain(self) -> None:
        if self._comm.size > 1 and len(set(self._comm.allgather(self._domain.digest()))) > 1:
            raise InputError("the grid and the masks differ between ranks. Give each the whole")

    def _require_alike(self, field: ArrayLike, whole: tuple[int, int], key: str) -> None:
        if self._comm.size > 1:
            given = [np.ascontiguousarray(field, float)] if np.shape(field) == whole else None
            check_alike(self._comm, given, key, "Add it up over them, or give each its own rows")

    def _on_nodes(self, values: ArrayLike, key: str) -> Floats:
        return inputs.strip(values, self._domain.nodes, self.rows, key, "nodes")

    def _blame(self, source: Floats, start: Floats | None) -> None:
        """Name the input that is not finite, after a solve has met such a value."""
        inputs.require_finite(source, self._domain.present(), self.rows, "source")
        if start is not None:
            inputs.require_finite(start, self._domain.unknown, self.rows, "start")

    def _failure(self, report: Report, tolerance: float) -> SolverError:
        reason, cure = FAILURES[report.outcome]
        if self.method == "multigrid" and report.outcome == "not_converged":
            cure += '. The method "cg" copes better with thin walls and layers'
        message = (
            f"{self.method}: {reason} after {report.iterations} iterations: the residual is "
            f"{report.residual:.2g}, for a tolerance of {tolerance:g}. {cure}"
        )
        return SolverError(message, reason, report.iterations, report.residual)

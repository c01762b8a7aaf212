"""FETI-DP (Farhat, Lesoinne, Le Tallec, Pierson and Rixen 2001).

CG solves B K^-1 B^T lambda = B K^-1 f, and u = K^-1 (f - B^T lambda) follows along. The potential
is the weighted mean of its copies, and its true residual decides when to stop.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal
from threadpoolctl import ThreadpoolController

from alfven.array_types import Floats
from alfven.solvers.poisson import inputs
from alfven.solvers.poisson.domain import Domain
from alfven.solvers.poisson.method import Report
from alfven.solvers.poisson.strips import Strips
from alfven.solvers.poisson.subdomains import Subdomains
from alfven.solvers.poisson.torn import TornSystem

_libraries = cache(ThreadpoolController)


@dataclass
class _History:
    """The convergence history of one run of CG."""

    jumps: list[float] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)
    turns: list[float] = field(default_factory=list)

    def eigenvalues(self) -> tuple[float, float] | None:
        """Lanczos's estimates of the least and the largest of the preconditioned operator."""
        if not self.steps:
            return None
        steps, turns = np.array(self.steps), np.array(self.turns[1:])
        diagonal = 1 / steps + np.concatenate([[0], turns / steps[:-1]])
        values = eigvalsh_tridiagonal(diagonal, np.sqrt(turns) / steps[:-1])
        return float(values[0]), float(values[-1])


class FetiDp:
    def __init__(self, domain: Domain, strips: Strips, subdomain: Any) -> None:
        width, height = (inputs.count(n, "subdomain") for n in inputs.pair(subdomain, "subdomain"))
        self._domain, self._strips = domain, strips
        self._parts = Subdomains(domain, (width, height), strips.comm)
        self._potential: Floats = np.zeros(self._parts.nodes.size)
        self._held: Floats = np.zeros(len(domain.names))

    def update(self, coefficient: Floats) -> bool:
        whole = self._strips.gather(coefficient)
        used = whole[~self._domain.hole]
        if not (np.finfo(float).tiny <= used.min() <= used.max() < np.inf):
            return False
        with _libraries().limit(limits=1, user_api="blas"):
            self._system = TornSystem(self._parts, whole, self._strips.comm)
        return True

    def _on_copies(self, rows: Floats) -> Floats:
        return self._strips.gather(rows).flat[self._parts.nodes]

    def set_potential(self, start: Floats) -> None:
        self._potential = self._on_copies(start)

    def get_potential(self) -> Floats:
        from mpi4py import MPI

        domain = self._domain
        whole = np.full(domain.unknown.size, -np.inf)
        whole[self._parts.nodes] = self._potential  # whose copies agree
        self._strips.comm.Allreduce(MPI.IN_PLACE, whole, MPI.MAX)
        whole[~domain.unknown.ravel()] = 0
        whole[domain.fixed] = self._held[domain.holders]
        return whole.reshape(domain.nodes)[self._strips.nodes]

    def solve(
        self, source: Floats, potentials: Floats, warm: bool, tolerance: float, max_iterations: int
    ) -> Report:
        parts, system = self._parts, self._system
        self._held = potentials
        self._load = parts.areas * self._on_copies(source)
        cold = np.zeros(parts.nodes.size)
        cold[parts.fixed] = self._potential[parts.fixed] = potentials[parts.holders]
        history = _History()
        with _libraries().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
            norm_of_b = self._residual(cold)[1]
            if not warm or norm_of_b == 0:
                self._potential = cold
            outcome, iterations, norm = "zero_right_side", 0, 0.0
            if norm_of_b != 0:
                outcome, iterations, norm = self._refine(
                    tolerance * norm_of_b, max_iterations, history
                )
            flux = (system.matrix @ self._potential - self._load)[parts.fixed]
        details = {
            "subdomains": parts.count,
            "multipliers": parts.multipliers,
            "primal_nodes": parts.primals,
            "jumps": history.jumps,
            "eigenvalues": history.eigenvalues() if outcome == "converged" else None,
        }
        charges = system.total(parts.holders, flux, potentials.size).tolist()
        return Report(outcome, iterations, norm / (norm_of_b or 1), norm_of_b, charges, details)

    def _residual(self, potential: Floats) -> tuple[Floats, float]:
        """b - A phi, divided among the copies, and its norm."""
        system = self._system
        whole = system.assembled(self._load - system.matrix @ potential)
        # A source that is not finite on a conductor must show too.
        whole[self._parts.fixed] *= 0
        divided = system.shares * whole
        return divided, float(np.sqrt(self._strips.comm.allreduce(divided @ whole)))

    def _refine(self, goal: float, most: int, history: _History) -> tuple[str, int, float]:
        """Runs CG on the residual, and again if rounding has kept it from the goal."""
        iterations, before = 0, np.inf
        while True:
            residual, norm = self._residual(self._potential)
            stops = {
                "not_finite": not np.isfinite(norm + goal),
                "converged": norm <= goal,
                "not_converged": iterations >= most,
                "at_rounding": norm > before / 2,
            }
            if outcome := next((name for name, stop in stops.items() if stop), None):
                return outcome, iterations, norm
            before, start, earlier = norm, self._potential, iterations
            corrections = self._corrections(residual, _History() if history.jumps else history)
            for steps, correction in enumerate(corrections):
                self._potential, iterations = start + correction, earlier + steps
                if iterations >= most or not self._residual(self._potential)[1] > goal:
                    break

    def _corrections(self, load: Floats, history: _History) -> Iterator[Floats]:
        """The mean of u before CG and after each step, until its jump is lost in rounding."""
        system = self._system
        u = system.solve(load)
        jump = system.jump(u)
        direction, last_product = np.zeros_like(jump), np.inf
        while True:
            history.jumps.append(float(np.linalg.norm(jump)))
            yield system.assembled(system.shares * u)
            if not history.jumps[-1] > 1e-15 * history.jumps[0]:
                return
            preconditioned = system.precondition(jump)
            product = float(jump @ preconditioned)
            direction = preconditioned + product / last_product * direction
            response = system.solve(system.forces(direction))
            change = system.jump(response)
            energy = float(direction @ change)
            if not (product > 0 and energy > 0):
                return
            history.turns.append(product / last_product)
            history.steps.append(product / energy)
            u -= history.steps[-1] * response
            jump -= history.steps[-1] * change
            last_product = product

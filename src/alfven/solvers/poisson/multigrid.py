"""The core's multigrid, alone or under CG or GMRES."""

import numpy as np

from alfven.array_types import Floats
from alfven.parallel.collective import private_to
from alfven.solvers.poisson.domain import Domain
from alfven.solvers.poisson.method import Report
from alfven.solvers.poisson.strips import Strips


class Multigrid:
    def __init__(self, domain: Domain, strips: Strips, method: str) -> None:
        from alfven.native import core

        self._method = core.poisson.Method[method]
        self._hole = domain.hole[strips.cells]
        unknown = domain.unknown[strips.nodes]
        self._shape = unknown.shape
        y, x = np.divmod(domain.fixed, domain.nodes[1])
        own = (strips.nodes.start <= y) & (y < strips.nodes.stop)
        self._solver = core.poisson.Solver(
            private_to(strips.comm).py2f(),
            domain.present(),
            strips.bounds,
            domain.aspect,
            domain.element,
            unknown,
            np.column_stack([x, y, domain.holders])[own].astype(np.intc),
        )

    def update(self, coefficient: Floats) -> bool:
        return bool(self._solver.update(coefficient, self._hole))

    def set_potential(self, start: Floats) -> None:
        self._solver.set_potential(start)

    def get_potential(self) -> Floats:
        potential = np.zeros(self._shape)
        self._solver.get_potential(potential)
        return potential

    def solve(
        self, source: Floats, potentials: Floats, warm: bool, tolerance: float, max_iterations: int
    ) -> Report:
        solver = self._solver
        done = solver.solve(
            source, potentials.tolist(), warm, self._method, tolerance, max_iterations
        )
        return Report(
            done.outcome.name,
            done.iterations,
            done.residual,
            done.norm_of_b,
            solver.charges(potentials.size),
            {"levels": solver.levels, "gathering_level": solver.gathering_level},
        )

"""The back ends as methods of `solve`."""

from collections.abc import Callable
from functools import partial

from alfven.case.schema import Section
from alfven.errors import InputError
from alfven.output.files import format_bytes
from alfven.solvers.direct.factors import BACKENDS, OPTIONS, Factors
from alfven.solvers.entries import Vector
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.method import STABLE, Attempt, Method, Settings, read_options


class Factorised:
    def __init__(self, backend: str, matrix: SparseMatrix, settings: Settings) -> None:
        read_options(OPTIONS.get(backend, Section), settings)
        if settings.restart or settings.preconditioner not in ("jacobi", "none", None):
            raise InputError("takes neither a preconditioner nor a restart", backend)
        self._matrix, self._factors = matrix, Factors(matrix, backend, **settings.options)
        self.close = self._factors.close

    def __call__(self, b: Vector, _tolerance: float, _most: int) -> Attempt:
        solution = self._factors.solve(self._matrix.gather(b))
        facts = {k: v for k, v in self._factors.statistics.items() if not k.startswith("solve")}
        details = {"factors": format_bytes(facts.pop("bytes")), **facts}
        x = solution.x[self._matrix.rows]
        return Attempt(x, STABLE, 1 + solution.iterations, "", details)


METHODS: dict[str, Callable[[SparseMatrix, Settings], Method]] = {
    backend: partial(Factorised, backend) for backend in BACKENDS
}

"""Anderson mixing (J. ACM 12, 547, 1965), which accelerates a fixed-point iteration x = g(x)."""

import numpy as np

from alfven.array_types import Floats


class Anderson:
    """Finds the affine combination of the latest `depth` + 1 iterates with the least residual.

    `regularisation` is added to the diagonal of the normal equations, relative to each entry.
    """

    def __init__(self, depth: int, regularisation: float) -> None:
        self._depth, self._regularisation, self._count = depth, regularisation, 0
        self._latest: list[Floats] = []
        self._differences: list[Floats] = []
        """The earlier iterates less the latest, a row each; and likewise their residuals."""

    def correction(self, iterate: Floats, residual: Floats) -> Floats:
        """What to add to `iterate`, which is g(x). `residual` is g(x) - x, with any weights."""
        before, self._latest = self._latest, [iterate.copy(), residual.copy()]
        if not before:
            self._differences = [np.empty((self._depth, len(one))) for one in self._latest]
            return np.zeros_like(iterate)
        oldest, self._count = self._count % self._depth, self._count + 1
        iterates, residuals = (rows[: self._count] for rows in self._differences)
        for rows, old, new in zip((iterates, residuals), before, self._latest, strict=True):
            rows[oldest] = 0
            rows[:] += old - new
        gram = residuals @ residuals.T
        gram += np.diag(self._regularisation * gram.diagonal() + 1e-300)
        return np.asarray(np.linalg.solve(gram, -(residuals @ residual)) @ iterates)

"""What every solve returns, and how it fails."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from alfven.errors import RunError


@dataclass(frozen=True)
class Solution:
    x: NDArray[Any]
    iterations: int
    residual: float
    """|b - A x| / |b| in the 2-norm, computed from x and not estimated."""
    reason: str
    """Why the solve stopped: "converged", "zero right-hand side" or "limited by rounding"."""
    seconds: float
    method: str
    details: Mapping[str, Any] = field(default_factory=dict)
    """What only this method can tell."""
    condition_number: float = math.nan
    """The 2-norm condition number, with `estimate_error`. Infinite if singular; NaN if unknown."""
    error: float = math.nan
    """An estimated bound on |x - A^-1 b| / |x|, with `estimate_error`."""


class SolverError(RunError):
    """A solve that gave no answer.

    `reason` is "not converged", "indefinite", "singular" or "not finite".
    """

    def __init__(self, message: str, reason: str, iterations: int, residual: float) -> None:
        super().__init__(message, reason, iterations, residual)
        self.message, self.reason = message, reason
        self.iterations, self.residual = iterations, residual

    def __str__(self) -> str:
        return self.message

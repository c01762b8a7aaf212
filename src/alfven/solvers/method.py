"""What a method of solving a sparse system is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from alfven.solvers.entries import Vector


@dataclass(frozen=True)
class Settings:
    preconditioner: Any = "jacobi"
    restart: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)


class Attempt(NamedTuple):
    x: Vector
    outcome: str
    """A key of `FAILURES`, unless the method believes that it has converged."""
    iterations: int
    remark: str = ""


Method = Callable[[Vector, float, int], Attempt]
"""From zero: takes a rank's rows of b, whose norm is near 1, a tolerance and an iteration limit."""

FAILURES = {
    "not_converged": ("not converged", "did not converge"),
    "not_finite": ("not finite", "met a number that is not finite"),
    "singular": ("singular", "found that the matrix is singular"),
    "indefinite": ("indefinite", "found that the matrix is indefinite or singular"),
    "indefinite_preconditioner": ("indefinite", "found that the preconditioner is indefinite"),
}
"""The reason and the words for each outcome."""

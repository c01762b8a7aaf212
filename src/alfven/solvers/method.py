"""What a method of solving a sparse system is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from alfven.case.origin import Origin
from alfven.case.overrides import as_pairs
from alfven.case.validate import SectionT, validate
from alfven.solvers.entries import Vector


@dataclass(frozen=True)
class Settings:
    preconditioner: Any = "jacobi"
    restart: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)


def read_options(schema: type[SectionT], settings: Settings) -> SectionT:
    """A method's options, validated. Text is read as a value of `--set` is."""
    texts = [f"{key}={value}" for key, value in settings.options.items() if isinstance(value, str)]
    return validate(schema, dict(as_pairs(settings.options) + as_pairs(texts)), Origin())


class Attempt(NamedTuple):
    x: Vector
    outcome: str
    """A key of `FAILURES`, unless the method believes that it has converged."""
    iterations: int
    remark: str = ""
    details: Mapping[str, Any] = {}
    """What the method has to tell, for `Solution.details`."""


Method = Callable[[Vector, float, int], Attempt]
"""A solve from x = 0: takes a rank's rows of b, of norm near 1, a tolerance and a step limit."""

STABLE = "backward stable"
"""The outcome of a method that is as exact as rounding allows."""

FAILURES = {
    "not_converged": ("not converged", "did not converge"),
    "not_finite": ("not finite", "met a number that is not finite"),
    "singular": ("singular", "found that the matrix is singular"),
    "indefinite": ("indefinite", "found that the matrix is indefinite or singular"),
    "indefinite_preconditioner": ("indefinite", "found that the preconditioner is indefinite"),
}
"""The reason and the words for each outcome."""

"""What the solver asks of a method. Fields are this rank's rows, and every call is collective."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from alfven.array_types import Floats


class Report(NamedTuple):
    outcome: str
    """converged, zero_right_side, not_converged, at_rounding, indefinite or not_finite."""
    iterations: int
    residual: float
    norm_of_b: float
    charges: Sequence[float]
    details: dict[str, Any]


class Method(Protocol):
    def update(self, coefficient: Floats) -> bool:
        """Set the coefficient. If it is not positive and finite, do nothing and return False."""

    def set_potential(self, start: Floats) -> None: ...

    def get_potential(self) -> Floats: ...

    def solve(
        self, source: Floats, potentials: Floats, warm: bool, tolerance: float, max_iterations: int
    ) -> Report:
        """A warm solve starts from the potential that was set or found last."""

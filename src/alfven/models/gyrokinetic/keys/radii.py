"""A list of radii in place of one, which makes a case of each flux surface."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from alfven.case.conversion import LABELS
from alfven.case.overrides import assign, lookup
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.solver import physics_in_time

if TYPE_CHECKING:
    from alfven.models.gyrokinetic.keys.case import GyrokineticCase

CaseT = TypeVar("CaseT", bound="GyrokineticCase")
MOST_RADII = 100


class Radii(NamedTuple):
    label: str
    """The key of `[geometry]` that lists them."""
    values: list[float]

    @property
    def key(self) -> str:
        return f"geometry.{self.label}"

    def place(self, *values: float) -> str:
        return f"{self.label} = {', '.join(f'{value:g}' for value in values)}"

    @contextmanager
    def blamed(self, value: float) -> Iterator[None]:
        """Adds the radius to the message of bad input."""
        try:
            yield
        except InputError as error:
            problem = f"at {self.place(value)}: {error.problem}"
            raise InputError(problem, error.key, error.file) from None


def second_label(first: str, second: str) -> InputError:
    problem = f"cannot go with geometry.{first}. Drop one, as by --set geometry.{first}=none"
    return InputError(problem, f"geometry.{second}")


def listed_radii(tables: Any) -> Radii | None:
    labels = [name for name in (*LABELS, "toroidal_flux") if lookup(tables, ["geometry", name])]
    for label in (*LABELS, "toroidal_flux"):
        if isinstance(values := lookup(tables, ["geometry", label]), list):
            radii = Radii(label, values)
            if other := next((name for name in labels if name != label), None):
                raise second_label(other, label)
            numbers = all(type(value) in (int, float) for value in values)
            if not (numbers and 1 <= len(values) <= MOST_RADII):
                raise InputError(f"must be a number, or a list of 1 to {MOST_RADII}", radii.key)
            if any(high - low < 1e-6 for low, high in pairwise(values)):
                raise InputError("values must rise, with none repeated", radii.key)
            return radii
    return None


def surfaces(radii: Radii, tables: dict[str, Any], resolve: Callable[[Any], CaseT]) -> list[CaseT]:
    """They differ in their numbers alone, so that their results make one table."""

    def surface(value: float, **plasma: float) -> CaseT:
        own = deepcopy(tables)
        assign(own, radii.key, value)
        for name, number in plasma.items():
            assign(own, f"plasma.{name}", number)
        with radii.blamed(value):
            case = resolve(own)
        if not case.finds_eigenvalues:
            cause = "mode" if case.nonlinear else next(physics_in_time(case), None)
            raise InputError(
                "a list needs the eigenvalue solver, and this case takes time steps"
                + (f" because of {cause}" if cause else "")
                + f". Give one radius, or use alfven scan --vary {radii.key}=...",
                radii.key,
            )
        return case

    cases = [surface(value) for value in radii.values]
    if any(case.has_rotation for case in cases):
        pairs = zip(radii.values, cases, strict=True)
        cases = [
            case if case.has_rotation else surface(value, rotation_frequency=0.0)
            for value, case in pairs
        ]
    return cases

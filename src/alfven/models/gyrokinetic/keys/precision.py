"""Which cases take their steps in single precision."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from alfven.errors import InputError

if TYPE_CHECKING:
    from alfven.models.gyrokinetic.keys.case import GyrokineticCase

LEAST_AMPLITUDE = 1e-12
"""Below this, the tail of the Maxwellian would leave the range of single precision."""


def _needs_doubles(case: GyrokineticCase) -> Iterator[str]:
    if not case.nonlinear:
        yield "a linear run"
    if case.z_scheme != "conservative":
        yield f'the scheme "{case.z_scheme}"'
    if (case.parallel.ranks or {}).get("v", 1) > 1:
        yield "ranks that split v"
    if case.initial.factor * max(abs(one.amplitude) for one in case.species) < LEAST_AMPLITUDE:
        yield f"amplitudes below {LEAST_AMPLITUDE:g}"


def is_single(case: GyrokineticCase) -> bool:
    return case.numerics.precision != "double" and not any(_needs_doubles(case))


def refuse_unfit_precision(case: GyrokineticCase) -> None:
    if case.numerics.precision == "single" and (cause := next(_needs_doubles(case), None)):
        raise InputError(f'"single" cannot go with {cause}. Leave it out', "numerics.precision")

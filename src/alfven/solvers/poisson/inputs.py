"""The caller's numbers, names and arrays, checked."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from alfven.array_types import Flags, Floats
from alfven.errors import InputError, suggestion


def choice(value: Any, valid: Collection[str], key: str) -> str:
    if not isinstance(value, str) or value not in valid:
        raise InputError(f"{value!r} is unknown. {suggestion(str(value), valid)}", key)
    return value


def count(value: Any, key: str) -> int:
    if not isinstance(value, Integral) or not 1 <= int(value) < 2**31:
        raise InputError(f"must be a whole number from 1 to 2e9, not {value!r}", key)
    return int(value)


def finite(value: Any, key: str) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"must be a finite number, not {value!r}", key)
    return float(value)


def positive(value: Any, key: str) -> float:
    if finite(value, key) <= 0:
        raise InputError(f"must be positive, not {value!r}", key)
    return float(value)


def pair(value: Any, key: str) -> tuple[Any, Any]:
    """The values for x and y, which one number gives both."""
    if not np.iterable(value):
        return value, value
    if len(values := list(value)) != 2:
        raise InputError(f"must be one number, or two for x and y, not {len(values)}", key)
    return values[0], values[1]


def mask(value: ArrayLike, shape: tuple[int, int], key: str, places: str) -> Flags:
    """A checked copy of a mask, since the caller's array may change."""
    flags = _numbers(value, key)
    if flags.shape != shape:
        raise _wrong_shape(flags.shape, shape, key, places)
    if flags.dtype != bool and not np.isin(flags, (0, 1)).all():
        raise InputError("a mask must hold only True and False", key)
    return np.array(flags, bool, order="C")


def strip(value: ArrayLike, shape: tuple[int, int], rows: slice, key: str, places: str) -> Floats:
    """This rank's rows of a field, given as a number, as a whole or as those rows alone."""
    values = _numbers(value, key)
    own = (rows.stop - rows.start, shape[1])
    if values.ndim == 0:
        return np.broadcast_to(np.full(shape[1], values, float), own)
    if values.shape not in (shape, own):
        others = "" if own == shape else f", or {own} for this rank's rows"
        raise _wrong_shape(values.shape, shape, key, places + others)
    return np.require(values[rows] if values.shape == shape else values, float, ["C", "A"])


def require_finite(values: Floats, used: Flags, rows: slice, key: str) -> None:
    if place := _first(used[rows] & ~np.isfinite(values)):
        raise InputError(f"{_describe(values, place, rows)}. It must be finite", key)


def require_positive(coefficient: Floats, hole: Flags, rows: slice) -> None:
    require_finite(coefficient, ~hole, rows, "coefficient")
    if place := _first(~hole[rows] & (coefficient < np.finfo(float).tiny)):
        harm = "makes the matrix indefinite" if coefficient[place] < 0 else "gives a zero diagonal"
        raise InputError(
            f"{_describe(coefficient, place, rows)}, and a region of such values {harm}. "
            "It must be positive; mark empty cells in the hole",
            "coefficient",
        )


def _first(flags: Flags) -> tuple[int, int] | None:
    return divmod(int(flags.argmax()), flags.shape[1]) if flags.any() else None


def _describe(values: Floats, place: tuple[int, int], rows: slice) -> str:
    return f"is {values[place]:g} at [{rows.start + place[0]}, {place[1]}]"


def _numbers(value: ArrayLike, key: str) -> NDArray[Any]:
    try:
        values = np.asarray(value)
    except ValueError:
        raise InputError("must be an array whose rows are of one length", key) from None
    if values.dtype.kind not in "biuf":
        raise InputError(f"must hold real numbers, not {values.dtype}", key)
    return values


def _wrong_shape(
    given: tuple[int, ...], shape: tuple[int, int], key: str, places: str
) -> InputError:
    hint = ". Arrays are indexed [y, x]" if given == shape[::-1] else ""
    return InputError(f"has shape {given}, but needs {shape} for the {places}{hint}", key)

"""The keys that a scan varies, and the combinations of their values."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from alfven.case.overrides import as_pairs
from alfven.errors import InputError

MOST_POINTS = 10_000

Vary = Mapping[str, Iterable[Any]] | Iterable[str]
"""`{"grid.nz": [16, 32]}` or `["grid.nz=16,32"]`."""

_RANGE = re.compile(r"([-+.\d][^:,]*):([^:,]*)(?::([^:,]*))?(?::([^:,]*))?")
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|.""", re.DOTALL)


def varied(vary: Vary) -> dict[str, list[Any]]:
    """The values of each key, under its standard spelling."""
    if isinstance(vary, Mapping):
        given = [(key, _listed(key, values)) for key, values in vary.items()]
    else:
        given = [_parse(text) for text in ([vary] if isinstance(vary, str) else vary)]
    found: dict[str, list[Any]] = {}
    for spelt, listed in given:
        ((key, values),) = as_pairs({spelt: listed})
        if key in found:
            raise InputError("is varied twice. Give all its values at once", key)
        if not values:
            raise InputError("has no values. Give at least one", key)
        found[key] = values
    if not found:
        raise InputError("is missing. Give a key and its values, as in grid.nz=16,32", "--vary")
    return found


def combinations(values: Mapping[str, list[Any]], together: bool) -> list[dict[str, Any]]:
    """All combinations, the last key changing fastest; or with `together`, the values zipped."""
    lengths = [len(listed) for listed in values.values()]
    if together and len(set(lengths)) > 1:
        counts = ", ".join(f"{key} has {len(listed)}" for key, listed in values.items())
        raise InputError(f"needs as many values for each key, but {counts}", "--together")
    _refuse_too_many(lengths[0] if together else math.prod(lengths), "--vary")
    rows = zip(*values.values(), strict=True) if together else itertools.product(*values.values())
    return [dict(zip(values, row, strict=True)) for row in rows]


def _refuse_too_many(count: int, key: str) -> None:
    if count > MOST_POINTS:
        raise InputError(f"gives over {MOST_POINTS:,} points, the most in a scan. Give fewer", key)


def _listed(key: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"needs a list of values, not {values!r}", key)
    return list(itertools.islice(values, MOST_POINTS + 1))


def _parse(text: str) -> tuple[str, list[Any]]:
    key, equals, values = (part.strip() for part in text.partition("="))
    if not (equals and values):
        problem = "has no values. Write KEY=A,B,C or KEY=FIRST:LAST:COUNT"
        raise InputError(problem, f"--vary {text}")
    found = []
    for part in _between_commas(values):
        if not part:
            raise InputError("has an empty value. Remove the extra comma", key)
        match = _RANGE.fullmatch(part)
        found += _range(key, *match.groups()) if match else [_value(key, part)]
        _refuse_too_many(len(found), key)
    return key, found


def _value(key: str, text: str) -> Any:
    return as_pairs(f"{key}={text}")[0][1]


def _between_commas(text: str) -> list[str]:
    """Split at commas, except those within brackets or quotes."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def _range(key: str, first: str, last: str, count: str | None, spacing: str | None) -> list[Any]:
    ends, number = [_value(key, first), _value(key, last)], _value(key, count or "")
    numeric = all(type(end) in (int, float) and abs(end) < 1e300 for end in ends)
    if not numeric or type(number) is not int or number < 2 or spacing not in (None, "log"):
        problem = "a range is FIRST:LAST:COUNT or FIRST:LAST:COUNT:log, with 2 or more points"
        raise InputError(f"{problem}. 4:8:9 is 4, 4.5 and so on to 8", key)
    _refuse_too_many(number, key)
    low, high = map(float, ends)
    if spacing and not (min(low, high) > 0 or max(low, high) < 0):
        raise InputError("a logarithmic range cannot reach zero. Give ends of one sign", key)
    exact = np.geomspace(low, high, number) if spacing else np.linspace(low, high, number)
    if not spacing:
        exact[abs(exact) < 1e-14 * abs(high - low)] = 0
    values = [float(f"{value:.14g}") for value in exact]  # 0.3, not 0.30000000000000004
    whole = all(type(end) is int for end in ends)
    return [int(value) if whole and value.is_integer() else value for value in values]

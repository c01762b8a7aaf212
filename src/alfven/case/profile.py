"""A quantity that varies in space: a number, a formula or a table in a file."""

import keyword
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
)
from pydantic_core import PydanticCustomError

from alfven.case.formula import BUILT_IN, NUMBERS, Array, parse
from alfven.case.schema import FileName, Section
from alfven.case.table_file import read_table
from alfven.errors import InputError, suggestion

MOST_CONSTANTS = 256

Definitions = Mapping[str, float | str]


class ProfileFile(Section):
    file: FileName
    variable: str | None = Field(
        default=None, min_length=1, description="Which array or column of the file holds the values"
    )
    scale: float | None = Field(
        default=None, ge=-1e50, le=1e50, description="Multiplies them, to convert their unit"
    )

    @property
    def factor(self) -> float:
        return 1.0 if self.scale is None else self.scale

    @model_serializer(mode="wrap")
    def _given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A checkpoint compares the keys of its case, so one that is not given stays out."""
        return {key: value for key, value in dump(self).items() if value is not None}


def _check_kind(value: object) -> object:
    if isinstance(value, dict) and value.keys() - {"variable", "scale"} == {"file"}:
        return value
    if isinstance(value, int | float | str | ProfileFile) and not isinstance(value, bool):
        return value
    raise PydanticCustomError("profile_type", "Input should be a number, a formula or a file")


def _check_constants(constants: dict[str, float | str]) -> dict[str, float | str]:
    if len(constants) > MOST_CONSTANTS:
        raise InputError(f"has {len(constants)} names, and the limit is {MOST_CONSTANTS}")
    for name, value in constants.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            cure = "Use ASCII letters, digits and underscores, and begin with a letter"
            raise InputError(f"is not a name. {cure}", name or '""')
        if name in BUILT_IN or keyword.iskeyword(name):
            raise InputError(f"has a meaning in formulas already. Rename it, as in {name}0", name)
        with _blamed(name):
            _uses(value)
    _needed(constants, constants)
    return constants


Profile = Annotated[float | str | ProfileFile, BeforeValidator(_check_kind)]
"""A case's validator passes each to `check_profile`, with the names that its model knows."""

Profiles = Annotated[list[Profile], Field(min_length=3, max_length=3)]
"""One for each of x, y and z."""

Constants = Annotated[dict[str, float | str], AfterValidator(_check_constants)]
"""Names for numbers and for formulas, which may use each other in any order."""


def check_profile(
    key: str, profile: Profile, names: Collection[str], constants: Definitions
) -> None:
    """Refuse all that is wrong with a profile or the constants, whatever the values of `names`."""
    known = dict.fromkeys([*names, *constants, *NUMBERS])
    for name, value in constants.items():
        if name in names:
            problem = f"is given by the model. Rename it, as in {name}0"
            raise InputError(problem, f"constants.{name}")
        _check_names(f"constants.{name}", value, known)
    if isinstance(profile, ProfileFile):
        with _blamed(key, profile.file):
            read_table(Path(profile.file), names, profile.variable)
        return
    _check_names(key, profile, known)
    if all(name in constants for name in _needed(_uses(profile), constants)):
        evaluate(key, profile, {}, constants)


def evaluate(
    key: str, profile: Profile, values: Mapping[str, Array | float], constants: Definitions
) -> Array:
    """A checked profile, in the broadcast shape of those `values` that it uses. Always finite."""
    if isinstance(profile, ProfileFile):
        with _blamed(key, profile.file):
            return profile.factor * read_table(Path(profile.file), values, profile.variable)(values)
    if not isinstance(profile, str):
        return np.array(profile, dtype=np.float64)
    scope: dict[str, Array | float] = {}
    for name in _needed(_uses(profile), constants):
        value = constants[name] if name in constants else values[name]
        scope[name] = parse(value)(scope) if isinstance(value, str) else value
    result = parse(profile)(scope)
    if not np.isfinite(result).all():
        raise InputError(_why_not_finite(result, {n: values[n] for n in values if n in scope}), key)
    return result


def _why_not_finite(result: Array, used: Mapping[str, Array | float]) -> str:
    first = np.unravel_index(np.argmin(np.isfinite(result)), result.shape)
    varying = {name: value for name, value in used.items() if np.ndim(value)} or used
    place = ", ".join(
        f"{name} = {np.broadcast_to(value, result.shape)[first]:g}"
        for name, value in varying.items()
    )
    if np.isnan(result[first]):
        what, cause = "undefined", "0/0, or the root, power or logarithm of a negative number"
    else:
        what, cause = "infinite", "a division by zero, log(0) or an overflow"
    return f"is {what}{' at ' * bool(place)}{place}. Look for {cause}"


@contextmanager
def _blamed(key: str, file: str | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error.problem}" if file else error.problem, key) from None


def _uses(value: float | str) -> tuple[str, ...]:
    return parse(value).names if isinstance(value, str) else ()


def _check_names(key: str, value: float | str, known: Collection[str]) -> None:
    with _blamed(key):
        for name in _uses(value):
            if name not in known:
                raise InputError(f'unknown name "{name}". {suggestion(name, known)}')


def _needed(names: Iterable[str], constants: Definitions) -> list[str]:
    """These names and all that they rest on, each after those that it uses."""
    graph: dict[str, tuple[str, ...]] = {}
    pending = list(names)
    while pending:
        if (name := pending.pop()) not in graph:
            graph[name] = _uses(constants.get(name, 0.0))
            pending += graph[name]
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise InputError(f"is defined by itself: {' uses '.join(cycle)}", cycle[0]) from None

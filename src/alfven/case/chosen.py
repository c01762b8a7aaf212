"""Defaults that a model chooses from the rest of the case."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, TypeVar

from alfven.case.overrides import assign, lookup, split_key
from alfven.case.schema import Case

CaseT = TypeVar("CaseT", bound=Case)


def with_chosen(
    tables: Any,
    validate: Callable[[Any], CaseT],
    keys: Sequence[str] | Callable[[CaseT], Sequence[str]],
    choose: Callable[[CaseT, list[str]], Mapping[str, Any] | Iterable[tuple[str, Any]]],
) -> CaseT:
    """For a wrapping validator: the case, with what `choose` gives for those keys that it lacks.

    Its origin names them, so that they are chosen again when the case is changed.
    """
    case = validate(tables)
    if not isinstance(tables, dict):
        return case
    keys = keys(case) if callable(keys) else keys
    if not (chosen := [key for key in keys if lookup(tables, split_key(key)) is None]):
        return case
    tables = deepcopy(tables)
    for key, value in dict(choose(case, chosen)).items():
        if key in chosen:
            assign(tables, key, value)
    case = validate(tables)
    return case.with_origin(replace(case.origin, chosen=chosen))

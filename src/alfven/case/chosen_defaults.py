"""Defaults that a model chooses from the rest of its case."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any, TypeVar

from alfven.case.overrides import assign, lookup, split_key
from alfven.case.schema import Case

Kind = TypeVar("Kind", bound=Case)


def with_chosen_defaults(
    tables: Any, handler: Callable[[Any], Kind], choose: Callable[[Kind], Mapping[str, Any]]
) -> Kind:
    """The body of a wrapping validator. What `choose` gives fills the keys that are left out.

    They are in the resolved case, and are chosen anew when the case is changed.
    """
    case = handler(tables)
    if not isinstance(tables, dict):
        return case
    chosen = {key: x for key, x in choose(case).items() if lookup(tables, split_key(key)) is None}
    if not chosen:
        return case
    tables = deepcopy(tables)
    for key, value in chosen.items():
        assign(tables, key, value)
    case = handler(tables)
    case._origin = replace(case.origin, chosen=list(chosen))
    return case

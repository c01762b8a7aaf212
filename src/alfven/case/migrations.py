"""How to read what earlier versions stored: keys that have moved, and keys added since."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from alfven.case.overrides import assign, lookup, split_key
from alfven.case.profile import ProfileFile

MOVED_KEYS = {
    "grid.courant": "time.courant",
    "balance.steps": "parallel.balance_steps",
    "balance.tolerance": "parallel.balance_tolerance",
}
"""The present name of each key that a stored run may have under another. A new case may not."""


def move_stored_keys(tables: dict[str, Any]) -> None:
    """Give a stored case's keys their present names. A table that this empties goes too."""
    for old, new in MOVED_KEYS.items():
        table, name = old.split(".")
        if lookup(tables, [table, name]) is not None and lookup(tables, split_key(new)) is None:
            assign(tables, new, tables[table].pop(name))
            if not tables[table]:
                del tables[table]


def linear_tables(case: BaseModel, _stored: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that interpolate every table linearly, as version 0.1.0 did over a box."""
    return {f"{key}.interpolation": "linear" for key, _ in _tables(case, "")}


def stored_values(stored: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """The values that a stored run has for these keys."""
    return {key: stored[key] for key in keys if key in stored}


def table_units(case: BaseModel) -> dict[str, Any]:
    """The case's `unit` keys. They have no effect in a run that does not convert its tables."""
    return {f"{key}.unit": table.unit for key, table in _tables(case, "") if table.unit}


def _tables(value: object, key: str) -> Iterator[tuple[str, ProfileFile]]:
    if isinstance(value, ProfileFile):
        yield key.removeprefix("."), value
    elif isinstance(value, BaseModel):
        for name, entry in value:
            yield from _tables(entry, f"{key}.{name}")
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _tables(entry, f"{key}[{index}]")

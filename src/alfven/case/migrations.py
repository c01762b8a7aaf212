"""The settings that runs of version 0.1.0 had implicitly, for keys added since."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from alfven.case.profile import ProfileFile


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

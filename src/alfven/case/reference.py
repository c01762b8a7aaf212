"""The reference of a schema's keys, as Markdown."""

import json
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from alfven.case.validate import section_of

_KINDS = {int: "integer", float: "number", bool: "true or false", str: "text"}
_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}
_NO_BOUND = 1e12
"""Limits this far out only keep arithmetic finite, and are not shown."""


def reference(schema: type[BaseModel], omit: frozenset[str] = frozenset()) -> str:
    """A table of keys for each table of the schema, apart from the top-level names in `omit`."""
    return "\n".join(_tables(schema, "", "Top level", None, omit))


def _tables(
    schema: type[BaseModel], prefix: str, title: str, about: str | None, omit: frozenset[str]
) -> Iterator[str]:
    fields = {name: field for name, field in schema.model_fields.items() if name not in omit}
    rows = [_row(name, f) for name, f in fields.items() if not section_of(f.annotation)]
    if rows:
        yield f"### {title}\n"
        yield from [f"{about}.\n"] if about else []
        header = ["| Key | Values | Default | Meaning |", "| --- | --- | --- | --- |"]
        yield "\n".join([*header, *rows, ""])
    for name, field in fields.items():
        if section := section_of(field.annotation):
            path = prefix + name
            head = f"`[[{path}]]`" if get_origin(field.annotation) is list else f"`[{path}]`"
            yield from _tables(section, f"{path}.", head, field.description, frozenset())


def _row(name: str, field: FieldInfo) -> str:
    default = "" if field.default is None else "required"
    if not field.is_required() and field.default is not None:
        default = f"`{json.dumps(field.default)}`"
    meaning = (field.description or "").replace("|", "\\|")
    return f"| `{name}` | {_kind(field.annotation, field.metadata)} | {default} | {meaning} |"


def _kind(annotation: Any, limits: list[Any]) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        more = [each for extra in arguments[1:] for each in getattr(extra, "metadata", [extra])]
        return _kind(arguments[0], limits + more)
    if origin in (Union, UnionType):
        return " or ".join(_kind(kind, limits) for kind in arguments if kind is not NoneType)
    if origin is Literal:
        return ", ".join(f"`{json.dumps(choice)}`" for choice in arguments)
    if origin in (list, dict):
        return f"{'list' if origin is list else 'table'}, each {_kind(arguments[-1], [])}"
    bounds = [
        "> 0" if 0 < value <= 1 / _NO_BOUND else f"{sign} {value:.7g}"
        for key, sign in _BOUNDS.items()
        for limit in limits
        if abs(value := getattr(limit, key, _NO_BOUND)) < _NO_BOUND
    ]
    return f"{_KINDS[annotation]} {', '.join(bounds)}".strip()

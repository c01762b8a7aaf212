"""The reference of a schema's keys, as Markdown."""

import json
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from alfven.case.profile import InUnits, ProfileFile
from alfven.case.validate import keys_of, section_of

_KINDS = {int: "integer", float: "number", bool: "true or false", str: "text"}
_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}
_NO_BOUND = 1e12
"""Limits this far out only keep arithmetic finite, and are not shown."""


def reference(schema: type[BaseModel], common: type[BaseModel] | None = None) -> str:
    """A table of keys for each table of the schema, apart from the keys that `common` has too."""
    omit = frozenset(key for key, _ in keys_of(common)) if common else frozenset()
    return "\n".join(_tables(schema, "", "Top level", None, omit))


def _tables(
    schema: type[BaseModel], prefix: str, title: str, about: str | None, omit: frozenset[str]
) -> Iterator[str]:
    rows = []
    alike: dict[type[BaseModel], dict[str, FieldInfo]] = {}
    for name, field in schema.model_fields.items():
        if section := section_of(field.annotation):
            alike.setdefault(section, {})[prefix + name] = field
        elif prefix + name not in omit:
            rows.append(_row(name, field))
    if rows:
        yield f"### {title}\n"
        yield from [about] if about else []
        header = ["| Key | Values | Default | Meaning |", "| --- | --- | --- | --- |"]
        yield "\n".join([*header, *rows, ""])
    for section, fields in alike.items():
        yield from _tables(section, f"{next(iter(fields))}.", *_heading(fields), omit)


def _heading(fields: dict[str, FieldInfo]) -> tuple[str, str | None]:
    """The title and introduction of one table, or of several that have the same keys."""
    meanings = {
        f"`[[{path}]]`"
        if get_origin(field.annotation) is list
        else f"`[{path}]`": field.description
        for path, field in fields.items()
    }
    title, meaning = next(iter(meanings.items()))
    if len(meanings) == 1:
        return title, meaning and f"{meaning}.\n"
    rows = "".join(f"| {head} | {meaning or ''} |\n" for head, meaning in meanings.items())
    return f"{title} and the like", f"| Table | Meaning |\n| --- | --- |\n{rows}"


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
    if ProfileFile in arguments:
        units = [one.value for one in limits if isinstance(one, InUnits)]
        return "[profile](#profiles)" + "".join(f" in {u}" for u in units if u not in (None, "1"))
    if origin in (Union, UnionType):
        return " or ".join(_kind(kind, limits) for kind in arguments if kind is not NoneType)
    if origin is Literal:
        return ", ".join(f"`{json.dumps(choice)}`" for choice in arguments)
    if origin in (list, dict):
        return f"{'list' if origin is list else 'table'}, each {_kind(arguments[-1], [])}"
    bounds = [
        "> 0" if 0 < value <= 1 / _NO_BOUND else f"{sign} {value:.12g}"
        for key, sign in _BOUNDS.items()
        for limit in limits
        if abs(value := getattr(limit, key, _NO_BOUND)) < _NO_BOUND
    ]
    return f"{_KINDS[annotation]} {', '.join(bounds)}".strip()

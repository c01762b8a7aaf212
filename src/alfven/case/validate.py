"""From tables to a typed case, or to one message about the first thing wrong; and back."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args, get_origin

import tomli_w
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from alfven.case.origin import Origin
from alfven.case.overrides import join_key, lookup
from alfven.errors import InputError, suggestion

SectionT = TypeVar("SectionT", bound=BaseModel)

_DEMANDS = {
    "int_type": "must be a whole number",
    "float_type": "must be a number",
    "finite_number": "must be a finite number",
    "bool_type": "must be true or false",
    "string_type": "must be text in quotes",
    "list_type": "must be a list, in [brackets]",
    "dict_type": "must be a table",
    "model_type": "must be a table",
    "greater_than": "must be above {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than": "must be below {lt:g}",
    "less_than_equal": "must be at most {le:g}",
    "too_short": "must have {min_length} or more entries",
    "too_long": "must have at most {max_length} entries",
}


def validate(schema: type[SectionT], tables: dict[str, Any], origin: Origin) -> SectionT:
    try:
        return schema.model_validate(tables, context=origin)
    except ValidationError as failure:
        # A misspelt key also shows up as a missing one; the spelling is the cause.
        first = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _explain(first, schema, tables) from None


def to_toml(case: BaseModel) -> str:
    """The case with every default filled in. It reads back equal."""
    return "\n".join(_blocks(case.model_dump(exclude_none=True), "")).lstrip()


def _blocks(table: dict[str, Any], prefix: str) -> Iterator[str]:
    # tomli-w would squeeze short tables of a list onto one line each, which is hard to edit.
    lists = {
        key: entries
        for key, entries in table.items()
        if isinstance(entries, list) and entries and all(isinstance(e, dict) for e in entries)
    }
    tables = {key: value for key, value in table.items() if isinstance(value, dict) and value}
    yield tomli_w.dumps({k: v for k, v in table.items() if k not in lists | tables and v != {}})
    for key, value in table.items():
        name = prefix + tomli_w.dumps({key: 0}).removesuffix(" = 0\n")
        header = f"[[{name}]]" if key in lists else f"[{name}]"
        for entry in lists.get(key, [value] if isinstance(value, dict) else []):
            yield header + "\n" + "\n".join(_blocks(entry, name + "."))


def section_of(annotation: Any) -> type[BaseModel] | None:
    """The table type inside `Grid`, `Miller | None` or `list[Species]`."""
    if get_origin(annotation) is None and isinstance(annotation, type):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(section_of, get_args(annotation))), None)


def keys_of(schema: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every key and table, as `grid.nz` or `species.mass`."""
    for name, field in schema.model_fields.items():
        yield prefix + name, field
        if section := section_of(field.annotation):
            yield from keys_of(section, f"{prefix}{name}.")


def _explain(error: ErrorDetails, schema: type[BaseModel], tables: dict[str, Any]) -> InputError:
    kind, context = error["type"], error.get("ctx", {})
    parts: list[str | int] = []
    for part in error["loc"]:  # which also names the branches of unions
        if lookup(tables, [*parts, part]) is not None or kind in ("missing", "extra_forbidden"):
            parts.append(part)
    key = join_key(parts)
    if isinstance(cause := context.get("error"), InputError):
        return InputError(cause.problem, ".".join(filter(None, (key, cause.key))), cause.file)

    fields = dict(keys_of(schema))
    path = ".".join(part for part in parts if isinstance(part, str))
    meaning = fields[path].description if path in fields else None
    given = json.dumps(error["input"], default=str, ensure_ascii=False, skipkeys=True)
    given = given if len(given) <= 40 else given[:37] + "..."
    if kind == "extra_forbidden":
        problem = f"unknown key. {_nearest_key(path, list(fields))}"
    elif kind == "missing":
        problem = "is missing. Add it" + (f" ({meaning})" if meaning else "")
    elif kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"]) or [context["expected"]]
        problem = f"cannot be {given}. {suggestion(str(error['input']), choices)}"
    elif kind == "list_type" and isinstance(error["input"], dict):
        problem = f"must be a list of tables. Head each with [[{path}]]"
    elif kind == "string_pattern_mismatch":
        problem = f"cannot be {given}. {meaning or 'It must match ' + context['pattern']}"
    elif kind in _DEMANDS:
        problem = f"{_DEMANDS[kind].format(**context)}, not {given}"
    else:
        problem = f"cannot be {given}. {error['msg']}"
    return InputError(problem, key)


def _nearest_key(path: str, valid: list[str]) -> str:
    table, _, name = path.rpartition(".")
    elsewhere = [key for key in valid if key.rpartition(".")[2] == name]
    if elsewhere:
        home = elsewhere[0].rpartition(".")[0]
        return f'Did you mean "{elsewhere[0]}"?' + ("" if home else " It goes above all tables")
    return suggestion(name, (k.rpartition(".")[2] for k in valid if k.rpartition(".")[0] == table))

"""From tables to a typed case, or to one message about the first thing wrong; and back."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, get_args, get_origin

import tomli_w
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from alfven.case.origin import Origin
from alfven.case.overrides import join_key, lookup
from alfven.case.profile import ProfileFile
from alfven.errors import InputError, suggestion

SectionT = TypeVar("SectionT", bound=BaseModel)

_TYPES = {
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "string_type": "text in quotes",
    "list_type": "a list, in [brackets]",
    "dict_type": "a table",
    "model_type": "a table",
    "profile_type": 'a number, a formula in quotes or { file = "name" }',
}
_DEMANDS = {
    "finite_number": "must be a finite number",
    "string_too_short": "must have {min_length} or more characters",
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
        raise _explain(_causes(failure.errors(), tables), schema, tables) from None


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
    """The table type inside `Grid`, `Miller | None` or `list[Species]`. A profile has none."""
    if annotation is ProfileFile:
        return None
    if get_origin(annotation) is None and isinstance(annotation, type):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(section_of, get_args(annotation))), None)


def keys_of(schema: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every key and table, as `grid.nz` or `species.mass`."""
    for name, field in schema.model_fields.items():
        yield prefix + name, field
        if section := section_of(field.annotation):
            yield from keys_of(section, f"{prefix}{name}.")


def _place(error: ErrorDetails, tables: dict[str, Any]) -> list[str | int]:
    """The parts of an error's key. Its `loc` also names the branches of unions."""
    parts: list[str | int] = []
    named = error["type"] in ("missing", "extra_forbidden")
    for depth, part in enumerate(error["loc"], 1):
        if lookup(tables, [*parts, part]) is not None or (named and depth == len(error["loc"])):
            parts.append(part)
    return parts


def _causes(errors: list[ErrorDetails], tables: dict[str, Any]) -> list[ErrorDetails]:
    """The error to report; or, for a value that fits no branch of a union, one for each."""
    # A misspelt key also shows up as a missing one; the spelling is the cause.
    first = min(errors, key=lambda error: error["type"] != "extra_forbidden")
    if first["type"] not in _TYPES:
        return [first]
    place = _place(first, tables)
    within = [error for error in errors if _place(error, tables)[: len(place)] == place]
    fitting = [e for e in within if e["type"] not in _TYPES or _place(e, tables) != place]
    return _causes(fitting, tables) if fitting else within


def _explain(
    causes: list[ErrorDetails], schema: type[BaseModel], tables: dict[str, Any]
) -> InputError:
    error = causes[0]
    kind, context = error["type"], error.get("ctx", {})
    parts = _place(error, tables)
    key = join_key(parts)
    if isinstance(cause := context.get("error"), InputError):
        return InputError(cause.problem, ".".join(filter(None, (key, cause.key))), cause.file)

    fields = dict(keys_of(schema))
    path = ".".join(part for part in parts if isinstance(part, str))
    meaning = fields[path].description if path in fields else None
    holds_tables = path in fields and section_of(fields[path].annotation)
    given = json.dumps(error["input"], default=str, ensure_ascii=False, skipkeys=True)
    given = given if len(given) <= 40 else given[:37] + "..."
    if kind == "extra_forbidden" and (joined := _as_one_key(path, error["input"], fields)):
        key, problem = joined[0], f'unknown key. Did you mean "{joined[1]}"?'
    elif kind == "extra_forbidden":
        problem = f"unknown key. {_nearest_key(path, list(fields))}"
    elif kind == "missing":
        problem = "is missing. Add it" + (f" ({meaning})" if meaning else "")
    elif kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"]) or [context["expected"]]
        problem = f"cannot be {given}. {suggestion(str(error['input']), choices)}"
    elif kind == "list_type" and isinstance(error["input"], dict) and holds_tables:
        problem = f"must be a list of tables. Head each with [[{path}]]"
    elif kind == "string_pattern_mismatch":
        problem = f"cannot be {given}. {meaning or 'It must match ' + context['pattern']}"
    elif kind in _TYPES:
        types = dict.fromkeys(_TYPES[each["type"]] for each in causes)
        problem = f"must be {' or '.join(types)}, not {given}"
    elif kind in _DEMANDS:
        problem = f"{_DEMANDS[kind].format(**context)}, not {given}"
    else:
        problem = f"cannot be {given}. {error['msg']}"
    return InputError(problem, key)


def _as_one_key(path: str, table: object, valid: Iterable[str]) -> tuple[str, str] | None:
    """A key `a.b` of an unknown table, and a valid key that is called `a_b`."""
    names = {key.rpartition(".")[2]: key for key in valid}
    for entry in table if isinstance(table, dict) else ():
        if found := names.get(f"{path.rpartition('.')[2]}_{entry}"):
            return f"{path}.{entry}", found
    return None


def _nearest_key(path: str, valid: list[str]) -> str:
    table, _, name = path.rpartition(".")
    elsewhere = [key for key in valid if key.rpartition(".")[2] == name]
    elsewhere.sort(key=lambda key: not key.startswith(f"{table}."))
    siblings = [k.rpartition(".")[2] for k in valid if k.rpartition(".")[0] == table]
    if elsewhere and not {f"{name}s", name.removesuffix("s")} & set(siblings):
        home = elsewhere[0].rpartition(".")[0]
        return f'Did you mean "{elsewhere[0]}"?' + ("" if home else " It goes above all tables")
    return suggestion(name, siblings)

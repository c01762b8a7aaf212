"""Changes to a case's tables, as given by `--set KEY=VALUE` or by a Python dict."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from alfven.case.text import MOST_LEVELS, TOO_DEEP, check_depth, parse_toml
from alfven.errors import InputError

Overrides = Mapping[str, Any] | Iterable[str]
"""`{"grid.nkx": 41}` or `["grid.nkx=41"]`. None takes a key back to its default."""

_KEY = re.compile(r"[A-Za-z_][\w-]*(\.[\w-]+|\[[0-9]{1,9}\])*", re.ASCII)


def as_pairs(overrides: Overrides | None) -> list[tuple[str, Any]]:
    """Each key in its standard spelling, `species[0].mass`, with its value."""
    if isinstance(overrides, Mapping):
        check_depth(overrides)
        pairs = [(str(key), _plain(value)) for key, value in overrides.items()]
    else:
        texts = [overrides] if isinstance(overrides, str) else overrides or ()
        pairs = [_parse(text) for text in texts]
    return [(join_key(split_key(key)), value) for key, value in pairs]


def split_key(key: str) -> list[str | int]:
    if not _KEY.fullmatch(key):
        raise InputError("is not a key. Write it like grid.nz or species[0].mass", repr(key))
    parts = re.findall(r"[\w-]+", key)
    if len(parts) > MOST_LEVELS:
        raise InputError(TOO_DEEP, f"{key[:40]}...")
    return [int(part) if part.isdigit() and len(part) < 10 else part for part in parts]


def join_key(parts: Iterable[str | int]) -> str:
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in parts).removeprefix(".")


def assign(tables: dict[str, Any], key: str, value: Any) -> None:
    """Set a key, making the tables on the way. The index just past a list's end appends."""
    parts = split_key(key)
    node: Any = tables
    for depth, part in enumerate(parts):
        parent = join_key(parts[:depth])
        last = depth == len(parts) - 1
        fresh: Any = [] if not last and isinstance(parts[depth + 1], int) else {}
        if isinstance(node, dict) and isinstance(part, str):
            node.setdefault(part, fresh)
        elif isinstance(node, list) and isinstance(part, int):
            if part > len(node):
                raise InputError(f"{parent} has {len(node)} entries, counted from 0", key)
            if part == len(node):
                node.append(fresh)
        elif isinstance(node, list):
            cure = join_key([*parts[:depth], 0, *parts[depth:]])
            raise InputError(f"{parent} is a list. Say which entry, as in {cure}", key)
        else:
            kind = "list" if isinstance(part, int) else "table"
            raise InputError(f"{parent} is not a {kind}. Set {parent} itself", key)
        container: Any = node
        if not last:
            node = container[part]
        elif value is None:
            del container[part]
        else:
            container[part] = value


def lookup(tables: Any, parts: Iterable[str | int]) -> Any:
    """The value at a key, or None."""
    for part in parts:
        if isinstance(tables, list):
            tables = dict(enumerate(tables))
        tables = tables.get(part) if isinstance(tables, dict) else None
    return tables


def _parse(text: str) -> tuple[str, Any]:
    text = text.encode(errors="replace").decode()
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError("has no value. Write KEY=VALUE, as in grid.nz=32", f"--set {text}")
    if value.lower() in ("true", "false", "none"):
        return key, {"true": True, "false": False, "none": None}[value.lower()]
    try:
        return key, parse_toml(f"value = {value}")["value"]
    except InputError:
        if value.startswith(("[", "{")):
            problem = f'cannot read {value}. Write a list as [1, "a"] and a table as {{z = 2}}'
            raise InputError(problem, key) from None
        return key, value


def _plain(value: Any) -> Any:
    """A copy in the types of TOML, so that tuples, paths and NumPy values can be given."""
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def flattened(tables: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Every value by its whole key, such as `species[0].mass`."""
    flat: dict[str, Any] = {}
    for key, value in tables.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list) and any(isinstance(v, dict) for v in value):
            flat |= flattened({f"{key}[{index}]": v for index, v in enumerate(value)}, prefix)
        else:
            flat[prefix + key] = value
    return flat

"""How a case differs from that of the run in its directory."""

import json
import math
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from alfven.case.inputs import digest_of, named_paths
from alfven.case.migrations import move_stored_keys
from alfven.case.overrides import flattened
from alfven.case.schema import Case, has_default
from alfven.case.text import parse_toml, read_text
from alfven.errors import InputError
from alfven.output.record import Record

Changes = dict[str, dict[str, Any]]
"""For each key, its values "from" and "to". None stands for a key that is not given."""

WITHOUT_EFFECT = ("title", "checkpoint", "parallel")
"""Keys and tables that change neither the solution nor the output."""


def earlier_text(record: Record) -> str:
    """The case that the run was last started with. Empty if nothing tells."""
    try:
        return record.start.case or read_text(record.directory.case)
    except InputError:
        return ""


def earlier_keys(record: Record) -> dict[str, Any]:
    """The values of the case that the run was last started with, by key."""
    try:
        tables = parse_toml(earlier_text(record))
        move_stored_keys(tables)
    except InputError:
        return {}
    return flattened(tables)


def former_paths(record: Record, case: Case, digests: Mapping[str, str]) -> dict[str, str]:
    """For each input file that is the one that the run read, the path that it had then."""
    before, former = earlier_keys(record), {}
    for key, path in named_paths(case.model_dump()).items():
        if isinstance(old := before.get(key), str):
            digest = record.start.inputs.get(old) or digest_of(old)
            if digest == digests.get(path) if digest else Path(old).name == Path(path).name:
                former[path] = old
    return former


def changed_keys(
    record: Record, case: Case, digests: Mapping[str, str], known: Collection[str] | None = None
) -> Changes:
    """The keys that differ, input files by content. `known` are the keys of the run's version."""
    before, now = earlier_keys(record), flattened(case.model_dump(exclude_none=True))
    former, paths = former_paths(record, case, digests), named_paths(now)
    known = set(map(without_indices, before)) if known is None else known
    changes = {}
    for key in now | before:
        if is_newer(key, known, case) and key not in before:
            continue
        old, new = before.get(key), now.get(key)
        if former.get(paths[key], "") != old if key in paths else old != new:
            changes[key] = {"from": old, "to": new}
    return changes


def is_newer(key: str, known: Collection[str], case: Case) -> bool:
    """Whether a key is not among those that a version knew, and the case leaves it alone."""
    return without_indices(key) not in known and has_default(case, key)


def apart_from(changes: Changes, *names: str | None) -> Changes:
    """The changes without these keys, and without the keys of these tables."""
    return {k: v for k, v in changes.items() if not {k, k.partition(".")[0]} & set(names)}


def ends_sooner(changes: Changes, case: Case) -> bool:
    limits = (changes[key] for key in ("last_step", case.end_key) if key in changes)
    return any(limit_of(limit["to"]) < limit_of(limit["from"]) for limit in limits)


def limit_of(value: object) -> float:
    """An end time or last step as a number: infinite if it is not given."""
    return value if isinstance(value, int | float) else math.inf


def without_indices(key: str) -> str:
    return re.sub(r"\[\d+\]", "", key)


def shown(value: Any) -> str:
    return "not given" if value is None else json.dumps(value)


def described(changes: Changes) -> str:
    return "; ".join(
        f"the content of {change['to']}"
        if change["from"] == change["to"]
        else f"{key} from {shown(change['from'])} to {shown(change['to'])}"
        for key, change in changes.items()
    )

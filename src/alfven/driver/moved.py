"""Finds the input files of a stored case again, after its run directory has been moved.

The case names them by their whole paths, which still hold if the run has moved alone. If they have
moved with it, the end of each path still leads to the file from some folder above the run.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from alfven.case.inputs import digest_of, named_paths
from alfven.case.origin import Origin
from alfven.case.overrides import assign
from alfven.output.record import Record


def find_moved_inputs(tables: dict[str, Any], origin: Origin, record: Record) -> Origin:
    """Put the present paths in the tables of a run's case. The origin learns what was not found."""
    paths, folder, start = named_paths(tables), record.directory.path, record.start
    found, lost, notes = {}, {}, list(origin.notes)
    for old in dict.fromkeys(paths.values()):
        is_users_own = start.case is not None and old not in start.inputs and start.place
        if is_users_own or (start.place == os.path.realpath(folder) and Path(old).exists()):
            continue
        namesakes = [path for path in dict.fromkeys(_namesakes(old, folder)) if path != old]
        if new := _same_file(old, namesakes, start.inputs.get(old)):
            found[old] = new
            notes.append(f"reading {new}, which the run knew as {old}")
        elif not Path(old).exists():
            lost[old] = _advice(old, namesakes)
    for key, old in paths.items():
        if old in found:
            assign(tables, key, found[old])
    return replace(origin, notes=notes, lost=lost)


def _namesakes(old: str, folder: Path) -> Iterator[str]:
    """Files of the same name: first those sharing most of the old path, then the nearest."""
    starts = Path(os.path.realpath(folder)), Path(os.path.abspath(folder))  # noqa: PTH100
    above = dict.fromkeys(base for start in starts for base in (start, *start.parents))
    parts = Path(old).parts
    for first in range(1, len(parts)):
        for base in above:
            if os.path.isfile(path := base.joinpath(*parts[first:])):  # noqa: PTH113
                yield os.path.realpath(path)


def _same_file(old: str, namesakes: list[str], digest: str | None) -> str | None:
    """The candidate with the old file's content. If that is unknown, all must be identical."""
    if not namesakes:
        return None
    digest = digest or digest_of(old)
    if digest:
        return next((path for path in namesakes if digest_of(path) == digest), None)
    return namesakes[0] if len(set(map(digest_of, namesakes))) == 1 else None


def _advice(old: str, namesakes: list[str]) -> str:
    other = f", and {namesakes[0]} is not known to be the same" if namesakes else ""
    return (
        f"the run read {old}, which is not there{other}. Put that file in the run "
        "directory or a folder above it, or write its present path in the run's case.toml"
    )

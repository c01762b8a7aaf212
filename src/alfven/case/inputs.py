"""The files that a case reads. They are known by their content, since they may be moved."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alfven.case.overrides import flattened
from alfven.case.schema import Case

_NO_INPUTS = ("title", "checkpoint.staging")


def named_paths(tables: Mapping[str, Any]) -> dict[str, str]:
    """By key. A resolved case keeps the names of files as absolute paths."""
    return {
        key: value
        for key, value in flattened(tables).items()
        if isinstance(value, str) and value.startswith("/") and key not in _NO_INPUTS
    }


def digest_of(path: str) -> str | None:
    """None for what is no readable file. Whoever reads it then reports that."""
    try:
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        pass
    return None


def input_digests(case: Case) -> dict[str, str]:
    """By path."""
    paths = dict.fromkeys(named_paths(case.model_dump()).values())
    return {path: digest for path in paths if (digest := digest_of(path))}


def files_read(case: Case) -> list[Path]:
    """The case's own file, and those that it names."""
    own = [Path(os.path.realpath(case.origin.path))] if case.origin.path else []
    return [*own, *map(Path, named_paths(case.model_dump()).values())]

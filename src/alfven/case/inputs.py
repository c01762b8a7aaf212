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
    """The paths of a resolved case's input files, by key. They are its absolute paths."""
    return {
        key: value
        for key, value in flattened(tables).items()
        if isinstance(value, str) and value.startswith("/") and key not in _NO_INPUTS
    }


def digest_of(path: str) -> str | None:
    """A file's digest, or None if it cannot be read. Its reader then reports that."""
    try:
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        pass
    return None


def input_digests(case: Case) -> dict[str, str]:
    """The digest of each input file, by path."""
    paths = dict.fromkeys(named_paths(case.model_dump()).values())
    return {path: digest for path in paths if (digest := digest_of(path))}


def files_read(case: Case) -> list[Path]:
    """The case's own file, and those that it names."""
    own = [Path(os.path.realpath(case.origin.path))] if case.origin.path else []
    return [*own, *map(Path, named_paths(case.model_dump()).values())]

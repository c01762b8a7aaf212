"""The failures that users see as one message, without a traceback."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

STOPPED = 75
"""The exit status of a run that stopped at a checkpoint, and can go on with `--restart`."""


class AlfvenError(Exception):
    """An expected failure. It is raised on all ranks together."""

    exit_status = 1


class RunError(AlfvenError):
    """A run that began could not go on."""


class WriteError(RunError):
    """The I/O library failed part-way. Only the ranks that saw it fail raise this."""


class InputError(AlfvenError, ValueError):
    """Bad input: `cyclone.toml: grid.nv: must be even`. Whoever knows the file fills it in."""

    exit_status = 2

    def __init__(self, problem: str, key: str | None = None, file: str | None = None) -> None:
        super().__init__(problem, key, file)
        self.problem, self.key, self.file = problem, key, file

    def __str__(self) -> str:
        text = ": ".join(part for part in (self.file, self.key, self.problem) if part)
        text = re.sub(r"(?<![^\s/])([^\s/]{40})[^\s/]{256,}", r"\1...", text)  # no name is so long
        return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    """The cure for a misspelt name: the nearest valid one, or else all of them."""
    names = {name.lower(): name for name in valid}
    if nearest := get_close_matches(wrong.lower(), names, n=1):
        return f'Did you mean "{names[nearest[0]]}"?'
    return f"Choose from {', '.join(names.values())}"

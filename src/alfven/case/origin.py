"""Where a case came from, so that messages can point there."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from alfven.errors import InputError


@dataclass(frozen=True)
class Origin:
    """Where a case came from. It takes no part in comparisons of cases."""

    label: str | None = field(default=None, compare=False)
    """The file or example, as the user named it."""
    path: Path | None = field(default=None, compare=False)
    notes: Sequence[str] = field(default=(), compare=False)
    sources: Mapping[str, str] = field(default_factory=dict, compare=False)
    """A deck's own name for a case key."""
    typed: Collection[str] = field(default=(), compare=False)
    """Strings that came from overrides."""
    chosen: Collection[str] = field(default=(), compare=False)
    """Keys whose defaults the model chose from other keys. A change of the case chooses again."""
    lost: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The error message for each path of a stored case at which the run's input is missing."""
    former_paths: Mapping[str, str] = field(default_factory=dict, compare=False)
    """In a restart, the path that each unchanged input file had before."""

    def locate(self, name: str) -> Path:
        """A name in a file is relative to that file, one in an override to the working folder."""
        if "\0" in name:
            raise InputError("is not a file name")
        folder = Path() if self.path is None or name in self.typed else self.path.parent
        # Unlike those of Path, these two accept an unknown ~user and a loop of links.
        return Path(os.path.realpath(folder / os.path.expanduser(name)))  # noqa: PTH111

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Add the case's file, and a deck's own key, to any `InputError` that names no file."""
        try:
            yield
        except InputError as error:
            for path, advice in self.lost.items():
                if path in f"{error.file} {error.problem}":
                    raise InputError(advice, error.key, self.label) from None
            if error.file is not None:
                raise
            key = error.key
            if key and key in self.sources:
                key = f"{self.sources[key]} ({key})"
            raise InputError(error.problem, key, self.label) from None

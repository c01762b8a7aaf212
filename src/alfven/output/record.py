"""What a run is on record as having read and written. Nothing else is ever removed or replaced.

The file's first line describes the latest start of the run. Each further line names a file, and is
added before that file appears, so a run that is killed leaves none that is not on record.
"""

import html
import json
import os
import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from alfven.errors import InputError
from alfven.output.checkpoints import checkpoint_folders, discard
from alfven.output.directory import Directory, is_our_figure
from alfven.output.files import partial_of, remove, write_atomically, writing
from alfven.output.manifest import read_manifest
from alfven.output.snapshots import snapshot_files


@dataclass(frozen=True)
class Start:
    """How the run was last started."""

    case: str | None = None
    """The text of the resolved case, whatever has been done to case.toml since."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 digest of each input file, by its path in the case."""
    place: str | None = None
    """Where the run directory was."""
    had_checkpoint: bool = False


class Record:
    """Read when first asked, and then kept up to date. Not collective.

    A run that has no such file is known by its summary, its report and its checkpoints.
    """

    def __init__(self, directory: Directory) -> None:
        self.directory = directory

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The run's summary. Empty if there is none, or if it is damaged or not a run's."""
        with suppress(OSError, ValueError, AttributeError):
            summary: dict[str, Any] = json.loads(self.directory.summary.read_bytes())
            if summary.keys() >= {"format", "model", "status", "provenance"}:
                return summary
        return {}

    @cached_property
    def holds_run(self) -> bool:
        """Whether the directory holds a run. A deleted run's leftover record does not count."""
        files = self.directory
        recorded = files.record.exists() and files.summary.exists()
        return bool(recorded or self.summary or self._checkpointed)

    @cached_property
    def start(self) -> Start:
        for entry in self._entries[:1]:
            with suppress(TypeError):
                return Start(**entry)
        inputs = {
            run["fixed"][key]: digest
            for run in self._checkpointed[:1]
            for key, digest in run.get("inputs", {}).items()
        }
        case = re.search(r"case\.toml</summary><pre>(.*)</pre>", self._report, re.DOTALL)
        return Start(case and html.unescape(case[1]), inputs, None, bool(self._checkpointed))

    def __contains__(self, path: Path) -> bool:
        return self._name(path) in self._names

    def files(self, folder: Path | None = None) -> list[Path]:
        """The files on record that exist, apart from the checkpoints; or only those in a folder."""
        paths = (self.directory.path / name for name in sorted(self._names))
        return [p for p in paths if os.path.lexists(p) and folder in (None, p.parent)]

    def begin(self, start: Start) -> None:
        """Put a start on record, with the files that every run writes."""
        self._names.update(map(self._name, self.directory.own_files))
        self.note(start)

    def note(self, start: Start) -> None:
        self.start = start
        lines = map(json.dumps, [asdict(start), *sorted(self._names)])
        write_atomically(self.directory.record, "\n".join(lines))
        self.holds_run = True

    def claim(self, path: Path) -> None:
        """Put a file on record before it is written. Refuses to take over another's."""
        if path in self:
            return
        if os.path.lexists(path) and not is_our_figure(path):
            raise not_a_runs(path)
        if not self.directory.record.exists():
            self.note(self.start)
        with writing(self.directory.record), self.directory.record.open("a") as file:
            file.write("\n" + json.dumps(self._name(path)))
            file.flush()
            os.fsync(file.fileno())
        self._names.add(self._name(path))

    def write(self, path: Path, content: str | bytes) -> None:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        self.claim(path)
        write_atomically(path, content)

    def remove(self, paths: Iterable[Path], spared: Collection[Path] = ()) -> None:
        """Remove those of the paths that are on record. A spared one is the user's from then on."""
        for path in filter(self.__contains__, list(paths)):
            if not is_among(path, spared):
                remove(path)
            remove(partial_of(path))
            self._names.remove(self._name(path))

    def clear(self, spared: Collection[Path] = ()) -> None:
        """Remove the run, in such an order that what a kill leaves is still recognised as a run."""
        if not self.holds_run:
            return
        files = self.directory
        self.note(self.start)
        for folder in reversed(checkpoint_folders(files.checkpoints).values()):
            discard(folder)
        remove(files.partial_snapshot)
        paths = [files.path / name for name in self._names]
        self.remove(sorted(paths, key=files.summary.__eq__), spared)
        folders = {f for path in paths for f in path.parents if f.is_relative_to(files.earlier)}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # it holds a file of the user's
                folder.rmdir()
        remove(files.record)

    def _name(self, path: Path) -> str:
        return str(path.relative_to(self.directory.path))

    @cached_property
    def _entries(self) -> list[Any]:
        entries = []
        if self.holds_run and self.directory.record.exists():
            for line in self.directory.record.read_bytes().splitlines():
                with suppress(ValueError):  # a kill has cut it short
                    entries.append(json.loads(line))
        return entries

    @cached_property
    def _names(self) -> set[str]:
        if not self._entries:
            return set(map(self._name, self._deduced() if self.holds_run else ()))
        names = (name for name in self._entries if isinstance(name, str))
        return {name for name in names if not {"", ".", ".."} & set(name.split("/"))}

    def _deduced(self) -> list[Path]:
        """The files of a run that has no record. A figure counts if it alone is in the report."""
        files = self.directory
        found = [*files.own_files, *snapshot_files(files.data).values()]
        if "geqdsk" in self.summary.get("results", {}):
            found.append(files.geqdsk)
        figures = {p: p.read_bytes() for p in files.plots.glob("*.png") if is_our_figure(p)}
        images = list(figures.values())
        for path, image in figures.items():
            if images.count(image) == 1 and b64encode(image).decode() in self._report:
                found.append(path)
        return found

    @cached_property
    def _report(self) -> str:
        with suppress(OSError):
            return self.directory.report.read_text("utf-8", errors="replace")
        return ""

    @cached_property
    def _checkpointed(self) -> list[dict[str, Any]]:
        """What each checkpoint says of its run, newest first."""
        runs = []
        for folder in checkpoint_folders(self.directory.checkpoints).values():
            with suppress(OSError, InputError):
                if (manifest := read_manifest(folder)) and "fixed" in manifest.run:
                    runs.append(manifest.run)
        return runs


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Whether the path is one of these files, or a folder above one."""
    real = os.path.realpath(path)
    return any(Path(os.path.realpath(file)).is_relative_to(real) for file in files)


def not_a_runs(path: Path) -> InputError:
    problem = "is not on record as alfven's own, and would be overwritten"
    return InputError(f"{problem}. Move it, or choose another directory with -o", file=str(path))


def is_an_input(path: Path) -> InputError:
    cure = "Work from a copy of it, or choose another directory with -o"
    return InputError(f"is an input, and would be lost. {cure}", file=str(path))

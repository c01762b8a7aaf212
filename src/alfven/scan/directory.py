"""The files of a scan, and which of its run directories holds which case."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from alfven.case.overrides import flattened
from alfven.case.schema import Case
from alfven.case.validate import to_toml
from alfven.driver.recorder import file_digests
from alfven.errors import InputError
from alfven.output.directory import Directory
from alfven.output.files import remove, write_atomically, writing

FORMAT = 1


class ScanDirectory:
    """A point is known by its whole case and input files, so a changed scan reuses what it can."""

    def __init__(self, path: Path) -> None:
        self.path, self.index = path, path / "scan.json"
        self.table, self.figure = path / "scan.csv", path / "scan.png"
        self._digests: list[str] = []

    def run_of(self, number: int) -> Directory:
        return Directory(self.path / "points" / f"{number:04}")

    @property
    def size(self) -> int:
        """The points that it has ever held."""
        return len(self._digests)

    def case_of(self, number: int) -> Path:
        return self.path / "points" / f"{number:04}.toml"

    def open(self, restart: bool, force: bool) -> None:
        found = [path for path in (self.index, self.table, self.figure) if path.exists()]
        if found and not (force or (restart and self.index in found)):
            raise InputError(
                f"already holds a scan ({found[0].name}). Continue it with --restart, "
                "replace it with --force, or choose another directory with -o",
                file=str(self.path),
            )
        if self.index in found:
            self._digests = self._read_index()
        if force:
            self._clear()

    def enter(self, cases: Iterable[Case]) -> list[int]:
        """The number of each case's run. Writes the new ones' files."""
        known = {digest: number for number, digest in enumerate(self._digests)}
        numbers, texts = [], {}
        for case in cases:
            text = to_toml(case)
            content = text + json.dumps(file_digests(flattened(case.model_dump())))
            numbers.append(
                known.setdefault(hashlib.sha256(content.encode()).hexdigest(), len(known))
            )
            texts[numbers[-1]] = text
        for number in range(len(self._digests), len(known)):
            self.run_of(number).refuse_if_taken()
        self._digests = list(known)
        write_atomically(self.index, json.dumps({"format": FORMAT, "points": self._digests}))
        with writing(self.path):
            self.case_of(0).parent.mkdir(exist_ok=True)
            for number, text in texts.items():
                self.case_of(number).write_text(text, "utf-8")
        return numbers

    def _read_index(self) -> list[str]:
        try:
            index = json.loads(self.index.read_bytes())
            version, digests = index["format"], [str(digest) for digest in index["points"]]
        except (ValueError, LookupError, TypeError):
            problem = "is damaged. Restore it, or choose another directory with -o"
            raise InputError(problem, file=str(self.index)) from None
        if version != FORMAT:
            problem = f"has format {version}, and this alfven reads format {FORMAT}. Upgrade alfven"
            raise InputError(problem, file=str(self.index))
        return digests

    def _clear(self) -> None:
        for number in range(len(self._digests)):
            run = self.run_of(number)
            with run.locked():
                run.clear()
            remove(self.case_of(number))
            for folder in (run.data, run.checkpoints, run.plots, run.path):
                with suppress(OSError):  # it holds a file of the user's
                    folder.rmdir()
        for path in (self.table, self.figure, self.index):
            remove(path)
        self._digests = []

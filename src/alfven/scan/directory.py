"""The files of a scan, and which of its run directories holds which case."""

import hashlib
import json
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from alfven.case.inputs import digest_of, files_read
from alfven.case.schema import Case
from alfven.case.validate import to_toml
from alfven.driver.admission import refuse_to_overwrite, refuse_unless_empty
from alfven.errors import InputError
from alfven.output.directory import Directory
from alfven.output.earlier import keep_copy
from alfven.output.files import remove, write_atomically, writing
from alfven.output.lock import LOCK, locked
from alfven.output.record import Record, is_among, is_an_input, not_a_runs
from alfven.scan.matching import Earlier, Wanted, match

FORMAT = 1


class ScanDirectory:
    """A scan's directory. Its index records what the scan has written: its files and points."""

    def __init__(self, path: Path) -> None:
        self.path, self.index = path, path / "scan.json"
        self.table, self.figure = path / "scan.csv", path / "scan.png"
        self._digests: list[str] = []
        self._table_digest: str | None = None
        """The digest of the table as the scan last wrote it."""

    def run_of(self, number: int) -> Directory:
        return Directory(self.path / "points" / f"{number:04}")

    @property
    def size(self) -> int:
        """The number of points that the directory has ever held."""
        return len(self._digests)

    def case_of(self, number: int) -> Path:
        return self.path / "points" / f"{number:04}.toml"

    def enter(
        self, cases: Sequence[Case], varied: Collection[str], restart: bool, force: bool
    ) -> list[int]:
        """The number of each case's run. Writes the cases' files, once nothing is refused."""
        self._open(restart, force)
        wanted = [Wanted(case) for case in cases]
        earlier = [
            Earlier(digest, self.case_of(number), self.run_of(number))
            for number, digest in enumerate([] if force else self._digests)
        ]
        numbers = match(wanted, earlier, varied)
        of_run = dict(zip(numbers, wanted, strict=True))
        inputs = {path for case in cases for path in files_read(case)}
        self._refuse_losses(of_run, inputs, force)
        if force:
            self._clear(inputs)
        digests = dict(enumerate(self._digests)) | {n: one.digest for n, one in of_run.items()}
        self._digests = [digests[number] for number in range(len(digests))]
        self._write_index()
        with writing(self.path):
            self.case_of(0).parent.mkdir(exist_ok=True)
            for number, one in of_run.items():
                self.case_of(number).write_text(to_toml(one.case), "utf-8")
        return numbers

    def write_table(self, text: str) -> str | None:
        """Write scan.csv. If it had been edited, keeps a copy and returns a warning."""
        found, warning = digest_of(str(self.table)), None
        digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
        if found not in (None, digest, self._table_digest):
            warning = keep_copy(self.table, self.path)
        write_atomically(self.table, text)
        self._table_digest = digest
        self._write_index()
        return warning

    def _write_index(self) -> None:
        index = {"format": FORMAT, "points": self._digests, "table": self._table_digest}
        write_atomically(self.index, json.dumps(index))

    def _open(self, restart: bool, force: bool) -> None:
        if self.index.exists():
            self._digests = self._read_index()
            if not (restart or force):
                raise InputError(
                    "already holds a scan. Continue it with --restart, replace it with --force, "
                    "or choose another directory with -o",
                    file=str(self.path),
                )
        elif restart:
            refuse_unless_empty(self.path, "scan")
        else:
            for path in filter(os.path.lexists, (self.table, self.figure)):
                raise not_a_runs(path)

    def _refuse_losses(self, of_run: dict[int, Wanted], inputs: set[Path], force: bool) -> None:
        inputs = {path for path in inputs if is_among(self.path, [path])}
        replaced = [self.table, self.figure, *map(self.case_of, of_run)]
        for path in replaced if inputs else ():
            if is_among(path, inputs):
                raise is_an_input(path)
        for number, one in of_run.items():
            record = Record(self.run_of(number))
            if number >= self.size and os.path.lexists(self.case_of(number)):
                raise not_a_runs(self.case_of(number))
            if number >= self.size and record.holds_run:
                raise not_a_runs(record.directory.path)
            if is_among(record.directory.case, inputs):
                raise is_an_input(record.directory.case)
            if force or number >= self.size:
                refuse_to_overwrite(record, one.case)

    def _read_index(self) -> list[str]:
        try:
            index = json.loads(self.index.read_bytes())
            version, digests = index["format"], [str(digest) for digest in index["points"]]
            self._table_digest = index.get("table")
        except (ValueError, LookupError, TypeError):
            problem = "is damaged, or not a scan's. Restore it, or choose another directory with -o"
            raise InputError(problem, file=str(self.index)) from None
        if version != FORMAT:
            problem = f"has format {version}, and this alfven reads format {FORMAT}. Upgrade alfven"
            raise InputError(problem, file=str(self.index))
        return digests

    def _clear(self, inputs: set[Path]) -> None:
        inputs = {path for path in inputs if is_among(self.path, [path])}
        for number in range(self.size):
            run = self.run_of(number)
            with locked(run.path):
                Record(run).clear(spared=inputs)
                remove(run.path / LOCK)
            if not is_among(self.case_of(number), inputs):
                remove(self.case_of(number))
            for folder in (run.data, run.checkpoints, run.plots, run.path):
                with suppress(OSError):  # it holds a file of the user's
                    folder.rmdir()
        for path in (self.table, self.figure, self.index):
            remove(path)
        self._digests = []

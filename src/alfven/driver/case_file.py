"""A run's case.toml, which the user may have edited, and may have given as the case to run."""

import os

from alfven.case.inputs import files_read
from alfven.case.schema import Case
from alfven.case.validate import to_toml
from alfven.driver.load import load
from alfven.errors import InputError
from alfven.output.earlier import next_folder
from alfven.output.files import write_atomically
from alfven.output.record import Record, Start, is_among, is_an_input


def is_read_by(case: Case, record: Record) -> bool:
    file = record.directory.case
    return file.exists() and is_among(file, files_read(case))


class CaseFile:
    """The run's case.toml. An edited one stays if it gives this very case, or else is set aside.

    Not collective. Making one touches nothing, and refuses to replace an input by force.
    """

    def __init__(self, case: Case, record: Record, force: bool) -> None:
        self._record, self._path, self._text = record, record.directory.case, to_toml(case)
        is_input = is_read_by(case, record)
        says_all = is_input and self._holds(case)
        if force and is_input and not says_all:
            raise is_an_input(self._path)
        found = self._path.read_bytes() if self._path.exists() else b""
        is_edited = found not in (b"", (record.start.case or "").encode(errors="replace"))
        self._stays = is_edited and says_all
        self._to_keep = found if is_edited and not (says_all or force) else None

    def _holds(self, case: Case) -> bool:
        try:
            return load(self._path) == case
        except InputError:
            return False

    def start(self, digests: dict[str, str], had_checkpoint: bool) -> Start:
        """The record of this start. A file that stays may still name its inputs' former paths."""
        before = self._record.start
        if self._stays:
            return Start(self._text, {**before.inputs, **digests}, before.place, had_checkpoint)
        return Start(self._text, digests, os.path.realpath(self._path.parent), had_checkpoint)

    def write(self) -> str | None:
        """Write case.toml. Returns a note if an edited file has been set aside."""
        note = None
        if self._to_keep:
            kept = next_folder(self._path.parent) / self._path.name
            self._record.write(kept, self._to_keep)
            note = f"{self._path} as it was is kept as {kept}"
        if not self._stays:
            write_atomically(self._path, self._text)
        return note

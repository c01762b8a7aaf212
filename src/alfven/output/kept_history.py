"""The history of a run in progress, which stays whole whatever is done to its file."""

from collections.abc import Mapping

from alfven.output import history
from alfven.output.earlier import next_folder
from alfven.output.files import write_atomically, writing
from alfven.output.record import Record


class KeptHistory:
    """The history file. Rank 0 holds the rows, and writes them again if the file loses any."""

    def __init__(self, record: Record) -> None:
        self._record, self._path = record, record.directory.history
        self.rows = bytearray()
        self._left_as: tuple[int, int] | None = None

    def append(self, step: int, time: float, scalars: Mapping[str, float]) -> None:
        self.mend()
        self.rows += history.append_row(self._path, step, time, scalars)
        self._left_as = self._state()

    def mend(self) -> None:
        if self._state() != self._left_as:
            self.take_back(bytes(self.rows))

    def take_back(self, rows: bytes, narrower: bytes = b"") -> list[str]:
        """Make the file hold just these rows. Another program's version of it is kept.

        `narrower` are the same rows as an earlier version wrote them, with fewer columns.
        """
        found, warnings = history.read(self._path), []
        if narrower not in (b"", rows) and found.startswith(narrower):
            write_atomically(self._path, rows)
        elif not found.startswith(rows):
            warning = f"{self._path.name} was not as the run wrote it, and has been restored"
            if not rows.startswith(found):
                kept = next_folder(self._path.parent) / self._path.name
                self._record.write(kept, found)
                warning += f". The other version is {kept.relative_to(self._path.parent)}"
            warnings.append(warning)
            write_atomically(self._path, rows)
        elif found != rows:
            with writing(self._path), self._path.open("r+b") as file:
                file.truncate(len(rows))
        self.rows, self._left_as = bytearray(rows), self._state()
        return warnings

    def _state(self) -> tuple[int, int] | None:
        try:
            status = self._path.stat()
        except FileNotFoundError:
            return None
        return status.st_size, status.st_mtime_ns

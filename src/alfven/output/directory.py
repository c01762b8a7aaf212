"""The files of a run directory, and the lock that keeps a second run out of it."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from alfven.errors import InputError
from alfven.output.checkpoints import checkpoint_folders, discard
from alfven.output.files import PARTIAL, remove
from alfven.output.snapshots import GEQDSK, snapshot_files

PLOT_MAKER = "alfven"
"""The "Software" entry of a run's own PNG files, which tells them from the user's."""

_LOCK_PATIENCE = 1.0
"""Seconds. The ranks of a job that was just killed take a moment to die."""


@dataclass(frozen=True)
class Directory:
    path: Path

    @property
    def case(self) -> Path:
        return self.path / "case.toml"

    @property
    def summary(self) -> Path:
        return self.path / "summary.json"

    @property
    def history(self) -> Path:
        return self.path / "history.csv"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def data(self) -> Path:
        return self.path / "data"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def plots(self) -> Path:
        return self.path / "plots"

    def figures(self) -> list[Path]:
        """The report and the plots that a run drew."""
        mark = f"Software\0{PLOT_MAKER}".encode()
        plots = (path for path in self.plots.glob("*.png") if path.is_file())
        return [self.report, *(path for path in plots if mark in path.read_bytes()[:256])]

    def contents(self) -> list[Path]:
        """What a run has written here, apart from its checkpoints."""
        files = [self.summary, self.history, self.case, *self.figures(), self.data / PARTIAL]
        files += [*snapshot_files(self.data).values(), self.data / GEQDSK]
        files += self.path.glob(f".*{PARTIAL}")
        return [path for path in files if path.exists()]

    def refuse_if_taken(self) -> None:
        if found := [*self.contents(), *checkpoint_folders(self.checkpoints).values()]:
            raise InputError(
                f"already holds a run ({found[0].name}). Continue it with --restart, "
                "replace it with --force, or choose another directory with -o",
                file=str(self.path),
            )

    def clear(self) -> None:
        # Oldest first: what a kill leaves is then still the end of the old run.
        for folder in reversed(checkpoint_folders(self.checkpoints).values()):
            discard(folder)
        for path in self.contents():
            remove(path)

    @contextmanager
    def locked(self) -> Iterator[bool]:
        """Make and lock the directory. Yields False on a file system that has no locks.

        Folders that were made here and are still empty at the end are removed again.
        """
        try:
            made = [path for path in (self.path, *self.path.parents) if not path.exists()]
            self.path.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self.path, os.O_RDONLY)
        except OSError as error:
            problem = f"cannot be a run directory: {error.strerror}. Choose another with -o"
            raise InputError(problem, file=str(self.path)) from None
        try:
            held = self._lock(descriptor)
            try:
                yield held
            finally:
                with suppress(OSError):
                    for path in made:
                        path.rmdir()
        finally:
            os.close(descriptor)

    def _lock(self, descriptor: int) -> bool:
        deadline = time.monotonic() + _LOCK_PATIENCE
        while time.monotonic() < deadline:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.05)
            except OSError:
                return False
            else:
                return True
        problem = "is in use by another run. Wait for it, or choose another directory with -o"
        raise InputError(problem, file=str(self.path))

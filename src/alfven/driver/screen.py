"""What a user sees of a run: notes, warnings, progress and tables."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import zip_longest
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from rich.progress import Progress


def format_seconds(seconds: float) -> str:
    units = ("s", 1, 100), ("min", 60, 100), ("h", 3600, 48), ("days", 86400, 730)
    for unit, size, limit in units:
        if seconds < limit * size:
            return f"{seconds / size:.{0 if seconds >= 10 * size else 1}f} {unit}"
    return f"{seconds / (365.25 * 86400):,.0f} years"


def _parts_that_fit(rows: Sequence[Sequence[str]], width: int) -> Iterator[list[Sequence[str]]]:
    """A table's columns, in parts that need break no word. Each part begins with the first."""

    def size(column: Sequence[str]) -> int:
        return 3 + max(map(len, " ".join(column).split()), default=0)

    first, *others = zip_longest(*rows, fillvalue="")
    part: list[Sequence[str]] = [first]
    for column in others:
        if len(part) > 1 and sum(map(size, [*part, column])) > width:
            yield part
            part = [first]
        part.append(column)
    yield part


class Screen:
    """Silent when not `visible`, as on all ranks but the first. Text is never read as markup."""

    def __init__(self, visible: bool = True) -> None:
        self.visible = visible
        self._bar: Progress | None = None

    def say(self, text: str, aside: bool = False) -> None:
        """Print, to standard error if `aside`. A closed pipe or terminal does not end a run."""
        if self.visible:
            with suppress(OSError):
                print(text, file=sys.stderr if aside else sys.stdout, flush=True)

    def warn(self, text: str) -> None:
        self.say(f"warning: {text}", aside=True)

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        """Print a table, whose first row is the header."""
        if not (self.visible and rows):
            return
        console = Console(width=None if sys.stdout.isatty() else 1000, force_jupyter=False)
        with console.capture() as captured:
            for index, columns in enumerate(_parts_that_fit(rows, console.width)):
                table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
                for title, *_ in columns:
                    table.add_column(Text(title), overflow="fold")
                for row in list(zip(*columns, strict=True))[1:]:
                    table.add_row(*map(Text, row))
                console.line(bool(index))
                console.print(table)
        self.say("\n".join(line.rstrip() for line in captured.get().splitlines()))

    @contextmanager
    def progress(self, done: float, foretells: bool = True) -> Iterator[None]:
        """A bar on a terminal, and plain lines elsewhere. `done` is the share at the start.

        The time that remains is shown if the progress `foretells` it.
        """
        self._foretells = foretells
        self._start = self._shown = (time.monotonic(), done)
        if not (self.visible and sys.stdout.isatty()):
            yield
            return
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
        try:
            with Progress(*columns, auto_refresh=False) as self._bar:
                self._task = self._bar.add_task("", total=1.0)
                self._bar.update(self._task, completed=done, refresh=True)
                yield
        finally:
            self._bar = None

    def advance(self, done: float, step: int, simulated: float, last: bool = False) -> None:
        now = time.monotonic()
        waited, gained = now - self._shown[0], done - self._shown[1]
        line_due = waited > 60 or (waited > 2 and (gained >= 0.05 or self._shown == self._start))
        if not (last or (waited > 0.1 if self._bar else line_due)):
            return
        self._shown = (now, done)
        elapsed, share = now - self._start[0], done - self._start[1]
        clock = f", time {simulated:.5g}" if simulated else ""
        text = f"step {step}{clock}, {format_seconds(elapsed)} elapsed"
        if self._foretells and share > 0 and done < 1:
            text += f", {format_seconds(elapsed * (1 - done) / share)} remaining"
        if self._bar:
            self._bar.update(self._task, completed=done, description=text, refresh=True)
        else:
            self.say(f"{done:4.0%}  {text}")

"""What a measurement or a prediction gives: tables, JSON and a figure."""

from __future__ import annotations

import io
import json
import os
import statistics
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alfven.driver.provenance import provenance
from alfven.driver.screen import Screen
from alfven.errors import InputError
from alfven.output.earlier import move_aside
from alfven.output.files import write_atomically
from alfven.output.record import not_a_runs
from alfven.output.summary import as_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
Values = dict[str, Any]
Rows = Sequence[Sequence[str]]
"""The header row, then the others."""


@dataclass
class Study:
    name: str
    values: Values
    parts: list[str | Rows]
    """Lines and tables, in the order in which they are shown."""
    draw: Callable[[], Figure] | None
    warnings: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """More text files, by name."""

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def show(self) -> None:
        screen = Screen()
        for part in self.parts:
            if isinstance(part, str):
                screen.say(part)
            else:
                screen.table(part)
                screen.say("")
        for warning in self.warnings:
            screen.warn(warning)

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Writes NAME.json, NAME.png and the other files, and returns their paths.

        Those of an earlier study of this name move to a folder under `earlier/`.
        """
        whole = {"format": FORMAT, **self.values, "warnings": self.warnings}
        text = json.dumps(as_json(whole | {"provenance": provenance()}), indent=1, allow_nan=False)
        texts = {f"{self.name}.json": text + "\n", **self.files}
        contents = {Path(folder, name): t.encode(errors="replace") for name, t in texts.items()}
        if self.draw and os.environ.get("ALFVEN_FIGURES") != "0":
            self.draw().savefig(image := io.BytesIO(), format="png", dpi=130)
            contents[Path(folder, f"{self.name}.png")] = image.getvalue()
        refuse_others_files(make_folder(folder), self.name, self.files)
        if any(path.exists() and path.read_bytes() != new for path, new in contents.items()):
            move_aside({*contents, Path(folder, f"{self.name}.png")}, Path(folder))
        for path, content in contents.items():
            write_atomically(path, content)
        return list(contents)


def refuse_others_files(folder: Path, name: str, more: Iterable[str] = ()) -> None:
    """A study's files are known by its JSON file."""
    with suppress(OSError, ValueError, AttributeError):
        if json.loads((folder / f"{name}.json").read_bytes()).keys() >= {"format", "provenance"}:
            return
    for file in (f"{name}.json", f"{name}.png", *more):
        if os.path.lexists(folder / file):
            raise not_a_runs(folder / file)


def require_counts(**options: object) -> None:
    """Each is None, a whole number above 0, or a list of those."""
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple | range) else [given]:
            if value is not None and not (isinstance(value, Integral) and int(value) > 0):
                raise InputError(f"must be a whole number above 0, not {value!r}", f"--{name}")


def make_folder(folder: str | os.PathLike[str]) -> Path:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"cannot hold the results: {error.strerror}. Choose another folder with -o"
        raise InputError(problem, file=os.fspath(folder)) from None
    return Path(folder)


def typical(samples: Sequence[float]) -> tuple[float, float]:
    """The median, and a standard deviation that outliers among five or more move little."""
    middle = statistics.median(samples)
    if len(samples) < 5:
        return middle, statistics.stdev(samples) if len(samples) > 1 else 0.0
    return middle, 1.4826 * statistics.median(abs(sample - middle) for sample in samples)


def duration(seconds: float) -> str:
    for unit, size in (("ns", 1e-9), ("us", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}" if seconds else "0"
    return f"{seconds:.4g} s"


def amount(value: float) -> str:
    """Whole numbers in full, and others to three digits."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"

"""history.csv: the step, the time and a model's scalars, a row at a time."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from alfven.errors import InputError
from alfven.output.files import writing

if TYPE_CHECKING:
    import xarray as xr

_LABELLED = re.compile(r"(\w+)\[(\w+=[^,]+(?:,\w+=[^,]+)*)\]")


def append_row(path: Path, step: int, time: float, scalars: Mapping[str, float]) -> None:
    """Values are written with as many digits as it takes to read them back exactly."""
    header = ["step", "time", *scalars]
    with writing(path), path.open("a+", newline="", encoding="utf-8") as file:
        rows = csv.writer(file, lineterminator="\n")
        if file.tell() == 0:
            rows.writerow(header)
        else:
            file.seek(0)
            if changed := set(next(csv.reader(file))) ^ set(header):
                problem = f"this case changes the column {min(changed)}. Use another directory"
                raise InputError(problem, file=str(path))
        rows.writerow([step, *(repr(float(value)) for value in (time, *scalars.values()))])


def cut_after(path: Path, step: int) -> None:
    """Drop the rows after a step, and a row that a crash left half-written."""
    if not path.exists():
        return
    size = 0
    with path.open("rb") as file:
        for line in file:
            first = line.partition(b",")[0]
            wanted = size == 0 or (first.isdigit() and int(first) <= step)
            if not (wanted and line.endswith(b"\n")):
                break
            size += len(line)
    os.truncate(path, size)


def parse_columns(text: str) -> dict[str, NDArray[np.float64]]:
    """A last line without its line end is still being written, and is left out."""
    header, *rows = list(csv.reader(io.StringIO(text[: text.rfind("\n") + 1]))) or [[]]
    header = header or ["step", "time"]
    table = np.array(rows, dtype=np.float64).reshape(len(rows), len(header))
    return dict(zip(header, table.T, strict=True))


def as_dataset(columns: Mapping[str, NDArray[np.float64]]) -> xr.Dataset:
    """Columns called `name[axis=value]` become one variable over time and that axis."""
    import xarray as xr

    labels: dict[str, dict[str, int]] = {}
    groups: dict[str, list[tuple[dict[str, int], NDArray[np.float64]]]] = {}
    for column, values in columns.items():
        match = _LABELLED.fullmatch(column)
        index = {}
        for pair in match[2].split(",") if match else ():
            axis, _, label = pair.partition("=")
            known = labels.setdefault(axis, {})
            index[axis] = known.setdefault(label, len(known))
        groups.setdefault(match[1] if match else column, []).append((index, values))

    variables = {}
    for name, members in groups.items():
        axes = list(members[0][0])
        array = np.full([len(columns["time"]), *(len(labels[axis]) for axis in axes)], np.nan)
        for index, values in members:
            np.moveaxis(array, 0, -1)[tuple(index[axis] for axis in axes)] = values
        variables[name] = (["time", *axes], array)
    coordinates: dict[str, Any] = {axis: _numbers(list(known)) for axis, known in labels.items()}
    coordinates["time"] = variables.pop("time")
    coordinates["step"] = ("time", variables.pop("step")[1].astype(np.int64))
    return xr.Dataset(variables, coordinates)


def _numbers(labels: list[str]) -> list[float] | list[str]:
    if all(re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", label) for label in labels):
        return [float(label) for label in labels]
    return labels

"""history.csv: the step, the time and a model's scalars, a row at a time."""

from __future__ import annotations

import codecs
import csv
import fnmatch
import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.output.files import writing
from alfven.output.plain import Plain, Variable

if TYPE_CHECKING:
    import xarray as xr

_LABELLED = re.compile(r"(\w+)\[(\w+=[^,]+(?:,\w+=[^,]+)*)\]")


def append_row(path: Path, step: int, time: float, scalars: Mapping[str, float]) -> bytes:
    """Append a row, with enough digits to read each value back exactly. Returns what was added."""
    header, text = ["step", "time", *scalars], io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    with writing(path), path.open("a+b") as file:
        if file.tell() == 0:
            rows.writerow(header)
        else:
            file.seek(0)
            refuse_other_columns(path, file.readline(), header)
        rows.writerow([step, *(repr(float(value)) for value in (time, *scalars.values()))])
        file.write(added := text.getvalue().encode())
    return added


def refuse_other_columns(path: Path, rows: bytes, columns: list[str]) -> None:
    if changed := set(header_of(rows)) ^ set(columns):
        problem = f"this case changes the column {min(changed)}. Use another directory"
        raise InputError(problem, file=str(path))


def widened(rows: bytes, columns: list[str], newer: Iterable[str]) -> bytes:
    """The rows with NaN in the added columns, if each of those matches a pattern of `newer`.

    Rows that differ in any other way come back as they are.
    """
    header = header_of(rows)
    added = {name for pattern in newer for name in fnmatch.filter(columns, pattern)} - set(header)
    if not added or [name for name in columns if name not in added] != header:
        return rows
    text = io.StringIO()
    table = csv.DictWriter(text, columns, restval="nan", lineterminator="\n")
    table.writeheader()
    table.writerows(csv.DictReader(io.StringIO(rows.decode())))
    return text.getvalue().encode()


def header_of(rows: bytes) -> list[str]:
    return next(csv.reader(rows.partition(b"\n")[0].decode(errors="replace").splitlines()), [])


def read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def seal(rows: bytes) -> dict[str, Any]:
    """The size and checksum of the history, which a checkpoint stores."""
    return {"size": len(rows), "checksum": xxhash.xxh3_64_hexdigest(rows)}


def rows_until(content: bytes, step: int) -> bytes | None:
    """The header and the rows from step 0 to this one, or None if they are not as a run writes.

    A spreadsheet leaves its mark on the separators, or on the digits.
    """
    lines = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").split(b"\n")[:-1]
    columns, before = len(header_of(b"".join(lines[:1]))), -1
    for count, line in enumerate(lines[1:], 2):
        try:
            first, *values = line.decode().split(",")
            now, exact = int(first), all(repr(float(value)) == value for value in values)
        except ValueError:
            return None
        in_order = now > before if count > 2 else now == 0
        if not (exact and in_order and len(values) == columns - 1):
            return None
        if now == step:
            return b"\n".join([*lines[:count], b""])
        before = now
    return None


def parse_columns(text: str) -> dict[str, Floats]:
    """The history's columns. A last line without its end, still being written, is left out."""
    header, *rows = list(csv.reader(io.StringIO(text[: text.rfind("\n") + 1]))) or [[]]
    header = header or ["step", "time"]
    table = np.array(rows, dtype=np.float64).reshape(len(rows), len(header))
    return dict(zip(header, table.T, strict=True))


def as_dataset(columns: Mapping[str, Floats]) -> xr.Dataset:
    import xarray as xr

    history = as_plain(columns)
    return xr.Dataset(history.variables, history.coordinates)


def as_plain(columns: Mapping[str, Floats]) -> Plain:
    """Columns called `name[axis=value]` become one variable over time and that axis."""
    labels: dict[str, dict[str, int]] = {}
    groups: dict[str, list[tuple[dict[str, int], Floats]]] = {}
    for column, values in columns.items():
        match = _LABELLED.fullmatch(column)
        index = {}
        for pair in match[2].split(",") if match else ():
            axis, _, label = pair.partition("=")
            known = labels.setdefault(axis, {})
            index[axis] = known.setdefault(label, len(known))
        groups.setdefault(match[1] if match else column, []).append((index, values))

    variables: dict[str, Variable] = {}
    for name, members in groups.items():
        axes = list(members[0][0])
        array = np.full([len(columns["time"]), *(len(labels[axis]) for axis in axes)], np.nan)
        for index, values in members:
            np.moveaxis(array, 0, -1)[tuple(index[axis] for axis in axes)] = values
        variables[name] = (("time", *axes), array)
    coordinates: dict[str, Variable] = {
        axis: ((axis,), np.array(_numbers(list(known)))) for axis, known in labels.items()
    }
    coordinates["time"] = variables.pop("time")
    coordinates["step"] = (("time",), variables.pop("step")[1].astype(np.int64))
    return Plain(variables, coordinates)


def _numbers(labels: list[str]) -> list[float] | list[str]:
    if all(re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", label) for label in labels):
        return [float(label) for label in labels]
    return labels

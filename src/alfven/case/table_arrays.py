"""Finds a table among named arrays: its values, its coordinates and their order."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from alfven.case.array_file import SAVEZ, Format, Stored
from alfven.case.conversion import coordinate_factor
from alfven.case.table import Table, from_grid
from alfven.case.title import Title, called
from alfven.errors import InputError, suggestion


def from_arrays(
    arrays: Mapping[str, Stored],
    names: frozenset[str],
    variable: str | None,
    length: str | None,
    kind: Format,
) -> Table:
    cure = SAVEZ if kind == "npz" else f"Name its coordinates from {', '.join(sorted(names))}"
    holds = f"holds {', '.join(list(arrays)[:20]) or 'nothing'}"
    value = _values(arrays, names, variable, lone=kind != "npz")
    if value is None:
        start = f"{SAVEZ}, or choose" if kind == "npz" else "Choose"
        raise InputError(f'{holds}. {start} the values with variable = "name"')
    axes = {
        name: found for name in sorted(names) if (found := _coordinate(arrays, names, name, value))
    }
    if not axes:
        raise InputError(f"{holds}. {cure}")
    if value.dimensions:
        axes = _in_recorded_order(axes, value, cure)
    for points in axes.values():
        if not points.shape or math.prod(points.shape) != max(points.shape):
            problem = f"{points.name} has {len(points.shape)} axes"
            raise InputError(f"{problem}. Give its points as one row")
    shape = tuple(max(points.shape) for points in axes.values())
    if shape not in (value.shape, tuple(n for n in value.shape if n != 1)):  # MATLAB has 1 x N
        raise InputError(
            f"{value.name} has shape {value.shape}, and must have {shape}: "
            f"one axis for each of {', '.join(axes)}, in that order"
        )
    factors = {name: coordinate_factor(at.title, name, length) for name, at in axes.items()}
    grid = {name: at.read().ravel() * factors[name] for name, at in axes.items()}
    table = from_grid(grid, value.read().reshape(shape), value.title)
    return replace(table, converted=tuple(axes[n].title for n in axes if factors[n] != 1))


def _values(
    arrays: Mapping[str, Stored], names: frozenset[str], variable: str | None, lone: bool
) -> Stored | None:
    """The array so named, or else `value`; with `lone`, the only one that is no coordinate."""
    wanted = (variable or "value").lstrip("/")
    if wanted in arrays:
        return arrays[wanted]
    group, _, leaf = wanted.rpartition("/")
    within = [name for name in arrays if not group or name.rpartition("/")[0] == group]
    found = [within[i] for i in called(leaf, [arrays[name].title for name in within])]
    dimensions = {name.lower() for array in arrays.values() for name in array.dimensions}
    others = [
        name
        for name, array in arrays.items()
        if array.shape
        and array.title.text.lower() not in dimensions
        and not array.title.coordinate(names)
    ]
    if variable and not found and others:
        raise InputError(f'has no array "{variable}". {suggestion(variable, others[:100])}')
    if lone and not found and not variable:
        found = others
    return arrays[found[0]] if len(found) == 1 else None


def _coordinate(
    arrays: Mapping[str, Stored], names: frozenset[str], name: str, value: Stored
) -> Stored | None:
    """A coordinate's array: in the values' group or the nearest above, or the only one so named."""
    paths = [
        PurePosixPath(path)
        for path, array in arrays.items()
        if array.title.coordinate(names) == name and path != value.name
    ]
    paths.sort(key=lambda path: path.name != name)
    near = [p for group in PurePosixPath(value.name).parents for p in paths if p.parent == group]
    return arrays[str((near or paths)[0])] if near or len(paths) == 1 else None


def _in_recorded_order(axes: Mapping[str, Stored], value: Stored, cure: str) -> dict[str, Stored]:
    """Order the axes by the file's dimensions. Dimensions of one point need no coordinate."""
    ordered = {}
    for dimension, size in zip(value.dimensions, value.shape, strict=True):
        if size == 1:
            continue
        named = [name for name in axes if Title.of(dimension).coordinate(axes) == name]
        found = named or [name for name in axes if axes[name].dimensions == (dimension,)]
        if not found:
            problem = f"{value.name} varies along {dimension}, for which there is no coordinate"
            raise InputError(f"{problem}. {cure}")
        ordered[found[0]] = axes[found[0]]
    return ordered

"""Makes `yt.load` read a snapshot rightly. yt finds this through the entry point `yt.frontends`.

Its own openPMD reader takes no notice of staggering or of the axes' names, overlays meshes of
different shapes, and finds no particles.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import yt
from yt.frontends.open_pmd.api import OpenPMDDataset

from alfven.array_types import Floats
from alfven.errors import AlfvenError, InputError, suggestion
from alfven.output.grids import Field, Grid, grids_of
from alfven.output.labelled import labelled_particles
from alfven.output.records import PARTICLES
from alfven.output.stored import Stored
from alfven.output.xdmf import AROUND_A_CELL

Data = dict[Any, tuple[Floats, str]]

BASE_UNITS = ("m", "kg", "s", "A", "K", "mol", "cd")
PERIODIC = "periodic"
"""An attribute of a snapshot whose nodes bound its cells: for each axis, whether it is periodic."""


class AlfvenSnapshot(OpenPMDDataset):  # type: ignore[misc]
    """The class that `yt.load` picks for alfven's snapshots, since yt prefers the most derived."""

    @classmethod
    def _is_valid(cls, filename: str, *_args: Any, **_options: Any) -> bool:
        path = Path(filename)
        if not (path.name.startswith("snapshot_") and path.suffix in (".h5", ".bp")):
            return False
        try:
            with Stored(path) as stored:
                return stored.software == "alfven"
        except AlfvenError:
            return False

    def __new__(cls, filename: str | os.PathLike[str], mesh: str | None = None) -> Any:
        """With `mesh`, the name of a field: only those on its grid, at their own points."""
        with Stored(Path(filename)) as stored:
            grids = grids_of(stored)
            by_field = {label: grid for grid in grids for label in grid.fields}
            if mesh is not None and mesh not in by_field:
                raise InputError(
                    f"no such field. {suggestion(mesh, by_field)}", mesh, str(filename)
                )
            if not (grids or stored.species):
                raise InputError("holds no real field and no particles", file=str(filename))
            grids = [by_field[mesh]] if mesh else grids
            if grids and grids[0].has_corners:
                return _quadrilaterals(stored, grids[0])
            return _box(stored, grids, whole=mesh is None)


def _in_si(stored: Stored, name: str, values: Any) -> tuple[Floats, str]:
    record, component = stored.records[name]
    powers = zip(BASE_UNITS, record.unit_dimension, strict=True)
    unit = "*".join(f"{base}**({power:g})" for base, power in powers if power)
    return np.asarray(values, float) * component.unit_SI, unit or "dimensionless"


def _read(stored: Stored, field: Field) -> tuple[Floats, str]:
    return _in_si(stored, field.array, stored.read(field.array)[field.layer])


def _quadrilaterals(stored: Stored, grid: Grid) -> Any:
    points = np.stack([stored.read(name).ravel() for name in grid.geometry], axis=-1)
    cells = len(points) // 4
    corners = np.add.outer(np.arange(cells), np.multiply(AROUND_A_CELL, cells))
    data = {}
    for label, field in grid.fields.items():
        values, unit = _read(stored, field)
        data["connect1", label] = values.ravel(), unit
    return yt.load_unstructured_mesh(corners, points, elem_data=data, **_scales(stored, 1.0))


def _scales(stored: Stored, length: float) -> dict[str, Any]:
    units = {"length_unit": (length, "m"), "mass_unit": "kg", "time_unit": "s"}
    return units | {"sim_time": stored.time * stored.time_unit, "unit_system": "mks"}


def _centres(grids: list[Grid], axis: str, periodic: bool | None) -> Floats:
    """The centres of yt's cells: the model's own, if some values lie on their nodes."""
    lines = sorted((grid.axes[axis] for grid in grids), key=lambda line: line[0])
    nodes, last = lines[0], lines[-1]
    if last[0] > nodes[0]:
        return last if periodic or len(nodes) == 1 else last[last < nodes[-1]]
    if periodic is None or len(nodes) == 1 or nodes[0] != 0:
        return nodes
    return np.asarray(nodes + nodes[1] / 2)[: len(nodes) - (not periodic)]


def _at(values: Floats, axis: int, line: Floats, centres: Floats) -> Floats:
    """Values moved to the cell centres along an axis: the mean of the nodes on either side."""
    low = values.take(range(len(centres)), axis)
    if line[0] == centres[0]:
        return low
    return (low + values.take(np.arange(1, len(centres) + 1), axis, mode="wrap")) / 2


def _particles(stored: Stored, middles: Mapping[str, float], length: float) -> Data:
    """Particle fields for yt. The mass is the whole macro-particle's, as yt's deposits assume."""
    data: Data = {}
    for species in stored.species:
        table, prefix = labelled_particles(stored, species), f"{PARTICLES}{species}/"
        if not (count := table.sizes["particle"]):
            continue
        for name in (name for name in stored.shapes if name.startswith(prefix)):
            label = name.removeprefix(prefix).replace("/", "_")
            if not label.startswith("position"):
                values = table[label] if label in table else table.attrs[label]
                data[species, f"particle_{label}"] = _in_si(
                    stored, name, np.broadcast_to(values, count)
                )
        for axis in "xyz":
            place = (
                table[axis].values * table[axis].unit_si / length
                if axis in table
                else middles[axis]
            )
            data[species, f"particle_position_{axis}"] = np.full(count, place, float), "code_length"
        if (species, "particle_mass") in data:
            mass = data[species, "particle_mass"][0]
            for axis in "xyz":
                momentum = data[species, f"particle_momentum_{axis}"][0]
                data[species, f"particle_velocity_{axis}"] = momentum / mass, "m/s"
            data[species, "particle_mass"] = mass * table["weighting"].values, "kg"
    return data


def _box(stored: Stored, grids: list[Grid], whole: bool) -> Any:
    if not grids:
        data = _particles(stored, dict.fromkeys("xyz", 0.0), 1.0)
        return yt.load_particles(data, bbox=_around(data), **_scales(stored, 1.0))
    main, periodic = grids[0], stored.attributes.get(PERIODIC, {})
    grids = [grid for grid in grids if list(grid.axes) == list(main.axes)]
    centres = {a: _centres(grids, a, periodic.get(a)) if whole else main.axes[a] for a in main.axes}
    lines = [centres[name] if name else np.zeros(1) for name in main.directions]
    data = {}
    for grid in grids:
        for label, field in grid.fields.items():
            values, unit = _read(stored, field)
            for axis, (name, line) in enumerate(grid.axes.items()):
                values = _at(values, axis, line, centres[name])
            data["stream", label] = values.T.reshape([len(line) for line in lines]), unit

    length = stored.records[next(iter(main.fields.values())).array][0].grid_unit_SI
    width = min((np.ptp(line) / (len(line) - 1) for line in lines if len(line) > 1), default=1.0)
    edges = [_edges(line, width) for line in lines]
    if whole and stored.species:
        data |= _particles(
            stored, {a: line[0] for a, line in zip("xyz", lines, strict=True)}, length
        )
        for axis, (low, high) in enumerate(_around(data)):
            if len(lines[axis]) == 1 and np.isfinite(low):
                edges[axis] = np.array([low - width / 2, high + width / 2])
    widths = [np.diff(one) for one in edges]
    even = all(np.allclose(one, one[0], rtol=1e-9, atol=0) for one in widths)
    polar = main.directions == ["r", "theta", "z"]
    return yt.load_uniform_grid(
        data,
        [len(line) for line in lines],
        bbox=np.array([one[[0, -1]] for one in edges]),
        cell_widths=None if even else widths,
        periodicity=tuple(whole and periodic.get(name, False) for name in main.directions),
        geometry="polar" if polar else "cartesian",
        dataset_name=stored.path.stem,
        **_scales(stored, length),
    )


def _edges(centres: Floats, width: float) -> Floats:
    if len(centres) == 1:
        return np.asarray(centres[0] + np.array([-width, width]) / 2)
    around = np.pad(centres, 1, "reflect", reflect_type="odd")
    return np.asarray((around[1:] + around[:-1]) / 2)


def _around(data: Data) -> Floats:
    """The bounding box of the particles."""
    places = (
        np.concatenate(
            [[], *(x for (_, name), (x, _) in data.items() if name == f"particle_position_{a}")]
        )
        for a in "xyz"
    )
    return np.array(
        [(x.min(initial=np.inf), np.nextafter(x.max(initial=-np.inf), np.inf)) for x in places]
    )

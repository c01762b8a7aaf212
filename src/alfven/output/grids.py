"""A snapshot's real fields by the grid that they lie on, as a viewer needs them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.output.records import PARTICLES
from alfven.output.stored import Stored

CORNER, NODE = "corner", "node"
"""Axes that mark geometry: `corner_r` has the four corners of each cell, `node_r` has points."""


class Field(NamedTuple):
    array: str
    layer: tuple[int, ...] = ()
    """The index along a leading axis that is no direction, such as the charge state."""


@dataclass
class Grid:
    axes: dict[str, Floats]
    """The coordinates along each axis, slowest first; or indices, if the file has none."""
    fields: dict[str, Field] = field(default_factory=dict)
    """The fields on this grid, by their names in `alfven.open` followed by the layer's index."""
    geometry: list[str] = field(default_factory=list)
    """The arrays with the coordinates of the corners or nodes, if the axes are only indices."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes.values()))

    @property
    def has_corners(self) -> bool:
        return any(name.startswith(CORNER) for name in self.geometry)

    @property
    def directions(self) -> list[str | None]:
        """The axes that a viewer shows as its x, y and z."""
        if set(self.axes) <= set("xyz"):
            return [name if name in self.axes else None for name in "xyz"]
        return [*reversed(self.axes), None, None][:3]


def grids_of(stored: Stored) -> list[Grid]:
    """A snapshot's grids, the main one first: that of most dimensions, and then of most fields."""
    meshes = {
        name: mesh.axis_labels
        for name, (mesh, component) in stored.records.items()
        if not name.startswith(PARTICLES)
        and component.dtype.kind != "c"
        and all(stored.shapes[name])
    }
    corners = [name for name, labels in meshes.items() if labels[0] == CORNER]
    nodes = [name for name in (f"{NODE}_r", f"{NODE}_z") if name in meshes]
    grids: dict[object, Grid] = {}
    for name, labels in meshes.items():
        if name in corners or len(labels) > 3:
            continue
        known, shape = stored.coordinates(name), stored.shapes[name]
        leading = int(bool(corners) and labels[1:] == meshes[corners[0]][1:])
        axes = {
            axis: known.get(axis, np.arange(float(size)))
            for axis, size in zip(labels[leading:], shape[leading:], strict=True)
        }
        on_cells = bool(corners) and list(axes) == meshes[corners[0]][1:]
        geometry = corners if on_cells else nodes * (labels == [NODE])
        key = tuple((axis, values.tobytes()) for axis, values in axes.items())
        grid = grids.setdefault(key, Grid(axes, geometry=geometry))
        for index in np.ndindex(shape[:leading]):
            grid.fields["_".join([*name.split("/"), *map(str, index)])] = Field(name, index)
    return sorted(grids.values(), key=lambda grid: (-len(grid.axes), -len(grid.fields)))

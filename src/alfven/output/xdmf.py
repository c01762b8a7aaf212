"""XDMF files, which tell ParaView where in the HDF5 snapshots each value is, and where in space.

ParaView's openPMD reader takes no notice of staggering or of the axes' names, and shows only one
rectangular grid. These files hold no field, and there is one for each grid and each species.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np
from numpy.typing import ArrayLike

from alfven.output.grids import Field, Grid, grids_of
from alfven.output.records import CONSTANT, PARTICLES
from alfven.output.stored import Stored

SUFFIX = ".xdmf2"
"""ParaView has several readers for `.xdmf`. This picks the one that can join coordinates."""
AROUND_A_CELL = (0, 1, 3, 2)
"""The order in which XDMF walks round a cell's corners, stored as SW, SE, NW and NE."""


def xdmf_files(snapshots: Iterable[Path], folder: str) -> dict[str, bytes]:
    """Each file's name and content. `folder` leads from these files to the snapshots."""
    series: dict[str, list[Element]] = {}
    for path in snapshots:
        with Stored(path) as stored:
            for name, grid in _Snapshot(stored, f"{folder}/{path.name}").grids():
                grid.insert(0, Element("Time", Value=repr(stored.time)))
                series.setdefault(name, []).append(grid)
    return {name + SUFFIX: _document(name, grids) for name, grids in series.items()}


def _document(name: str, grids: list[Element]) -> bytes:
    """One XDMF file. If a rectangular grid changes shape, only the last shape can be shown."""
    shapes = [next(grid.iter("Topology")).get("Dimensions") for grid in grids]
    kept = (grid for grid, shape in zip(grids, shapes, strict=True) if shape == shapes[-1])
    times = _element("Grid", *kept, Name=name, GridType="Collection", CollectionType="Temporal")
    indent(root := _element("Xdmf", _element("Domain", times), Version="2.0"), " ")
    return bytes(tostring(root, xml_declaration=True, encoding="utf-8"))


def _text(values: ArrayLike) -> str:
    return " ".join(map(repr, np.ravel(values).tolist()))


def _element(tag: str, *children: Element, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.extend(children)
    return element


def _item(shape: Sequence[int], dtype: np.dtype, text: str, form: str) -> Element:
    kind = {"f": "Float", "i": "Int", "u": "UInt"}[dtype.kind]
    item = Element("DataItem", Dimensions=_text(shape), NumberType=kind, Format=form)
    item.set("Precision", str(dtype.itemsize))
    item.text = text
    return item


def _listed(values: ArrayLike) -> Element:
    values = np.asarray(values)
    return _item(values.shape, values.dtype, _text(values), "XML")


def _function(formula: str, shape: Sequence[int], *items: Element) -> Element:
    return _element(
        "DataItem", *items, ItemType="Function", Function=formula, Dimensions=_text(shape)
    )


class _Snapshot:
    def __init__(self, stored: Stored, file: str) -> None:
        self._stored, self._file = stored, file

    def grids(self) -> Iterator[tuple[str, Element]]:
        for grid in grids_of(self._stored):
            yield self._name(grid), self._mesh(grid)
        for species in self._stored.species:
            if (points := self._particles(f"{PARTICLES}{species}/")) is not None:
                yield f"particles_{species}", points

    def _name(self, grid: Grid) -> str:
        """A grid's name: its axes, as `alfven.open` calls them in every snapshot."""
        array = next(iter(grid.fields.values())).array
        return "-".join(reversed(self._stored.dimensions(array)[-len(grid.axes) :]))

    def _values(self, field: Field, shape: Sequence[int]) -> Element:
        name, index = field
        component, own = self._stored.records[name][1], self._stored.shapes[name][len(index) :]
        place = name if name.startswith(PARTICLES) else f"meshes/{name}"
        address = f"{self._file}:/data/{self._stored.step}/{place}"
        if tuple(component.shape) == own:
            return _item(shape, component.dtype, address, "HDF")
        whole = _item(component.shape, component.dtype, address, "HDF")
        first, count = [*index, *(0 for _ in own)], [*(1 for _ in index), *own]
        window = _listed([first, [1] * len(first), count])
        return _element("DataItem", window, whole, ItemType="HyperSlab", Dimensions=_text(shape))

    def _attributes(
        self, fields: Mapping[str, Field], shape: Sequence[int], centre: str
    ) -> Iterator[Element]:
        """XDMF attributes for each component, and each vector with all three on this grid."""
        for label, field in fields.items():
            yield _element("Attribute", self._values(field, shape), Name=label, Center=centre)
            parts = [fields.get(label[:-1] + axis) for axis in "xyz"]
            if field.array.endswith("/x") and all(parts):
                vector = _function(
                    "JOIN($0, $1, $2)",
                    [*shape, 3],
                    *(self._values(part, shape) for part in parts if part),
                )
                yield _element(
                    "Attribute", vector, Name=label[:-2], AttributeType="Vector", Center=centre
                )

    def _mesh(self, grid: Grid) -> Element:
        if grid.has_corners:
            cells = math.prod(grid.shape)
            corners = np.add.outer(np.arange(cells), np.multiply(AROUND_A_CELL, cells))
            topology = _element(
                "Topology",
                _listed(corners.astype(np.int32)),
                TopologyType="Quadrilateral",
                NumberOfElements=str(cells),
            )
            geometry = self._points([*grid.geometry, None], 4 * cells)
            return _element(
                "Grid", topology, geometry, *self._attributes(grid.fields, [cells], "Cell")
            )
        if grid.geometry:
            return self._cloud([*grid.geometry, None], grid.fields)
        lines = [grid.axes[name] if name else np.zeros(1) for name in grid.directions]
        shape = [len(line) for line in reversed(lines)]
        return _element(
            "Grid",
            Element("Topology", TopologyType="3DRectMesh", Dimensions=_text(shape)),
            _element("Geometry", *map(_listed, lines), GeometryType="VXVYVZ"),
            *self._attributes(grid.fields, shape, "Node"),
        )

    def _points(self, arrays: Sequence[str | None], count: int) -> Element:
        """The XDMF geometry of a set of points. A coordinate that is missing is 0."""
        zero = _function(
            "$0 - $0", [count], self._values(Field(next(filter(None, arrays))), [count])
        )
        lines = (self._values(Field(name), [count]) if name else zero for name in arrays)
        return _element("Geometry", *lines, GeometryType="X_Y_Z")

    def _cloud(self, positions: Sequence[str | None], fields: Mapping[str, Field]) -> Element:
        (count,) = self._stored.shapes[next(filter(None, positions))]
        return _element(
            "Grid",
            Element(
                "Topology",
                TopologyType="Polyvertex",
                NumberOfElements=str(count),
                NodesPerElement="1",
            ),
            self._points(positions, count),
            *self._attributes(fields, [count], "Node"),
        )

    def _particles(self, prefix: str) -> Element | None:
        """The XDMF grid of one species' particles; None if it has none."""
        fields = {
            name.removeprefix(prefix).replace("/", "_"): Field(name)
            for name, (_, component) in self._stored.records.items()
            if name.startswith(prefix) and not component.contains_attribute(CONSTANT)
        }
        positions = [fields.pop(f"position_{axis}", Field("")).array or None for axis in "xyz"]
        if not any(name and self._stored.shapes[name][0] for name in positions):
            return None
        return self._cloud(positions, fields)

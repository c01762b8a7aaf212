"""One openPMD file, read back by the names that its arrays were given."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import openpmd_api as pmd
from numpy.typing import NDArray

from alfven.array_types import Floats
from alfven.errors import InputError, RunError, suggestion
from alfven.output.arrays import fits
from alfven.output.records import ATTRIBUTES, PARTICLES, component_names, locate, long_attribute
from alfven.parallel.turns import OPENPMD


class Stored:
    """One snapshot or checkpoint, open for reading by this rank alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with OPENPMD:
            self._open(path)

    def _open(self, path: Path) -> None:
        try:
            self._series = pmd.Series(str(path), pmd.Access.read_only)
            (self.step,) = self._series.iterations
            iteration = self._series.iterations[self.step].open()
        except (pmd.Error, RuntimeError, ValueError) as error:
            raise RunError(f"{path}: is damaged, or not an openPMD file") from error
        self.time, self.time_unit = float(iteration.time), float(iteration.time_unit_SI)
        self.software: str = (
            self._series.software if self._series.contains_attribute("software") else ""
        )
        self.attributes: dict[str, Any] = json.loads(
            "".join(long_attribute(iteration, ATTRIBUTES)) or "{}"
        )
        self.species: list[str] = list(iteration.particles)
        names = component_names(iteration.meshes)
        for species, records in iteration.particles.items():
            names += component_names(records, f"{PARTICLES}{species}/")
        self.records = {name: locate(iteration, name) for name in names}
        """Each array's openPMD record and component, for their attributes."""
        self.shapes = {name: self._shape(name) for name in names}

    def _shape(self, name: str) -> tuple[int, ...]:
        """An array's shape, without the layer that pads cell-centred values to the nodes' shape."""
        mesh, component = self.records[name]
        if name.startswith(PARTICLES) or not any(component.position):
            return tuple(component.shape)
        known, sizes = self.coordinates(name), zip(mesh.axis_labels, component.shape, strict=True)
        return tuple(len(known[axis]) if axis in known else size for axis, size in sizes)

    def coordinates(self, name: str) -> dict[str, Floats]:
        """The coordinates of a mesh's values, along the axes that have any."""
        mesh, component = self.records[name]
        pieces = {a: long_attribute(component, f"coordinates_{a}") for a in mesh.axis_labels}
        return {axis: np.hstack(parts) for axis, parts in pieces.items() if parts}

    def dimensions(self, name: str) -> list[str]:
        """A mesh's axes. Staggered ones get names of their own, so that xarray keeps them apart."""
        mesh, component = self.records[name]
        return [
            {0.0: axis, 0.5: f"{axis}_centre"}.get(position, f"{axis}_at_{position:g}")
            for axis, position in zip(mesh.axis_labels, component.position, strict=True)
        ]

    def read(
        self, name: str, offset: Sequence[int] | None = None, shape: Sequence[int] | None = None
    ) -> NDArray[Any]:
        """A block of an array; all of it by default."""
        if name not in self.shapes:
            cure = suggestion(name, self.shapes) if self.shapes else "The file holds none"
            raise InputError(f"no such array. {cure}", name, str(self.path))
        whole, (_, component) = self.shapes[name], self.records[name]
        start = [0] * len(whole) if offset is None else [int(i) for i in offset]
        if shape is None:
            shape = [n - i for n, i in zip(whole, start, strict=False)]
        if not fits(start, shape, whole):
            problem = f"a block of {tuple(shape)} at {tuple(start)} lies outside its shape {whole}"
            raise InputError(problem, name, str(self.path))
        if 0 in shape:
            return np.empty(shape, component.dtype)
        with OPENPMD:
            block: NDArray[Any] = component.load_chunk(start, [int(n) for n in shape])
            self._series.flush()
        return block.reshape(shape)

    def close(self) -> None:
        with OPENPMD:
            self._series.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

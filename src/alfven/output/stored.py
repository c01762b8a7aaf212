"""One openPMD file, read back by the names that its arrays were given."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import openpmd_api as pmd
from numpy.typing import NDArray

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
        self.time = float(iteration.time)
        self.attributes: dict[str, Any] = json.loads("".join(long_attribute(iteration, ATTRIBUTES)))
        self.species: list[str] = list(iteration.particles)
        names = component_names(iteration.meshes)
        for species, records in iteration.particles.items():
            names += component_names(records, f"{PARTICLES}{species}/")
        self.records = {name: locate(iteration, name) for name in names}
        """Each array's openPMD record and component, for their attributes."""
        self.shapes = {name: tuple(part.shape) for name, (_, part) in self.records.items()}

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

"""How an `Array` is described as an openPMD mesh, and reading such files back."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import openpmd_api as pmd
from numpy.typing import NDArray

from alfven.errors import InputError, RunError, suggestion
from alfven.output.arrays import Array

if TYPE_CHECKING:
    import xarray as xr

ATTRIBUTES = "alfvenAttributes"
_LONG_WRITE_BYTES = 16 << 10
_PER_ATTRIBUTE = 4096
"""HDF5 holds at most 64 kB in an attribute, so longer values take several."""


def declare(iteration: Any, array: Array, tile: Sequence[int] | None) -> None:
    """openPMD knows only even spacing, so the exact coordinates go into attributes too."""
    mesh = iteration.meshes[array.name]
    axes = [np.arange(2.0) if isinstance(axis, int) else axis for axis in array.axes.values()]
    mesh.axis_labels = list(array.axes)
    mesh.grid_global_offset = [float(axis[0]) if len(axis) else 0.0 for axis in axes]
    mesh.grid_spacing = [float(np.diff(axis).mean()) if len(axis) > 1 else 1.0 for axis in axes]
    mesh.position = [0.0] * len(axes)
    if array.description:
        mesh.comment = array.description
    for name, axis in array.axes.items():
        if not isinstance(axis, int):
            set_long_attribute(mesh, f"coordinates_{name}", [float(x) for x in axis])
    options = json.dumps({"hdf5": {"dataset": {"chunks": tile or "none"}}})
    mesh.reset_dataset(pmd.Dataset(np.dtype(array.dtype), list(array.shape), options))


def tile_for(array: Array, block: Sequence[int]) -> list[int] | None:
    """The HDF5 chunk shape for an array that comes in blocks like this one; None for no chunks.

    A split along a fast axis would scatter each block over the file in short runs. Tiles that end
    where the blocks end keep the writes long.
    """
    split = [axis for axis, size in enumerate(block) if size < array.shape[axis]]
    if not split:
        return None
    last = split[-1]
    tile = [*map(math.gcd, block[:last], array.shape), *block[last:]]
    long_write = _LONG_WRITE_BYTES // np.dtype(array.dtype).itemsize
    return tile if math.prod(block[last:]) < long_write <= math.prod(tile) else None


def set_long_attribute(owner: Any, name: str, value: str | list[float]) -> None:
    for piece, start in enumerate(range(0, len(value), _PER_ATTRIBUTE)):
        owner.set_attribute(f"{name}_{piece}", value[start : start + _PER_ATTRIBUTE])


def _pieces(owner: Any, name: str) -> list[Any]:
    pieces: list[Any] = []
    while owner.contains_attribute(key := f"{name}_{len(pieces)}"):
        pieces.append(owner.get_attribute(key))
    return pieces


class Stored:
    """One snapshot or checkpoint, open for reading by this rank alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._series = pmd.Series(str(path), pmd.Access.read_only)
            (self.step,) = self._series.iterations
            self._iteration = self._series.iterations[self.step].open()
        except (pmd.Error, RuntimeError, ValueError) as error:
            raise RunError(f"{path}: is damaged, or not an openPMD file") from error
        self.time = float(self._iteration.time)
        self.attributes: dict[str, Any] = json.loads("".join(_pieces(self._iteration, ATTRIBUTES)))
        self.shapes = {name: tuple(mesh.shape) for name, mesh in self._iteration.meshes.items()}

    def read(
        self, name: str, offset: Sequence[int] | None = None, shape: Sequence[int] | None = None
    ) -> NDArray[Any]:
        """A block of an array; all of it by default."""
        if name not in self.shapes:
            raise InputError(
                f"no such array. {suggestion(name, self.shapes)}", name, str(self.path)
            )
        whole, mesh = self.shapes[name], self._iteration.meshes[name]
        start = [0] * len(whole) if offset is None else [int(i) for i in offset]
        if shape is None:
            shape = [n - i for n, i in zip(whole, start, strict=False)]
        if not fits(start, shape, whole):
            problem = f"a block of {tuple(shape)} at {tuple(start)} lies outside its shape {whole}"
            raise InputError(problem, name, str(self.path))
        if 0 in shape:
            return np.empty(shape, mesh.dtype)
        block: NDArray[Any] = mesh.load_chunk(start, [int(n) for n in shape])
        self._series.flush()
        return block.reshape(shape)

    def labelled(self) -> xr.Dataset:
        import xarray as xr

        variables = {}
        for name, mesh in self._iteration.meshes.items():
            pieces = {axis: _pieces(mesh, f"coordinates_{axis}") for axis in mesh.axis_labels}
            variables[name] = xr.DataArray(
                self.read(name),
                dims=mesh.axis_labels,
                coords={axis: np.hstack(values) for axis, values in pieces.items() if values},
                attrs={"description": mesh.comment} if mesh.contains_attribute("comment") else {},
            )
        attributes = {**self.attributes, "step": self.step, "time": self.time}
        return xr.Dataset(variables, attrs=attributes)

    def close(self) -> None:
        self._series.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def fits(offset: Sequence[int], shape: Sequence[int], whole: Sequence[int]) -> bool:
    return len(offset) == len(shape) == len(whole) and all(
        0 <= start <= start + size <= end
        for start, size, end in zip(offset, shape, whole, strict=True)
    )

"""The eigenfunctions of all modes of a run, on one grid along z."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.modes.answer import Mode
from alfven.models.gyrokinetic.results.snapshot import FIELDS, snapshot
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.output.arrays import Array, Chunk, Dataset, chunks_of

LEAST_POINTS = 16
MOST_VALUES, MOST_POINTS = 2**22, 4096
"""Of one field in all, and along z."""


def mode_snapshot(grids: Grids, rows: Sequence[Sequence[Mode]], writes: bool) -> Dataset:
    """The fastest mode of a ky lies at kx = 0. `phi_modes` and so on have all of them.

    With a list of radii there are only those, as no real space is common to the surfaces.
    """
    case = grids.case
    angles = np.tile(grids.angles, len(case.surfaces))
    shapes = [(mode.shape, angle) for row, angle in zip(rows, angles, strict=True) for mode in row]
    spans = [abs(shape.z - angle).max() for shape, angle in shapes if len(shape.z) > 1]
    turns = math.ceil(max(spans, default=np.pi) / np.pi - 1e-9)
    densities = [math.tau / (shape.z[2] - shape.z[0]) for shape, _ in shapes if len(shape.z) > 2]
    most = min(MOST_POINTS, MOST_VALUES // (len(shapes) * len(grids.kx)))
    half = max(min(round(turns * max(densities, default=0)), most), LEAST_POINTS) // 2
    z = np.arange(-half, half) * (np.pi * turns / half)
    values = np.array([shape.at(z + angle) for shape, angle in shapes])
    values = values.reshape(len(case.surfaces), len(grids.ky), -1, 3, len(z))
    values = values.transpose(3, 0, 2, 4, 1)
    axes = {"mode_number": np.arange(1.0, case.linear.modes + 1), "z": z, "ky": grids.ky}
    if case.radii:
        return _all_modes(case, {"radius": np.array(case.radii.values)} | axes, values, writes)

    values = values[:, 0]
    fields = np.zeros((len(z), len(rows), len(grids.kx), 3), complex)
    fields[:, :, len(grids.kx) // 2] = np.moveaxis(values[:, 0], 0, -1)
    by_ky = {"turns": np.nan_to_num([row[0].numbers["turns"] for row in rows])}
    by_ky |= {"ballooning_angle": grids.angles} if case.grid.ballooning_angle else {}
    fastest = snapshot(grids, z, 0, fields if writes else None, by_ky)
    if case.linear.modes == 1:
        return fastest
    every = _all_modes(case, axes, values, writes)
    return replace(
        fastest, arrays=[*fastest.arrays, *every.arrays], chunks=chain(fastest.chunks, every.chunks)
    )


def _all_modes(
    case: GyrokineticCase, axes: Mapping[str, Floats], values: Complexes, writes: bool
) -> Dataset:
    arrays = [Array(f"{name}_modes", axes, np.complex128, FIELDS[name]) for name in case.fields]

    def chunks() -> Iterator[Chunk]:
        for array, field in zip(arrays, values, strict=False) if writes else ():
            yield from chunks_of(array.name, field)

    return Dataset(arrays, chunks())

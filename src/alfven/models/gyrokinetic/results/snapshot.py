"""The fields as users see them: by wavenumber, and in real space."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.gyrokinetic.results.diagnostics import multiplicity
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.output.arrays import CHUNK_BYTES, Array, Chunk, Dataset
from alfven.parallel.grid import blocks

if TYPE_CHECKING:
    from alfven.output.plain import Plain


FIELDS = {
    "phi": "Electrostatic potential, in (T/e) rho/R",
    "apar": "Parallel vector potential, in rho B0 rho/R",
    "bpar": "Parallel magnetic perturbation, in B0 rho/R",
}
BY_KY = {
    "kx_offset": "What flow shear adds to each kx of a row, in 1/rho",
    "kx_moves": "The places in kx by which flow shear has moved a row",
    "ballooning_angle": "The ballooning angle of this row, from which its z counts",
    "turns": "Poloidal turns of this ky's tube. Beyond its ends the fields are stored as 0",
    "length_change": "Relative change of the eigenvalue when the tube last grew; 1 if unknown",
}
MOST_LISTED_Y_POINTS = 256


def row_values(stored: Plain, name: str, default: float) -> Floats:
    """One of the arrays in BY_KY, or the default if the run did not write it."""
    return np.asarray(stored[name] if name in stored else np.full(stored.sizes["ky"], default))


def real_space_axes(grids: Grids, refinement: int = 1) -> tuple[Floats, Floats]:
    """x and y. A list of ky has no common period, so y covers that of the smallest."""
    ny = grids.y_points
    if grids.case.grid.ky:
        ny = min(int(3 * grids.ky[-1] / grids.ky_min) + 1, MOST_LISTED_Y_POINTS)
    x, y = (
        (np.arange(count * refinement) / (count * refinement) - 0.5) * length
        for count, length in zip((max(grids.x_points, 4), max(ny, 4)), grids.box, strict=True)
    )
    return x, y


def to_real_space(
    grids: Grids, spectrum: Complexes, kx_offset: Floats, x: Floats, y: Floats
) -> Floats:
    """Transform a spectrum from [...][ky][kx] to [...][y][x]."""
    y_waves = multiplicity(grids.ky) * np.exp(1j * np.outer(y, grids.ky))
    rows = spectrum @ np.exp(1j * np.outer(grids.kx, x)) * np.exp(1j * np.outer(kx_offset, x))
    return np.ascontiguousarray((y_waves @ rows).real)


def snapshot(
    grids: Grids,
    z_axis: Floats,
    first_z: int,
    fields: Complexes | None,
    by_ky: Mapping[str, Floats],
) -> Dataset:
    """`fields` is [z][ky][kx][field] for all ky, on the ranks that write them.

    `by_ky` has those of BY_KY that the run needs.
    """
    names = grids.case.fields
    x, y = real_space_axes(grids)
    arrays = []
    for name in names:
        spectral = {"z": z_axis, "ky": grids.ky, "kx": grids.kx}
        arrays.append(Array(name, {"z": z_axis, "y": y, "x": x}, np.float64, FIELDS[name]))
        arrays.append(Array(f"{name}_k", spectral, np.complex128, FIELDS[name]))
    arrays += [Array(name, {"ky": grids.ky}, np.float64, BY_KY[name]) for name in by_ky]
    kx_offset = by_ky.get("kx_offset", np.zeros_like(grids.ky))

    def chunks(fields: Complexes) -> Iterator[Chunk]:
        yield from (Chunk(name, (0,), by_ky[name]) for name in by_ky if first_z == 0)
        for (z,), (count,) in blocks([len(fields)], CHUNK_BYTES // (16 * len(x) * len(y))):
            offset = (first_z + z, 0, 0)
            for index, name in enumerate(names):
                spectrum = np.ascontiguousarray(fields[z : z + count, ..., index])
                yield Chunk(name, offset, to_real_space(grids, spectrum, kx_offset, x, y))
                yield Chunk(f"{name}_k", offset, spectrum)

    return Dataset(arrays, () if fields is None else chunks(fields))

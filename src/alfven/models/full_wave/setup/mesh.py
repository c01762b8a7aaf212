"""The whole mesh: the user's box, and around it the fading plasma and the PML."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Flags, Floats, Indices
from alfven.errors import InputError
from alfven.models.full_wave.keys.case import WaveCase
from alfven.models.full_wave.setup.plasma.background import Plasma
from alfven.models.full_wave.setup.plasma.dispersion import LIGHT

MOST_CELLS_ALONG_AN_AXIS = 1 << 24
THINNEST_PLASMA = 1e-4
"""The X below which a face counts as vacuum."""

COMPONENTS = ("Ex", "Ey", "Ez", "Hx", "Hy", "Hz")


def stagger(component: int) -> list[float]:
    """Where E (0 to 2) or H (3 to 5) lies along each axis, in cells from its node."""
    return [0.5 * ((axis == component % 3) == (component < 3)) for axis in range(3)]


def spread(arrays: Sequence[ArrayLike]) -> list[Floats]:
    """Values along x, y and z, shaped to broadcast as [z, y, x]."""
    shapes = (1, 1, -1), (1, -1, 1), (-1, 1, 1)
    return [np.asarray(values).reshape(shape) for values, shape in zip(arrays, shapes, strict=True)]


def bounds(where: Flags, indices: Sequence[Indices]) -> Indices | None:
    """[axis, first and last] of the indices at which a mask [z, y, x] is set, if it is anywhere."""
    if not where.any():
        return None
    mask = np.broadcast_to(where, [len(along) for along in indices[::-1]])
    found = [along[np.moveaxis(mask, 2 - a, 0).any(axis=(1, 2))] for a, along in enumerate(indices)]
    return np.array([[along.min(), along.max()] for along in found])


@dataclass(frozen=True)
class Axis:
    low: float = 0.0
    spacing: float = 1.0
    inner: int = 1
    """Cells across the box. An unused axis has one."""
    periodic: bool = True
    fades: tuple[int, int] = (0, 0)
    layers: tuple[int, int] = (0, 0)
    used: bool = False

    @property
    def first(self) -> int:
        """The node at the box's low face."""
        return self.fades[0] + self.layers[0]

    @property
    def box(self) -> range:
        return range(self.first, self.first + self.inner)

    @property
    def cells(self) -> int:
        return self.inner + sum(self.fades) + sum(self.layers)

    @property
    def points(self) -> int:
        """The points along the axis. Between walls there is one node more than cells."""
        return self.cells + (not self.periodic)

    def at(self, index: Floats | Indices | float, shift: float = 0.0) -> Floats:
        return np.asarray(self.low + (index + shift * self.used - self.first) * self.spacing)

    def nearest(self, coordinate: float) -> int:
        return self.first + round((coordinate - self.low) / self.spacing) * self.used

    def beyond(self, index: Floats | Indices, side: int) -> Floats:
        """How many cells each index lies outside the box."""
        return np.asarray(index - self.box.stop if side else self.first - index, float)

    def fading(self, index: Indices) -> Floats:
        """The progress of the plasma's fade: from 0 in the box to 1 where the PML begins."""
        depth = np.zeros(len(index))
        for side in (0, 1):
            if self.layers[side]:
                depth += np.clip(self.beyond(index, side) / max(self.fades[side], 1), 0, 1)
        return depth

    def pml_decay(self, index: Indices, shift: float, side: int, courant: float) -> Floats:
        """b = exp(-sigma dt / eps0), with sigma rising as depth^3 to 3.2 / (Z0 dx)."""
        beyond = self.beyond(index.astype(float) + shift, side)
        depth = np.maximum(beyond - self.fades[side], 0) / self.layers[side]
        return np.exp(-3.2 * courant * depth**3)


class Mesh:
    def __init__(self, case: WaveCase, plasma: Plasma) -> None:
        self.dimensions = case.dimensions
        self.axes = [_axis(case, plasma, axis) for axis in range(self.dimensions)]
        self.dt = case.time.courant * min(axis.spacing for axis in self.axes) / LIGHT
        self.axes += [Axis()] * (3 - self.dimensions)
        self.courant = np.array([LIGHT * self.dt / a.spacing * a.used for a in self.axes])
        self.cell_volume = math.prod(axis.spacing for axis in self.axes)
        self.cells = math.prod(axis.cells for axis in self.axes)

    def places(
        self, indices: Sequence[Indices], shifts: Sequence[float] = (0, 0, 0)
    ) -> list[Floats]:
        return spread(list(map(Axis.at, self.axes, indices, shifts)))

    def places_in_box(self, indices: Sequence[Indices]) -> list[Floats]:
        """The places of nodes. Outside the box they are those on the nearest face."""
        boxes = (axis.box for axis in self.axes)
        return self.places(
            [np.clip(i, b.start, b.stop) for i, b in zip(indices, boxes, strict=True)]
        )


def _axis(case: WaveCase, plasma: Plasma, axis: int) -> Axis:
    grid, keys, (lowest, highest) = case.grid, case.boundaries, case.source.band
    low, high = grid.ranges[axis]
    wanted = (high - low) * highest / LIGHT * grid.cells_per_wavelength
    inner = grid.cells[axis] if grid.cells else max(math.ceil(wanted - 1e-6), 2)
    spacing, walls = (high - low) / inner, keys.walls(axis)
    fade = math.ceil(keys.fade * LIGHT / lowest / spacing - 1e-6)
    if inner + 2 * fade > MOST_CELLS_ALONG_AN_AXIS:
        problem = f"needs {inner + 2 * fade:.3g} cells, and the limit is {MOST_CELLS_ALONG_AN_AXIS}"
        raise InputError(
            f"{problem}. Lengths are in m, and frequencies in Hz", f"grid.{'xyz'[axis]}"
        )

    def has_plasma(side: int) -> bool:
        face = [np.linspace(*ends, 129) for ends in grid.ranges] + [np.zeros(1)] * 2
        face[axis] = np.array([grid.ranges[axis][side]])
        return bool(plasma(*spread(face[:3])).stix(lowest)[0].max() > THINNEST_PLASMA)

    low_fade, high_fade = (fade * (walls[s] == "pml" and has_plasma(s)) for s in (0, 1))
    low_layer, high_layer = (keys.pml_cells * (wall == "pml") for wall in walls)
    periodic = walls[0] == "periodic"
    return Axis(low, spacing, inner, periodic, (low_fade, high_fade), (low_layer, high_layer), True)

"""The case's profiles at given places, and the mesh's means and differences in NumPy.

Arrays are indexed [..., z, y, x]. Along an unresolved axis they have one point, in its middle.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Floats
from alfven.case.profile import Profile, evaluate
from alfven.models.pic.keys.case import PicCase
from alfven.numerics.box import sample_cells, within
from alfven.parallel.grid import Extent
from alfven.parallel.subdomain import AXES

SAMPLES = 2**16


def sample_rows(case: PicCase) -> list[Floats]:
    """The centres along each axis, in cells, of all cells or of as many as are quick."""
    return [row + 0.5 for row in sample_cells(case.grid.cells, SAMPLES)]


@dataclass(frozen=True)
class Places:
    case: PicCase
    coordinates: Sequence[Floats]
    """The coordinates along the resolved axes; they broadcast against each other."""

    @classmethod
    def on_mesh(
        cls, case: PicCase, indices: Sequence[NDArray[np.floating | np.integer]]
    ) -> "Places":
        """All combinations of these node numbers along x, y and z, which may be fractional."""
        spacing = case.grid.spacing[: case.grid.dimensions]
        return cls(
            case,
            [
                (indices[axis] * step).reshape((1,) * (2 - axis) + (-1,) + (1,) * axis)
                for axis, step in enumerate(spacing)
            ],
        )

    @classmethod
    def corners(cls, case: PicCase, cells: Sequence[Extent]) -> "Places":
        return cls.on_mesh(case, [e.first + np.arange(e.count + 1) for e in cells])

    @classmethod
    def centres(cls, case: PicCase, cells: Sequence[Extent]) -> "Places":
        return cls.on_mesh(case, [e.first + np.arange(e.count) + 0.5 for e in cells])

    @classmethod
    def sample(cls, case: PicCase) -> "Places":
        return cls.on_mesh(case, sample_rows(case))

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(*(values.shape for values in self.coordinates))

    @property
    def by_name(self) -> dict[str, Floats | float]:
        middles = [length / 2 for length in self.case.grid.lengths[len(self.coordinates) :]]
        return dict(zip(AXES, [*self.coordinates, *middles], strict=True))

    def scalar(self, key: str, profile: Profile) -> Floats:
        names = {**self.case.box_names, **self.by_name}
        return np.broadcast_to(evaluate(key, profile, names, self.case.constants), self.shape)

    def vector(self, table: str, letter: str) -> Floats:
        """A vector's three components, such as `bx`, `by` and `bz` of "fields.external"."""
        section = self.case.fields if table == "fields" else self.case.fields.external
        profiles = {f"{table}.{letter}{axis}": getattr(section, letter + axis) for axis in AXES}
        cure = "A field cannot be above 1e12 in size"
        return np.stack(
            [self._within(k, self.scalar(k, p), -1e12, 1e12, cure) for k, p in profiles.items()]
        )

    def magnetic(self) -> Floats:
        """B, with the external field and the potential's curl across a cell about each place."""

        def derivative(axis: int, step: float) -> Floats:
            sides = (
                [along + shift * (a == axis) for a, along in enumerate(self.coordinates)]
                for shift in (-step / 2, step / 2)
            )
            low, high = (Places(self.case, side).vector("fields", "a") for side in sides)
            return (high - low) / step

        by_x, by_y, by_z = (derivative(*pair) for pair in enumerate(self.case.grid.spacing))
        curl = np.stack([by_y[2] - by_z[1], by_z[0] - by_x[2], by_x[1] - by_y[0]])
        return np.asarray(curl + self.vector("fields", "b") + self.vector("fields.external", "b"))

    def density(self, species: int, name: str = "density") -> Floats:
        key = f"species[{species}].{name}"
        values = self.scalar(key, getattr(self.case.species[species], name))
        return self._within(key, values, 0, 1e12, "A density cannot be negative, or above 1e12")

    def drift(self, species: int) -> list[Floats]:
        keyed = self._by_axis(species, "drift")
        cure = "Speeds are in units of c, and the model is not relativistic"
        return [self._within(key, values, -1, 1, cure) for key, values in keyed]

    def thermal_speed(self, species: int) -> list[Floats]:
        one = self.case.species[species]
        if one.temperature is not None:
            cure = "It must lie between 0 and mass c^2, as the model is not relativistic"
            keyed = self._by_axis(species, "temperature")
            return [np.sqrt(self._within(k, t, 0, one.mass, cure) / one.mass) for k, t in keyed]
        cure = "It must lie between 0 and 1, the speed of light"
        return [self._within(k, v, 0, 1, cure) for k, v in self._by_axis(species, "thermal_speed")]

    def _by_axis(self, species: int, name: str) -> list[tuple[str, Floats]]:
        key, given = f"species[{species}].{name}", getattr(self.case.species[species], name) or 0.0
        if not isinstance(given, list):
            return [(key, self.scalar(key, given))] * 3
        return [(f"{key}[{c}]", self.scalar(f"{key}[{c}]", part)) for c, part in enumerate(given)]

    def _within(self, key: str, values: Floats, low: float, high: float, cure: str) -> Floats:
        return within(key, values, (low, high), cure, lambda: self.coordinates)


def _pairs(values: Floats, axis: int) -> tuple[Floats, Floats]:
    along = values.swapaxes(-1 - axis, -1)
    return along[..., :-1].swapaxes(-1 - axis, -1), along[..., 1:].swapaxes(-1 - axis, -1)


def mean_of_corners(values: Floats, axes: int, but: int | None = None) -> Floats:
    for axis in range(axes):
        if axis != but:
            low, high = _pairs(values, axis)
            values = (low + high) / 2
    return values


def derivative(case: PicCase, corners: Floats, axis: int) -> Floats:
    """The derivative of values on the corners, at the centres of the cells."""
    dimensions = case.grid.dimensions
    if axis >= dimensions:
        return np.zeros_like(mean_of_corners(corners, dimensions))
    low, high = _pairs(corners, axis)
    return mean_of_corners(high - low, dimensions, but=axis) / case.grid.spacing[axis]


def divergence(case: PicCase, corners: Floats) -> Floats:
    x, y, z = (derivative(case, corners[axis], axis) for axis in range(3))
    return x + y + z


def curl(case: PicCase, corners: Floats) -> Floats:
    pairs = ((1, 2), (2, 0), (0, 1))
    return np.stack(
        [derivative(case, corners[b], a) - derivative(case, corners[a], b) for a, b in pairs]
    )

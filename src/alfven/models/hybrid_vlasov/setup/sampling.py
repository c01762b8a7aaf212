"""The case's profiles at given places of given cells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Flags, Floats, Indices
from alfven.case.profile import Profile, evaluate
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.keys.case import NOISE, Dipole, VlasovCase
from alfven.native import core
from alfven.numerics import box
from alfven.parallel.subdomain import AXES

CENTRE = (0.5, 0.5, 0.5)
EARTH = {"point": 8e15, "line": 126.2e6}


def on_face(axis: int) -> Floats:
    """The middle of a cell's lower face, in cells from its low corner."""
    face: Floats = 0.5 - np.eye(3)[axis] / 2
    return face


def on_edge(axis: int) -> Floats:
    edge: Floats = np.eye(3)[axis] / 2
    return edge


def spread_places(cells: tuple[int, int, int], most: int) -> Indices:
    """The indices [cell, axis] of all cells, or of about `most` spread evenly over the mesh."""
    return np.stack(np.meshgrid(*box.sample_cells(cells, most)), axis=-1).reshape(-1, 3)


@dataclass(frozen=True)
class Cells:
    case: VlasovCase
    places: Indices
    """The cells' indices, as [cell, axis]."""

    def positions(self, within: ArrayLike = CENTRE) -> Floats:
        """The positions within the cells. Along an axis of one cell it is always the middle."""
        grid = self.case.grid
        shares = np.where(np.greater(grid.cells, 1), self.places + np.asarray(within), 0.5)
        positions: Floats = np.array(grid.ranges)[:, 0] + shares * grid.spacing
        return positions

    def _noise(self) -> dict[str, Floats]:
        numbers = np.ravel_multi_index(
            tuple(self.places.T[::-1]), self.case.grid.cells[::-1], "wrap"
        )
        values = np.empty((len(self.places), 1, len(NOISE)))
        core.fill_random(values, self.case.seed, numbers, False)
        return dict(zip(NOISE, values[:, 0].T - 0.5, strict=True))

    def scalar(self, key: str, profile: Profile, within: ArrayLike = CENTRE) -> Floats:
        names: dict[str, Floats | float] = dict(self.case.box_names)
        if not isinstance(profile, float | int):
            names |= dict(zip(AXES, self.positions(within).T, strict=True)) | self._noise()
        return np.broadcast_to(evaluate(key, profile, names, self.case.constants), len(self.places))

    def _bounded(self, key: str, profile: Profile, low: float, high: float, cure: str) -> Floats:
        values = self.scalar(key, profile)
        return box.within(key, values, (low, high), cure, lambda: list(self.positions().T))

    def peaks(self, population: int) -> Floats:
        """The Maxwellians as [cell, peak, value]: n, the velocity and the three temperatures."""
        peaks = self.case.populations[population].peaks
        values = np.empty((len(self.places), len(peaks), 7))
        for number, peak in enumerate(peaks):
            key = f"populations[{population}].peaks[{number}]"
            cure = "A density lies between 0 and 1e30"
            values[:, number, 0] = self._bounded(f"{key}.density", peak.density, 0, 1e30, cure)
            for axis in range(3):
                name, cure = f"{key}.velocity[{axis}]", "That is faster than light"
                values[:, number, 1 + axis] = self._bounded(
                    name, peak.velocity[axis], -3e8, 3e8, cure
                )
                name, given = f"{key}.temperature", peak.temperature
                if isinstance(given, list):
                    name, given = f"{name}[{axis}]", given[axis]
                cure = "A temperature lies between 1e-6 and 1e14 K"
                values[:, number, 4 + axis] = self._bounded(name, given, 1e-6, 1e14, cure)
        return values

    def _field(self, table: str, name: str, within: ArrayLike) -> Floats:
        values = self.scalar(f"{table}.{name}", getattr(getattr(self.case, table), name), within)
        if name[0] == "b" and (strongest := abs(values).max(initial=0)) > 1e6:
            raise InputError(f"reaches {strongest:g}. Fields are in T", f"{table}.{name}")
        return values

    def from_potential(self, face: int) -> Floats:
        """The circulation of the vector potential round the lower faces across one axis."""

        def derivative(component: int, axis: int) -> Floats:
            edge, name = on_edge(component), f"a{AXES[component]}"
            low, high = (self._field("fields", name, edge + s * np.eye(3)[axis]) for s in (0, 1))
            slope: Floats = (high - low) / self.case.grid.spacing[axis]
            return slope

        first, second = (face + 1) % 3, (face + 2) % 3
        with np.errstate(over="ignore", invalid="ignore"):
            curl = derivative(second, first) - derivative(first, second)
        if not (strongest := abs(curl).max(initial=0)) <= 1e6:
            problem = f"the curl of the potential reaches {strongest:g} T along {AXES[face]}"
            raise InputError(f"{problem}. Potentials are in T m", "fields")
        return curl

    def magnetic(self) -> Floats:
        """The evolving B on the lower faces, as [component, cell]."""
        given = (self._field("fields", f"b{AXES[axis]}", on_face(axis)) for axis in range(3))
        return np.stack([b + self.from_potential(axis) for axis, b in enumerate(given)])

    def background(self, within: ArrayLike, in_inflow: Flags) -> Floats:
        """The background field, as [component, cell]."""
        background = self.case.background
        given = np.stack([self._field("background", f"b{axis}", within) for axis in AXES])
        dipoles = np.zeros_like(given)
        for dipole in background.dipoles:
            dipoles += _dipole_field(dipole, self.positions(within)).T
        # What a plane cannot hold.
        dipoles[1] *= self.case.grid.ny > 1
        dipoles[:2] *= self.case.grid.nz > 1
        total: Floats = given + dipoles * (background.dipoles_in_inflow | ~in_inflow)
        return total


def _dipole_field(dipole: Dipole, positions: Floats) -> Floats:
    """A dipole's field, which is zero on the dipole itself."""
    line = dipole.kind == "line"
    r = (positions - dipole.centre) * [1, not line, 1]
    squared = np.sum(r**2, axis=-1, keepdims=True)
    squared[squared == 0] = np.inf
    order = 2 if line else 3
    shape = np.array([0, 0, 1]) - order * r[:, 2:] * r / squared
    field: Floats = dipole.strength * EARTH[dipole.kind] * shape / squared ** (order / 2)
    return field

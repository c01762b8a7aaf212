"""The points of the five-dimensional grid, and how the ends of the tube connect."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count, repeat

import numpy as np

from alfven.array_types import Complexes, Floats, Indices
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.geometry.equilibria import field_line, shear_along_x
from alfven.models.gyrokinetic.setup.rotation import Rotation


def _ends(case: GyrokineticCase, turns: int) -> tuple[float, int, int, float]:
    """The tube's length in z, its twist, the places in kx by which `ky_min` moves from one end to
    the other, and the spacing of kx over `ky_min`."""
    twist = case.twist
    if not case.in_stellarator:
        spacing = 2 * np.pi * shear_along_x(case) / twist if twist else 1
        return 2 * np.pi * turns, twist, twist * turns, spacing
    if case.grid.nkx == 1:
        return 2 * np.pi * turns, twist, twist * turns, 1
    from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
    from alfven.models.gyrokinetic.setup.geometry.stellarator_tube import ends

    z, jump = ends(Stellarator(case.geometry), turns, twist)
    twist = int(np.copysign(twist, jump))
    return 2 * z, twist, twist, jump / twist if twist else 1


def _fft_length(least: int) -> int:
    """The first length from `least` on with no prime factors but 2, 3 and 5."""
    return next(n for n in count(least) if pow(2 * 3 * 5, n.bit_length(), n) == 0)


class Grids:
    """Axes and tables over z only, so even the largest case has small ones."""

    def __init__(self, case: GyrokineticCase, turns: int | None = None, angle: float = 0.0) -> None:
        """`turns` is for a tube that has grown since the start. z counts from the ballooning
        `angle`."""
        self.case, self.angle, grid = case, angle, case.grid
        self.turns = turns or case.first_turns
        self.nz = case.z_points(self.turns)
        self.length, self.twist, self.kx_shift, twisted = _ends(case, self.turns)
        self.dz = self.length / self.nz
        self.z = np.arange(-self.nz // 2, self.nz // 2) * self.dz
        self.line = field_line(case, self.z + angle).tilted(angle and angle * shear_along_x(case))
        self.rotation = Rotation(case, self.z + angle, self.line)

        self.ky_min = case.ky_min
        self.kx_min = self.ky_min * twisted
        self.kx = self.kx_min * np.arange(-(grid.nkx // 2), grid.nkx // 2 + 1)
        # A linear run carries only the ky that it perturbs.
        last = 0 if case.zonal_test else len(grid.ky or range(grid.nky))
        self.harmonics = np.arange(0 if case.nonlinear or case.zonal_test else 1, last + 1)
        self.ky = np.array(grid.ky) if grid.ky else np.round(grid.ky_min * self.harmonics, 14)
        # Each ky has a row for each ballooning angle.
        angles = grid.ballooning_angle or [0.0]
        self.angles = np.tile(angles, len(self.ky))
        self.ky, self.harmonics = (np.repeat(a, len(angles)) for a in (self.ky, self.harmonics))

        self.dv = 2 * grid.v_max / (grid.nv - 1)
        self.v = self.dv * (np.arange(grid.nv) - (grid.nv - 1) / 2)
        stretch = np.sqrt(self.line.b) if grid.perpendicular == "mu" else np.ones_like(self.z)
        self.du = grid.v_max / (grid.nmu - 1) * stretch

        # The smallest real-space grid on which products do not alias. Lines in x go in pairs.
        # Flow shear puts the three modes of a triad up to one more place apart.
        least = 3 * (grid.nkx // 2) + 1 + bool(case.plasma.shearing_rate)
        self.x_points = 2 * _fft_length((least + 1) // 2)
        self.y_points = _fft_length(3 * last + 1)

    def __eq__(self, other: object) -> bool:
        """So that a run finds in a cache what its estimate has worked out."""
        return isinstance(other, Grids) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> tuple[int, int, float]:
        return id(self.case), self.turns, self.angle

    @property
    def shape(self) -> dict[str, int]:
        """The distribution's size along each axis, in the order of a checkpoint."""
        grid = self.case.grid
        return {
            "ky": len(self.ky),
            "species": len(self.case.species),
            "z": self.nz,
            "mu": grid.nmu,
            "kx": grid.nkx,
            "v": grid.nv,
        }

    @property
    def density_factors(self) -> Floats:
        """Each species' density over its `density`, as [species][z]. Only rotation varies it."""
        return self.rotation.density_factors[:-1]

    @property
    def adiabatic_density(self) -> Floats:
        """Likewise for the adiabatic species, over z."""
        return np.asarray(self.rotation.density_factors[-1])

    @property
    def box(self) -> tuple[float, float]:
        return 2 * np.pi / self.kx_min, 2 * np.pi / self.ky_min

    @property
    def kx_shifts(self) -> Indices:
        """For each ky, the places in kx by which a mode moves on leaving the top of the tube."""
        return self.kx_shift * self.harmonics

    @property
    def twist_phases(self) -> Complexes:
        harmonics = self.ky / self.ky_min if self.case.grid.ky else self.harmonics
        cycles = self.case.grid.twist_phase * self.turns * harmonics
        return np.asarray(np.exp(2j * np.pi * cycles))

    def chain(self, row: int, moves: int = 0) -> tuple[Indices, Floats]:
        """The kx that connect to kx = 0 in one row of ky, in order, and z along all of them.

        Flow shear has since moved the row by `moves` places.
        """
        shift, half = int(self.kx_shifts[row]), len(self.kx) // 2
        places = np.arange(-half, half + 1)[:: -1 if shift < 0 else 1]
        places = places[(places - moves) % shift == 0 if shift else places == moves]
        return half + places, np.add.outer(self.length * places / (shift or np.inf), self.z).ravel()

    def kx_reach(self, ky: float) -> float:
        """The largest kx, with the offset that flow shear may give it."""
        return float(self.kx[-1] + self.kx_min / 2 * bool(ky and self.case.plasma.shearing_rate))

    def most_k_perp_squared(self, ky: float) -> Floats:
        """The largest k_perp^2 of this ky, over z."""
        kx = self.kx_reach(ky) * np.array([-1, 1])
        return np.asarray(
            self.line.k_perp_squared(kx, np.array([ky]), slice(None)).max(axis=(1, 2))
        )

    @property
    def shear_period(self) -> float:
        """The time in which flow shear moves a mode by one tube along its field line, or 0."""
        length = abs(self.kx_shift) * self.kx_min / self.ky_min
        return float(length / (abs(self.case.plasma.shearing_rate) or np.inf))

    def u(self, z: slice | Indices, mu: Indices) -> Floats:
        """Perpendicular speeds, as [z][mu]."""
        return np.outer(self.du[z], mu)

    def volumes(self, z: slice | Indices) -> Floats:
        """Weights of the velocity integral, as [z][mu], with the end correction at u = 0."""
        correction = np.ones(self.case.grid.nmu)
        correction[1:3] += [1 / 12 + 22 / 720, -11 / 720]
        ring = 2 * np.pi * self.u(z, np.arange(len(correction))) * self.du[z, None]
        return ring * self.dv * correction


class Tubes:
    """The grids of each row of a linear run. Rows of one length and angle share theirs."""

    def __init__(self, first: Grids) -> None:
        self._first = first
        self._made = {(first.turns, first.angle): first}

    def __call__(self, turns: int, angle: float = 0.0) -> Grids:
        if (turns, angle) not in self._made:
            self._made[turns, angle] = Grids(self._first.case, turns, angle)
        return self._made[turns, angle]

    def of_rows(self, turns: Iterable[int] | None = None) -> list[Grids]:
        angles = self._first.angles.tolist()
        return list(map(self, repeat(self._first.turns) if turns is None else turns, angles))


def maxwellian(speed: Floats, dimensions: int) -> Floats:
    """The factor of the Maxwellian for v (one dimension) or u (two)."""
    return np.asarray(np.exp(-(speed**2) / 2) / (2 * np.pi) ** (dimensions / 2))

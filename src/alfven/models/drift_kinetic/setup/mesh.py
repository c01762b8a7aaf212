"""The grid and the equilibrium on it."""

import numpy as np

from alfven.array_types import Floats
from alfven.case.profile import evaluate
from alfven.errors import InputError
from alfven.models.drift_kinetic.keys import DriftKineticCase
from alfven.models.drift_kinetic.setup.profiles import Profiles


class Mesh:
    def __init__(self, case: DriftKineticCase) -> None:
        grid, geometry = case.grid, case.geometry
        self.case = case
        self.nr, self.ntheta, self.nz, self.nv = grid.nr, grid.ntheta, grid.nz, grid.nv
        self.r_min, self.v_max = geometry.r_min, grid.v_max
        self.major_radius, self.iota = geometry.major_radius, geometry.iota
        self.zonal_flows = case.plasma.zonal_flows

        self.dr = (geometry.r_max - geometry.r_min) / (grid.nr - 1)
        self.dtheta = 2 * np.pi / grid.ntheta
        self.dz = 2 * np.pi * geometry.major_radius / grid.nz
        self.dv = 2 * grid.v_max / (grid.nv - 1)
        self.theta: Floats = self.dtheta * np.arange(grid.ntheta, dtype=float)
        self.z: Floats = self.dz * np.arange(grid.nz, dtype=float)
        self.v = np.linspace(-grid.v_max, grid.v_max, grid.nv)

        self.profiles = profiles = Profiles.of(case, grid.nr)
        self.r, self.density = profiles.r, profiles.density
        self.density_slope, self.ion_temperature = profiles.density_slope, profiles.ion_temperature
        self.electron_temperature = profiles.electron_temperature
        if (steepest := abs(self.density_slope).max()) * self.dr > 1:
            problem = (
                f"cannot resolve the density, whose gradient length falls to {1 / steepest:.3g}"
            )
            raise InputError(f"{problem}. Use more points, or a gentler profile", "grid.nr")

    @property
    def f_eq(self) -> Floats:
        return self.profiles.maxwellian(self.v)

    @property
    def space(self) -> dict[str, Floats]:
        return {"z": self.z, "theta": self.theta, "r": self.r}

    @property
    def shape(self) -> dict[str, int]:
        return {"v": self.nv, "z": self.nz, "theta": self.ntheta, "r": self.nr}

    def perturbation(self, z: float) -> Floats:
        """(f - f_eq) / f_eq at the start, as [theta, r]."""
        given, theta = self.case.perturbation, self.theta[:, None]
        if given.shape is None:
            envelope = np.exp(-((self.r - self.case.geometry.middle) ** 2) / given.width)
            shape = envelope * np.cos(given.m * theta + given.n * z / self.major_radius)
        else:
            place: dict[str, Floats | float] = {"r": self.r, "theta": theta, "z": z}
            shape = evaluate("perturbation.shape", given.shape, place, self.case.constants)
        relative = np.broadcast_to(given.amplitude * shape, (self.ntheta, self.nr))
        if (largest := abs(relative).max()) > 1:
            problem = (
                f"times the amplitude reaches {largest:.3g}, and the limit is 1. Scale it down"
            )
            raise InputError(problem, "perturbation.shape")
        return relative

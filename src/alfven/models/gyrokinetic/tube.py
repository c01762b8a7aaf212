"""One rank's tables for the C++ solver. cpp/models/gyrokinetic/tube.hpp describes each."""

from dataclasses import dataclass

import numpy as np

from alfven.models.gyrokinetic.case import GyrokineticCase
from alfven.models.gyrokinetic.field_line import Floats
from alfven.models.gyrokinetic.grids import Grids, maxwellian
from alfven.models.gyrokinetic.plasma import (
    adiabatic_response,
    gyro_average,
    inverse,
    polarisation,
)
from alfven.parallel.grid import Extent


@dataclass(frozen=True)
class Share:
    """The part of the distribution that one rank, or one of its solvers, holds."""

    ky: Extent
    z: Extent
    v: Extent
    mu: Extent
    species: Extent


def z_ghosts(case: GyrokineticCase) -> int:
    return 3 if case.numerics.z_scheme == "upwind" else 2


def mu_ghosts(case: GyrokineticCase) -> int:
    collisional = any(species.collision_frequency for species in case.species)
    return 2 if collisional or case.grid.perpendicular == "speed" else 0


class Tube:
    def __init__(self, grids: Grids, share: Share) -> None:
        case, line, z, rows = grids.case, grids.line, share.z.owned, share.ky.owned
        self.grids, self.share = grids, share
        self.ky, self.z, self.mu, self.v = share.ky, share.z, share.mu, share.v
        self.species = case.species[share.species.owned]
        self.nkx = case.grid.nkx

        self.nonlinear, self.electromagnetic = case.nonlinear, case.plasma.beta > 0
        self.fixed_mu = case.grid.perpendicular == "mu"
        self.upwind, self.z_filter = case.numerics.z_scheme == "upwind", case.numerics.z_filter
        self.line_end, self.z_diffusion = case.numerics.z_boundary, case.numerics.z_diffusion
        self.gyro_collisions = case.collisions.finite_larmor_radius

        self.dz, self.dv, self.v_max = grids.dz, grids.dv, case.grid.v_max
        self.kx_values, self.ky_values = grids.kx, grids.ky[rows]
        self.twist = np.clip(grids.kx_shifts[rows], -self.nkx, self.nkx).tolist()
        self.twist_phase = grids.twist_phases[rows].tolist()
        self.x_points, self.y_points = grids.x_points, grids.y_points
        self.dx, self.dy = grids.box[0] / self.x_points, grids.box[1] / self.y_points

        self.b, self.db_dz, self.jacobian = line.b[z], line.db_dz[z], line.jacobian[z]
        self.drift_x, self.drift_y = line.drift_x[z], line.drift_y[z]
        self.curvature_y, self.line_weight = line.curvature_y[z], line.weights[z]
        self.du, self.volume = grids.du[z], grids.volumes(z)[:, share.mu.owned]
        self._stored_z = share.z.with_ghosts % case.grid.nz
        self.u = grids.u(self._stored_z, share.mu.with_ghosts)

        self.k_perp_squared = line.k_perp_squared(grids.kx, self.ky_values, z)
        has_field = self.k_perp_squared > 0
        self.permittivity = polarisation(case, self.k_perp_squared, self.b[:, None, None])
        self.permittivity += adiabatic_response(case) * has_field
        self.phi_response = inverse(self.permittivity)
        self.a_response = np.zeros_like(self.k_perp_squared)
        if self.electromagnetic:
            self.a_response = has_field / (self.k_perp_squared / case.plasma.beta + self._skin())
        self.zonal_gain = self._zonal_gain()

    @property
    def j0(self) -> Floats:
        """Made when asked for, as only C++ keeps it."""
        line, z = self.grids.line, self._stored_z
        k_perp_squared = line.k_perp_squared(self.kx_values, self.ky_values, z)
        table = np.empty((len(self.species), *self.u.shape, *k_perp_squared.shape[1:]))
        for s, mu in np.ndindex(len(self.species), self.u.shape[1]):
            b, u = line.b[z, None, None], self.u[:, mu, None, None]
            table[s, :, mu] = gyro_average(self.species[s], k_perp_squared, b, u)
        return table

    def _skin(self) -> Floats:
        """Summed on the grid, as the current is: the two must cancel to high accuracy."""
        grids, z = self.grids, self.z.owned
        u = grids.u(z, np.arange(self.mu.total))[..., None, None]
        weights = grids.volumes(z)[..., None, None] * maxwellian(u, 2)
        weights *= (grids.v**2 * maxwellian(grids.v, 1)).sum()
        total = np.zeros_like(self.k_perp_squared)
        for s in grids.case.species:
            for mu in range(1, self.mu.total):
                j0 = gyro_average(s, self.k_perp_squared, self.b[:, None, None], u[:, mu])
                total += s.density * s.charge**2 / s.mass * weights[:, mu] * j0**2
        return total

    def _zonal_gain(self) -> Floats:
        case, line = self.grids.case, self.grids.line
        if case.adiabatic != "electrons" or self.ky_values[0] != 0:
            return np.zeros(0)
        k_perp_squared = line.k_perp_squared(self.kx_values, np.zeros(1), slice(None))[:, 0]
        ions, electrons = (
            polarisation(case, k_perp_squared, line.b[:, None]),
            adiabatic_response(case),
        )
        return electrons * inverse(line.weights @ (ions * inverse(ions + electrons)))

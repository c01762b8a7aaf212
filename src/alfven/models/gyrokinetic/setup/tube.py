"""One rank's tables for the C++ solver. cpp/models/gyrokinetic/setup.hpp describes each."""

from dataclasses import dataclass

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup import streaming
from alfven.models.gyrokinetic.setup.coulomb import collision_rates
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.responses import adiabatic_response, inverse, polarisation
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
    return 3 if case.z_scheme == "upwind" else 2


def mu_ghosts(case: GyrokineticCase) -> int:
    return 2 if case.lenard_bernstein or case.grid.perpendicular == "speed" else 0


class Tube:
    def __init__(self, grids: Grids, share: Share) -> None:
        case, line, z, rows = grids.case, grids.line, share.z.owned, share.ky.owned
        self.grids, self.share = grids, share
        self.ky, self.z, self.mu, self.v = share.ky, share.z, share.mu, share.v
        self.species = case.species[share.species.owned]
        self.nkx = case.grid.nkx

        self.nonlinear, self.electromagnetic = case.nonlinear, case.plasma.beta > 0
        self.fixed_mu = case.grid.perpendicular == "mu"
        self.z_scheme, self.z_filter = case.z_scheme, case.numerics.z_filter
        self.line_end, self.z_diffusion = case.numerics.z_boundary, case.numerics.z_diffusion
        self.gyro_collisions = case.collisions.finite_larmor_radius
        self.lenard_bernstein = case.lenard_bernstein
        self.conserving = case.coulomb and case.collisions.operator == "conserving"
        self.beta, self.debye_length_squared = case.plasma.beta, case.plasma.debye_length_squared
        self.adiabatic_response = adiabatic_response(case)
        self.shearing_rate = case.plasma.shearing_rate

        self.dz, self.dv, self.v_max = grids.dz, grids.dv, case.grid.v_max
        self.kx_values, self.ky_values = grids.kx, grids.ky[rows]
        self.twist = np.clip(grids.kx_shifts[rows], -self.nkx, self.nkx).tolist()
        self.twist_phase = grids.twist_phases[rows].tolist()
        self.x_points, self.y_points = grids.x_points, grids.y_points
        self.dx, self.dy = grids.box[0] / self.x_points, grids.box[1] / self.y_points

        self.db_dz, self.jacobian = line.db_dz[z], line.jacobian[z]
        self.drift_x, self.drift_y = line.drift_x[z], line.drift_y[z]
        self.curvature_y, self.line_weight = line.curvature_y[z], line.weights[z]
        self.du, self.volume = grids.du[z], grids.volumes(z)[:, share.mu.owned]
        stored = share.z.with_ghosts % grids.nz
        self.u, self.b = grids.u(stored, share.mu.with_ghosts), line.b[stored]
        self.gxx, self.gxy, self.gyy = line.gxx[stored], line.gxy[stored], line.gyy[stored]
        self.mirror_force = np.ascontiguousarray(grids.mirror_force[z, share.mu.owned])
        self.mirror_weights = streaming.mirror_weights(grids.v)
        self.damping_profile = streaming.damping_profile(line)[z]
        self.damping_wavenumber = streaming.DAMPING_WAVENUMBER
        self.keeping_permittivity = streaming.keeping_permittivity(case)
        self.outflow_per_permittivity = streaming.outflow_per_permittivity(case)
        self.zonal_gain = self._zonal_gain()

        # Ranks that split a nonlinear run take the same series, so that they agree with one rank.
        k_perp_squared = grids.most_k_perp_squared(
            grids.ky[-1 if case.nonlinear else share.ky.first]
        )
        self.collision_rates = np.array([r.largest(k_perp_squared) for r in collision_rates(grids)])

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

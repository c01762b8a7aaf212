"""One rank's tables for the C++ solver. cpp/models/gyrokinetic/setup.hpp describes each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.collision_rates import collision_rates
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.responses import adiabatic_response, inverse, polarisation
from alfven.parallel.grid import Extent

if TYPE_CHECKING:
    from alfven.native import core

KEEPING_SHARE = 0.02
"""The permittivity at k_perp rho of about 0.2, over the species' n e^2 / T."""
DAMPING_LENGTH = 2.0
"""The conservative scheme's damping along z rises with k_perp above the inverse of this."""


@dataclass(frozen=True)
class Share:
    """The part of the distribution that one rank, or one of its solvers, holds."""

    ky: Extent
    z: Extent
    v: Extent
    mu: Extent
    species: Extent

    @classmethod
    def whole(cls, grids: Grids) -> Share:
        sizes = grids.shape
        return cls(**{axis: Extent(n, 0, n) for axis, n in sizes.items() if axis != "kx"})

    @property
    def is_whole_in_velocity(self) -> bool:
        """Whether it has all velocities of all species, as Coulomb collisions need."""
        return all(axis.count == axis.total for axis in (self.v, self.mu, self.species))


def z_ghosts(case: GyrokineticCase) -> int:
    return 3 if case.z_scheme == "upwind" else 2


def mu_ghosts(case: GyrokineticCase) -> int:
    return 2 if case.lenard_bernstein or case.grid.perpendicular == "speed" else 0


def skips_axis(case: GyrokineticCase) -> bool:
    """Whether the planes u = 0 are left as they are. They have no weight in any integral."""
    return case.takes_own_steps and not mu_ghosts(case)


def keeping_permittivity(case: GyrokineticCase) -> float:
    """The permittivity below which the damping along z is kept from moving charge.

    An adiabatic species shields that charge, so then it is 0. See step/charge_keeper.hpp.
    """
    damps = case.z_scheme == "conservative" and case.numerics.z_diffusion > 0
    if case.adiabatic or not damps:
        return 0.0
    return KEEPING_SHARE * sum(s.density * s.charge**2 / s.temperature for s in case.species)


def _charge(case: GyrokineticCase) -> float:
    return sum(s.density * s.charge for s in case.species)


def _outflow_per_permittivity(case: GyrokineticCase) -> float:
    """The factor that limits the absorption at the line's ends; see terms/linear/outflow.hpp."""
    if case.numerics.z_boundary == "zero":
        return 0.0
    currents = sum(s.density * s.charge**2 / s.temperature * s.thermal_speed for s in case.species)
    return 5 * max(s.thermal_speed for s in case.species) / currents


class Tube:
    """A share of the grids."""

    def __init__(self, grids: Grids, share: Share) -> None:
        self.grids, self.share = grids, share
        self.ky, self.z, self.mu, self.v = share.ky, share.z, share.mu, share.v
        self.species, self.nkx = grids.case.species[share.species.owned], grids.case.grid.nkx
        self.ky_values, self.line_weight = grids.ky[self.ky.owned], grids.line.weights[self.z.owned]
        self.beta, self.electromagnetic = grids.case.plasma.beta, grids.case.plasma.beta > 0

    def setup(self) -> core.gyrokinetic.Setup:
        from alfven.native import core  # Figures are drawn without it.

        grids, case, line = self.grids, self.grids.case, self.grids.line
        z, rows, stored = self.z.owned, self.ky.owned, self.z.with_ghosts % grids.nz
        # Ranks that split a nonlinear run take the same series, so that they agree with one rank.
        k_perp_squared = grids.most_k_perp_squared(
            grids.ky[-1 if case.nonlinear else self.ky.first]
        )
        species = [
            core.gyrokinetic.Species(
                charge=one.charge,
                mass=one.mass,
                density=one.density,
                temperature=one.temperature,
                thermal_speed=one.thermal_speed,
                density_gradient=one.density_gradient,
                temperature_gradient=one.temperature_gradient,
                collision_frequency=one.collision_frequency * case.lenard_bernstein,
            )
            for one in self.species
        ]
        return core.gyrokinetic.Setup(
            ky=core.Extent(**vars(self.ky)),
            z=core.Extent(**vars(self.z)),
            mu=core.Extent(**vars(self.mu)),
            v=core.Extent(**vars(self.v)),
            nkx=self.nkx,
            species=species,
            nonlinear=case.nonlinear,
            electromagnetic=self.electromagnetic,
            compressible=case.compressible,
            excess_charge=0.0 if case.adiabatic else _charge(case) / len(case.species),
            fixed_mu=case.grid.perpendicular == "mu",
            z_filter=case.numerics.z_filter,
            gyro_collisions=case.collisions.finite_larmor_radius,
            conserving=case.coulomb
            and case.collisions.operator != "lorentz"
            and self.share.is_whole_in_velocity,
            single_precision=case.single_precision,
            skips_axis=skips_axis(case),
            scheme=core.gyrokinetic.Scheme[case.z_scheme],
            line_end=core.gyrokinetic.LineEnd[case.numerics.z_boundary],
            z_diffusion=case.numerics.z_diffusion,
            beta=self.beta,
            debye_length_squared=case.plasma.debye_length_squared,
            adiabatic_response=adiabatic_response(case),
            shearing_rate=case.plasma.shearing_rate,
            collision_rates=np.array([r.largest(k_perp_squared) for r in collision_rates(grids)]),
            dz=grids.dz,
            dv=grids.dv,
            v_max=case.grid.v_max,
            kx_spacing=grids.kx_min,
            kx_values=grids.kx,
            ky_values=self.ky_values,
            all_ky=grids.ky,
            twist=np.clip(grids.kx_shifts[rows], -self.nkx, self.nkx).tolist(),
            twist_phase=grids.twist_phases[rows].view(np.float64),
            x_points=grids.x_points,
            y_points=grids.y_points,
            dx=grids.box[0] / grids.x_points,
            dy=grids.box[1] / grids.y_points,
            db_dz=line.db_dz[z],
            jacobian=line.jacobian[z],
            drift_x=line.drift_x[z],
            drift_y=line.drift_y[z],
            curvature_y=line.curvature_y[z],
            du=grids.du[z],
            line_weight=self.line_weight,
            b=line.b[stored],
            gxx=line.gxx[stored],
            gxy=line.gxy[stored],
            gyy=line.gyy[stored],
            u=grids.u(stored, self.mu.with_ghosts),
            volume=grids.volumes(z)[:, self.mu.owned],
            mean_length=float((line.b * line.jacobian).mean()),
            damping_length=DAMPING_LENGTH,
            outflow_per_permittivity=_outflow_per_permittivity(case),
            keeping_permittivity=keeping_permittivity(case),
            zonal_gain=self._zonal_gain(),
            rotation=grids.rotation.tables(self.share.species.owned, self.z),
        )

    def _zonal_gain(self) -> Floats:
        case, line = self.grids.case, self.grids.line
        if case.adiabatic != "electrons" or self.ky_values[0] != 0:
            return np.zeros(0)
        k_perp_squared = line.k_perp_squared(self.grids.kx, np.zeros(1), slice(None))[:, 0]
        factors, density = self.grids.density_factors[..., None], self.grids.adiabatic_density
        ions = polarisation(case, k_perp_squared, line.b[:, None], factors)
        electrons = adiabatic_response(case)
        shares = ions * inverse(ions + electrons * density[:, None])
        return electrons * inverse((line.weights * density) @ shares)

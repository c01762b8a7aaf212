"""The equilibrium of a rotating plasma: how each species' density varies along the field line.

    n_s(z) = n_s exp(-U_s)        U_s = (e_s Phi - m_s Omega^2 (R^2 - R0^2) / 2) / T_s

R0 is the major radius at z = 0. The potential Phi(x, R) keeps the plasma neutral on this surface
and the next, and is 0 at R0 (Casson et al., Phys. Plasmas 17, 102305, 2010).
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.geometry.field_line import FieldLine
from alfven.models.gyrokinetic.setup.geometry.torus import outer_side, torus

if TYPE_CHECKING:
    from alfven.native import core
    from alfven.parallel.grid import Extent

MOST_POTENTIAL_ENERGY = 100.0
"""The limit on U_s. Long before it, a species has gathered on a few points of the line."""
HALVINGS = 64


class Populations(NamedTuple):
    """Columns with a row for each species, and a last one for the charge that they leave over.

    That is the adiabatic electrons', or else what rounding has left, which stays uniform.
    """

    charge: Floats
    """e n."""
    charge_slope: Floats
    """e n R / L_n."""
    e_over_t: Floats
    m_over_t: Floats
    temperature_gradient: Floats

    @classmethod
    def of(cls, case: GyrokineticCase) -> Populations:
        rows = []
        for s in case.species:
            charge, ratios = s.charge * s.density, np.array([s.charge, s.mass]) / s.temperature
            rows.append([charge, charge * s.density_gradient, *ratios, s.temperature_gradient])
        charge, slope = -np.sum(rows, axis=0)[:2]
        plasma, first = case.plasma, case.species[0]
        e_over_t, gradient = 0.0, first.temperature_gradient
        if case.adiabatic == "electrons":
            e_over_t = -plasma.adiabatic_temperature_ratio / first.temperature
            if plasma.adiabatic_density_gradient is not None:
                slope = charge * plasma.adiabatic_density_gradient
            if plasma.adiabatic_temperature_gradient is not None:
                gradient = plasma.adiabatic_temperature_gradient
        return cls(*np.transpose([*rows, [charge, slope, e_over_t, 0.0, gradient]])[..., None])

    def potential(self, centrifugal: Floats) -> Floats:
        """Phi, where a unit of mass has this centrifugal energy. The charge falls as Phi rises."""
        exponents = self.m_over_t * centrifugal
        each = exponents[:-1] / self.e_over_t[:-1]
        low, high = np.minimum(each.min(axis=0), 0), np.maximum(each.max(axis=0), 0)
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            logarithms = np.minimum(exponents - self.e_over_t * middle, 3 * MOST_POTENTIAL_ENERGY)
            positive = (self.charge * np.expm1(logarithms)).sum(axis=0) > 0
            low, high = np.where(positive, middle, low), np.where(positive, high, middle)
        return np.asarray((low + high) / 2)


class Rotation:
    """The tables of cpp/models/gyrokinetic/rotation.hpp, for all species and z."""

    def __init__(self, case: GyrokineticCase, z: Floats, line: FieldLine) -> None:
        self.case, self.torus = case, torus(case, z, line)
        # The last row of these two is that of the adiabatic species.
        self.potential_energy, self.drive = np.zeros((2, len(case.species) + 1, len(z)))
        self.dphi_dx, self.dphi_dr = np.zeros((2, len(z)))
        self.energy_offset = np.zeros(len(case.species) + 1)
        if case.plasma.centrifugal_frequency:
            self._settle(line)
        self.density_factors: Floats = np.exp(-self.potential_energy)

    def _settle(self, line: FieldLine) -> None:
        omega, gradient = self.case.plasma.centrifugal_frequency, self.case.plasma.rotation[1]
        each, radius = Populations.of(self.case), self.torus.radius
        outer, outer_slope = outer_side(self.case)
        spread = radius**2 - outer**2
        phi = each.potential(omega**2 * spread / 2)
        self.potential_energy = each.e_over_t * phi - each.m_over_t * omega**2 * spread / 2
        self._refuse_extremes()
        self.drive = each.temperature_gradient * self.potential_energy
        self.drive += each.m_over_t * omega * (gradient * spread + omega * outer * outer_slope)

        # The derivatives of neutrality, by x at fixed R and by R at fixed x.
        factors = np.exp(-self.potential_energy)
        shielding = (factors * each.charge * each.e_over_t).sum(axis=0)
        slopes = each.charge_slope + each.charge * self.drive
        self.dphi_dx = -(factors * slopes).sum(axis=0) / shielding
        inertia = (factors * each.charge * each.m_over_t).sum(axis=0)
        self.dphi_dr = inertia * omega**2 * radius / shielding
        # The heat flux counts Phi from its mean, and the centrifugal energy from R = 0.
        offset = each.e_over_t * (line.weights @ phi) + each.m_over_t * (omega * outer) ** 2 / 2
        self.energy_offset = -offset[:, 0]

    def _refuse_extremes(self) -> None:
        largest = abs(self.potential_energy[:-1]).max(axis=1)
        if largest.max() > MOST_POTENTIAL_ENERGY:
            raise InputError(
                f"makes the density of {self.case.species[largest.argmax()].name} vary by "
                f"exp({largest.max():.3g}) along the field line, and the limit is "
                f"exp({MOST_POTENTIAL_ENERGY:g}). Is it in v0 / R? Lower it, or leave that species "
                "out",
                "plasma.rotation_frequency",
            )

    def tables(self, species: slice, z: Extent) -> core.gyrokinetic.Rotation:
        """One rank's part, for the solver."""
        from alfven.native import core  # Figures are drawn without it.

        plasma, (radius, lever, axis, sideways), own = self.case.plasma, self.torus, z.owned
        return core.gyrokinetic.Rotation(
            frequency=plasma.rotation[0],
            gradient=plasma.rotation[1],
            centrifugal_frequency=plasma.centrifugal_frequency,
            pitch=self.case.pitch,
            radius=radius[own],
            lever=lever[own],
            axis_x=axis[0][own],
            axis_y=axis[1][own],
            sideways_x=sideways[0][own],
            sideways_y=sideways[1][own],
            dphi_dx=self.dphi_dx[own],
            dphi_dr=self.dphi_dr[own],
            adiabatic_density=self.density_factors[-1, own],
            potential_energy=self.potential_energy[species][:, z.with_ghosts % z.total],
            drive=self.drive[species, own],
            energy_offset=self.energy_offset[species],
        )

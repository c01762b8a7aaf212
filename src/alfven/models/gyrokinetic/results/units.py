"""Results in SI units, for a case whose equilibrium and profiles fix the references."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from alfven.constants import e, m_p
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results.conventions import rate_cells
from alfven.models.gyrokinetic.setup.from_file import JOULES_PER_KEV, references
from alfven.models.gyrokinetic.setup.geometry.plasma_surface import plasma_surface
from alfven.models.protocol import Results
from alfven.numerics.timeseries import with_error


@dataclass(frozen=True)
class Units:
    """The reference quantities, in SI but for the temperature in keV."""

    length: float
    field: float
    density: float
    temperature: float
    volume_slope: float
    """dV/dx, which turns a flux along x into what crosses the whole surface."""
    metric: float
    """The surface average of |grad x|^2."""

    @classmethod
    def of(cls, case: GyrokineticCase) -> Units:
        surface = plasma_surface(case.geometry)
        return cls(
            surface.major_radius,
            surface.field,
            *references(case, surface),
            *surface.volume_slope_and_metric(),
        )

    @property
    def speed(self) -> float:
        return math.sqrt(self.temperature * JOULES_PER_KEV / m_p)

    @property
    def rho(self) -> float:
        return float(m_p * self.speed / (e * self.field))

    @property
    def rate(self) -> float:
        return self.speed / self.length

    @property
    def particles(self) -> float:
        """The particles that cross the surface in a second, at a particle flux of 1."""
        return self.density * self.speed * (self.rho / self.length) ** 2 * self.volume_slope

    @property
    def megawatts(self) -> float:
        """The power that crosses the surface, at a heat flux of 1."""
        return float(1e-6 * self.particles * self.temperature * JOULES_PER_KEV)

    @property
    def torque(self) -> float:
        """The angular momentum that crosses the surface in a second, at a momentum flux of 1."""
        return float(self.particles * m_p * self.speed * self.length)

    @property
    def diffusivity(self) -> float:
        """The unit of diffusivity as transport codes define it, the same for any radial label."""
        return self.rho**2 * self.rate / self.metric


def with_physical_units(case: GyrokineticCase, results: Results) -> Results:
    """Add results in physical units, and columns beside the normalised ones."""
    units, values = Units.of(case), dict(results.values)
    values["references"] = {
        "major_radius_m": units.length,
        "field_T": units.field,
        "density_per_m3": units.density,
        "temperature_keV": units.temperature,
        "speed_m_per_s": units.speed,
        "rho_m": units.rho,
    }

    if case.zonal_test:
        rows = [
            [f"GAM {label} (1/s)", f"{_add(values, f'{name}_per_s', values[name], units.rate):.4g}"]
            for name, label in (("gam_frequency", "frequency"), ("gam_damping", "damping rate"))
        ]
        return replace(results, values=values, table=[*results.table, *rows])
    columns = _fluxes(case, units, values) if case.nonlinear else _modes(case, units, values)
    more = [list(columns), *zip(*columns.values(), strict=True)]
    table = [[*row, *added] for row, added in zip(results.table, more, strict=True)]
    return replace(results, values=values, table=table)


def _add(values: dict[str, Any], name: str, normalised: Any, unit: float) -> Any:
    values[name] = (unit * np.asarray(normalised)).tolist()
    return values[name]


def _modes(case: GyrokineticCase, units: Units, values: dict[str, Any]) -> dict[str, list[str]]:
    turns = case.geometry.epsilon * units.length / (case.geometry.q * units.rho)
    numbers = _add(values, "toroidal_mode_number", values["ky"], turns)
    columns = {"toroidal n": [f"{n:.3g}" for n in numbers]}
    for name, title in (("growth_rate", "growth rate (1/s)"), ("frequency", "frequency (rad/s)")):
        for key in {name, f"{name}_error"} & values.keys():
            _add(values, f"{key}_per_s", values[key], units.rate)
        columns[title] = rate_cells(values, name, "per_s")
    return columns


def _fluxes(case: GyrokineticCase, units: Units, values: dict[str, Any]) -> dict[str, list[str]]:
    for error in ("", "_error"):
        _add(values, f"power_MW{error}", values[f"heat_flux{error}"], units.megawatts)
        _add(values, f"particles_per_s{error}", values[f"particle_flux{error}"], units.particles)
    gradients = [species.density * species.density_gradient or math.nan for species in case.species]
    spread = np.divide(values["particle_flux"], gradients)
    _add(values, "particle_diffusivity_m2_per_s", spread, units.diffusivity)
    chi = _add(values, "heat_diffusivity_m2_per_s", values["heat_diffusivity"], units.diffusivity)
    power = zip(values["power_MW"], values["power_MW_error"], strict=True)
    columns = {
        "power (MW)": [with_error(mean, error) for mean, error in power],
        "chi (m^2/s)": [f"{value:.3g}" for value in chi],
    }
    if case.has_rotation:
        torque = (
            _add(values, f"torque_Nm{error}", values[f"momentum_flux{error}"], units.torque)
            for error in ("", "_error")
        )
        columns["torque (N m)"] = list(map(with_error, *torque))
    for error in ("", "_error") * case.has_maxwell_stress:
        _add(values, f"maxwell_torque_Nm{error}", values[f"maxwell_stress{error}"], units.torque)
    return columns

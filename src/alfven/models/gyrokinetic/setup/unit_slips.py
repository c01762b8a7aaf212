"""Refuses profiles that no tokamak has, such as temperatures in eV where keV are asked for."""

from collections.abc import Collection

from alfven.case.unit_slip import HOTTEST_TOKAMAK, THINNEST_IMPURITY, THINNEST_TOKAMAK, unit_slip
from alfven.constants import eV
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.geometry.plasma_surface import PlasmaSurface
from alfven.tokamak import RadialProfile

DENSEST = 1e26
COLDEST, HOTTEST, FASTEST = 1e-3, HOTTEST_TOKAMAK / 1e3, 5e3
"""Plausible temperatures, in keV. The last is for beam ions and fusion products."""


def refuse_unit_slips(case: GyrokineticCase, surface: PlasmaSurface, bulk: Collection[str]) -> None:
    """Refuse the implausible among the species' own profiles. `bulk` names the plentiful ones."""
    psi_n, equilibrium = surface.psi_n, surface.equilibrium
    for index, species in enumerate(case.species):
        key, plentiful, local = f"species[{index}]", species.name in bulk, 0.0
        if species.density_profile is not None:
            density = RadialProfile(species.density_profile, equilibrium, f"{key}.density_profile")
            _check_density(density, psi_n, plentiful)
            local = float(density(psi_n))
        if (given := species.temperature_profile) is not None:
            temperature = RadialProfile(given, equilibrium, f"{key}.temperature_profile")
            hottest = HOTTEST if plentiful or species.charge > 2 else FASTEST
            _check_temperature(temperature, psi_n, hottest)
            if not temperature.states_unit:
                _check_pressure(temperature, local, surface)


def _check_density(density: RadialProfile, psi_n: float, bulk: bool) -> None:
    peak, why = density.peak(psi_n), "at its peak, which no tokamak has"
    if peak < (THINNEST_TOKAMAK if bulk else THINNEST_IMPURITY) and not density.states_unit:
        raise unit_slip(density.key, peak, "m^-3", why, "1e19 m^-3", "cm^-3")
    if peak > DENSEST:
        problem = f"is {peak:.3g} m^-3 {why}. This key is in m^-3: is it scaled once too often?"
        raise InputError(problem, density.key)


def _check_temperature(temperature: RadialProfile, psi_n: float, hottest: float) -> None:
    peak, why = temperature.peak(psi_n), "at its peak, which no tokamak has"
    if not COLDEST < peak < hottest:
        suspects = ("eV", "K") if peak > COLDEST else ("MeV", "J")
        raise unit_slip(temperature.key, peak, "keV", why, *suspects)


def _check_pressure(temperature: RadialProfile, density: float, surface: PlasmaSurface) -> None:
    """From 10 to 150 a number may be an edge's eV or a core's keV. The file's pressure tells."""
    kev, stored = (
        float(temperature(surface.psi_n)),
        float(surface.equilibrium.pressure(surface.psi_n)),
    )
    pressure = density * 1e3 * kev * eV
    if kev > 10 and 100 * stored < pressure < 1e4 * stored:
        why = (
            f"on the surface, which gives {pressure / stored:.0f} times the equilibrium's pressure"
        )
        raise unit_slip(temperature.key, kev, "keV", why, "eV")

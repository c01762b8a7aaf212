"""Results in the normalisations of others: the deck's own, and the c_s / a of most papers."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.units import DeckUnits, Units
from alfven.models.gyrokinetic.results.flux_ratios import ratio_name
from alfven.models.gyrokinetic.setup.geometry.axis_units import rescaling
from alfven.models.gyrokinetic.setup.geometry.radial_label import dx_dr, minor_radius_in_file
from alfven.models.protocol import Results
from alfven.numerics.timeseries import with_error

RATES = ("growth_rate", "frequency", "gam_frequency", "gam_damping")
MOMENTUM = ("momentum_flux", "maxwell_stress")
TITLES = {
    "ky": "ky",
    "growth_rate": "growth rate",
    "frequency": "frequency",
    "gam_frequency": "GAM frequency",
    "gam_damping": "GAM damping rate",
    "heat_flux": "heat flux",
    "momentum_flux": "momentum flux",
    "heat_diffusivity": "chi",
}
"""The results that the table shows."""
LIGHT = 0.1
"""Heavier electrons are themselves the unit of mass, so adiabatic ions have no known mass."""


@dataclass(frozen=True)
class Unit:
    factor: float
    suffix: str
    """Of the name in the results."""
    label: str
    """In the table."""


def deck_units(deck: DeckUnits) -> dict[str, Unit]:
    factors = dict.fromkeys(RATES, deck.rate) | {"frequency": -deck.ion_direction * deck.rate}
    for name in ("ky", "heat_flux", "particle_flux", "heat_diffusivity"):
        factors[name] = getattr(deck, name)
    if deck.momentum_flux:
        factors |= dict.fromkeys(MOMENTUM, deck.momentum_flux)
    return {name: Unit(factor, "deck", deck.code) for name, factor in factors.items()}


def sound_units(case: GyrokineticCase) -> dict[str, Unit]:
    """c_s = sqrt(T_e / m_i), with rho_s at B_unit and r as the radius. Without a, R stands in."""
    present = [one for one in case.species if one.density > 0]
    main = case.main_species
    if main.charge < 0 and main.mass > LIGHT:
        return {}
    mass = main.mass if main.charge > 0 else 1.0
    electrons = [one for one in present if one.charge < 0]
    if electrons:
        temperature = max(electrons, key=lambda one: one.density).temperature
    elif ratio := case.plasma.adiabatic_temperature_ratio:
        temperature = case.species[0].temperature / ratio
    else:
        return {}
    density = abs(sum(one.charge * one.density for one in electrons or present))
    to_case, in_file = rescaling(case.geometry), minor_radius_in_file(case.geometry)
    minor = (case.units or Units()).minor_radius or (in_file and in_file * to_case.length)
    name, length = ("a", minor) if minor else ("R", 1.0)
    c, speed = dx_dr(case.geometry), math.sqrt(temperature / mass)
    rho, stretch = mass * speed / (c * to_case.b), c * to_case.x
    particles = 1 / (stretch * density * speed * (rho / length) ** 2)
    suffix, label = f"gyrobohm_{name}", f"gyro-Bohm, {name}"
    return dict.fromkeys(RATES, Unit(length / speed, f"cs_over_{name}", f"c_s/{name}")) | {
        "ky": Unit(rho * to_case.y, "rho_s", "1/rho_s"),
        "particle_flux": Unit(particles, suffix, label),
        "heat_flux": Unit(particles / temperature, suffix, label),
        **dict.fromkeys(MOMENTUM, Unit(particles / (mass * speed * length), suffix, label)),
        "heat_diffusivity": Unit(length / (speed * (stretch * rho) ** 2), suffix, label),
    }


def _units_of_ratios(case: GyrokineticCase, units: dict[str, Unit]) -> dict[str, Unit]:
    """Of a linear mode's fluxes over its heat flux."""
    return {
        ratio_name(flux, one.name): replace(unit, factor=unit.factor / units["heat_flux"].factor)
        for flux, unit in units.items()
        if flux in ("particle_flux", "momentum_flux")
        for one in case.species
    }


def in_other_conventions(case: GyrokineticCase, results: Results) -> Results:
    """Add the results in other units. The table leaves out a column that would repeat another."""
    deck = case.units.deck if case.units else None
    values = dict(results.values)
    columns: dict[str, list[str]] = {}
    shown = {name: [1.0] for name in TITLES}
    for own, always in ((deck_units(deck) if deck else {}, True), (sound_units(case), False)):
        units = own | _units_of_ratios(case, own)
        for name in (name for name in results.values if name in units):
            unit = units[name]
            for key in {name, f"{name}_error"} & results.values.keys():
                factor = unit.factor if key == name else abs(unit.factor)
                values[f"{key}_{unit.suffix}"] = (factor * np.asarray(values[key])).tolist()
            if name in shown and (always or not np.isclose(shown[name], unit.factor, atol=0).any()):
                shown[name].append(unit.factor)
                columns[f"{TITLES[name]} ({unit.label})"] = _cells(values, name, unit.suffix)
    if case.zonal_test:
        table = [*results.table, *([title, *cells] for title, cells in columns.items())]
    else:
        table = [[*results.table[0], *columns]]
        for index, row in enumerate(results.table[1:]):
            table.append([*row, *(cells[index] for cells in columns.values())])
    return replace(results, values=values, table=table)


def _cells(values: dict[str, Any], name: str, suffix: str) -> list[str]:
    numbers = np.atleast_1d(values[f"{name}_{suffix}"]).tolist()
    if name in ("growth_rate", "frequency"):
        return rate_cells(values, name, suffix)
    if errors := values.get(f"{name}_error_{suffix}"):
        return list(map(with_error, numbers, errors))
    return [f"{value:.4g}" for value in numbers]


def rate_cells(values: dict[str, Any], name: str, suffix: str) -> list[str]:
    """Of linear modes. Time stepping has no errors, and brackets what has not converged."""
    numbers = values[f"{name}_{suffix}"]
    if errors := values.get(f"{name}_error_{suffix}"):
        cells = zip(numbers, errors, values["branch"], strict=True)
        return [with_error(value, error) if grows else "" for value, error, grows in cells]
    pairs = zip(numbers, values["converged"], strict=True)
    return [f"{value:.4g}" if good else f"({value:.2g})" for value, good in pairs]

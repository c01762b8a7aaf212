"""Refuses a plasma that only a slip of the unit explains: cm^-3 for m^-3, eV for K, nT for T.

Space has plasmas of nearly any density and temperature, so a value is judged by the case's own
box and velocity grid, which were chosen for the plasma that was meant.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.case.as_written import is_as_written
from alfven.case.profile import states_unit
from alfven.case.unit_slip import unit_slip
from alfven.constants import Boltzmann, elementary_charge, m_p, mu_0, speed_of_light
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.setup.sources import Sources
from alfven.parallel.subdomain import AXES

THINNEST = 1e3
"""The lowest plausible density, in m^-3. Even the magnetotail's lobes have more."""
SLOWEST = 100.0
"""The speed, in m/s, below which a velocity box belongs to a test in units of its own."""


class _Source(NamedTuple):
    population: int
    density_key: str
    temperature_key: str
    density: float
    temperature: float
    """The largest density and temperature."""
    density_has_unit: bool = False


def refuse_unit_slips(case: VlasovCase, sampled: Sources, field: Floats) -> None:
    """Refuse a plasma whose numbers suggest a wrong unit. `field` is |B| in the sampled cells."""
    if (
        is_as_written()
        or max(np.abs(one.velocity.ranges).max() for one in case.populations) < SLOWEST
    ):
        return
    if not (sources := [one for one in _sources(case, sampled) if one.density > 0]):
        return
    densest = max(sources, key=lambda one: one.density)
    _check_density(case, densest)
    for source in sources:
        _check_temperature(case, source)
    _check_electrons(case, densest)
    mass = case.populations[densest.population].mass * m_p * densest.density
    if (typical := float(np.median(field))) > 100 * speed_of_light * math.sqrt(mu_0 * mass):
        why = "in the median cell, where Alfven waves would be over 100 times as fast as light"
        key = "fields" if case.fields != type(case.fields)() else "background"
        raise unit_slip(key, typical, "T", why, "nT")


def _sources(case: VlasovCase, sampled: Sources) -> Iterator[_Source]:
    for index, (population, start) in enumerate(zip(case.populations, sampled.starts, strict=True)):
        for number, peak in enumerate(population.peaks):
            key, values = f"populations[{index}].peaks[{number}]", start[:, number]
            largest = values[:, 0].max(), values[:, 4:].max()
            has_unit = states_unit(peak.density, [*AXES, *case.box_names])
            yield _Source(index, f"{key}.density", f"{key}.temperature", *largest, has_unit)
        for inflow in sampled.inflows.of[index].values():
            _, density, temperature, *_ = inflow.table.max(axis=0)
            yield _Source(index, inflow.key, inflow.key, density, temperature)
        if case.boundaries.body:
            key, body = f"populations[{index}].body", population.body
            yield _Source(
                index, f"{key}.density", f"{key}.temperature", body.density, body.temperature
            )


def _cure(source: _Source, title: str) -> str | None:
    is_inflow = ".inflows[" in source.density_key
    return f"use a file whose header names all columns, with {title}" if is_inflow else None


def _check_density(case: VlasovCase, densest: _Source) -> None:
    if densest.density >= THINNEST or densest.density_has_unit:
        return
    inertial_length = math.sqrt(m_p / mu_0) / elementary_charge / math.sqrt(densest.density)
    if max(high - low for low, high in case.grid.ranges) < 10 * inertial_length:
        why = f"at most, which makes the proton inertial length {inertial_length:.3g} m"
        key, cure = densest.density_key, _cure(densest, "n[cm^-3]")
        believed = ".peaks[" in key
        raise unit_slip(
            key, densest.density, "m^-3", why, "cm^-3", "1e19 m^-3", cure=cure, may_be_true=believed
        )


def _check_temperature(case: VlasovCase, source: _Source) -> None:
    """Refuse a number in eV, whose thermal speed is 108 times too small for the grid."""
    population = case.populations[source.population]
    speed = math.sqrt(Boltzmann * source.temperature / (population.mass * m_p))
    if source.temperature < 1e5 and (ratio := min(population.velocity.spacing) / speed) > 10:
        why = f"at most, for which the velocity cells are {ratio:.0f} thermal speeds wide"
        key, cure = source.temperature_key, _cure(source, "T[eV]")
        raise unit_slip(key, source.temperature, "K", why, "eV", "keV", cure=cure)


def _check_electrons(case: VlasovCase, ions: _Source) -> None:
    if (electrons := case.ohm.electrons) is None:
        return
    if 0 < electrons.temperature < 1e-3 * ions.temperature:
        why = f"beside ions of {ions.temperature:.3g} K"
        raise unit_slip("ohm.electrons.temperature", electrons.temperature, "K", why, "eV", "keV")
    if electrons.index != 1 and electrons.density < 1e-5 * ions.density:
        why = f"beside ions of {ions.density:.3g} m^-3"
        raise unit_slip("ohm.electrons.density", electrons.density, "m^-3", why, "cm^-3")

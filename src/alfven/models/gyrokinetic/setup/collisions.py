"""Which species collide with which, and how often they do in a real plasma."""

from collections.abc import Mapping
from math import inf, log, pi, sqrt
from typing import Any, NamedTuple

from alfven.models.gyrokinetic.keys.case import ADIABATIC, GyrokineticCase
from alfven.models.gyrokinetic.keys.plasma import Species

# GKV's own values, so that its decks give its collision frequencies.
ELEMENTARY_CHARGE = 4.80320425e-10  # statcoulomb
ERG_PER_EV = 1.60217657e-12


class Scatterer(NamedTuple):
    frequency: float
    speed_ratio: float
    """The thermal speed of the scattered species over that of this one."""


def default_partners(case: GyrokineticCase, species: Species) -> list[Species]:
    """The other kinetic species that scatter this one, unless the case says otherwise."""
    others = [other for other in case.species if other is not species and other.density > 0]
    if case.collisions.operator == "conserving":
        return [other for other in others if species.charge < 0 < other.charge]
    return others if case.collisions.operator == "lorentz" else []


def scatterers(case: GyrokineticCase, species: Species) -> list[Scatterer]:
    """The other species that scatter this one. By default they share its Coulomb logarithm."""
    strengths = {s.name: s.density * s.charge**2 for s in default_partners(case, species)}
    if case.adiabatic == "ions":
        strengths.setdefault(ADIABATIC, -sum(s.density * s.charge for s in case.species))
    own = species.density * species.charge**2
    frequencies = {
        name: species.collision_frequency * min(strength / own, 1e30) if own else 0.0
        for name, strength in strengths.items()
    }
    ratios = {s.name: species.thermal_speed / s.thermal_speed for s in case.species}
    return [
        Scatterer(frequency, ratios.get(name, inf))
        for name, frequency in (frequencies | (species.scattering or {})).items()
    ]


def reference_collision_frequency(
    species: Mapping[str, Any],
    other: Mapping[str, Any],
    density: float,
    length: float,
    temperature: float,
) -> float:
    """The collision frequency of `species` on `other` that GKV's `nu` multiplies, in v0 / R.

    The reference density is in m^-3, the length in m and the temperature in keV.
    """
    if other["density"] == 0:
        return 0.0
    pair = [
        _Cgs(
            s["charge"],
            s["mass"],
            1e-6 * density * s["density"],
            1e3 * temperature * s["temperature"],
        )
        for s in (species, other)
    ]
    a, b = pair
    scattering = sqrt(2) * pi * b.per_cm3 * (a.charge * b.charge) ** 2 * ELEMENTARY_CHARGE**4
    scattering *= _coulomb_logarithm(*sorted(pair, key=lambda s: (s.charge > 0, -s.per_cm3)))
    thermal_speed = sqrt(species["temperature"] / species["mass"])
    return scattering / (a.ev * ERG_PER_EV) ** 2 * 100 * length * thermal_speed


class _Cgs(NamedTuple):
    charge: float
    mass: float
    per_cm3: float
    ev: float


def _coulomb_logarithm(a: _Cgs, b: _Cgs) -> float:
    """The NRL Plasma Formulary's logarithm. If one of the two is an electron, `a` is."""
    if a.charge > 0:
        screening = sqrt(sum(s.per_cm3 * s.charge**2 / s.ev for s in (a, b)))
        closest = a.charge * b.charge * (a.mass + b.mass) / (a.mass * b.ev + b.mass * a.ev)
        return 23 - log(closest * screening)
    if a.per_cm3 == 0:  # a tracer says nothing of the screening
        return 0.0
    if b.charge > 0:
        return 24 - log(sqrt(a.per_cm3) / a.ev)
    return 23.5 - log(sqrt(a.per_cm3) * a.ev**-1.25) - sqrt(1e-5 + (log(a.ev) - 2) ** 2 / 16)

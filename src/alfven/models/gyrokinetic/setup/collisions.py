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
    source: int = -1
    """Its place among the species; -1 for adiabatic ions."""
    conserves: bool = False
    """Whether the two conserve momentum and energy. Otherwise it scatters in pitch angle alone."""

    @property
    def partner(self) -> int | None:
        return self.source if self.conserves else None


def lighter_first(a: Species, b: Species) -> list[Species]:
    return sorted((a, b), key=lambda one: (one.mass, one.temperature, one.name))


def default_partners(case: GyrokineticCase, species: Species) -> list[Species]:
    """The other kinetic species on which this one's Coulomb logarithm sets the frequency."""
    others = [other for other in case.species if other is not species and other.density > 0]
    return {
        "sugama": [other for other in others if lighter_first(species, other)[0] is species],
        "conserving": [other for other in others if species.charge < 0 < other.charge],
        "lorentz": others,
    }.get(case.collisions.operator, [])


def _collisionality(a: Species, b: Species) -> float:
    """What nu_ab is proportional to, beside the Coulomb logarithm."""
    return float(b.density * (a.charge * b.charge) ** 2 / (a.mass**0.5 * a.temperature**1.5))


def given_logarithms(a: Species, b: Species) -> list[float]:
    """The pair's Coulomb logarithm, but for a constant, as each one's `scattering` implies it."""
    light, heavy = lighter_first(a, b)
    return [
        one.scattering[other.name] / _collisionality(one, other)
        for one, other in ((light, heavy), (heavy, light))
        if one.scattering and other.name in one.scattering and other.density > 0
    ]


def _mutual_frequency(a: Species, b: Species) -> float:
    """nu_ab, with one Coulomb logarithm for both directions, as conservation requires."""
    own = [
        one.collision_frequency / _collisionality(one, one)
        for one in lighter_first(a, b)
        if one.density > 0
    ]
    return min([*given_logarithms(a, b), *own, 0.0][0] * _collisionality(a, b), 1e30)


def scatterers(case: GyrokineticCase, species: Species) -> list[Scatterer]:
    """All that scatter this species, itself included. By default they share its Coulomb
    logarithm."""
    operator, mutual = case.collisions.operator, case.collisions.operator == "sugama"
    strengths = {s.name: s.density * s.charge**2 for s in default_partners(case, species)}
    if case.adiabatic == "ions":
        strengths.setdefault(ADIABATIC, -sum(s.density * s.charge for s in case.species))
    own = species.density * species.charge**2
    frequencies = {
        name: species.collision_frequency * min(strength / own, 1e30) if own else 0.0
        for name, strength in strengths.items()
    } | (species.scattering or {})

    found = [Scatterer(frequencies.get(ADIABATIC, 0.0), inf)] * (case.adiabatic == "ions")
    for index, other in enumerate(case.species):
        ratio = species.thermal_speed / other.thermal_speed
        if other is species:
            if species.collision_frequency:
                conserves = operator != "lorentz"
                found.append(Scatterer(species.collision_frequency, ratio, index, conserves))
        elif not mutual:
            found.append(Scatterer(frequencies.get(other.name, 0.0), ratio, index))
        elif _mutual_frequency(species, other) or _mutual_frequency(other, species):
            found.append(Scatterer(_mutual_frequency(species, other), ratio, index, True))
    return found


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

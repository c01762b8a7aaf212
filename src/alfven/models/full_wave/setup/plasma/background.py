"""The plasma without its turbulence, at any places."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.case.conversion import LABELS
from alfven.case.profile import Profile, evaluate
from alfven.errors import InputError
from alfven.models.full_wave.keys.case import Tokamak, WaveCase
from alfven.models.full_wave.setup.plasma import dispersion
from alfven.models.full_wave.setup.plasma.reach import defined_up_to, density_reach
from alfven.tokamak import Equilibrium, read_geqdsk

HOTTEST, DENSEST, STRONGEST = 1e5, 1e32, 1e6


@dataclass(frozen=True)
class Sample:
    """The plasma at some places, as arrays that broadcast together."""

    density: Floats
    field: Sequence[Floats]
    collision_rate: Floats
    temperature: Floats
    mass: Floats
    """The electrons' effective mass, over their rest mass."""
    envelope: Floats
    """The envelope of the turbulence."""
    field_spread: Floats | float = 0.0
    """By how much the field's strength varies across the cell of each place, over that strength."""

    @cached_property
    def strength(self) -> Floats:
        return np.sqrt(sum(component**2 for component in self.field))

    def stix(self, frequency: float, shifted: bool = True) -> tuple[Floats, Floats]:
        """X and Y, with the effective mass or without."""
        omega, mass = 2 * np.pi * frequency, self.mass if shifted else 1
        x = dispersion.SQUARED_FREQUENCY_PER_DENSITY / omega**2 * self.density / mass
        return x, dispersion.GYRATION_PER_TESLA / omega * self.strength / mass


class Coordinates(dict[str, Floats]):
    """What formulas and tables see. A flux label is worked out only when it is asked for."""

    def __init__(self, plasma: Plasma, place: Sequence[Floats]) -> None:
        super().__init__(zip("xyz", place, strict=True))
        self.inside = np.ones((), bool)
        if (keys := plasma.tokamak) is None:
            return
        self._equilibrium = equilibrium = plasma.equilibrium
        x, y, z = place
        self["R"], self["Z"] = np.hypot(keys.radius - x, z), keys.height + y
        window = equilibrium.window
        r, height = np.clip(self["R"], *window[:2]), np.clip(self["Z"], *window[2:])
        # A private region's psi_n falls below 1 again. It is given the scrape-off layer's values.
        core = equilibrium.core_psi_n(r, height)
        psi_n = np.where(core < 1, np.maximum(core, 0), 1 + abs(equilibrium.psi_n(r, height) - 1))
        self.inside = (psi_n < plasma.last_psi_n) & window.holds(self["R"], self["Z"])
        self["psi_n"] = np.minimum(psi_n, plasma.last_psi_n)
        radial, toroidal, vertical = equilibrium.field(r, height)
        toroidal = toroidal * r / np.maximum(self["R"], 1e-3 * r)
        phi = np.arctan2(z, keys.radius - x)
        self.field = [
            toroidal * np.sin(phi) - radial * np.cos(phi),
            vertical,
            toroidal * np.cos(phi) + radial * np.sin(phi),
        ]

    def held_at(self, psi_n: float) -> Coordinates:
        """These coordinates, with the flux labels of this surface wherever they lie beyond it."""
        held = copy(self)
        held.clear()
        held.update({name: self[name] for name in "xyzRZ"})
        held["psi_n"] = np.minimum(self["psi_n"], psi_n)
        return held

    def __iter__(self) -> Iterator[str]:
        return iter(
            {**dict.fromkeys(self.keys()), **dict.fromkeys(LABELS if "psi_n" in self else ())}
        )

    def __missing__(self, name: str) -> Floats:
        return self.setdefault(name, self._equilibrium.label(name, self["psi_n"]))


class Plasma:
    def __init__(self, case: WaveCase) -> None:
        self._case = case
        self.tokamak: Tokamak | None = case.equilibrium
        self._reaches: dict[str, float] = {}

    @cached_property
    def equilibrium(self) -> Equilibrium:
        assert self.tokamak is not None
        return read_geqdsk(self.tokamak.file, self.tokamak.cocos)

    @cached_property
    def last_psi_n(self) -> float:
        assert self.tokamak is not None
        return self.tokamak.last_psi_n or density_reach(self._case)

    def _reach(self, key: str, profile: Profile) -> float:
        """The last psi_n of a profile. One that ends before the density keeps its last value."""
        if key not in self._reaches:
            self._reaches[key] = defined_up_to(profile, self._case.constants, self.last_psi_n)
        return self._reaches[key]

    def __call__(self, *place: Floats) -> Sample:
        case, keys, at = self._case, self._case.plasma, Coordinates(self, place)
        if keys.edge is not None:
            at.inside = at.inside & (at["x"] >= keys.edge)

        def value(key: str, profile: Profile, most: float, unit: str, where: Coordinates) -> Floats:
            if self.tokamak and not self.tokamak.last_psi_n and self.last_psi_n > 1:
                where = where.held_at(self._reach(key, profile))
            values = evaluate(key, profile, where, case.constants)
            if (largest := abs(values).max(initial=0)) > most:
                raise InputError(f"reaches {largest:.3g}; the limit is {most:g} {unit}", key)
            return values

        field = [
            value(f"plasma.field[{c}]", profile, STRONGEST, "T", at)
            for c, profile in enumerate(keys.field)
        ]
        if keys.edge is not None:  # so that a formula need not make sense in the vacuum
            at["x"] = np.maximum(at["x"], keys.edge)
        density = value("plasma.density", keys.density, DENSEST, "m^-3", at)
        rate = value("plasma.collision_rate", keys.collision_rate, 1e20, "1/s", at)
        if rate.min(initial=0) < 0:
            raise InputError("is below 0, which would amplify the wave", "plasma.collision_rate")
        temperature = np.maximum(
            value("plasma.temperature", keys.temperature, HOTTEST, "eV", at), 0
        )
        envelope = case.turbulence.envelope if case.turbulence else 0.0
        return Sample(
            density=np.maximum(density, 0) * at.inside,
            field=at.field if self.tokamak else field,
            collision_rate=rate,
            temperature=temperature,
            mass=dispersion.mass_factor(temperature) if keys.relativistic else np.ones(()),
            envelope=value("turbulence.envelope", envelope, 1e6, "", at),
        )

"""The resolutions of a mode's grid, how each is refined, and what a grid costs."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.plasma import Species
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
from alfven.models.gyrokinetic.setup.geometry.stellarator_tube import points_in_a_turn
from alfven.models.gyrokinetic.setup.responses import larmor_radius

MOST_BYTES = 2 * 10**9
"""The limit on the memory of one grid, which bounds the time too."""
MOST_FIELD_POINTS, MOST_FIRST_POINTS = 4000, 200
MOST = {"turns": 400, "points": 2000, "speeds": 150, "pitches": 200}
MINOR = 0.25
"""Of the main ions' charge and drive."""
OPERATIONS_OF_A_POINT = 12000
"""What the tables and the Krylov steps cost, as operations of a dense product."""
BYTES_OF_A_POINT = 16 * 50
"""The tables and the Krylov vectors."""


class Resolution(NamedTuple):
    turns: int
    points: int
    """Cells in one turn of the line."""
    speeds: int
    pitches: int
    """For each sign of v."""
    other_speeds: int = 0
    other_pitches: int = 0
    """Of all species but the main one. 0 stands for the same, here and below."""
    minor_velocities: int = 0
    """Both the speeds and the pitches of the ions that hardly matter."""

    def finer(self, *axes: str) -> Resolution:
        """Half as fine again, or a little more."""
        return self._replace(**{axis: _finer(axis, getattr(self, axis)) for axis in axes})

    @property
    def velocity_axes(self) -> list[str]:
        return [axis for axis in self._fields[2:] if getattr(self, axis)]

    def summary(self) -> dict[str, int]:
        """With the most speeds and pitches that a species has."""
        speeds = max(self.speeds, self.other_speeds, self.minor_velocities)
        pitches = max(self.pitches, self.other_pitches, self.minor_velocities)
        return dict(zip(MOST, (self.turns, self.points, speeds, pitches), strict=True))


def _finer(axis: str, count: int) -> int:
    if axis == "turns":
        return count + 2 * math.ceil(count / 3.4)
    if axis == "points":
        return 2 * round(0.75 * count)
    return 4 * math.ceil(0.37 * count) if axis.endswith("pitches") else round(1.49 * count)


def _minor_ions(case: GyrokineticCase) -> list[bool]:
    """Those with a small part in both the charge and the drive."""

    def parts(one: Species) -> tuple[float, float]:
        slopes = abs(one.density_gradient) + abs(one.temperature_gradient) + 1
        charge = one.density * abs(one.charge)
        return charge * max(1, one.temperature / main.temperature), charge * slopes

    main = case.main_species
    limits = [MINOR * part for part in parts(main)]
    return [one.charge > 0 and all(map(operator.lt, parts(one), limits)) for one in case.species]


def velocity_counts(case: GyrokineticCase, resolution: Resolution) -> list[tuple[int, int]]:
    """The speeds and pitches of each species."""
    _, _, speeds, pitches, other_speeds, other_pitches, minor = resolution
    main, others = case.main_species, (other_speeds or speeds, other_pitches or pitches)
    return [
        (speeds, pitches) if one is main else (minor, minor) if minor and is_minor else others
        for one, is_minor in zip(case.species, _minor_ions(case), strict=True)
    ]


def _points_of_slab_mode(case: GyrokineticCase, ky: float) -> int:
    """A steep temperature drives short waves along the line, with k_parallel v near omega_* / 5."""
    transits = (
        ky
        * abs(one.temperature_gradient * one.temperature / one.charge)
        / one.thermal_speed
        / (1 + (ky * float(larmor_radius(one, np.ones(())))) ** 2)
        for one, is_minor in zip(case.species, _minor_ions(case), strict=True)
        if not is_minor
    )
    q = 1 if case.geometry.kind == "slab" else case.geometry.q
    return 2 * round(min(0.2 * q * max(transits), MOST_FIRST_POINTS / 2))


def first_resolution(case: GyrokineticCase, ky: float) -> Resolution:
    """The coarsest grid on which a mode is recognisable. Drift resonances need many speeds."""
    geometry, points = case.geometry, max(16, _points_of_slab_mode(case, ky))
    if case.in_stellarator:
        points = max(points, 2 * round(points_in_a_turn(Stellarator(geometry)) / 3))
    elif helical := geometry.helical:
        waves = abs(helical.poloidal_number - helical.field_periods * geometry.q) + 1
        points = max(points, 2 * math.ceil(2.5 * waves))
    # Under a weak shear a long wave reaches far, before k_perp rho ends it.
    rho = max(float(larmor_radius(one, np.ones(()))) for one in case.species)
    reach = 0.5 / max(math.pi * abs(geometry.shear) * min(ky * rho, 0.3), 0.01)
    turns = 3 if case.in_stellarator else min(max(2 * round(reach / 2) + 1, 3), 9)
    velocities: tuple[int, ...] = (9, 8) if case.couples_orbits else (13, 12)
    if case.couples_orbits and len(case.species) > 1:
        # A block costs the cube of all velocities together, so each kind gets only what it needs.
        minor = sum(_minor_ions(case))
        others = (6, 8) if len(case.species) > 1 + minor else (0, 0)
        velocities = (6, 8, *others, 5 if minor else 0)
    return Resolution(turns if case.twist else case.grid.turns or 1, points, *velocities)


def with_coarse_ions(resolution: Resolution) -> Resolution:
    turns, points, speeds, pitches, other_speeds, other_pitches, _ = resolution
    return Resolution(turns, points, 5, 4, other_speeds or speeds, other_pitches or pitches, 4)


def coarsest_base(case: GyrokineticCase, first: Resolution) -> Resolution:
    """The coarsest grid whose changes tell its error."""
    base = first.finer("points")
    if not case.in_stellarator or case.adiabatic:
        return base
    # Electrons are trapped in many wells, each with its own boundary in the pitch angle.
    if case.couples_orbits:
        return base.finer("other_pitches")
    return base.finer("pitches").finer("pitches")


def fixed_resolutions(case: GyrokineticCase, ky: float) -> dict[str, int]:
    """Those that the case sets. With several kx the line is the chain of tubes through kx = 0."""
    grid, keys = case.grid, case.fixed_grid_keys
    shift = abs(case.twist) * (grid.turns or 1) * round(ky / case.ky_min)
    tubes = grid.nkx // 2 // shift if shift else 0
    counts = {
        "grid.turns": ("turns", (grid.turns or 1) * (1 + 2 * tubes)),
        "grid.nz": ("points", 2 * math.ceil((grid.nz or 0) / (grid.turns or 1) / 2)),
        "grid.nmu": ("pitches", grid.nmu),
        "grid.nv": ("speeds", min(max(grid.nv // 2, 4), MOST["speeds"])),
    }
    return dict(counts[key] for key in keys)


def with_fixed(resolution: Resolution, fixed: Mapping[str, int]) -> tuple[Resolution, set[str]]:
    """The grid with those resolutions for every species, and the axes that they take over."""
    changes = dict(fixed)
    for axis in {"speeds", "pitches"} & fixed.keys():
        changes |= {f"other_{axis}": 0, "minor_velocities": 0}
    return resolution._replace(**changes), set(changes)


def _stations(resolution: Resolution, halves: bool) -> int:
    return resolution.turns * resolution.points * (1 if halves else 2)


def _field_points(case: GyrokineticCase, resolution: Resolution, halves: bool) -> int:
    return _stations(resolution, halves) * len(case.fields) // 2


def points(case: GyrokineticCase, resolution: Resolution, halves: bool) -> int:
    slots = sum(speeds * pitches for speeds, pitches in velocity_counts(case, resolution))
    return _stations(resolution, halves) * slots


def memory_bytes(case: GyrokineticCase, resolution: Resolution, halves: bool) -> int:
    count = points(case, resolution, halves)
    if not case.couples_orbits:
        return count * BYTES_OF_A_POINT + 16 * _field_points(case, resolution, halves) ** 2
    stations, most = _stations(resolution, halves), resolution.summary()
    block = count // stations * (1 if case.twist else 2)
    tables = stations * len(case.species) * most["speeds"] * most["pitches"]
    return count * 16 * block + tables * (BYTES_OF_A_POINT + 64 * most["speeds"])


def operations(case: GyrokineticCase, resolution: Resolution, halves: bool) -> float:
    """Of finding one mode on this grid from a good guess."""
    count = points(case, resolution, halves)
    slots = count / _stations(resolution, halves)
    if case.couples_orbits:
        return count * (OPERATIONS_OF_A_POINT + 6 * (slots * (1 if case.twist else 2)) ** 2)
    order = _field_points(case, resolution, halves)
    return count * OPERATIONS_OF_A_POINT + order**2 * (3 * order + 10 * slots)


def is_affordable(case: GyrokineticCase, resolution: Resolution, halves: bool) -> bool:
    dense = 0 if case.couples_orbits else _field_points(case, resolution, halves)
    within = all(count <= MOST[axis] for axis, count in resolution.summary().items())
    return (
        within
        and dense <= MOST_FIELD_POINTS
        and memory_bytes(case, resolution, halves) <= MOST_BYTES
    )

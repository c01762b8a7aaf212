"""The four resolutions of a mode's grid, how each is refined, and what a grid costs."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
from alfven.models.gyrokinetic.setup.geometry.stellarator_tube import points_in_a_turn
from alfven.models.gyrokinetic.setup.responses import larmor_radius

MOST_BYTES = 2 * 10**9
"""The limit on the memory of one grid, which bounds the time too."""
MOST_FIELD_POINTS = 4000
MOST = {"turns": 400, "points": 2000, "speeds": 150, "pitches": 200}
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

    def finer(self, axis: str) -> Resolution:
        """Half as fine again, or a little more."""
        count = getattr(self, axis)
        counts = {
            "turns": count + 2 * math.ceil(count / 3.4),
            "points": 2 * round(0.75 * count),
            "speeds": round(1.49 * count),
            "pitches": 4 * math.ceil(0.37 * count),
        }
        return self._replace(**{axis: counts[axis]})


def first_resolution(case: GyrokineticCase, ky: float) -> Resolution:
    """The coarsest grid on which a mode is recognisable. Drift resonances need many speeds."""
    geometry, points = case.geometry, 16
    if case.in_stellarator:
        points = 2 * round(points_in_a_turn(Stellarator(geometry)) / 3)
    elif helical := geometry.helical:
        waves = abs(helical.poloidal_number - helical.field_periods * geometry.q) + 1
        points = max(points, 2 * math.ceil(2.5 * waves))
    # Under a weak shear a long wave reaches far, before k_perp rho ends it.
    rho = max(float(larmor_radius(one, np.ones(()))) for one in case.species)
    reach = 0.5 / max(math.pi * abs(geometry.shear) * min(ky * rho, 0.3), 0.01)
    turns = 3 if case.in_stellarator else min(max(2 * round(reach / 2) + 1, 3), 9)
    velocities = (6 if len(case.species) > 1 else 9, 8) if case.couples_orbits else (13, 12)
    return Resolution(turns if case.twist else case.grid.turns or 1, points, *velocities)


def coarsest_base(case: GyrokineticCase, first: Resolution) -> Resolution:
    """The coarsest grid whose changes tell its error."""
    base = first.finer("points")
    if not case.in_stellarator or case.adiabatic:
        return base
    # Electrons are trapped in many wells, each with its own boundary in the pitch angle.
    return base.finer("pitches") if case.couples_orbits else base.finer("pitches").finer("pitches")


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


def _stations(resolution: Resolution, halves: bool) -> int:
    return resolution.turns * resolution.points * (1 if halves else 2)


def _field_points(case: GyrokineticCase, resolution: Resolution, halves: bool) -> int:
    return _stations(resolution, halves) * len(case.fields) // 2


def points(case: GyrokineticCase, resolution: Resolution, halves: bool) -> int:
    slots = len(case.species) * resolution.speeds * resolution.pitches
    return _stations(resolution, halves) * slots


def memory_bytes(case: GyrokineticCase, resolution: Resolution, halves: bool) -> int:
    count = points(case, resolution, halves)
    if not case.couples_orbits:
        return count * BYTES_OF_A_POINT + 16 * _field_points(case, resolution, halves) ** 2
    block = count // _stations(resolution, halves) * (1 if case.twist else 2)
    return count * (BYTES_OF_A_POINT + 16 * (block + 8 * resolution.speeds))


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
    within = all(getattr(resolution, axis) <= most for axis, most in MOST.items())
    return (
        within
        and dense <= MOST_FIELD_POINTS
        and memory_bytes(case, resolution, halves) <= MOST_BYTES
    )

"""When a linear run makes the field line of one ky longer.

A mode fits if it has died away before the ends, or if the last lengthening hardly changed its
complex frequency. The second test is for the long, weak tails that passing electrons carry.
"""

import math
from typing import NamedTuple

from alfven.models.gyrokinetic.keys.grid import MOST_Z_POINTS
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.time_step import limits_of_row

NEGLIGIBLE_AT_ENDS = 0.03
MOST_AT_ENDS = 0.1
LARGE_AT_ENDS = 0.3
"""Thresholds on `Eigenfunction.at_ends`. Above the second a mode does not fit unless a longer line
shows that it does, and above the third its line grows without waiting for a precise frequency."""
NEGLIGIBLE_CHANGE = 0.02
"""The relative change of growth rate and complex frequency below which a line is long enough."""
ROUGH_WANDER = 0.2
LEAST_E_FOLDINGS = 2.0
MOST_TURNS = 45
MOST_STABLE_TURNS = 9
"""With kinetic electrons, a mode that a short line holds stable may grow on one of this length."""
MOST_POINTS = 2**24
"""The most grid points of one ky's distribution, which then takes under 1 GB."""


class Length(NamedTuple):
    turns: int
    earlier: tuple[float, float] | None = None
    """The frequency and growth rate on the line before this one, if they had settled."""
    change: float = 1.0
    """The frequency's relative change from the earlier line; 1 until it has settled."""


class Look(NamedTuple):
    """The state of one ky when its length is reconsidered."""

    time: float
    frequency: complex
    wander: float
    at_ends: float


def next_look(step: int) -> int:
    """The first step after this one at which the lengths are reconsidered."""
    look = 0
    while look <= step:
        look += max(16, look // 16)
    return look


def reconsidered(length: Length, look: Look, grids: Grids, row: int) -> Length:
    case, omega = grids.case, look.frequency
    grows = omega.imag * look.time > LEAST_E_FOLDINGS
    settled = grows and look.wander < NEGLIGIBLE_CHANGE / 2 * omega.imag / abs(omega)
    if settled and length.earlier:
        shift = omega - complex(*length.earlier)
        change = max(abs(shift) / abs(omega), abs(shift.imag) / omega.imag)
        length = length._replace(change=change)
    unchanged = length.change < NEGLIGIBLE_CHANGE
    # A longer line needs the last fifth of the run to itself.
    if unchanged or look.at_ends < NEGLIGIBLE_AT_ENDS or look.time > 0.75 * case.time.end:
        return length

    if grows:
        due = settled or (look.at_ends > LARGE_AT_ENDS and look.wander < ROUGH_WANDER)
    else:
        stable = omega.imag * look.time < LEAST_E_FOLDINGS / 4 and math.isfinite(look.wander)
        due = stable and case.adiabatic != "electrons" and look.time > case.time.end / 3
        due = due and look.at_ends > MOST_AT_ENDS and grids.turns < MOST_STABLE_TURNS
    if due and (turns := _longer(grids, row)):
        return Length(turns, (omega.real, omega.imag) if settled else None)
    return length


def _longer(grids: Grids, row: int) -> int | None:
    """The turns of a tube whose line is about 1.6 times as long, if the limits allow one."""
    case, wanted = grids.case, 1.6 * grids.turns * len(grids.chain(row)[0])
    shift = abs(grids.kx_shifts[row]) // grids.turns
    per_level = math.prod(grids.shape.values()) // (grids.nz * len(grids.ky))
    for turns in range(grids.turns + 2, MOST_TURNS + 1, 2):
        if case.z_points(turns) > min(MOST_Z_POINTS, MOST_POINTS // per_level):
            break
        if turns * (1 + 2 * (case.grid.nkx // 2 // (shift * turns))) >= wanted:
            if not (fixed := case.time.step):
                return turns
            safe = limits_of_row(Grids(case, turns, grids.angle), row).safe
            return turns if fixed <= safe else None
    return None

"""Where given currents hold a plasma.

Picard's iteration drifts away from a vertically unstable plasma, and Newton's needs a good guess.
So the axis is held by two more fields, a vertical and a radial one, and moved until they vanish.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.step.free_map import FreeMap
from alfven.numerics.fixed_point import UndefinedError, picard
from alfven.tokamak.flux import Point

TOLERANCE, ITERATIONS = 1e-4, 16
MOST_MOVES, HEIGHTS = 8, 5
CLOSE, STRIDE = 0.03, 0.15
"""A short move and a long one, over the plasma's size."""


class Held(NamedTuple):
    axis: Floats
    own: Floats
    """The plasma's flux."""
    field: Floats
    """About the vertical and the radial field that hold it."""


def hold(grid: FreeMap, axis: Floats, guess: Floats) -> Held:
    drive = grid.held(axis)
    own = picard(grid.under(drive), guess, TOLERANCE, ITERATIONS).values
    return Held(axis, own, grid.total(own, drive)[1] * [1, axis[0] / 2])


def balanced(grid: FreeMap, now: Held, size: float, known: Sequence[Point]) -> Floats:
    """The flux at the end of Newton's method for the axis, unless that leads to a known one."""
    shifts = CLOSE * size * np.eye(2)
    for _ in range(MOST_MOVES):
        slopes = [hold(grid, now.axis + shift, now.own).field - now.field for shift in shifts]
        step = shifts @ np.linalg.lstsq(np.column_stack(slopes), -now.field)[0]
        length = float(np.hypot(*step))
        axis = now.axis + step * (2 * STRIDE * size / max(length, 2 * STRIDE * size))
        if any(np.hypot(*(axis - other)) < CLOSE * size for other in known):
            raise UndefinedError("this plasma has been found before")
        now = hold(grid, axis, now.own)
        if length < CLOSE * size:
            break
    return now.own


def vertical_scan(grid: FreeMap, start: Held, size: float) -> Iterator[Held]:
    """Move a plasma up and down in radial balance, and give it where the vertical force turns."""
    with suppress(UndefinedError):
        for _ in range(3):
            start = _radial_move(grid, start, size)
    for stride in (STRIDE * size, -STRIDE * size):
        now = start
        with suppress(UndefinedError):
            for _ in range(HEIGHTS):
                moved = hold(grid, now.axis + np.array([0, stride]), now.own)
                before, now = now, _radial_move(grid, moved, size)
                if before.field[1] * now.field[1] < 0:
                    share = before.field[1] / (before.field[1] - now.field[1])
                    yield hold(grid, before.axis + share * (now.axis - before.axis), now.own)


def _radial_move(grid: FreeMap, now: Held, size: float) -> Held:
    shift = np.array([CLOSE * size, 0])
    slope = hold(grid, now.axis + shift, now.own).field[0] - now.field[0]
    shifts = np.clip(-now.field[0] / slope, -STRIDE / CLOSE, STRIDE / CLOSE)
    return hold(grid, now.axis + shifts * shift, now.own)

"""The fastest mode of a case by implicit time stepping, as a check of the eigenvalue solver.

It shares the solver's differences, but neither its search nor its refinement: it steps on a long
and fine grid. Then it makes the cells and the pitch angles finer together, and the speeds alone.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.modes.line import Lines, Parity
from alfven.models.gyrokinetic.modes.resolution import MOST, Resolution, memory_bytes, operations
from alfven.models.gyrokinetic.modes.roots import Root
from alfven.models.gyrokinetic.modes.search import Search
from alfven.models.gyrokinetic.modes.shape import Shape
from alfven.models.gyrokinetic.modes.shifts import diamagnetic_frequencies

COLLIDING, COLLISIONLESS = Resolution(21, 24, 9, 12), Resolution(21, 24, 42, 20)
MOST_STEPS, WINDOW = 400, 20
TOLERANCE, MOST_OPERATIONS, MOST_BYTES = 0.005, 6e11, 5e9
LONGER = 41


class Reference(NamedTuple):
    omega: complex
    error: float


def _dominant(search: Search, parity: Parity, resolution: Resolution) -> Root | None:
    """Crank-Nicolson steps from random fields, until one mode is left."""
    pencil = search.pencil(parity, resolution)
    # A step multiplies a mode by (shift + omega) / (shift - omega).
    shift = 1j * max(diamagnetic_frequencies(search.lines.case, search.ky))
    resolvent = pencil.resolvent()
    resolvent.factorise(shift)
    noise = np.random.default_rng(0).normal(size=(pencil.space.shape[0], 4)).view(complex)
    y = pencil.response(noise * ~pencil.space.line.odd[:, None])
    resolvent.solve(y)  # All species have one grid, so nothing needs packing.
    fields, omega = pencil.fields(y), 0j
    for _ in range(MOST_STEPS // WINDOW):
        last, history = omega, []
        for _ in range(WINDOW):
            h = y - pencil.response(fields)
            resolvent.solve(h)
            y = -y - 2 * shift * h
            fields = pencil.fields(y)
            history.append(fields)
        # The sum of two steps is rid of the fast oscillations, which change sign at each.
        smooth = np.array(history[1:]) + history[:-1]
        factor = np.vdot(smooth[:-1], smooth[1:]) / np.vdot(smooth[:-1], smooth[:-1])
        omega = complex(shift * (factor - 1) / (factor + 1))
        if abs(omega - last) < 0.01 * omega.imag:
            break
    del resolvent
    if omega.imag < search.least:
        return None
    shape = Shape.of(pencil.space.line, smooth[-1])
    return search.follow(Root(omega, parity, resolution, shape, np.zeros(0), y), resolution)


def _change(
    search: Search, first: Root, finer: Callable[[Resolution], Resolution], share: float
) -> Reference | None:
    """Of omega, from refining until two changes are small or a grid takes this share of the limit.

    Its error is the last change.
    """
    case, last, changes = search.lines.case, first, [0.05 * first.omega.imag]
    while max(changes[-2:]) > TOLERANCE * first.omega.imag:
        grid = finer(last.resolution)
        cost, size = (measure(case, grid, True) for measure in (operations, memory_bytes))
        if cost > share * MOST_OPERATIONS or size > MOST_BYTES or grid.speeds > MOST["speeds"]:
            break
        if (following := search.follow(last, grid)) is None:
            return None
        changes.append(abs(following.omega - last.omega))
        last = following
    return Reference(last.omega - first.omega, changes[-1])


def _finer_orbits(grid: Resolution) -> Resolution:
    return grid.finer("points")._replace(pitches=round(1.36 * grid.pitches))


def _refined(search: Search, root: Root) -> Reference | None:
    """What finer grids change is taken from the shortest line that has much the same mode."""
    start = root.resolution
    longer = search.follow(root, start._replace(turns=LONGER)) or root
    shorter = (search.follow(root, start._replace(turns=turns)) for turns in (3, 5, 9))
    alike = (one for one in shorter if one and root.is_like(one, 0.06 * root.omega.imag))
    first = next(alike, root)
    orbits = _change(search, first, _finer_orbits, 1.0)
    speeds = _change(search, first, lambda grid: grid.finer("speeds"), 0.5)
    if orbits is None or speeds is None:
        return None
    error = math.hypot(orbits.error, speeds.error, abs(longer.omega - root.omega))
    return Reference(longer.omega + orbits.omega + speeds.omega, error)


def fastest(case: GyrokineticCase) -> Reference | None:
    search = Search(Lines(case, 0.0), case.ky_min)
    resolution = COLLIDING if case.couples_orbits else COLLISIONLESS
    roots = [
        root for parity in search.lines.parities if (root := _dominant(search, parity, resolution))
    ]
    most = max((root.omega.imag for root in roots), default=0)
    modes = (_refined(search, root) for root in roots if root.omega.imag > 0.8 * most)
    return max(filter(None, modes), key=lambda mode: mode.omega.imag, default=None)

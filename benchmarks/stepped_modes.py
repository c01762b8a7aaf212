"""The fastest mode of a case by implicit time stepping, as a check of the eigenvalue solver.

It shares the solver's differences, but neither its search nor its refinement: it steps on a long
and fine grid, and then makes the cells, the speeds and the pitch angles finer all at once.
"""

from typing import NamedTuple

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.modes.line import Lines, Parity
from alfven.models.gyrokinetic.modes.resolution import Resolution, memory_bytes, operations
from alfven.models.gyrokinetic.modes.roots import Root
from alfven.models.gyrokinetic.modes.search import Search
from alfven.models.gyrokinetic.modes.shape import Shape
from alfven.models.gyrokinetic.modes.shifts import diamagnetic_frequencies

COLLIDING, COLLISIONLESS = Resolution(21, 24, 9, 12), Resolution(21, 24, 42, 20)
MOST_STEPS, WINDOW = 400, 20
TOLERANCE, MOST_OPERATIONS, MOST_BYTES = 0.005, 1.5e12, 5e9
FINER, LONGER = 1.35, 41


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


def _refined(search: Search, root: Root) -> Reference | None:
    """What finer grids change is taken from the shortest line that has much the same mode."""
    case, start = search.lines.case, root.resolution
    longer = search.follow(root, start._replace(turns=LONGER)) or root
    shorter = (search.follow(root, start._replace(turns=turns)) for turns in (3, 5, 9))
    alike = (one for one in shorter if one and root.is_like(one, 0.06 * root.omega.imag))
    first = last = next(alike, root)
    change = complex(0.05 * root.omega.imag)
    while abs(change) > TOLERANCE * root.omega.imag:
        turns, points, speeds, pitches, *_ = last.resolution
        finer = Resolution(
            turns, 2 * round(FINER * points / 2), round(FINER * speeds), round(FINER * pitches)
        )
        cost, size = (measure(case, finer, True) for measure in (operations, memory_bytes))
        if cost > MOST_OPERATIONS or size > MOST_BYTES:
            break
        if (following := search.follow(last, finer)) is None:
            return None
        change, last = following.omega - last.omega, following
    error = np.hypot(abs(change), abs(longer.omega - root.omega))
    return Reference(longer.omega + last.omega - first.omega, float(error))


def fastest(case: GyrokineticCase) -> Reference | None:
    search = Search(Lines(case, 0.0), case.ky_min)
    resolution = COLLIDING if case.couples_orbits else COLLISIONLESS
    roots = [
        root for parity in search.lines.parities if (root := _dominant(search, parity, resolution))
    ]
    most = max((root.omega.imag for root in roots), default=0)
    modes = (_refined(search, root) for root in roots if root.omega.imag > 0.8 * most)
    return max(filter(None, modes), key=lambda mode: mode.omega.imag, default=None)

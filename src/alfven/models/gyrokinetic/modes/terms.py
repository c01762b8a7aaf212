"""The collisionless terms of a plasma at rest. docs/gyrokinetic.md has the equation."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.modes.operator import Operator
from alfven.models.gyrokinetic.modes.phase_space import PhaseSpace, by_cell, by_station

SPEED_DAMPING = 5.0


def _drift_frequency(space: PhaseSpace) -> Floats:
    line = space.line.geometry
    curvature, grad_b = by_station(line.curvature_y), by_station(line.drift_y)
    drift = curvature * space.v_squared + grad_b * space.u**2 / 2
    return np.asarray(space.ky * space.t_over_e * drift)


def magnetic_drift(space: PhaseSpace, operator: Operator) -> None:
    operator.diagonal += _drift_frequency(space)


def speed_damping(space: PhaseSpace, operator: Operator) -> None:
    """Absorbs what the drift mixes into the grid's highest polynomials in the speed.

    Otherwise that comes back, and twice the speeds are needed. It costs nothing where the orbits
    are coupled anyway, and vanishes as the grid is refined.
    """
    if space.case.couples_orbits:
        rate = SPEED_DAMPING * abs(_drift_frequency(space)[..., :1, None]) / space.speed[0] ** 2
        slots = space.slots
        operator.couple(slots[..., None], slots[..., None, :], -1j * rate * space.speeds.highest)


def gradient_drive(space: PhaseSpace, operator: Operator) -> None:
    thermal = space.of_species("temperature_gradient") * (space.speed**2 / 2 - 1.5)
    operator.drive -= space.ky * space.t_over_e * (space.of_species("density_gradient") + thermal)


def streaming(space: PhaseSpace, operator: Operator) -> None:
    """At fixed lambda there is no mirror force, and an orbit turns where its cells end.

    The difference is antisymmetric, so it keeps the free energy.
    """
    link = -1j * space.linking(space.carried * by_cell(space.pitches.flux))
    operator.upper += link
    operator.lower += np.roll(link, 1, axis=0).conj()


def outflow(space: PhaseSpace, operator: Operator) -> None:
    """Nothing enters an open line, and what leaves it is lost."""
    line = space.line
    for end in () if line.closed else (-1,) if line.parity else (0, -1):
        leaving = space.carried[end] * space.pitches.leaving[end, :, None, None]
        operator.diagonal[end] -= 1j * leaving * space.inverse_root[end] ** 2

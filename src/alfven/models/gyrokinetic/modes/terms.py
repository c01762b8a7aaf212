"""The collisionless terms of a plasma at rest. docs/gyrokinetic.md has the equation."""

import numpy as np

from alfven.models.gyrokinetic.modes.operator import Operator
from alfven.models.gyrokinetic.modes.phase_space import PhaseSpace

SPEED_DAMPING = 5.0
CUTOFF_DAMPING = 0.8


def magnetic_drift(space: PhaseSpace, operator: Operator) -> None:
    operator.diagonal.real += space.drift_frequency


def speed_damping(space: PhaseSpace, operator: Operator) -> None:
    """Absorbs what the drift mixes into the grid's highest polynomials in the speed.

    Otherwise that comes back, and twice the speeds are needed. It costs nothing where the orbits
    are coupled anyway, and vanishes as the grid is refined.
    """
    if space.case.couples_orbits:
        rate = (
            SPEED_DAMPING
            * abs(space.drift_frequency[..., :1, None])
            / space.speed[:, :1, None] ** 2
        )
        rate *= ~space.is_wide[..., None]  # whose J0 itself lies in those polynomials
        slots = space.slots
        operator.couple(slots[..., None], slots[..., None, :], -1j * rate * space.speeds.highest)


def gradient_drive(space: PhaseSpace, operator: Operator) -> None:
    energy = space.speed**2 / 2  # about the grid's own mean, or else a long wave would be charged
    energy -= (space.speeds.weights * energy).sum(axis=1, keepdims=True)
    thermal = space.of_species("temperature_gradient") * energy
    operator.drive -= space.ky * space.t_over_e * (space.of_species("density_gradient") + thermal)


def streaming(space: PhaseSpace, operator: Operator) -> None:
    """At fixed lambda there is no mirror force, and an orbit turns where its cells end.

    The difference is antisymmetric, so it keeps the free energy.
    """
    operator.upper.imag -= space.crossing_rate
    operator.lower.imag += np.roll(space.crossing_rate, 1, axis=0)


def cutoff_damping(space: PhaseSpace, operator: Operator) -> None:
    """Absorbs the waves along an orbit that the drift makes too short for the cells.

    They would turn back, and ring. Only the odd part is damped, which leaves alone the local
    response to phi, and the rate falls as the fourth power of the cell size.
    """
    faces = np.flatnonzero(space.line.odd)
    cutoff = space.crossing_rate[faces] + space.crossing_rate[faces - 1]
    drift = abs(space.drift_frequency[faces])
    ratio = np.minimum(cutoff / np.maximum(drift, 1e-100), 1e10) ** 2
    operator.diagonal.imag[faces] -= CUTOFF_DAMPING * drift / (1 + ratio**2)


def outflow(space: PhaseSpace, operator: Operator) -> None:
    """Nothing enters an open line, and what leaves it is lost."""
    line = space.line
    for end in () if line.closed else (-1,) if line.parity else (0, -1):
        leaving = space.carried[end] * space.pitches.leaving[end, ..., None]
        operator.diagonal[end] -= 1j * leaving * space.inverse_root[end] ** 2

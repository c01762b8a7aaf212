"""The terms of a rotating plasma. docs/gyrokinetic-rotation.md has the equations."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.modes.operator import Operator
from alfven.models.gyrokinetic.modes.phase_space import PhaseSpace, by_cell, by_station


def coriolis_drift(space: PhaseSpace, operator: Operator) -> None:
    if omega := space.case.plasma.rotation[0]:
        axis = by_station(space.line.rotation.torus.axis[1])
        force = 2 * omega * space.mass / space.charge * space.thermal_speed
        link = space.times_v(space.ky * force * axis)
        operator.upper += link
        operator.lower += np.roll(link, 1, axis=0)


def parallel_flow_shear(space: PhaseSpace, operator: Operator) -> None:
    """Its drive is odd in v, so the fields of a station act on its two neighbours."""
    if gradient := space.case.plasma.rotation[1]:
        lever = by_station(space.line.rotation.torus.lever)
        link = space.times_v(space.ky * space.t_over_e * gradient * lever / space.thermal_speed)
        fields = space.slots.size + np.arange(2)[:, None, None, None]
        for offset, own in ((1, link), (-1, np.roll(link, 1, axis=0))):
            felt = np.roll(space.felt, -offset, axis=0)
            operator.couple(space.slots, fields, own[:, None] * felt, offset)


def centrifugal_drift(space: PhaseSpace, operator: Operator) -> None:
    if omega := space.case.plasma.centrifugal_frequency:
        rotation = space.line.rotation
        outwards = space.mass / space.charge * omega**2 * by_station(rotation.torus.radius)
        along_r = (by_station(rotation.dphi_dr) - outwards) * by_station(rotation.torus.sideways[1])
        operator.diagonal += space.ky * (along_r + by_station(rotation.dphi_dx))


def centrifugal_drive(space: PhaseSpace, operator: Operator) -> None:
    if space.case.plasma.centrifugal_frequency:
        operator.drive -= space.ky * space.t_over_e * space.by_species(space.line.rotation.drive)


def centrifugal_trapping(space: PhaseSpace, operator: Operator) -> None:
    """The potential energy U changes V and lambda along an orbit, which adds to d/dz

        dU/dz (2 lambda / V^2 d/dlambda - 1 / V d/dV)

    A face takes that from the mean of its two middles. They take the transpose, with the other
    sign, which keeps the free energy.
    """
    if not space.case.plasma.centrifugal_frequency:
        return
    slots, speed = space.slots, space.speed
    rise = space.by_species(space.line.potential_rise)
    force = space.carried * by_cell(space.pitches.flux) * rise * space.inverse_root / 2
    in_speed = -(force / speed)[..., None] * space.speeds.derivative
    parts = [(slots[..., None], slots[..., None, :], in_speed)]
    for side, slope in _differences(space).items():
        other = np.roll(slots, -side, axis=0)
        parts.append((slots, other, force * by_cell(2 * space.pitches.lambdas * slope) / speed**2))
    inverse_root = space.inverse_root.reshape(space.shape[0], -1)
    for rows, columns, values in parts:
        for offset in (1, -1):
            entries = -1j * values * np.roll(inverse_root, -offset, axis=0)[:, columns]
            if not space.line.closed:
                entries[-1 if offset > 0 else 0] = 0
            operator.couple(rows, columns, entries, offset)
            operator.couple(columns, rows, np.roll(entries, offset, axis=0).conj(), -offset)


def _differences(space: PhaseSpace) -> dict[int, Floats]:
    """The weights in d/dlambda of the bins on each side, among those that cross a face."""
    crossing, lambdas = space.pitches.flux > 0, space.pitches.lambdas
    above = crossing & np.pad(crossing[:, 1:], ((0, 0), (0, 1), (0, 0)))
    below = crossing & np.pad(crossing[:, :-1], ((0, 0), (1, 0), (0, 0)))
    span = above * (np.roll(lambdas, -1, 0) - lambdas) + below * (lambdas - np.roll(lambdas, 1, 0))
    inverse = np.divide(1, span, out=np.zeros_like(span), where=span > 0)
    return {1: above * inverse, 0: (1.0 * below - above) * inverse, -1: -inverse * below}

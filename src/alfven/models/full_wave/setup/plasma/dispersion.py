"""Waves in a cold electron fluid. X = wp^2 / w^2 and Y = |Omega| / w, as in Stix's book."""

import numpy as np

from alfven import constants
from alfven.array_types import Complexes, Floats

LIGHT, EPSILON0 = constants.c, constants.epsilon_0
IMPEDANCE = 1 / (LIGHT * EPSILON0)
GYRATION_PER_TESLA = constants.e / constants.m_e
SQUARED_FREQUENCY_PER_DENSITY = constants.e * GYRATION_PER_TESLA / EPSILON0
REST_ENERGY = constants.m_e * LIGHT**2 / constants.e
"""The electron's rest energy, in eV."""


def mass_factor(temperature: Floats) -> Floats:
    """The effective mass that moves the cut-offs of a warm plasma: sqrt(1 + 5 Te / m c^2)."""
    return np.asarray(np.sqrt(1 + 5 * temperature / REST_ENERGY))


def squared_index(mode: str, x: Floats, y: Floats, cosine: Floats | float = 0.0) -> Floats:
    """The Appleton-Hartree formula, at this cosine of the angle between k and B."""
    across = y**2 * (1 - np.square(cosine)) / 2
    root = np.sqrt(across**2 + (y * cosine * (1 - x)) ** 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        index = 1 - x * (1 - x) / (1 - x - across + (root if mode == "O" else -root))
    return np.asarray(np.nan_to_num(index, nan=0.0, posinf=1e6, neginf=-1e6))


def polarisation(mode: str, y: Floats, frame: Floats) -> Complexes:
    """E of a pure mode in a thin plasma, for the vector Y and a frame with k along its first row.

    There E = (1 - i Y x) J across k. The O-mode has the larger eigenvalue, and without a field it
    lies along the frame's last row. The largest component is real and positive.
    """
    along, across = frame[0], frame[1:]
    if not y.any():
        return np.asarray(across[int(mode == "O")], complex)
    stiff = across @ np.cross(along, y)
    turn = across @ np.cross(along, across).T
    matrix = -1j * (y @ along) * turn - np.outer(stiff, stiff)
    vector = np.linalg.eigh(matrix)[1][:, int(mode == "O")]
    largest = vector[np.argmax(np.abs(vector) * [1 + 1e-9, 1])]
    return np.asarray(vector * abs(largest) / largest @ across)

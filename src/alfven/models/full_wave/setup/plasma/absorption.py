"""Electron-cyclotron absorption across B: the O-mode at harmonic 1, and the X-mode at harmonic 2.

The theory is weakly relativistic, with mu = m c^2 / Te, z = mu (1 - h Y) and q = X / Y^2.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from alfven.array_types import Complexes, Flags, Floats
from alfven.models.full_wave.setup.plasma.dispersion import REST_ENERGY, squared_index

HARMONICS = {"O": 1, "X": 2}
DEEPEST = 25.0
"""Beyond this -z, Im F is below 1e-7 of its peak and counts as 0."""
THIN, POINTS = 0.2, 64
"""A cell across which z changes by more than the first is averaged over so many points."""


def _detuning(mode: str, y: Floats, temperature: Floats) -> Floats:
    return np.asarray(REST_ENERGY * (1 - HARMONICS[mode] * y) / np.maximum(temperature, 1e-30))


def dnestrovskii(z: Floats) -> Complexes:
    """Dnestrovskii's F of index 7/2; far from 0 by its series, as the closed form cancels."""
    from scipy.special import wofz

    near = np.clip(z, -200, 200)
    root = np.sqrt(near.astype(complex))
    closed = 0.75 - near / 2 + near**2 * (1 - np.sqrt(np.pi) * root * wofz(1j * root))
    far = np.where(z == near, 1, z)
    series = (1 - 3.5 / far + 15.75 / far**2) / far
    return np.asarray(np.where(z == near, 8 / 15 * closed, series))


def in_layer(mode: str, y: Floats, temperature: Floats, spread: Floats | float = 0.0) -> Flags:
    """Whether any of a cell absorbs. `spread` is the relative change of Y across it."""
    low, high = (_detuning(mode, y * (1 + side * spread), temperature) for side in (0.5, -0.5))
    return (low < 0) & (high > -DEEPEST)


def cell_mean(
    mode: str,
    function: Callable[..., Any],
    x: Floats,
    y: Floats,
    temperature: Floats,
    spread: Floats,
    *more: Floats,
) -> Any:
    """The cell's mean of function(X, Y, z, *more), since a cool layer is thinner than a cell."""
    z, across = _detuning(mode, y, temperature), _detuning(mode, 0 * y, temperature) * spread
    values, thin = function(x, y, z, *more), (across > THIN) & (abs(z) < DEEPEST + across)
    offsets = (np.arange(POINTS)[:, None] + 0.5) / POINTS - 0.5
    within = z[thin] + offsets * across[thin]
    values[thin] = function(x[thin], y[thin], within, *(one[thin] for one in more)).mean(axis=0)
    return values


def o1_loss(x: Floats, _y: Floats, z: Floats) -> Floats:
    """The imaginary part that P gains. The real part changes the optical depth by under 1%."""
    depth = np.where(z > -DEEPEST, np.maximum(-z, 0), 0)
    shape = 8 * np.sqrt(np.pi) / 15 * depth**2.5 * np.exp(-depth)
    return np.asarray(x / 2 * np.maximum(1 - x, 0) * shape)


def thin_layer_depth(mode: str, x: float, temperature: float, k_length: float) -> float:
    """The optical depth, from X at the resonance and k0 times the field's scale length."""
    y = 1 / HARMONICS[mode]
    q, index = x / y**2, np.sqrt(squared_index(mode, np.array(x), np.array(y)).clip(0))
    factor = 1 if mode == "O" else (1 + q / (6 - 2 * q)) ** 2
    return float(np.pi / 2 * q * index * factor * k_length * temperature / REST_ENERGY)


def x2_squared_index(x: Floats, y: Floats, z: Floats, mass: Floats) -> Complexes:
    """N^2 (R + L - p N^2) = 2 L (R - p N^2), with p = q F: the root that is cold at p = 0.

    X and Y are those of the rest mass, since F holds the shift of the resonance. R and L have
    the effective `mass`, which shifts the cut-off.
    """
    right, left, p = 1 - x / (mass - y), 1 - x / (mass + y), x / y**2 * dnestrovskii(z)
    middle = right + left + 2 * left * p
    root = np.sqrt(1 - 8 * p * right * left / middle**2 + 0j)
    return np.asarray(4 * right * left / (middle * (1 + root)))


def warm_index(mode: str, x: Floats, y: Floats, temperature: Floats, mass: Floats) -> Complexes:
    """The complex N with all of F, as a ray would see it."""
    z = _detuning(mode, y, temperature)
    if mode == "X":
        return np.sqrt(x2_squared_index(x, y, z, mass))
    return np.asarray(np.sqrt((1 - x) / (1 + x * dnestrovskii(z) / 2)))

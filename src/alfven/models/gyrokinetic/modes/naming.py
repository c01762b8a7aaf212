"""What kind of mode a mode is, from its direction, parity and fluxes; and its branch across ky."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.modes.line import Line, Lines
from alfven.models.gyrokinetic.modes.shape import Shape
from alfven.models.gyrokinetic.setup.responses import larmor_radius

IDEAL = 0.5
"""A ballooning mode has more than this of its parallel electric field cancelled by induction, and
of its heat carried by dB, together."""
SLOW, NEARLY_IDEAL, LITTLE_COMPRESSION = 0.4, 0.75, 0.1
"""Below these shares of the diamagnetic frequency, of that cancellation and of the heat by dB, it
is an ITG mode that beta is stabilising."""
NEARLY_PURE_GROWTH = 0.5
"""In the electron direction, a ballooning mode's frequency is below this of its growth rate."""
ELECTRON_SCALE = 2.0
"""The ky rho_i above which the ions hardly respond."""
FAST = 5.0
"""The temperature, over the main ions', above which ions are fast."""
LEAST_LIKENESS = 0.35
MOST_ELECTRON_HEAT = 3.0
"""Over the ions' heat flux, in an ITG mode."""


def inductive_share(line: Line, shape: Shape, omega: complex) -> float:
    """1 in ideal MHD, and 0 in an electrostatic mode. The tails of the mode do not count."""
    phi, apar, _ = shape.at(line.z)
    slope = np.gradient(phi, line.z) / (line.geometry.b * line.geometry.jacobian)
    weighted = slope * abs(phi) ** 2 * line.volume
    return float(np.vdot(weighted, 1j * omega * apar).real / (np.vdot(weighted, slope).real or 1))


def kind_of(
    lines: Lines, ky: float, omega: complex, parity: str, heat: Floats, inductive: float
) -> str:
    """`heat` is the flux as [species][field]."""
    case, traps = lines.case, lines.trapped_share > 0
    species, by_species = case.species, heat.sum(axis=1)
    electrons = np.array([one.charge < 0 for one in species])
    steep = np.array([one.temperature_gradient > 0 for one in species])
    flutter = heat[electrons, 1].sum() > by_species.sum() / 2 > 0
    if flutter and omega.real > 0 and parity != "ballooning":
        return "microtearing"
    main = case.main_species
    fast = np.array(
        [one.charge > 0 and one.temperature > FAST * main.temperature for one in species]
    )
    if by_species[fast].sum() > abs(by_species[~fast].sum()):
        return "fast-ion"
    if by_species.sum() <= 0:  # Then another gradient drives it.
        return "other"
    compressional = heat[:, 2].sum() / by_species.sum() * (omega.real < 0)
    diamagnetic = ky * main.temperature * (main.density_gradient + main.temperature_gradient)
    is_slow = abs(omega.real * main.charge) < SLOW * abs(diamagnetic)
    is_itg = is_slow and inductive < NEARLY_IDEAL and compressional < LITTLE_COMPRESSION
    is_drift_wave = is_itg or omega.real > NEARLY_PURE_GROWTH * omega.imag
    if inductive + max(compressional, 0) > IDEAL and not is_drift_wave:
        return "KBM"
    ion_heat, electron_heat = by_species[~electrons].sum(), by_species[electrons].sum()
    if case.adiabatic == "electrons":
        return "ITG" if steep.any() else "other"
    # Trapped electrons may carry most of the heat of a short wave that the ions drive.
    is_peaked = main.temperature_gradient > max(main.density_gradient, 0)
    least_ion_heat = electron_heat / (MOST_ELECTRON_HEAT if is_peaked else 1)
    if ion_heat > least_ion_heat and omega.real < 0 and steep[~electrons].any():
        return "ITG"
    electron = max(species, key=lambda one: (one.charge < 0, one.density))
    short = ky * larmor_radius(main, np.ones(())) > ELECTRON_SCALE
    if (short or case.adiabatic or not traps) and electron.temperature_gradient > max(
        electron.density_gradient, 0
    ):
        return "ETG" if omega.real > 0 else "other"
    driven = electron.temperature_gradient > 0 or electron.density_gradient > 0
    return "TEM" if driven and traps else "other"


def branches(spectrum: Sequence[Sequence[tuple[complex, Shape] | None]]) -> list[list[int]]:
    """A number for each mode of each ky, that it shares with the like one of the ky before.

    A mode is its omega / ky and its shape, or None where none grows. That has the number 0.
    """
    numbers: list[list[int]] = []
    count = 0
    for index, modes in enumerate(spectrum):
        before = spectrum[index - 1] if index else ()
        pairs = [
            (_likeness(new, old), place, numbers[-1][other])
            for place, new in enumerate(modes)
            for other, old in enumerate(before)
            if new and old
        ]
        own = [0] * len(modes)
        for likeness, place, number in sorted(pairs, reverse=True):
            if likeness > LEAST_LIKENESS and not own[place] and number not in own:
                own[place] = number
        for place, mode in enumerate(modes):
            if mode and not own[place]:
                own[place] = count = count + 1
        numbers.append(own)
    return numbers


def _likeness(one: tuple[complex, Shape], other: tuple[complex, Shape]) -> float:
    distance = abs(one[0] - other[0]) / (abs(one[0]) + abs(other[0]))
    return one[1].overlap(other[1]) * (1 - distance) ** 2

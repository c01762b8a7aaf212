"""The growing modes of one grid: all of them roughly, or the one near a guess."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.gyrokinetic.modes.krylov import Ritz, Subspace
from alfven.models.gyrokinetic.modes.line import Parity
from alfven.models.gyrokinetic.modes.pencil import Pencil
from alfven.models.gyrokinetic.modes.resolution import Resolution
from alfven.models.gyrokinetic.modes.shape import Shape
from alfven.models.gyrokinetic.modes.shifts import shifts
from alfven.models.gyrokinetic.modes.weights import weights

STEPS_AT_A_SHIFT = 7
FOLLOWING_STEPS = (3, 3, 4, 6, 8)
LEAST_STEPS = 24
ATTEMPTS = 3
MOST_GUESSES = 16
FARTHEST = 1000
SAME_SHAPE = 0.9
"""The least overlap of the potentials of one mode on two grids."""
RESIDUAL, CROWDED_RESIDUAL = 1e-3, 0.05
"""Over the growth rate. The second does for a mode among many others."""


class Root(NamedTuple):
    """A mode on one grid."""

    omega: complex
    parity: Parity
    resolution: Resolution
    shape: Shape
    weights: Floats
    y: Complexes

    def without_distribution(self) -> Root:
        return self._replace(y=np.zeros(0, complex))

    def is_like(self, other: Root, distance: float = 0.0) -> bool:
        near = abs(self.omega - other.omega) < max(0.05 * self.omega.imag, distance)
        return near and self.parity == other.parity and self.shape.overlap(other.shape) > SAME_SHAPE


class Guess(NamedTuple):
    """A mode that may not have converged, or may not be there at all."""

    root: Root
    converged: bool


def _root(subspace: Subspace, ritz: Ritz, whole: bool = True) -> Root:
    """Unless it is `whole`, it has neither weights nor a distribution."""
    space = subspace.pencil.space
    if whole:
        y = subspace.distribution(ritz)
        fields = subspace.pencil.fields(y)  # to the last digit, so that the fluxes are ambipolar
        fluxes = weights(space, y, fields)
    else:
        y, fields, fluxes = np.zeros(0, complex), subspace.fields(ritz), np.zeros(0)
    shape = Shape.of(space.line, fields)
    return Root(ritz.omega, space.line.parity, space.resolution, shape, fluxes, y)


def converge(pencil: Pencil, guess: complex, fields: Complexes, least: float) -> Root | None:
    """The mode near the guess that has the largest share in what these fields drive."""
    subspace = Subspace(pencil, guess + 0.05j * guess.imag, fields, guess)
    for attempt in range(1, ATTEMPTS + 1):
        for steps in FOLLOWING_STEPS:
            subspace.extend(steps)
            growing = [one for one in subspace.ritz() if one.omega.imag > least]
            best = max(growing, key=lambda one: abs(one.coefficients[0]), default=None)
            if best and best.residual < RESIDUAL * best.omega.imag:
                return _root(subspace, best)
        if best is None:
            break
        if attempt < ATTEMPTS:
            subspace.restart(best.omega + 0.05j * best.omega.imag, best)
        elif best.residual < CROWDED_RESIDUAL * best.omega.imag:
            return _root(subspace, best)
    return None


def guesses(pencil: Pencil, least: float, sides: Sequence[int]) -> Iterator[Guess]:
    space = pencil.space
    first, *others = shifts(space.case, space.ky, least, sides)
    # Smooth near the middle, where most modes lie, and with some of every other shape.
    z = space.line.z - space.line.middle
    noise = np.random.default_rng(0).normal(size=(len(z), 4)).view(complex)
    fields = 0.3 * noise + ((1 + 1j * z) * np.exp(-(z**2) / 8))[:, None]
    fields[space.line.odd] *= 0.1
    steps = max(STEPS_AT_A_SHIFT, LEAST_STEPS * len(sides) // 2 // (len(others) + 1))
    subspace = Subspace(pencil, first, fields, first)
    subspace.extend(steps)
    for shift in others:
        subspace.move_to(shift)
        subspace.extend(steps)
    # Rounding leaves some values far beyond all shifts.
    near = (one for one in subspace.ritz() if abs(one.omega) < FARTHEST * abs(first))
    for one in sorted(near, key=lambda one: -one.omega.imag)[:MOST_GUESSES]:
        if one.omega.imag > least:
            converged = one.residual < RESIDUAL * one.omega.imag
            yield Guess(_root(subspace, one, converged), converged)

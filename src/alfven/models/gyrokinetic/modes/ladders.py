"""A mode's eigenvalue and its errors, from grids that are each finer in one resolution.

Each resolution has a ladder of grids that are finer than a common base in it alone, and the changes
along the ladders add up. So no grid need be fine in everything, which would cost a hundred times as
much. The cells, speeds and pitch angles all sample the same resonances, so two of their ladders may
each remove the same error. The length is nearly independent of them.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.modes.resolution import Resolution
from alfven.models.gyrokinetic.modes.roots import Root
from alfven.models.gyrokinetic.modes.search import Search

LEAST_SCALE = 0.1
"""The error of a growth rate is relative to at least this share of the complex frequency."""
OVERLAP_OF_LENGTH = 0.25
"""The share of the smaller change by which that with the length and another fail to add up."""
LENGTH_REMAINDER, FIRST_LENGTH_REMAINDER = 1.6, 2.2
"""What is left beyond that ladder, over its last change and over its only one. The tails of a mode
converge slowly."""
LENGTH_RUNG = 1.67
"""About the ratio of one length to the next."""
DAMPED_SPEEDS, WIDE_SPEEDS = 0.6, 2.0
"""The same for speeds on which `speed_damping` acts, and for the few that main ions with wide
orbits have without it. For the rest it is 1."""
SLOWEST_RATIO = 2 / 3
"""Of two changes along a ladder: that of first order."""
CHANCE = 0.45
"""A change counts as at least this share of the one before, and twice that of its own modulus."""
COVERAGE_FACTOR = 1.25
"""Makes the errors hold in over 95% of the cases of benchmarks/random_modes.py."""
LEAST_ERROR = 0.4
"""In tolerances. One change on each ladder cannot show less."""
UNTESTED = 0.2
"""The relative error that a resolution is taken to leave before it has been refined."""


def parts(omega: complex) -> Floats:
    return np.array([omega.imag, omega.real])


def allowed_errors(omega: complex, tolerance: float) -> Floats:
    """Of the growth rate and the frequency. A marginal mode need only be shown to be so."""
    whole = tolerance * abs(omega)
    return np.array([max(tolerance * omega.imag, LEAST_SCALE * whole, whole - omega.imag), whole])


class Ladders:
    def __init__(self, search: Search, root: Root, tolerance: float) -> None:
        self._search, self._tolerance = search, tolerance
        self.base, self.ladders = root, {axis: [root] for axis in search.axes}
        self._changes: dict[str, list[complex]] = {axis: [] for axis in search.axes}
        """From each grid to the next, also those below the base."""

    def total(self, name: str, base: Root | None = None, but: Collection[str] = ()) -> Any:
        """An entry of the base, or of another root, with the changes along the ladders."""
        ladders = [ladder for axis, ladder in self.ladders.items() if axis not in but]
        changes = (getattr(ladder[-1], name) - getattr(ladder[0], name) for ladder in ladders)
        return getattr(base or self.base, name) + sum(changes)

    @property
    def omega(self) -> complex:
        return complex(self.total("omega"))

    @property
    def finest(self) -> Resolution:
        ends = {axis: getattr(ladder[-1].resolution, axis) for axis, ladder in self.ladders.items()}
        return self.base.resolution._replace(**ends)

    def _remainder(self, axis: str) -> Floats:
        if not (changes := self._changes[axis]):
            return np.array([UNTESTED * self.base.omega.imag, UNTESTED * abs(self.base.omega)])
        size = np.maximum(abs(parts(changes[-1])), 2 * CHANCE * abs(changes[-1]))
        factor = self._least_factor(axis)
        if len(changes) > 1:
            size = np.maximum(size, CHANCE * abs(parts(changes[-2])))
            # The sum of a geometric series, if the changes shrink slowly and in one direction.
            ratio = min((changes[-1] / (changes[-2] or 1)).real, SLOWEST_RATIO)
            factor = max(factor, ratio / (1 - ratio))
        return np.asarray(factor * size)

    def _least_factor(self, axis: str) -> float:
        """What is left beyond a ladder, over its last change."""
        search = self._search
        if axis == "turns":
            is_first = len(self._changes[axis]) == 1 and search.has_tails
            return max(FIRST_LENGTH_REMAINDER if is_first else LENGTH_REMAINDER, self._tails())
        if not (axis.endswith("speeds") and search.lines.case.couples_orbits):
            return 1.0
        return WIDE_SPEEDS if axis == "speeds" and search.has_wide_orbits else DAMPED_SPEEDS

    def _tails(self) -> float:
        """Within the electrons' reach, each rung of the length may add as much as the last."""
        changes, turns = self._changes["turns"], self.finest.turns
        reach = max(self._search.electron_reach(self.omega), turns)
        rungs = math.log(reach / turns, LENGTH_RUNG) + 1
        ratio = min(abs(changes[-1] / (changes[-2] or 1)), 1) if len(changes) > 1 else 1
        return rungs if ratio == 1 else ratio * (1 - ratio**rungs) / (1 - ratio)

    def _whole_change(self, axis: str) -> Floats:
        return abs(parts(self.ladders[axis][-1].omega - self.ladders[axis][0].omega))

    @property
    def _overlap(self) -> Floats:
        """Several ladders may each remove the same error of the base: all but the largest."""
        overlaps = []
        for kind in ("", "other_"):  # Only the cells are common to the species.
            axes = [
                axis
                for axis in ("points", f"{kind}speeds", f"{kind}pitches")
                if axis in self.ladders
            ]
            overlaps += list(np.sort(list(map(self._whole_change, axes)), axis=0)[:-1])
        return np.asarray(np.linalg.norm(overlaps, axis=0))

    @property
    def _overlap_of_length(self) -> Floats:
        """That ladder is not renewed whenever the base moves, as it is the longest."""
        if "turns" not in self.ladders:
            return np.zeros(2)
        first, last = self.ladders["turns"][0].omega, self.ladders["turns"][-1].omega
        distance = abs(self.total("omega", but=["turns"]) - first)
        return np.full(2, OVERLAP_OF_LENGTH * min(abs(last - first), distance))

    @property
    def _across(self) -> list[str]:
        return [axis for axis in self.ladders if axis != "turns"]

    @property
    def errors(self) -> Floats:
        """Of the growth rate and the frequency."""
        least = LEAST_ERROR * self._tolerance * np.array([self.omega.imag, abs(self.omega)])
        terms = [*map(self._remainder, self.ladders), self._overlap, self._overlap_of_length]
        return np.asarray(np.hypot(COVERAGE_FACTOR * np.linalg.norm(terms, axis=0), least))

    @property
    def at_most(self) -> float:
        """The largest growth rate that is still likely."""
        return self.omega.imag + 2 * float(self.errors[0])

    def share(self, errors: Floats) -> float:
        """Of the errors that the tolerance allows."""
        return float((errors / allowed_errors(self.omega, self._tolerance)).max())

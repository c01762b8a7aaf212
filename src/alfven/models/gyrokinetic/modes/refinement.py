"""A mode to a given accuracy, by refining one resolution at a time.

Each resolution has a ladder of grids that are finer than a common base in it alone. The changes
along the ladders add up while they are small, or while only one is not. Otherwise the base moves
up a ladder. So a grid is seldom fine in everything, which would cost a hundred times as much.

The cells, speeds and pitch angles all sample the same resonances, so two of their ladders may each
remove the same error. The length is nearly independent of them.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.modes.resolution import Resolution
from alfven.models.gyrokinetic.modes.roots import SAME_SHAPE, Root
from alfven.models.gyrokinetic.modes.search import Search

LEAST_SCALE = 0.1
"""The error of a growth rate is relative to at least this share of the complex frequency."""
LARGE_CHANGE, LARGE_CHANGE_WITH_LENGTH = 0.06, 0.12
"""A relative change along a ladder that moves the base at once."""
OVERLAP_OF_LENGTH = 0.25
"""The share of the smaller change by which that with the length and another fail to add up."""
REMAINDER = {"turns": 1.6, "points": 1.0, "speeds": 1.0, "pitches": 1.0}
"""What is left beyond a ladder, over its last change. The tails of a mode converge slowly."""
DAMPED_SPEEDS = 0.6
"""The same where `speed_damping` acts."""
SLOWEST_RATIO = 2 / 3
"""Of two changes along a ladder: that of first order."""
CHANCE = 0.45
"""A change counts as at least this share of the one before, and twice that of its own modulus."""
LEAST_ERROR = 0.25
"""In tolerances. One change on each ladder cannot show less."""
UNTESTED = 0.2
"""The relative error that a resolution is taken to leave before it has been refined."""
NEGLIGIBLE = 0.1
"""A ladder whose change is below this share of the tolerance outlasts a move of the base."""


def parts(omega: complex) -> Floats:
    return np.array([omega.imag, omega.real])


def allowed_errors(omega: complex, tolerance: float) -> Floats:
    """Of the growth rate and the frequency. A marginal mode need only be shown to be so."""
    whole = tolerance * abs(omega)
    return np.array([max(tolerance * omega.imag, LEAST_SCALE * whole, whole - omega.imag), whole])


class Refinement:
    def __init__(self, search: Search, root: Root, tolerance: float) -> None:
        self._search, self._tolerance = search, tolerance
        self.finished = self.lost = False
        """A mode is lost if it does not grow on some grid, or is the twin of another."""
        self._roots = [root.without_distribution()]
        self.base, self.ladders = root, {axis: [root] for axis in search.axes}
        self._changes: dict[str, list[complex]] = {axis: [] for axis in search.axes}
        """From each grid to the next, also those below the base."""
        self._due = list(search.axes)
        """The ladders that are to start, or to start again from a new base."""

    def has(self, root: Root) -> bool:
        """Whether this mode has been that root, on the same grid."""
        return any(root.is_like(one) for one in self._roots if one.resolution == root.resolution)

    def resembles(self, root: Root) -> bool:
        """Whether a root has this mode's shape, and lies where its grids have taken it."""
        if self.lost:
            return self.has(root)
        spread = max(abs(one.omega - self._roots[-1].omega) for one in self._roots)
        others = (one for one in self._roots if one.resolution != root.resolution)
        return self.has(root) or any(root.is_like(one, spread / 2) for one in others)

    def is_twin(self, other: Refinement) -> bool:
        """Whether neither their errors nor their shapes can tell the two apart."""
        if not (self.is_tested and other.is_tested and self.base.parity == other.base.parity):
            return False
        near = all(abs(parts(self.omega - other.omega)) < self.errors + other.errors)
        return near and self.base.shape.overlap(other.base.shape) > SAME_SHAPE

    def lose(self) -> None:
        self.finished = self.lost = True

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
        if len(changes) > 1:
            size = np.maximum(size, CHANCE * abs(parts(changes[-2])))
            # The sum of a geometric series, if the changes shrink slowly and in one direction.
            ratio = min((changes[-1] / (changes[-2] or 1)).real, SLOWEST_RATIO)
            size *= max(ratio / (1 - ratio) / REMAINDER[axis], 1)
        damped = axis == "speeds" and self._search.lines.case.couples_orbits
        return np.asarray((DAMPED_SPEEDS if damped else REMAINDER[axis]) * size)

    def _whole_change(self, axis: str) -> Floats:
        return abs(parts(self.ladders[axis][-1].omega - self.ladders[axis][0].omega))

    @property
    def _overlap(self) -> Floats:
        """Several ladders may each remove the same error of the base: all but the largest."""
        sizes = np.sort([self._whole_change(axis) for axis in self._across], axis=0)
        return np.asarray(np.linalg.norm(sizes[:-1], axis=0))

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
        terms = [*map(self._remainder, self.ladders), self._overlap, self._overlap_of_length, least]
        return np.asarray(np.linalg.norm(terms, axis=0))

    @property
    def at_most(self) -> float:
        """The largest growth rate that is still likely."""
        return self.omega.imag + 2 * float(self.errors[0])

    def share(self, errors: Floats) -> float:
        """Of the errors that the tolerance allows."""
        return float((errors / allowed_errors(self.omega, self._tolerance)).max())

    @property
    def is_tested(self) -> bool:
        return all(self._changes.values()) or not self._due

    def _affords(self, resolution: Resolution) -> bool:
        return self._search.affords(resolution, self.omega.imag)

    def climb(self) -> Root | None:
        """Solves on one more grid. The mode is finished once that is needless or too costly."""
        while self._due:
            axis = self._due.pop(0)
            finer = self.base.resolution.finer(axis)
            if self._affords(finer) if self._changes[axis] else self._search.fits(finer):
                if len(self.ladders[axis]) > 1:
                    self._changes[axis] = []
                self.ladders[axis] = [self.base]
                return self._extend(axis)
        if self.share(self.errors) > 1:
            shares = {axis: self.share(self._remainder(axis)) for axis in self.ladders}
            overlaps = self.share(self._overlap), self.share(self._overlap_of_length)
            if overlaps[1] > max(overlaps[0], *shares.values()) and self._can_renew_length():
                return self._renew_length()
            if max(overlaps) > max(shares.values()) and self._shorten_a_ladder():
                return None
            finer = {axis: own[-1].resolution.finer(axis) for axis, own in self.ladders.items()}
            worth = {axis: shares[axis] ** 2 / self._search.cost(finer[axis]) for axis in shares}
            for axis in sorted(worth, key=lambda axis: -worth[axis]):
                if shares[axis] >= max(shares.values()) / 2 and self._affords(finer[axis]):
                    return self._extend(axis)
        self.finished = True
        return None

    @property
    def _longest(self) -> Resolution:
        return self.base.resolution._replace(turns=self.finest.turns)

    def _can_renew_length(self) -> bool:
        return self.ladders["turns"][0] is not self.base and self._affords(self._longest)

    def _renew_length(self) -> Root | None:
        """From the base to the longest line in one step."""
        last = self.ladders["turns"][-1]
        guess = last._replace(omega=self.total("omega", but=self._across))
        if root := self._follow(guess, self._longest):
            self.ladders["turns"] = [self.base, root]
        return root

    def _follow(self, guess: Root, resolution: Resolution) -> Root | None:
        if root := self._search.follow(guess, resolution):
            self._roots.append(root.without_distribution())
        else:
            self.lose()
        return root

    def _shorten_a_ladder(self) -> bool:
        """Moves the base up the ladder with the largest change, if finer grids are affordable."""
        own = [axis for axis in self._across if self.ladders[axis][0] is self.base]
        if not own:
            return False
        axis = max(own, key=lambda axis: self.share(self._whole_change(axis)))
        ladder = self.ladders[axis]
        rung = max(len(ladder) - 2, 1)
        if len(ladder) == 1 or not self._affords(ladder[rung].resolution.finer("points")):
            return False
        self._move_base(axis, rung)
        return True

    def _extend(self, axis: str) -> Root | None:
        ladder = self.ladders[axis]
        if not (root := self._follow(ladder[-1], ladder[-1].resolution.finer(axis))):
            return None
        self._changes[axis].append(root.omega - ladder[-1].omega)
        ladder.append(root)
        allowed = allowed_errors(
            root.omega, LARGE_CHANGE_WITH_LENGTH if axis == "turns" else LARGE_CHANGE
        )
        near = [bool((abs(parts(one.omega - root.omega)) <= allowed).all()) for one in ladder]
        least = getattr(self._search.coarsest_base, axis)
        near[0] &= getattr(ladder[0].resolution, axis) >= least
        if not near[0]:
            # One that began at an earlier base matters after all, and starts again.
            is_own = ladder[0] is self.base
            if is_own:
                self._move_base(axis, near.index(True))
            if len(ladder) == 1 or not is_own:
                # The length goes on at once. The others' noise may be why any other has changed.
                self._due.insert(0 if axis == "turns" else len(self._due), axis)
        return root

    def _move_base(self, axis: str, rung: int) -> None:
        del self.ladders[axis][:rung]
        self.base = self.ladders[axis][0]
        for ladder in self.ladders.values():
            if len(ladder) == 1:
                ladder[0] = self.base
        stale = (one for one in self._across if self.share(self._whole_change(one)) > NEGLIGIBLE)
        self._due = [other for other in dict.fromkeys([*self._due, *stale]) if other != axis]

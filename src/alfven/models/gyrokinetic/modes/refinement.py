"""A mode to a given accuracy: which of its ladders to climb, and when to move their base.

The changes along the ladders add up only while they are small, or while only one is not.
"""

from __future__ import annotations

from alfven.models.gyrokinetic.modes.ladders import Ladders, allowed_errors, parts
from alfven.models.gyrokinetic.modes.resolution import Resolution
from alfven.models.gyrokinetic.modes.roots import SAME_SHAPE, Root
from alfven.models.gyrokinetic.modes.search import Search

LARGE_CHANGE, LARGE_CHANGE_WITH_LENGTH = 0.06, 0.12
"""A relative change along a ladder that moves the base at once."""
NEGLIGIBLE = 0.1
"""A ladder whose change is below this share of the tolerance outlasts a move of the base."""


class Refinement(Ladders):
    def __init__(self, search: Search, root: Root, tolerance: float) -> None:
        super().__init__(search, root, tolerance)
        self.finished = self.lost = False
        """A mode is lost if it does not grow on some grid, or is the twin of another."""
        self.start, self._crossed = root.omega, False
        self._roots = [root.without_distribution()]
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

    @property
    def is_tested(self) -> bool:
        return all(self._changes.values()) or not self._due

    def _affords(self, resolution: Resolution) -> bool:
        return self._search.affords(resolution, self.omega.imag)

    def climb(self) -> Root | None:
        """Solves on one more grid. The mode is finished once that is needless or too costly."""
        while self._due:
            axis = self._due.pop(0)
            grid = self.base.resolution.finer(axis)
            if self._affords(grid) if self._changes[axis] else self._search.fits(grid):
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
            # A ladder that is at its end may be less noisy from a finer base.
            if self._shorten_a_ladder():
                return None
        elif self._cross_cells_and_pitches():
            return None
        self.finished = True
        return None

    def _cross_cells_and_pitches(self) -> bool:
        """Starts the cells again at the finest pitches, once, where those cost little.

        The layer between trapped and passing particles needs both, so each alone can seem done.
        """
        ladder = self.ladders["pitches"]
        if self._crossed or self._search.lines.case.couples_orbits or len(ladder) == 1:
            return False
        self._crossed = True
        if ladder[0] is not self.base or not self._affords(ladder[-1].resolution.finer("points")):
            return False
        self._move_base("pitches", len(ladder) - 1)
        return True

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

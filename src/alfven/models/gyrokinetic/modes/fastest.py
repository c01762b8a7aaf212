"""The fastest modes of one ky: on which grids to look for them, and which to refine.

The next grid always goes to the mode that could still turn out to grow fastest.
"""

from __future__ import annotations

from alfven.models.gyrokinetic.modes.refinement import Refinement
from alfven.models.gyrokinetic.modes.resolution import Resolution
from alfven.models.gyrokinetic.modes.search import Search

CONTENDER = 0.55
"""A new mode is taken up if it has this share of the growth rate that it must beat."""
LONG_LINES = (15, 9, 5)
"""Modes that passing electrons carry far are sought on the most of these turns that fit."""
WEAK, WEAK_BESIDE_DRIVE = 0.15, 0.04
"""A mode that grows by less than these shares of its own or the diamagnetic frequency is erratic
on the first grid."""
LARGE_SHIFT = 0.2
"""A relative change of the fastest growth rate from the grid on which it was found."""


class Fastest:
    def __init__(self, search: Search, count: int, tolerance: float) -> None:
        self._search, self._count, self._tolerance = search, count, tolerance
        self._modes: list[Refinement] = []
        if not search.drive:
            return
        first = search.first
        self._look(first, 5)
        self._look_far()
        if not self._is_weak():
            self._settle()
        if self._is_weak() or self._is_erratic():
            finer = first.finer("points", *first.velocity_axes)
            if self._is_erratic():
                finer = finer._replace(
                    points=max(finer.points, self.found[-1].base.resolution.points)
                )
            self._look(finer, 3)
            self._settle()
            # A weak mode may grow on one coarse grid and not on the next.
            if not self.found and self._modes:
                self._look(finer.finer("points", *finer.velocity_axes), 1)
        self._settle()

    def _look_far(self) -> None:
        first, is_weak = self._search.first, self._is_weak()
        grid = first if self.found else first.finer("points")
        for turns in LONG_LINES if self._search.has_tails else ():
            if turns > first.turns and self._search.fits(longer := grid._replace(turns=turns)):
                self._look(longer, 2, for_electrons=not (is_weak or self._is_hollow))
                return

    def _is_erratic(self) -> bool:
        """Whether there are rivals, which the first grid may have put in a wrong order."""
        if len(self._modes) <= self._count or not self.found:
            return False
        first, last = (mode.start.imag for mode in self._modes), self.found[0].omega.imag
        return (
            max(first) > (1 + LARGE_SHIFT) * last
            or self.found[0].start.imag < (1 - LARGE_SHIFT) * last
        )

    @property
    def growing(self) -> list[Refinement]:
        """All that were taken up and have lasted, the fastest first."""
        lasting = (mode for mode in self._modes if mode.is_tested and not mode.lost)
        return sorted(lasting, key=lambda mode: -mode.omega.imag)

    @property
    def found(self) -> list[Refinement]:
        return self.growing[: self._count]

    @property
    def _to_beat(self) -> float:
        """The growth rate of the last mode that is wanted, less its error."""
        if len(found := self.found) < self._count:
            return 0.0
        return found[-1].omega.imag - float(found[-1].errors[0])

    @property
    def _is_hollow(self) -> bool:
        """Such a profile turns the direction of the electrons' modes."""
        electrons = (one for one in self._search.lines.case.species if one.charge < 0)
        return any(min(one.density_gradient, one.temperature_gradient) < 0 for one in electrons)

    def _is_weak(self) -> bool:
        frequency = abs(self.found[-1].omega) if self.found else 0
        least = max(WEAK * frequency, WEAK_BESIDE_DRIVE * self._search.drive)
        return len(self.found) < self._count or self.found[-1].omega.imag < least

    def _look(self, resolution: Resolution, spare: int, for_electrons: bool = False) -> None:
        """Takes up the new modes of this grid: as many as are wanted, and `spare` more."""
        if not self._search.fits(resolution):
            return
        guesses = self._search.guesses(resolution, CONTENDER * self._to_beat, for_electrons)
        room, rough = len(self._modes) + self._count + spare, 0.0
        for guess in guesses:
            if len(self._modes) == room or guess.root.omega.imag < rough:
                self._settle(roughly=True)
                if len(self._modes) == room or guess.root.omega.imag < CONTENDER * self._to_beat:
                    break
            if any(mode.resembles(guess.root) for mode in self._modes):
                continue
            root = self._search.polish(guess, resolution)
            if root and not any(mode.resembles(root) for mode in self._modes):
                self._modes.append(Refinement(self._search, root, self._tolerance))
                rough = max(rough, CONTENDER * root.omega.imag)
        self._settle(roughly=True)

    def _settle(self, roughly: bool = False) -> None:
        """Roughly is to one step on each ladder, since a later look may find a faster mode."""
        while True:
            found = self.found
            slowest = found[-1].omega.imag if len(found) == self._count else 0.0
            open_ones = [
                mode for mode in self._modes if not (mode.finished or (roughly and mode.is_tested))
            ]
            rivals = [mode for mode in open_ones if mode in found or mode.at_most > slowest]
            if not rivals:
                return
            mode = max(rivals, key=lambda mode: mode.at_most)
            root = mode.climb()
            # Two modes of a coarse grid may become the same one.
            for other in (one for one in self._modes if one is not mode and not one.lost):
                if not mode.lost and ((root and other.has(root)) or mode.is_twin(other)):
                    max(mode, other, key=lambda one: one.errors[0]).lose()

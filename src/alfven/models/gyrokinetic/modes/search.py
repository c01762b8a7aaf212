"""The solves for one ky and ballooning angle, and the budget that they share."""

from __future__ import annotations

import math
from concurrent.futures import CancelledError
from threading import Event

import numpy as np

from alfven.models.gyrokinetic.modes.line import Lines, Parity
from alfven.models.gyrokinetic.modes.pencil import Pencil
from alfven.models.gyrokinetic.modes.phase_space import WIDE_ORBIT, PhaseSpace
from alfven.models.gyrokinetic.modes.resolution import (
    Resolution,
    coarsest_base,
    first_resolution,
    is_affordable,
    operations,
    with_coarse_ions,
)
from alfven.models.gyrokinetic.modes.roots import Guess, Root, converge, guesses
from alfven.models.gyrokinetic.modes.shifts import diamagnetic_frequencies
from alfven.models.gyrokinetic.setup.responses import larmor_radius

BUDGET, BUDGET_IN_GRIDS = 1e12, 2500
"""The most operations for one ky, or else so many times those of the first grid."""
USUAL_TOLERANCE, MOST_EFFORT = 0.02, 4
"""A lower tolerance gets more, as the square of the ratio up to this one."""
SLIGHT_GROWTH, SLIGHT_SHARE = 0.03, 0.3
"""A mode that grows by less than the first, over the diamagnetic frequency, gets only the second
of the budget. It matters least, and would spend all."""
LEAST_GROWTH = 0.002
"""Over the diamagnetic frequency. What is slower counts as stable."""
UNSEEN_GROWTH = 0.01
"""Over the largest one. The grids of the search may damp a mode by as much."""


class Search:
    def __init__(self, lines: Lines, ky: float, dropped: Event | None = None) -> None:
        """Once `dropped` is set, the next grid raises `CancelledError`."""
        self._dropped = dropped or Event()
        self.lines, self.ky, case = lines, ky, lines.case
        frequencies = diamagnetic_frequencies(case, ky)
        self.drive = min(frequencies, default=0.0)
        self.least = LEAST_GROWTH * self.drive
        self.unseen = UNSEEN_GROWTH * max(frequencies, default=0.0)
        self.has_tails = case.adiabatic is None and not lines.closed
        self.has_wide_orbits = (
            ky * float(larmor_radius(case.main_species, np.ones(()))) > WIDE_ORBIT
        )
        self.first = first_resolution(case, ky)
        length, velocities = ["turns"] * (not lines.closed), self.first.velocity_axes
        # In the order of their cost, which by blocks is least for the length.
        self.axes = [
            "points",
            *(length + velocities if case.couples_orbits else velocities + length),
        ]
        self.coarsest_base = coarsest_base(case, self.first)
        effort = min(max(USUAL_TOLERANCE / case.tolerance, 1), MOST_EFFORT) ** 2
        self.spent = 0.0
        self._budget = effort * max(BUDGET, BUDGET_IN_GRIDS * self.cost(self.first))

    def electron_reach(self, omega: complex) -> float:
        """The turns that a thermal electron covers in the time of a mode, which its tails fill."""
        if not self.has_tails:
            return 0.0
        case = self.lines.case
        electrons = max(case.species, key=lambda one: one.thermal_speed)
        rate = math.sqrt(abs(omega) * (abs(omega) + electrons.collision_frequency))
        return electrons.thermal_speed / (rate * math.pi * self.lines.connection_length)

    def cost(self, resolution: Resolution) -> float:
        return operations(self.lines.case, resolution, self.lines.symmetric)

    def fits(self, resolution: Resolution) -> bool:
        return is_affordable(self.lines.case, resolution, self.lines.symmetric)

    def affords(self, resolution: Resolution, growth_rate: float) -> bool:
        """Whether this grid fits in memory, and in the budget of such a mode."""
        share = SLIGHT_SHARE if growth_rate < SLIGHT_GROWTH * self.drive else 1
        return self.fits(resolution) and self.spent + self.cost(resolution) <= share * self._budget

    def pencil(self, parity: Parity, resolution: Resolution) -> Pencil:
        if self._dropped.is_set():
            raise CancelledError
        self.spent += self.cost(resolution)
        return Pencil(PhaseSpace(self.lines, self.ky, parity, resolution))

    def guesses(self, resolution: Resolution, least: float, for_electrons: bool) -> list[Guess]:
        """Those of either parity that grow faster than `least`, the fastest first.

        Those that go the electrons' way alone can be found with few velocities of the ions.
        """
        if for_electrons:
            resolution = with_coarse_ions(resolution)
        pencils = (self.pencil(parity, resolution) for parity in self.lines.parities)
        sides, least = (1,) if for_electrons else (1, -1), max(least, self.least)
        found = (guess for one in pencils for guess in guesses(one, least, sides))
        wanted = (one for one in found if not for_electrons or one.root.omega.real > 0)
        return sorted(wanted, key=lambda guess: -guess.root.omega.imag)

    def polish(self, guess: Guess, resolution: Resolution) -> Root | None:
        is_final = guess.converged and guess.root.resolution == resolution
        return guess.root if is_final else self.follow(guess.root, resolution)

    def follow(self, root: Root, resolution: Resolution) -> Root | None:
        """The mode that one of another grid becomes, if it still grows."""
        pencil = self.pencil(root.parity, resolution)
        return converge(pencil, root.omega, root.shape.on(pencil.space.line), self.least)

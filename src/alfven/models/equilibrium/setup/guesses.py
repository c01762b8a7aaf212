"""Ellipses in which a plasma may lie, as far as the wall, the coils and the targets tell."""

from collections.abc import Iterator, Sequence

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.setup.machine import Machine

PLACES = [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]
"""Shifts from the likeliest middle, in units of about a third of the half axes."""


class Guesses:
    def __init__(self, machine: Machine, targets: Floats, axis: Sequence[float] | None) -> None:
        """`targets` is [axis, point], and `axis` the case's own guess."""
        self._machine, room, coils = machine, machine.room, machine.middles
        between = np.clip([[0, coils[:, 1].min()], coils.max(axis=0)], room[0], room[1])
        room = np.where(np.ptp(between, axis=0) > 0.2 * np.ptp(room, axis=0), between, room)
        middle, half = room.mean(axis=0), _proportioned(np.ptp(room, axis=0) / 2)
        if targets.size:  # A lone X-point tells about the plasma's radius, but not its height.
            spans = np.ptp(targets, axis=1) > half / 2
            centre = (targets.min(axis=1) + targets.max(axis=1)) / 2
            middle = np.where([True, spans[1]], centre, middle)
            half = np.where(spans, np.ptp(targets, axis=1) / 2, half)
        self._middle, self.half = np.array(axis or middle), _proportioned(half)

    def __iter__(self) -> Iterator[tuple[Floats, Floats]]:
        """Their middles and half axes, the likeliest first."""
        for size, shifts in ((0.7, PLACES), (0.35, PLACES[:3])):
            for place in self._middle + 0.35 * self.half * shifts:
                gaps = abs(self._machine.room - place).min(axis=0)
                if self._machine.is_clear(place[None], 0)[0]:
                    yield place, np.minimum(size * self.half, 0.9 * gaps)


def _proportioned(half: Floats) -> Floats:
    """With an elongation from 1 to 2."""
    return np.asarray(np.minimum(half, half[::-1] * [1, 2]))

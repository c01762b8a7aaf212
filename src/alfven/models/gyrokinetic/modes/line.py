"""The staggered points along one field line.

The line is cut into cells. The part of g that is even in v lives at their middles, with phi and dB.
The odd part lives on their faces, with A. Middles and faces together are the "stations". In a
tokamak a face lies on every maximum of B, so that no trapped particle leaks into the next well.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.geometry.equilibria import field_line, shear_along_x
from alfven.models.gyrokinetic.setup.geometry.field_line import FieldLine
from alfven.models.gyrokinetic.setup.rotation import Rotation

Parity = Literal["ballooning", "tearing"] | None
"""The symmetry of a mode that is found on half of the line; None for the whole line."""

SAMPLES = (np.arange(4) + 0.5) / 4
"""Where B is sampled between two stations."""
SYMMETRY = 1e-7


@dataclass(frozen=True, eq=False)
class Line:
    z: Floats
    """Of the stations."""
    middle: float
    """The z about which the line is centred."""
    geometry: FieldLine
    rotation: Rotation
    odd: NDArray[np.bool_]
    """Whether a station is a face."""
    parity: Parity
    closed: bool
    spans: Floats
    """[station][side]: the distance to the next station, or to the end of the line."""
    b_samples: Floats
    """[station][side][sample]: B along those spans."""
    b_around: Floats
    """[station][3]: B at their far ends, and between them at the station."""

    @cached_property
    def volume(self) -> Floats:
        return np.asarray(self.geometry.jacobian * self.spans.sum(axis=1))

    @property
    def potential_rise(self) -> Floats:
        """[species][station]: how much the potential energy rises from the last to the next."""
        energy = self.rotation.potential_energy
        return np.roll(energy, -1, axis=1) - np.roll(energy, 1, axis=1)


def _at(line: FieldLine, places: slice) -> FieldLine:
    return FieldLine(*(getattr(line, one.name)[places] for one in fields(line)))


class Lines:
    """The lines of every length and resolution, for one ballooning angle. All ky share them."""

    def __init__(self, case: GyrokineticCase, angle: float) -> None:
        self.case, self.angle = case, angle
        self.closed = case.twist == 0
        self.axisymmetric = case.geometry.kind not in ("vmec", "helical")
        self._tilt = angle and angle * shear_along_x(case)
        self._made: dict[tuple[int, int, Parity], Line] = {}

        z = np.pi * np.linspace(-1, 1, 257)
        turn = self._geometry(z)
        even = turn.b, turn.jacobian, turn.gyy, turn.drift_y, turn.curvature_y
        mirrored = all(abs(t - t[::-1]).max() <= SYMMETRY * abs(t).max() for t in even)
        self.symmetric = mirrored and not (angle or self.closed or any(case.plasma.rotation))
        self.trapped_share = math.sqrt(1 - turn.b.min() / turn.b.max())
        """The largest pitch v / V of a trapped particle."""
        self.connection_length = float((turn.b * turn.jacobian).mean())
        """That of the line in a unit of z, which is about q R."""
        self._middle = angle
        if self.axisymmetric and self.trapped_share:
            top = 0.0 if mirrored else _place_of_maximum(z[:-1], turn.b[:-1]) - np.pi
            self._middle = top + math.tau * round((angle - top) / math.tau)

    def _geometry(self, z: Floats) -> FieldLine:
        return field_line(self.case, z).tilted(self._tilt)

    @property
    def parities(self) -> tuple[Parity, ...]:
        return ("ballooning", "tearing") if self.symmetric else (None,)

    def __call__(self, turns: int, points: int, parity: Parity) -> Line:
        if (turns, points, parity) not in self._made:
            self._make(turns, points, halves=parity is not None)
        return self._made[turns, points, parity]

    def _make(self, turns: int, points: int, halves: bool) -> None:
        cells = math.ceil(turns * points / 2)  # on each side
        z = self._middle + np.pi * turns * np.arange(0 if halves else -2 * cells, 2 * cells + 1) / (
            2 * cells
        )
        line, spans = self._geometry(z), np.diff(z)
        # Hermite's cubic between the stations.
        t, b, slope = SAMPLES, line.b[:, None], line.db_dz[:, None]
        bend = spans[:, None] * t * (1 - t) * ((1 - t) * slope[:-1] - t * slope[1:])
        samples = b[:-1] + (b[1:] - b[:-1]) * t**2 * (3 - 2 * t) + bend

        for parity in self.parities if halves else (None,):
            # A tearing mode's current is largest on the face in the middle, and a ballooning
            # mode has none there.
            own = slice(0 if parity == "tearing" else 1, None if self.closed else -1)
            places = np.arange(len(z))[own]
            sides = np.stack([places - 1, places], axis=1)
            weights = np.where(sides < 0, 0, spans[sides % len(spans)])
            sides = np.maximum(sides, 0) % len(spans)
            around = np.stack([abs(places - 1), places, places % len(spans) + 1], axis=1)
            self._made[turns, points, parity] = Line(
                z=z[own],
                middle=self._middle,
                geometry=_at(line, own),
                rotation=Rotation(self.case, z[own], _at(line, own)),
                odd=places % 2 == 0,
                parity=parity,
                closed=self.closed,
                spans=weights,
                b_samples=samples[sides],
                b_around=line.b[around],
            )


def _place_of_maximum(z: Floats, b: Floats) -> float:
    """By a parabola through the highest points of one period."""
    top = int(b.argmax())
    below, at, above = b[top - 1], b[top], b[(top + 1) % len(b)]
    return float(z[top] + (z[1] - z[0]) * (above - below) / (2 * (2 * at - above - below) or 1))

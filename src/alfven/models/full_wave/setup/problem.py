"""All that follows from a case before anything is allocated."""

import math
from functools import cached_property

import numpy as np

from alfven.errors import InputError
from alfven.models.full_wave.keys.case import WaveCase
from alfven.models.full_wave.setup.mesh import Mesh
from alfven.models.full_wave.setup.plasma.background import Plasma
from alfven.models.full_wave.setup.plasma.dispersion import LIGHT
from alfven.models.full_wave.setup.plasma.turbulence import Fluctuations
from alfven.models.full_wave.setup.sightline import Sightline
from alfven.models.full_wave.setup.waveform import Pulse, Sweep, Waveform

WINDOW_PERIODS = 8
"""The last periods of a run, over which a fixed frequency is measured."""
TAPER = 0.2
"""The last share of the time after the launch, over which other signals fade out."""
ROUND_TRIPS = {1: 5.0, 2: 1.6, 3: 1.2}
"""The round trips of the slowest ray that a run lasts by default, by dimension."""
MOST_SAMPLES = 1 << 24


class Plan:
    def __init__(self, case: WaveCase) -> None:
        self.case, antenna = case, case.source
        self.plasma = Plasma(case)
        self.mesh = Mesh(case, self.plasma)
        self.dt: float = self.mesh.dt
        self.sightline = Sightline(case, self.plasma, antenna)
        self.frequencies = antenna.listed
        self.waveform = self._waveform()
        self.stride = max(1, int(1 / (4 * self.waveform.support[1] * self.dt)))
        """Steps between the receivers' samples."""
        self.samples = math.ceil((case.time.end or self._duration()) / self.dt / self.stride)
        if self.samples > MOST_SAMPLES:
            problem = f"lasts {self.samples // 4:,} periods, and the limit is {MOST_SAMPLES // 4:,}"
            raise InputError(problem, "time.end" if case.time.end else "antenna")
        self.member_steps: int = self.samples * self.stride
        self.member_time = self.member_steps * self.dt
        self.members: int = case.turbulence.members if case.turbulence else 1
        self.groups = case.parallel.ranks.get("members", 1)
        """The groups of ranks, which each take a member of the ensemble in each round."""
        self.rounds = math.ceil(self.members / self.groups)
        self.steps: int = self.rounds * self.member_steps
        self.end_time = self.steps * self.dt

    @property
    def modes(self) -> list[str]:
        return [self.case.mode] if self.case.mode else ["O", "X"]

    @property
    def some_frequencies(self) -> list[float]:
        return sorted(set(np.linspace(*self.case.source.band, 7).tolist()))

    @property
    def maps(self) -> list[float]:
        if (maps := self.case.diagnostics.maps) is not None:
            return maps
        return [float(np.sort(self.frequencies)[len(self.frequencies) // 2])]

    @property
    def heated(self) -> float | None:
        """The frequency at which there is cyclotron absorption."""
        keys, (low, high) = self.case.plasma, self.case.source.band
        return low if keys.absorption and keys.temperature and low == high else None

    @cached_property
    def round_trip(self) -> float:
        delays = (
            self.sightline.round_trip(m, f) for m in self.modes for f in self.some_frequencies
        )
        centre = self.case.source.centre
        apart = max(np.linalg.norm(one.centre - centre) for one in self.case.apertures.values())
        return max(*delays, float(apart) / LIGHT)

    def fluctuations(self) -> Fluctuations | None:
        periodic = [axis.periodic for axis in self.mesh.axes[: self.mesh.dimensions]]
        keys = self.case.turbulence
        return Fluctuations(keys, self.case.grid.ranges, periodic) if keys else None

    def _duration(self) -> float:
        across = self.case.source.axes[1:]
        sides = [high - low for a, (low, high) in enumerate(self.case.grid.ranges) if a in across]
        # Rays far from the axis take longer, but for a plane wave.
        wide = math.hypot(*sides) / 4 / LIGHT * (self.case.source.pattern != "plane")
        travel = ROUND_TRIPS[self.mesh.dimensions] * math.hypot(self.round_trip, 2 * wide)
        return self.waveform.launch + (travel + WINDOW_PERIODS / self.waveform.low) / (1 - TAPER)

    def _waveform(self) -> Waveform:
        antenna = self.case.source
        if antenna.kind != "pulse":
            return Sweep(antenna) if antenna.kind == "sweep" else Waveform(antenna)
        side = max(high - low for low, high in self.case.grid.ranges)
        if antenna.waist:
            side = min(side, 4 * antenna.waist + abs(antenna.focus))
        slope = math.sqrt(1 - antenna.frame[0, antenna.axes[0]] ** 2) + 0.3 * bool(antenna.focus)
        return Pulse(antenna, side * slope / LIGHT)

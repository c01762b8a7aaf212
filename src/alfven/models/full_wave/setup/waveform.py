"""What the antenna sends: the real part of s(t) = envelope exp(-i theta).

An aperture's pattern changes across a band, so it is a sum of Chebyshev polynomials T_m(f), and
each term is driven by s filtered with its polynomial.
"""

import math

import numpy as np
from numpy.polynomial import chebyshev

from alfven.array_types import Complexes, Floats, Indices
from alfven.errors import InputError
from alfven.models.full_wave.keys.aperture import Antenna

RAMP_PERIODS = 12
EDGE = 0.06
"""The rms width of the edges of a pulse's flat spectrum, over the lowest frequency."""
EDGE_WIDTHS = 6


def rise(fraction: Floats) -> Floats:
    """From 0 to 1, with two smooth derivatives at each end."""
    part = np.clip(fraction, 0, 1)
    return np.asarray(part - np.sin(2 * np.pi * part) / (2 * np.pi))


class Waveform:
    """A wave of fixed frequency, and the base class of the other waveforms."""

    def __init__(self, antenna: Antenna) -> None:
        self.low, self.high = self.support = antenna.band
        """The band of the results. `support` holds all that is sent."""
        self.ramp = self.launch = RAMP_PERIODS / self.low
        """By `launch` all has been sent, or a fixed frequency has its full power."""
        self.ends = math.inf

    def frequency(self, time: Floats) -> Floats:
        """The frequency of the detector's local oscillator."""
        return np.full_like(time, (self.low + self.high) / 2)

    def theta(self, time: Floats) -> Floats:
        return np.pi * (self.low + self.high) * time

    def envelope(self, time: Floats) -> Floats:
        return rise(time / self.ramp)

    def signal(self, time: Floats) -> Complexes:
        return np.asarray(self.envelope(time) * np.exp(-1j * self.theta(time)))

    def polynomials(self, frequency: Floats, terms: int) -> Floats:
        low, high = self.support
        place = (2 * frequency - low - high) / max(high - low, 1e-30)
        return np.asarray(chebyshev.chebvander(np.clip(place, -1, 1), terms - 1))

    def filtered(self, half_steps: Indices, dt: float, terms: int) -> Complexes:
        """The signal as [half step, term]. A slow sweep is filtered at its present frequency."""
        time = half_steps.astype(float) * (dt / 2)
        return self.signal(time)[:, None] * self.polynomials(self.frequency(time), terms)


class Sweep(Waveform):
    """A linear sweep. It begins below the band and ends above it, to keep its ramps outside."""

    def __init__(self, antenna: Antenna) -> None:
        super().__init__(antenna)
        assert antenna.sweep_time is not None
        self.rate = (self.high - self.low) / antenna.sweep_time
        self.ramp = max(self.ramp, 2 / math.sqrt(self.rate))
        self.lead = 1.5 * self.ramp
        margin = self.rate * self.lead
        if margin > 0.4 * self.low:
            least = (self.high - self.low) / self.low**2 * max(57, 3.75 * RAMP_PERIODS)
            problem = f"is too short for this band. Make it {least:.2g} s or more"
            raise InputError(f'{problem}, or use waveform = "pulse"', "antenna.sweep_time")
        self.support = self.low - margin, self.high + margin
        self.launch = self.ends = antenna.sweep_time + 2 * self.lead

    def frequency(self, time: Floats) -> Floats:
        return self.support[0] + self.rate * time

    def theta(self, time: Floats) -> Floats:
        return 2 * np.pi * (self.support[0] + self.rate * time / 2) * time

    def envelope(self, time: Floats) -> Floats:
        return rise(time / self.ramp) * rise((self.ends - time) / self.ramp)


class Pulse(Waveform):
    """A pulse. `spread` is the most by which a part of the aperture leads or lags its centre."""

    def __init__(self, antenna: Antenna, spread: float) -> None:
        super().__init__(antenna)
        self._edge = EDGE * self.low
        self.support = self.low - EDGE_WIDTHS * self._edge, self.high + EDGE_WIDTHS * self._edge
        self._peak = EDGE_WIDTHS / (2 * np.pi * self._edge) + spread
        self.launch = self.ends = 2 * self._peak
        self._tables: dict[int, Complexes] = {}

    def envelope(self, time: Floats) -> Floats:
        late = time - self._peak
        flat = np.sinc((self.high - self.low + 2 * self._edge) * late)
        return np.asarray(flat * np.exp(-2 * (np.pi * self._edge * late) ** 2) * (time < self.ends))

    def filtered(self, half_steps: Indices, dt: float, terms: int) -> Complexes:
        if terms not in self._tables:
            count = math.ceil(2 * self.ends / dt)
            spectrum = np.fft.ifft(self.signal(np.arange(count, dtype=float) * (dt / 2)))
            filters = self.polynomials(np.fft.fftfreq(count, dt / 2).astype(float), terms)
            table = np.fft.fft(spectrum[:, None] * filters, axis=0)
            self._tables[terms] = np.vstack([table, np.zeros(terms)])
        table = self._tables[terms]
        return table[np.minimum(half_steps, len(table) - 1)]

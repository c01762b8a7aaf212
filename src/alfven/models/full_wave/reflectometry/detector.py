"""From the receivers' signals to I/Q, reflection coefficients and delays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.full_wave.antenna.ports import Port
from alfven.models.full_wave.setup.problem import TAPER, WINDOW_PERIODS, Plan
from alfven.models.full_wave.setup.waveform import Sweep, rise

EARLIER = 0.8
"""The share of the time after the launch from which a result is recomputed, to test it."""
BLOCK = 1 << 18


class Echo(NamedTuple):
    """Arrays over [receiver, frequency]. A delay is NaN where the waveform cannot give it."""

    reflection_real: Floats
    reflection_imag: Floats
    group_delay: Floats
    beat_delay: Floats
    unsettled: Floats
    """By how much r differs from the earlier one."""


class Detector:
    """Holds what all receivers have heard of one member of the ensemble."""

    def __init__(self, plan: Plan, source: Port, receivers: Sequence[Port]) -> None:
        self._plan, self._waveform = plan, plan.waveform
        self._source, self._receivers = source, receivers
        self._starts = np.cumsum([0, *(receiver.terms for receiver in receivers)])
        self.time = (np.arange(plan.samples) + 1) * (plan.stride * plan.dt)
        self.heard = np.zeros((plan.samples, 2 * self._starts[-1]))
        self._continuous = plan.case.source.kind == "continuous"
        self._width = max(round(WINDOW_PERIODS / plan.waveform.low / self.time[0]), 2)
        self._window = self.window(plan.samples)
        self._maps = np.array(plan.maps)
        self._sent = self._spectrum(self._sent_signal(self._window), self._maps)[0]

    def window(self, count: int) -> Floats:
        """The weights of the first so many samples in a Fourier sum."""
        if self._continuous:
            late = np.arange(count) - (count - self._width - 1)
            return np.sin(np.pi * np.maximum(late, 0) / (self._width + 1)) ** 2
        end = self.time[0] * (count + 1)
        return rise((end - self.time[:count]) / (TAPER * max(end - self._waveform.launch, end / 8)))

    def phasors(self, first: int, end: int) -> Floats:
        """Factors for some samples, such that the solver's sums end as the complex fields."""
        times = self.time[first:end, None, None] - [self._plan.dt / 2, 0]
        waves = np.exp(2j * np.pi * self._maps[:, None] * times)
        weights = self._window[first:end, None, None] / np.where(self._sent, self._sent, 1)[:, None]
        return np.ascontiguousarray(weights * waves)[..., None].view(float)

    def mixed(self, first: int, end: int) -> Complexes:
        """The mixer's output 2 s(t) exp(i theta) over what is sent, as [receiver, sample]."""
        time = self.time[first:end]
        frequency = np.clip(self._waveform.frequency(time), *self._waveform.support)
        oscillator = 2 * np.exp(1j * self._waveform.theta(time))
        heard = self.heard[first:end].view(complex)
        return np.array(
            [
                self._combined(number, heard, frequency) * oscillator
                for number in range(len(self._receivers))
            ]
        )

    def present(self, count: int) -> Complexes:
        """I + iQ of each receiver after so many samples."""
        kernel = self._low_pass[len(self._low_pass) - min(count, len(self._low_pass)) :]
        return np.asarray((self.mixed(count - len(kernel), count) * kernel).sum(axis=1))

    def iq(self, count: int) -> Complexes:
        """I + iQ as [receiver, sample], filtered about each sample. The last whole value holds."""
        kernel, mixed = self._low_pass, self.mixed(0, count)
        middle = np.minimum(np.arange(count) + len(kernel) // 2, count - 1)
        return np.array([np.convolve(row, kernel)[middle] for row in mixed])

    def echo(self, count: int) -> Echo:
        """The echo. Its r is the received spectrum over the sent one, whatever the waveform."""
        frequency = self._plan.frequencies
        launched = min(int(self._waveform.launch / self.time[0]), count)
        r = self._ratio(count, frequency)
        earlier = self._ratio(launched + int(EARLIER * (count - launched)), frequency)
        delay = beat = np.full(r.shape, np.nan)
        if not self._continuous:
            step = 1e-4 / self.time[-1]
            turn = self._ratio(count, frequency + step) * r.conj()
            delay = np.angle(turn) / (2 * np.pi * step)
        if isinstance(self._waveform, Sweep) and count > 2:
            beat = self._beat_delay(self._waveform, count)
        return Echo(r.real, r.imag, delay, beat, np.abs(r - earlier))

    @property
    def _low_pass(self) -> Floats:
        """A filter that stops the sum frequency. For a pulse it is as short as the band allows."""
        width = self._width if self._waveform.low == self._waveform.high else 0
        if not width:
            sum_frequency = self._waveform.low + self._waveform.high
            width = round(
                (6 if isinstance(self._waveform, Sweep) else 3) / sum_frequency / self.time[0]
            )
        kernel = np.blackman(2 * max(width // 2, 1) + 3)[1:-1]
        return np.asarray(kernel / kernel.sum())

    def _beat_delay(self, sweep: Sweep, count: int) -> Floats:
        """The delay from a sweep's beat frequency, which is the sweep's rate times the delay."""
        from scipy.ndimage import uniform_filter1d

        iq, frequency = self.iq(count), self._plan.frequencies
        turns = iq[:, 1:] * iq[:, :-1].conj()
        turns = uniform_filter1d(turns, max(round(sweep.ramp / 4 / self.time[0]), 1), axis=1)
        delays = np.angle(turns) / (2 * np.pi * sweep.rate * self.time[0])
        rows = []
        for number, (delay, strength) in enumerate(zip(delays, abs(turns), strict=True)):
            sent = sweep.frequency(self.time[: count - 1] - delay - self._lag(number))
            sent = np.maximum.accumulate(sent * (strength > 0.01 * strength.max()))
            rows.append(np.interp(frequency, sent, delay, right=np.nan))
        return np.array(rows)

    def _lag(self, number: int) -> float:
        """The vacuum's delay from the source to the reference plane and on to a receiver."""
        frequency = self._waveform.low * np.array([1, 1 + 1e-9])
        low, high = self._to_reference(number, frequency)
        return float(-np.angle(high / low) / (2 * np.pi * 1e-9 * self._waveform.low))

    def _to_reference(self, number: int, frequency: Floats) -> Complexes:
        patterns = self._source.pattern, self._receivers[number].pattern
        return patterns[0].to_reference(frequency) * patterns[1].to_reference(frequency)

    def _combined(self, number: int, terms: Complexes, frequency: Floats) -> Complexes:
        """A receiver's amplitude, from its columns of `terms` and the frequency of each row."""
        own = terms[:, self._starts[number] : self._starts[number + 1]]
        amplitude = (own * self._waveform.polynomials(frequency, own.shape[1])).sum(axis=1)
        return np.asarray(
            amplitude
            * self._to_reference(number, frequency)
            / np.sqrt(self._plan.case.source.power)
        )

    def _ratio(self, count: int, frequency: Floats) -> Complexes:
        window = self.window(count)
        heard = self.heard[:count].view(complex) * window[:, None]
        spectra = self._spectrum(np.hstack([heard, self._sent_signal(window)]), frequency)
        sent = np.where(spectra[-1], spectra[-1], 1)
        receivers = range(len(self._receivers))
        return np.array([self._combined(n, spectra.T, frequency) / sent for n in receivers])

    def _sent_signal(self, window: Floats) -> Floats:
        return (self._waveform.signal(self.time[: len(window)]).real * window)[:, None]

    def _spectrum(self, signals: Complexes | Floats, frequency: Floats) -> Complexes:
        """The Fourier sums as [signal, frequency], from [sample, signal]."""
        total = np.zeros((signals.shape[1], len(frequency)), complex)
        rows = max(BLOCK // max(len(frequency), 1), 1)
        waves = np.exp(2j * np.pi * np.outer(self.time[: min(rows, len(signals))], frequency))
        for first in range(0, len(signals), rows):
            block = signals[first : first + rows]
            shift = np.exp(2j * np.pi * first * self.time[0] * frequency)
            total += block.T @ waves[: len(block)] * shift
        return total

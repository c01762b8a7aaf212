"""The mean of a turbulent signal, with an error that allows for its autocorrelation."""

from dataclasses import dataclass

import numpy as np

from alfven.array_types import Floats

LEAST_SAMPLES = 16
LEAST_INDEPENDENT_SAMPLES = 5
LEAST_DROPPED, MOST_DROPPED = 0.2, 0.6
AFTER_BURST = 1.75
"""The transient usually ends within so many times the time of the first burst."""
CLEAR_GAIN = 0.4
"""The share of the variance of the mean that a later start must reach."""


@dataclass(frozen=True)
class Average:
    mean: float
    error: float
    """One standard error."""
    independent_samples: float


def evenly_spaced(time: Floats, values: Floats) -> Floats:
    return np.interp(np.linspace(time[0], time[-1], len(time)), time, values)


def average(values: Floats) -> Average:
    """The mean of evenly spaced samples. The autocorrelation is summed up to its first zero."""
    count, mean = len(values), float(values.mean())
    if count < 2:
        return Average(mean, np.nan, count)
    if (variance := float(values.var())) == 0:
        return Average(mean, 0.0, count)
    power = abs(np.fft.rfft(values - mean, 2 * count)) ** 2
    correlation = np.fft.irfft(power)[:count] / (count * variance)
    positive = correlation[: np.argmax(correlation <= 0)]
    independent = count / (2 * float(positive.sum()) - 1)
    # Measuring from the sample's own mean hides about one sample's worth of the variance, and
    # as much again of the correlations.
    return Average(mean, (variance / max(independent - 2, 1)) ** 0.5, independent)


def with_error(mean: float, error: float, sign: str = "+-") -> str:
    """A mean to three digits and its error to two, as text. Thousands are written out."""
    shown = [f"{float(f'{mean:.3g}'):g}", f"{float(f'{error:.2g}'):g}"]
    return f" {sign} ".join(shown) if np.isfinite(error) else shown[0]


def first_burst(values: Floats) -> int:
    """The first maximum that reaches half of the late level."""
    size = abs(values)
    risen = int(np.argmax(size >= 0.5 * size[int(MOST_DROPPED * len(size)) :].mean()))
    return risen + int(np.argmax(np.diff(size[risen:], append=-1) < 0))


def usual_start(values: Floats) -> int:
    """Well after the first burst, and at most 60% into the samples."""
    count = len(values)
    after_burst = int(max(AFTER_BURST * first_burst(values), LEAST_DROPPED * count))
    return min(after_burst, int(MOST_DROPPED * count))


def end_of_transient(values: Floats) -> int:
    """Where to start averaging: at `usual_start`, or later.

    White's marginal standard error rule may move it on, but only for a clear gain. Otherwise it
    would pick a stretch that is calm by chance, and the error would come out too small.
    """
    count = len(values)
    latest = int(MOST_DROPPED * count)
    left = np.arange(count, 0, -1)
    means, squares = (np.cumsum(power[::-1])[::-1] / left for power in (values, values**2))
    first = usual_start(values)
    variances = ((squares - means**2) / left)[first : latest + 1]
    return first + int(np.argmin(variances)) * bool(variances.min() < CLEAR_GAIN * variances[0])


def has_saturated(values: Floats) -> bool:
    """Whether the first burst is over in time to leave it out, and the rest is stationary."""
    start = end_of_transient(values)
    return first_burst(values) <= start and is_stationary(values[start:])


def is_stationary(values: Floats) -> bool:
    """Whether the samples span several correlation times, and their two halves agree."""
    if len(values) < LEAST_SAMPLES:
        return False
    first, second = (average(half) for half in np.array_split(values, 2))
    change, sizes = abs(second.mean - first.mean), sorted([abs(first.mean), abs(second.mean)])
    if change <= 0.02 * sizes[0]:
        return True
    # Exponential growth or decay has a wide scatter, which must not excuse it.
    agree = change <= 3 * float(np.hypot(first.error, second.error)) and sizes[1] <= 2 * sizes[0]
    return agree and average(values).independent_samples >= LEAST_INDEPENDENT_SAMPLES

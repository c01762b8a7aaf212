"""The spectrum of an echo over frames of moving turbulence."""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Complexes, Floats

FEWEST_FRAMES = 8


class Spectrum(NamedTuple):
    shift: Floats
    """The Doppler shift in Hz, above the frequency that is sent."""
    power: Floats
    peak: float


def doppler_spectrum(echo: Complexes, interval: float) -> Spectrum:
    """The spectrum of the echo's fluctuation. The peak is the mean of all within 20 dB of the
    highest that is joined to it, since one stretch of turbulence gives a speckled spectrum."""
    from scipy.ndimage import gaussian_filter1d

    count = 8 * len(echo)
    window = np.sin(np.pi * (np.arange(len(echo)) + 0.5) / len(echo)) ** 0.5
    amplitude = np.fft.fftshift(np.fft.ifft((echo - echo.mean()) * window, count))
    shift, power = np.fft.fftshift(np.fft.fftfreq(count, interval)), abs(amplitude) ** 2
    smooth = gaussian_filter1d(power, 16, mode="wrap")
    highest = int(np.argmax(smooth))
    weak = np.cumsum(smooth < 0.01 * smooth[highest])
    joined = weak == weak[highest]
    weights = power[joined]
    peak = float(np.average(shift[joined], weights=weights)) if weights.any() else np.nan
    return Spectrum(shift, power / max(power.max(), 1e-300), peak)

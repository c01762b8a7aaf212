"""One Fourier mode with its fit, and the omega-k diagram of many."""

import numpy as np
from matplotlib.colors import LogNorm

from alfven.array_types import Floats
from alfven.models.figures import curve, logarithmic, panels
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.keys.diagnostics import Mode, Spectrum
from alfven.models.hybrid_vlasov.results.analysis import fit_mode, signal
from alfven.models.hybrid_vlasov.results.dispersion import uniform_plasma
from alfven.models.hybrid_vlasov.results.measurements import wavenumber
from alfven.models.protocol import Plot
from alfven.output.plain import Plain
from alfven.parallel.subdomain import AXES

FEWEST_ROWS = 8
MOST_ROWS = 2048


def mode(wanted: Mode, history: Plain) -> Plot:
    figure, (left, right) = panels(2)
    time, values = history["time"], signal(history, "mode")
    curve(left, time, np.abs(values), "simulation")
    curve(right, time, values.real, "real part")
    curve(right, time, values.imag, "imaginary part")
    if fit := fit_mode(wanted, history):
        times = np.linspace(fit.first, fit.last, 400)
        rates = (rf"$\omega$ = {w.real:.4g}, $\gamma$ = {w.imag:.3g} / s" for w in fit.omega)
        left.plot(times, abs(fit.at(times)), "k--", label="\n".join(rates))
        right.plot(times, fit.at(times).real, "k--", times, fit.at(times).imag, "k--")
        left.axvspan(fit.first, fit.last, color="0.93", zorder=0)
    logarithmic(left, decades=8)
    unit = "T" if wanted.field == "b" else "m$^{-3}$"
    for axes, what in ((left, "modulus"), (right, "coefficient")):
        axes.set(xlabel="t (s)", ylabel=f"{what} of mode {wanted.number} ({unit})")
        axes.legend(fontsize="small")
    return Plot("mode", "The Fourier mode. The dashed fit covers the shaded times.", figure)


def power(history: Plain) -> tuple[Floats, Floats]:
    """Frequencies in rad/s, and the power as [frequency, mode] over each mode's peak."""
    time = history["time"]
    even = np.linspace(time[0], time[-1], min(len(time), MOST_ROWS))
    series = np.array([np.interp(even, time, one) for one in signal(history, "spectrum").T])
    series = (series - series.mean(axis=1, keepdims=True)) * np.hanning(len(even))
    squared = abs(np.fft.fftshift(np.fft.ifft(series, 4 * len(even)), axes=1)).T ** 2
    omega = 2 * np.pi * np.fft.fftshift(np.fft.fftfreq(4 * len(even), even[1] - even[0]))
    return omega, squared / np.maximum(squared.max(axis=0), 1e-300)


def dispersion(case: VlasovCase, wanted: Spectrum, history: Plain) -> Plot:
    figure, (axes,) = panels(height=5.5)
    omega, strength = power(history)
    k = wavenumber(case, wanted) * history["mode"]
    strength[:, k == 0] = 0
    caption = "The power in each mode over its own peak, for exp(i (k x - omega t))."
    labels = "$k$ (rad/m)", r"$\omega$ (rad/s)"
    plasma = uniform_plasma(case, AXES.index(wanted.axis)) if wanted.field == "b" else None
    if plasma:
        k = k * plasma.inertial_length * np.sign(plasma.gyrofrequency)
        omega, labels = omega / plasma.gyrofrequency, ("$k d_i$", r"$\omega / \Omega$")
        fine = np.linspace(k[0], k[-1], 100)
        roots = np.array([plasma.branches(one) for one in fine])
        axes.plot(fine, roots.real, "c--", linewidth=1.2, label=["linear kinetic theory", None])
        axes.legend(loc="upper center")
        caption += " Waves that turn with the ions have omega > 0."
    mesh = axes.pcolormesh(
        k, omega, np.maximum(strength, 1e-3), norm=LogNorm(1e-3, 1), cmap="magma"
    )
    if len(strong := omega[(strength > 0.3).any(axis=1)]) > 1:
        margin = 0.2 * np.ptp(strong)
        axes.set_ylim(
            max(strong.min() - margin, omega.min()), min(strong.max() + margin, omega.max())
        )
    axes.set(xlabel=labels[0], ylabel=labels[1])
    figure.colorbar(mesh, ax=axes, label="relative power")
    return Plot("dispersion", caption, figure)

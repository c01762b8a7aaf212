"""What the receivers hear, against time and over an ensemble."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from alfven.array_types import Complexes
from alfven.models.figures import curve, logarithmic, panels, some
from alfven.models.full_wave.reflectometry.doppler import FEWEST_FRAMES, doppler_spectrum
from alfven.models.full_wave.results.analysis import reflection
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.waveform import Sweep
from alfven.models.protocol import Plot

if TYPE_CHECKING:
    from alfven.output.plain import Plain
    from alfven.output.run import Run


def traces(plan: Plan, run: Run, has_signals: bool) -> Iterator[Plot]:
    figure, (left, right) = panels(2)
    own = ((run.columns["step"] - 1).clip(0) % plan.member_steps + 1) * plan.dt
    curve(right, 1e9 * own, run.columns["energy"], "", "." if plan.rounds > 1 else "-")
    logarithmic(right, 10)
    unit = {1: "J/m$^2$", 2: "J/m", 3: "J"}[plan.mesh.dimensions]
    right.set(xlabel="time (ns)", ylabel=f"energy in the mesh ({unit})")
    time, iq = run.columns["time"], (run.plain_history["i"] + 1j * run.plain_history["q"]).T
    if has_signals:
        stored = run.plain_snapshot(names=["signal_i", "signal_q"])
        iq = stored["signal_i"] + 1j * stored["signal_q"]
        time = (np.arange(iq.shape[1]) + 1) * stored.attrs["sample_time"]
    if len(iq) == 1:
        curve(left, 1e9 * time, iq[0].real, "I")
        curve(left, 1e9 * time, iq[0].imag, "Q")
    for name, row in list(zip(plan.case.apertures, iq, strict=True))[:8]:
        curve(left, 1e9 * time, abs(row), f"amplitude, {name}")
    left.set(xlabel="time (ns)", ylabel="echo, relative to what is sent")
    left.legend(fontsize="small")
    yield Plot("signal", "The detectors' output, and the energy.", figure)
    if isinstance(plan.waveform, Sweep) and has_signals and len(time) > 256:
        figure, (axes,) = panels()
        _spectrogram(axes, plan, plan.waveform, iq[0], time[0])
        yield Plot("spectrogram", "The beat of the sweep with its echo.", figure)


def _spectrogram(axes: Axes, plan: Plan, sweep: Sweep, iq: Complexes, interval: float) -> None:
    width = min(round(2 / np.sqrt(sweep.rate) / interval), len(iq) // 2)
    starts = np.linspace(0, len(iq) - width, 300).astype(int)
    delays = np.linspace(0, 2 * plan.round_trip + 2 / np.sqrt(sweep.rate), 200)
    waves = np.exp(-2j * np.pi * sweep.rate * interval * np.outer(delays, np.arange(width)))
    power = abs(waves * np.hanning(width) @ iq[starts + np.arange(width)[:, None]]) ** 2
    frequency = sweep.frequency((starts + width / 2) * interval)
    image = axes.pcolormesh(frequency / 1e9, 1e9 * delays, power / max(power.max(), 1e-300))
    axes.figure.colorbar(image, ax=axes, label="relative power")
    axes.set(xlabel="frequency being sent (GHz)", ylabel="beat over the sweep rate (ns)")


def ensemble(plan: Plan, echoes: Plain) -> Iterator[Plot]:
    r, turbulence = reflection(echoes)[:, 0], plan.case.turbulence
    if len(r) < 2 or turbulence is None:
        return
    interval = turbulence.interval if len(r) >= FEWEST_FRAMES else None
    figure, axes = panels(2 if interval else 1)
    for i in some(r.shape[1], 4):
        label = f"{plan.frequencies[i] / 1e9:.4g} GHz"
        axes[0].plot(r[:, i].real, r[:, i].imag, ".-" if interval else ".", lw=0.6, label=label)
        if interval:
            spectrum = doppler_spectrum(r[:, i], interval)
            (line,) = axes[1].plot(spectrum.shift / 1e3, spectrum.power, label=label)
            axes[1].axvline(spectrum.peak / 1e3, color=line.get_color(), linestyle=":")
    axes[0].set(xlabel="I", ylabel="Q")
    axes[0].set_aspect("equal", adjustable="datalim")
    axes[0].legend(fontsize="small")
    caption = "The antenna's echo in each realisation"
    if interval:
        logarithmic(axes[1], 5)
        axes[1].set(xlabel="Doppler shift (kHz)", ylabel="relative power")
        caption += ", and its spectrum with the peak"
    yield Plot("ensemble", f"{caption}.", figure)

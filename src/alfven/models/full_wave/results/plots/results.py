"""Figures of the results alone."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from alfven.models.figures import panels
from alfven.models.full_wave.keys.case import WaveCase
from alfven.models.full_wave.reflectometry.recovery import along_x
from alfven.models.full_wave.setup.plasma.dispersion import LIGHT
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.protocol import Plot

Values = Mapping[str, Any]


def _against_frequency(values: Values, name: str, scale: float = 1) -> tuple[Any, Any]:
    order = np.argsort(values["frequency"])
    return values["frequency"][order] / 1e9, scale * np.asarray(values[name])[order]


def echo(_case: WaveCase, values: Values) -> Iterator[Plot]:
    if "group_delay" not in values or np.max(values.get("reflection", 1)) < 0.01:
        return
    figure, axes = panels(2 if "phase" in values else 1)
    axes[0].plot(*_against_frequency(values, "group_delay", 1e9), ".-", label="from the phase")
    if "beat_delay" in values:
        axes[0].plot(*_against_frequency(values, "beat_delay", 1e9), "x", label="from the beat")
        axes[0].legend()
    axes[0].set(xlabel="frequency (GHz)", ylabel="group delay (ns)")
    if "phase" in values:
        axes[1].plot(*_against_frequency(values, "phase"), "o", label="arg r (rad)", markersize=4)
        axes[1].plot(*_against_frequency(values, "reflection"), ".-", label="|r|")
        axes[1].set(xlabel="frequency (GHz)")
        axes[1].legend()
    yield Plot("echo", "The antenna's echo.", figure)


def profile(case: WaveCase, values: Values) -> Iterator[Plot]:
    if "recovered_position" not in values:
        return
    figure, (axes,) = panels()
    found = values["recovered_position"]
    if case.plasma.density:
        low, high = (0, 1.2 * np.nanmax(found)) if case.is_measurement else case.grid.x
        x = np.linspace(low, high, 1000)
        axes.plot(x, along_x(case, x).density + 0 * x, color="black", label="true")
    axes.plot(found, values["recovered_density"], "o", markersize=4, label="recovered")
    axes.set(xlabel="x (m)", ylabel="density (m$^{-3}$)")
    axes.legend()
    yield Plot("profile", "The density profile that the delays give.", figure)


def rotation(case: WaveCase, values: Values) -> Iterator[Plot]:
    if "rotation" not in values:
        return
    figure, (axes,) = panels()
    line, (low, high) = Plan(case).sightline, case.source.band
    band = np.linspace(0.98 * low, 1.02 * high, 40)
    rays = np.linalg.det(case.source.frame) * np.array([line.rotation(f) for f in band])
    axes.plot(band / 1e9, rays, color="black", label="ray theory")
    axes.plot(*_against_frequency(values, "rotation"), "o", label="full wave")
    axes.set(xlabel="frequency (GHz)", ylabel="rotation (rad)")
    axes.legend()
    yield Plot("rotation", "The turn of the transmitted polarisation.", figure)


def deposition(case: WaveCase, values: Values) -> Iterator[Plot]:
    if not values.get("absorbed_at_resonance") or "deposition" not in values:
        return
    figure, (left, right) = panels(2)
    label = case.equilibrium.label if case.equilibrium else "x (m)"
    left.plot(values["deposition_at"], values["deposition"], drawstyle="steps-mid")
    left.set(xlabel=label, ylabel=f"absorbed power per unit of {label}")
    resonance, back = values["absorbed_at_resonance"], values["power_returned"]
    shares = {"resonance": resonance, "collisions": values["power_absorbed"] - resonance}
    shares |= {"passed": values["power_out"] - back, "returned": back}
    bars = right.bar(list(shares), 100 * np.array(list(shares.values())) / values["power_in"])
    right.bar_label(bars, fmt="%.1f")
    right.set(ylabel="share of the launched power (%)")
    yield Plot("deposition", "Where the power is absorbed, and its balance.", figure)


def beam(case: WaveCase, values: Values) -> Iterator[Plot]:
    """The beam's width, unless an echo overlays the beam."""
    antenna = case.antenna
    if (
        antenna is None
        or "beam_width" not in values
        or values["power_returned"] > 0.01 * antenna.power
    ):
        return
    if np.isfinite(values.get("cutoff_position", np.nan)).any():
        return
    figure, (axes,) = panels()
    at, (normal, *across) = values["beam_at"], antenna.axes
    for name, axis in zip(("beam_width", "beam_width_second"), across, strict=True):
        if name in values:
            axes.plot(at, 1e3 * values[name], ".", label=f"along {'xyz'[axis]}")
    if antenna.waist:
        beyond = abs(at - antenna.centre[normal]) / abs(antenna.frame[0, normal]) - antenna.focus
        divergence = LIGHT / values["map_frequency"] / (np.pi * antenna.waist)
        axes.plot(at, 1e3 * np.hypot(antenna.waist, divergence * beyond), "k", label="in vacuum")
    axes.set(xlabel=f"{'xyz'[normal]} (m)", ylabel="beam radius (mm)")
    axes.legend()
    yield Plot("beam", "The beam's radius: twice the rms width of its intensity.", figure)

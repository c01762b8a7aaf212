"""Beams, waveguides and metal in vacuum, and the modes of a box of plasma."""

import numpy as np
import pytest
from pytest import approx
from scipy.constants import c
from wave_cases import GYRATION, critical, echo, wavenumber

WAIST, FOCUS = 0.01, 0.02
BEAM = {
    "antenna.position": [0.002, 0.0, 0.0],
    "antenna.pattern": "gaussian",
    "antenna.waist": WAIST,
    "antenna.focus": FOCUS,
    "antenna.frequencies": [60e9],
    "grid.x": [0.0, 0.06],
    "grid.y": [-0.03, 0.03],
    "grid.cells_per_wavelength": 16,
}


def radius(distance, frequency, waist=WAIST):
    return waist * np.hypot(1, 2 * distance / (wavenumber(frequency) * waist**2))


@pytest.mark.parametrize(("mode", "angle"), [("O", 0.0), ("X", 20.0), ("O", -20.0)])
def test_a_beam_narrows_to_its_waist_and_widens_again(wave, mode, angle):
    slope, cosine = np.tan(np.radians(angle)), np.cos(np.radians(angle))
    case = {"antenna.angle": angle, "antenna.polarisation": mode, "antenna.power": 5.0}
    focus = [0.002 + FOCUS * cosine, FOCUS * cosine * slope]
    run = wave(BEAM | case | {"grid.y": [-0.05, 0.05], "diagnostics.probes": [focus]})
    ahead = np.array(run["beam_at"][1:]) - 0.002
    assert run["beam_width"][1:] == approx(radius(ahead / cosine - FOCUS, 60e9) / cosine, rel=0.03)
    # On the grid the group velocity lies along sin(k dx). A plane cuts a tilted beam askew.
    heading = np.arctan2(*np.sin(2 * np.pi / 16 * cosine * np.array([slope, 1])))
    y = np.linspace(-0.05, 0.05, 1001)
    place = (ahead[:, None] + 1j * y) * np.exp(-1j * heading)
    width = radius(place.real - FOCUS, 60e9)
    intensity = np.exp(-2 * (place.imag / width) ** 2) / width
    assert run["beam_centre"][1:] == approx(intensity @ y / intensity.sum(axis=1), abs=2e-4)
    assert run["power_out"] == approx(5, rel=1e-3)
    assert run["power_returned"] < 5e-6
    peak = np.sqrt(2 * 376.73 * 5 / (WAIST * np.sqrt(np.pi / 2)))
    assert run["probe_field"] == approx([peak], rel=0.04)


@pytest.mark.parametrize("frequency", [40e9, 80e9])
def test_a_pulse_keeps_its_waist_across_the_band(wave, frequency):
    run = wave(
        BEAM
        | {
            "antenna.frequencies": [40e9, 80e9],
            "diagnostics.maps": [frequency],
            "grid.cells_per_wavelength": 12,
        }
    )
    ahead = np.array(run["beam_at"][1:]) - 0.002
    assert run["beam_width"][1:] == approx(radius(ahead - FOCUS, frequency), rel=0.03)
    assert run["power_out"] == approx(1, rel=2e-3)


def test_two_beams_couple_as_their_overlap_says(wave):
    facing = {"facing": "-x", "pattern": "gaussian", "waist": WAIST}
    receivers = [
        {"position": [0.052, 0.0], "focus": 0.03, **facing},
        {"position": [0.052, 0.0], **facing},
        {"position": [0.052, 0.006], "focus": 0.03, **facing},
    ]
    run = wave(BEAM | {"receivers": receivers, "grid.y": [-0.04, 0.04]})
    apart = (1 + (0.03 / (wavenumber(60e9) * WAIST**2)) ** 2) ** -0.25
    due = [1, apart, np.exp(-((0.006 / WAIST) ** 2) / 2)]
    assert np.ravel(run["receiver_reflection"]) == approx(due, rel=0.005)


@pytest.mark.parametrize("tilts", [(10.0, -12.0), pytest.param((0.0, 0.0), marks=pytest.mark.slow)])
def test_a_beam_in_three_dimensions(wave, tilts):
    case = {"antenna.angle": tilts[0], "antenna.toroidal_angle": tilts[1], "antenna.waist": 0.007}
    case |= {"antenna.focus": 0.01, "grid.cells_per_wavelength": 9, "boundaries.pml_cells": 6}
    case |= {"grid.x": [0.0, 0.025], "grid.y": [-0.016, 0.02], "grid.z": [-0.02, 0.016]}
    run = wave(BEAM | case | {"time.end": 4.8e-10, "numerics.precision": "single"})
    tilt, turn = np.radians(tilts)
    direction = np.array([np.cos(tilt) * np.cos(turn), np.sin(tilt) * np.cos(turn), np.sin(turn)])
    along = (np.array(run["beam_at"][2:]) - 0.002) / direction[0]
    for name, part in (("", direction[1]), ("_second", direction[2])):
        assert run[f"beam_centre{name}"][2:] == approx(along * part, abs=4e-4)
        width = radius(along - 0.01, 60e9, 0.007) * np.hypot(1, part / direction[0])
        assert run[f"beam_width{name}"][2:] == approx(width, rel=0.05)
    assert run["power_out"] == approx(1, rel=3e-3)


@pytest.mark.parametrize("polarisation", ["O", "X"])
@pytest.mark.parametrize(
    "mirror",
    [
        {"boundaries.x": ["pml", "metal"]},
        {"boundaries.metal": "x - 0.01999", "grid.x": [0.0, 0.025]},
    ],
)
def test_a_metal_mirror_returns_all_with_the_sign_changed(wave, polarisation, mirror):
    run = wave(
        mirror
        | {"antenna.polarisation": polarisation, "grid.cells": [400 if len(mirror) == 1 else 500]}
    )
    assert echo(run) == approx(-np.exp(0.04j * wavenumber(run["frequency"])), abs=0.01)
    assert run["group_delay"] == approx([0.04 / c] * 3, rel=1e-3, abs=0)
    assert run.summary["warnings"] == []


@pytest.mark.parametrize(
    ("sides", "polarisation", "width"),
    [([0.006], "O", 0.006), ([0.006], "X", np.inf), ([0.006, 0.001], "O", 0.006)],
)
def test_a_waveguide_carries_its_lowest_mode_one_way(wave, sides, polarisation, width):
    guide = {"pattern": "waveguide", "guide": sides, "polarisation": polarisation}
    case = {f"antenna.{key}": value for key, value in guide.items()}
    case |= {"antenna.guide_length": 0.1, "antenna.frequencies": [42e9, 46e9, 50e9]}
    case |= {"receivers": [{"position": [x], "facing": "-x", **guide} for x in (0.007, 0.017)]}
    case |= {"grid.y": [-0.004, 0.004], "grid.cells": [100, 40, 10][: len(sides) + 1]}
    if len(sides) == 2:
        case |= {"grid.z": [-0.001, 0.0011], "boundaries.y": "metal", "boundaries.z": "metal"}
    run = wave(case)
    k = np.sqrt(wavenumber(run["frequency"]) ** 2 - (np.pi / width) ** 2)
    near, far = echo(run, "receiver_")
    assert max(run["reflection"]) < 2e-3
    assert abs(far) == approx([1] * 3, abs=2e-3)
    # Each phase is referred to x = 0 through vacuum.
    assert far / near == approx(np.exp(0.01j * (k - wavenumber(run["frequency"]))), abs=0.01)


def ringing(run, start):
    """The frequencies, and the spectrum of what the antenna hears after `start`."""
    snapshot = run.snapshot(names=["signal_i", "signal_q"])
    interval = snapshot.attrs["sample_time"]
    iq = (snapshot.signal_i + 1j * snapshot.signal_q).values[0, round(start / interval) :]
    spectrum = abs(np.fft.ifft(iq * np.hanning(len(iq)), 16 * len(iq)))
    return np.mean(run["frequency"]) + np.fft.fftfreq(len(spectrum), interval), spectrum


@pytest.mark.parametrize(
    ("mode", "field", "orders"), [("O", 0.0, (1, 1)), ("X", 0.0, (1, 1)), ("X", 0.0, (1, 0))]
)
def test_a_box_full_of_plasma_rings_at_its_own_frequencies(wave, mode, field, orders):
    sides = np.array([0.01, 0.007])
    due = np.hypot(c / 2 * np.linalg.norm(orders / sides), 20e9)
    case = {
        "antenna.position": [0.003, 0.002],
        "antenna.polarisation": mode,
        "antenna.pattern": "gaussian",
        "antenna.waist": 0.002,
        "antenna.frequencies": [0.97 * due, 1.03 * due],
        "plasma.density": float(critical(20e9)),
        "plasma.field": [0.0, 0.0, field * GYRATION],
        "grid": {"x": [0.0, sides[0]], "y": [0.0, sides[1]], "cells": [30, 21]},
        "boundaries": {"x": "metal", "y": "metal"},
        "time.end": 1e-8,
        "output.history_interval": 1e-9,
    }
    run = wave(case)
    frequency, spectrum = ringing(run, 2e-9)
    assert frequency[np.argmax(spectrum * (abs(frequency / due - 1) < 0.03))] == approx(
        due, rel=1.5e-3
    )
    assert run["energy_drift"] < 1e-12

"""Plane waves in a plasma, against the frequency-domain solution and closed forms."""

import numpy as np
import ode
import pytest
from pytest import approx
from scipy.constants import c, e, m_e
from wave_cases import GYRATION, critical, echo, uniform_across, warned, wavenumber

BANDS = {"O": [30e9, 40e9, 50e9], "X": [45e9, 52e9, 60e9]}
LENGTH, GRADIENT, FIELD, RATE = 0.03, 2e21, 1.0, 2e8


def ramp(mode, **changes):
    return {
        "antenna.position": [-0.002],
        "antenna.polarisation": mode,
        "antenna.frequencies": BANDS[mode],
        "plasma.density": f"{GRADIENT} * x",
        "plasma.edge": 0.0,
        "plasma.field": [0.0, 0.0, FIELD],
        "plasma.collision_rate": RATE,
        "grid.x": [-0.004, LENGTH],
        "grid.cells_per_wavelength": 40,
        "time.end": 1.5e-9,
    } | changes


def solution(mode, solve=ode.reflection, mass=1.0):
    profiles = (lambda x: ode.linear(x, GRADIENT / mass)), (lambda x: FIELD / mass + 0 * x)
    return solve(*profiles, mode, BANDS[mode], RATE, x_max=LENGTH)


@pytest.mark.parametrize("mode", ["O", "X"])
@pytest.mark.parametrize(
    "changes",
    [
        {"numerics.precision": "single"},
        {"plasma.field": [0.0, 0.0, -FIELD]},
        {"plasma.field": [0.0, FIELD, 0.0]},
        {"plasma.field": [0.0, 0.6 * FIELD, -0.8 * FIELD]} | uniform_across(2, width=2.5e-4),
        pytest.param(
            {"plasma.field": [0.0, -0.8 * FIELD, 0.6 * FIELD]} | uniform_across(3, width=2.5e-4),
            marks=pytest.mark.slow,
        ),
        {"numerics.placement": "clustered"} | uniform_across(2, width=2.5e-4),
    ],
    ids=["single", "reversed", "along-y", "turned-2d", "turned-3d", "clustered"],
)
def test_every_kernel_gives_the_echo_of_the_wave_equation(wave, mode, changes):
    run = wave(ramp(mode, **changes))
    assert echo(run) == approx(solution(mode), abs=0.03)
    assert run["group_delay"] == approx(solution(mode, ode.group_delay), rel=0.01, abs=0)


@pytest.mark.parametrize("mode", ["O", "X"])
def test_nine_components_and_three_dimensions_repeat_the_small_kernels(wave, mode):
    case = ramp(mode) | {"grid.cells_per_wavelength": 16, "time.end": 1.2e-9}
    nine = {"plasma.field": ["0 * x", 0.0, FIELD]}
    assert echo(wave(case | nine)) == approx(echo(wave(case)), abs=1e-10)
    flat, solid = (wave(case | uniform_across(d, width=1e-3)) for d in (2, 3))
    assert echo(solid) == approx(echo(flat), abs=1e-10)


@pytest.mark.parametrize("facing", ["-x", "+y", "-y"])
@pytest.mark.parametrize("mode", ["O", "X"])
def test_an_antenna_may_face_any_way(wave, mode, facing):
    sign, axis = int(f"{facing[0]}1"), facing[1]
    case = ramp(mode) | uniform_across(2, "x" if axis == "y" else "y", 2.5e-4)
    del case["plasma.edge"]
    case |= {
        "antenna.facing": facing,
        "antenna.position": [(0.01 - 0.002 * sign) * (a == axis) for a in "xy"],
        "antenna.reference": 0.01,
        "plasma.density": f"{sign * GRADIENT} * ({axis} - 0.01)",
        f"grid.{axis}": sorted([0.01 - 0.004 * sign, 0.01 + LENGTH * sign]),
    }
    run = wave(case)
    assert echo(run) == approx(solution(mode), abs=0.03)
    f = np.array(BANDS[mode])
    depth = critical(f) * (1 - (mode == "X") * GYRATION * FIELD / f) / GRADIENT
    assert run["cutoff_position"] == approx(0.01 + sign * depth)


@pytest.mark.parametrize("mode", ["O", "X"])
def test_temperature_moves_the_cut_offs_as_a_heavier_electron_would(wave, mode):
    mass = np.sqrt(1 + 5 * 2e4 * e / (m_e * c**2))
    hot = {"plasma.temperature": 2e4, "plasma.absorption": False}
    run, f = wave(ramp(mode) | hot), np.array(BANDS[mode])
    assert echo(run) == approx(solution(mode, mass=mass), abs=0.03)
    depth = critical(f) * (mass - (mode == "X") * GYRATION * FIELD / f) / GRADIENT
    assert run["cutoff_position"] == approx(depth)
    unshifted = wave(ramp(mode) | hot | {"plasma.relativistic": False})
    assert echo(unshifted) == approx(solution(mode), abs=0.03)


@pytest.mark.parametrize("mode", ["O", "X"])
def test_a_sweep_beats_at_the_rate_times_the_delay(wave, mode):
    sweep = {"antenna.waveform": "sweep", "antenna.sweep_time": 6e-9, "time.end": None}
    case = {key: value for key, value in (ramp(mode) | sweep).items() if value is not None}
    run, delay = wave(case), solution(mode, ode.group_delay)
    assert echo(run) == approx(solution(mode), abs=0.03)
    assert run["group_delay"] == approx(delay, rel=0.01, abs=0)
    assert run["beat_delay"] == approx(delay, rel=0.03, abs=0)


def test_i_and_q_of_a_fixed_frequency_end_as_the_reflection_coefficient(wave):
    run = wave(ramp("O") | {"antenna.frequencies": [40e9], "antenna.power": 7.0})
    i, q = (run.columns[f"{part}[receiver=0]"][-1] for part in "iq")
    assert i + 1j * q == approx(solution("O")[1], abs=0.03)
    assert run["power_absorbed"] == approx(7 * (1 - abs(solution("O")[1]) ** 2), rel=0.02)
    assert abs(run["power_imbalance"]) < 1e-3


def slab(field, polarisation, receivers, facing="+x"):
    ends = [0.002, 0.078][:: int(f"{facing[0]}1")]
    opposite = {"+x": "-x", "-x": "+x"}[facing]
    return {
        "antenna.position": ends[:1],
        "antenna.facing": facing,
        "antenna.frequencies": [60e9, 80e9],
        "antenna.polarisation": polarisation,
        "receivers": [
            {"position": ends[1:], "facing": opposite, "polarisation": one} for one in receivers
        ],
        "plasma.density": "4e18 * exp(-((x - 0.04) / 0.01)^2)",
        "plasma.field": field,
        "grid.x": [0.0, 0.08],
        "grid.cells_per_wavelength": 30,
        "time.end": 1.2e-9,
    }


def through_slab(field, frequency):
    """What the slab does to a thin plasma's X and O modes, if it reflects nothing."""
    turn = np.cross(GYRATION * field / frequency, np.eye(3)).T
    response = np.linalg.inv(np.eye(3) - 1j * turn)

    def modes(x):
        eps = np.eye(3) - x * response
        return np.linalg.eigh(eps[1:, 1:] - np.outer(eps[1:, 0], eps[0, 1:]) / eps[0, 0])

    total, step = np.eye(2), 4e-4
    for place in np.arange(0, 0.08, step):
        squares, vectors = modes(
            4e18 * np.exp(-(((place - 0.04) / 0.01) ** 2)) / critical(frequency)
        )
        lags = np.exp(1j * wavenumber(frequency) * step * (np.sqrt(squares) - 1))
        total = vectors * lags @ vectors.conj().T @ total
    thin = modes(1e-6)[1]
    return thin.conj().T @ total @ thin


@pytest.mark.parametrize("facing", ["+x", "-x"])
@pytest.mark.parametrize("mode", ["O", "X"])
def test_a_pure_mode_stays_pure_in_an_oblique_field_and_has_its_own_index(wave, mode, facing):
    field, other = np.array([0.4, -0.5, 0.7]), "OX".replace(mode, "")
    run = wave(slab(field.tolist(), mode, [mode, other], facing))
    kept, converted = np.transpose(
        [through_slab(field, f)[:, "XO".index(mode)] for f in (6e10, 8e10)]
    )[:: 1 if mode == "X" else -1]
    assert echo(run, "receiver_")[0] == approx(kept, abs=0.02)
    assert run["receiver_reflection"][1] == approx(abs(converted), abs=2e-4)
    assert max(run["receiver_reflection"][1]) < 0.01


@pytest.mark.parametrize(("facing", "field"), [("+x", 1.5), ("+x", -1.5), ("-x", 1.5)])
def test_faraday_rotation_follows_the_field_whichever_way_the_wave_goes(wave, facing, field):
    run = wave(slab([field, 0.0, 0.0], 20.0, [-30.0, 60.0], facing))
    place, f = np.linspace(0, 0.08, 2001), np.array([[60e9], [80e9]])
    x, y = 4e18 * np.exp(-(((place - 0.04) / 0.01) ** 2)) / critical(f), GYRATION * field / f
    gap = np.sqrt(1 - x / (1 + y)) - np.sqrt(1 - x / (1 - y))
    assert run["rotation"] == approx(np.trapezoid(wavenumber(f) * gap / 2, place), rel=0.01)


def test_receivers_that_hear_only_the_echo_make_no_polarimeter(wave):
    behind = [{"position": [0.002], "polarisation": angle} for angle in (0.0, 90.0)]
    assert "rotation" not in wave(slab([1.0, 0, 0], 0.0, []) | {"receivers": behind}).results


@pytest.mark.parametrize(("mode", "depth"), [("O", 2.12474), ("X", 1.8774)])
@pytest.mark.parametrize(
    "numerics", [{}, {"numerics.current": "time-centred"}], ids=["", "centred"]
)
def test_absorption_is_the_same_in_a_turned_field(wave, mode, depth, numerics):
    """The depths are the frequency-domain answers for B along z."""
    case = {"plasma.field": [0.0, *(f"{b} * resonant * 1.65 / (1.65 - x)" for b in (0.6, -0.8))]}
    case |= {"grid.x": [-0.09, 0.05], "time.end": 1.2e-9, "antenna.polarisation": mode}
    if mode == "X":
        case |= {"antenna.frequencies": [140e9], "plasma.temperature": 500.0}
        case |= {"constants.top": 1.5e19, "constants.resonant": 2.50067073}
    run = wave(case | numerics, "absorption")
    assert run["optical_depth"] == approx(depth, rel=0.02)
    assert run["absorbed_at_resonance"] == approx(1 - np.exp(-depth), rel=0.01)
    assert abs(run["power_imbalance"]) < 2e-3


@pytest.mark.parametrize(("mode", "x", "fade"), [("O", 0.3, 2), ("O", 0.7, 4), ("X", 0.3, 2)])
def test_a_plasma_that_goes_on_beyond_the_box_returns_little(wave, mode, x, fade):
    """The fade must span about two of the wavelengths in the plasma."""
    top, frequency = x * critical(60e9), [60e9, 70e9, 90e9]
    case = ramp(mode) | {
        "antenna.frequencies": frequency,
        "time.end": 2e-9,
        "boundaries.fade": fade,
    }
    run = wave(case | {"plasma.density": f"{top} * tanh(x / 0.008)^4", "grid.x": [-0.004, 0.05]})
    profiles = (lambda x: top * np.tanh(x / 0.008) ** 4), (lambda x: FIELD + 0 * x)
    assert echo(run) == approx(
        ode.reflection(*profiles, mode, frequency, RATE, x_max=0.05), abs=0.01
    )


def test_the_time_centred_scheme_takes_a_plasma_too_dense_for_the_leapfrog(wave):
    case = ramp("O") | {"plasma.density": "1e24 * (x > 0.01)", "numerics.current": "time-centred"}
    run = wave(case)
    assert echo(run) == approx(-np.exp(0.02j * wavenumber(BANDS["O"])), abs=0.25)
    assert run["reflection"] == approx([1] * 3, abs=1e-3)
    assert not warned(run, "settled")

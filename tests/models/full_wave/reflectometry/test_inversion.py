import json

import numpy as np
import pytest
from ode import group_delay, linear, pedestal, reflection, tokamak_field
from pytest import approx
from scipy.constants import c, e, epsilon_0, m_e

from alfven.errors import InputError
from alfven.models.full_wave.keys.inversion import Inversion
from alfven.models.full_wave.reflectometry.inversion import invert

EDGE_CUT_OFF = 2 * e / (2 * np.pi * m_e)
TOLERANCE = 0.02 * 0.01 + 1e-3


def delays(density, mode, f, field=tokamak_field):
    x_max = 0.2 if density is linear else 0.1
    return group_delay(density, field, mode, f, 2e7, x_max=x_max, cells=2**11)


def error(found, density, edge=0.0):
    x = np.linspace(0, 0.2 if density is linear else 0.08, 4001)
    return abs(found.position - edge - np.interp(found.density, density(x), x)).max()


def ramp_delay(f):
    """Of the O-mode in the WKB limit: 4 x_c / c."""
    return 4 * epsilon_0 * m_e * (2 * np.pi * f / e) ** 2 / 3e20 / c


@pytest.mark.parametrize("density", [linear, pedestal])
@pytest.mark.parametrize("mode", ["O", "X"])
def test_the_wave_equation_of_these_tests_gives_the_reference_values(shared, mode, density):
    cases = json.loads((shared / "reference/full-wave/expected.json").read_text())
    (case,) = (case for case in cases if case["name"] == f"{mode.lower()}_mode_{density.__name__}")
    setup, expected = case["setup"], case["results"]
    wave = (density, tokamak_field, mode, setup["frequencies_Hz"])
    options = {"collision_rate": setup.get("collision_rate_per_s", 0), "x_max": setup["x_max_m"]}
    r = expected["reflection_magnitude"] * np.exp(1j * np.array(expected["phase_rad"]))
    assert reflection(*wave, **options) == approx(r, abs=1e-4)
    assert group_delay(*wave, **options) == approx(expected["group_delay_s"], rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("density", "mode", "initial", "f"),
    [
        (pedestal, "O", "linear", np.linspace(3e9, 67e9, 100)),
        (pedestal, "O", "exponential", np.linspace(20e9, 65e9, 46)),
        (pedestal, "X", "linear", EDGE_CUT_OFF + np.geomspace(0.1e9, 44e9, 100)),
        (pedestal, "X", "exponential", np.linspace(57e9, 100e9, 216)),
        (linear, "O", "linear", np.linspace(30e9, 55e9, 6)),
        (linear, "X", "linear", np.linspace(65e9, 90e9, 6)),
        (linear, "X", "exponential", np.linspace(65e9, 90e9, 6)),
    ],
)
def test_a_profile_is_recovered_from_its_full_wave_delays(density, mode, initial, f):
    tau = delays(density, mode, f)
    for section in (Inversion(), Inversion(initial=initial)):
        found = invert(section, mode, f[::-1], tau[::-1], tokamak_field)
        assert error(found, density) < TOLERANCE
        assert not found.warnings


@pytest.mark.parametrize(("mode", "low", "high"), [("O", 30e9, 55e9), ("X", 65e9, 90e9)])
def test_the_edge_and_the_relativistic_mass_are_allowed_for(mode, low, high):
    def mass(x):
        return 1.02 + 0.5 * x

    f, edge = np.linspace(low, high, 12), 0.05
    wave = (lambda x: linear(x) / mass(x), lambda x: tokamak_field(x) / mass(x), mode, f, 2e7)
    tau = group_delay(*wave, x_max=0.2, cells=2**11) + 2 * edge / c
    known = (lambda x: tokamak_field(x - edge), lambda x: mass(x - edge))
    assert error(invert(Inversion(edge=edge), mode, f, tau, *known), linear, edge) < TOLERANCE


@pytest.mark.parametrize(("mode", "low", "high"), [("O", 10e9, 55e9), ("X", 57e9, 90e9)])
def test_noise_on_thousands_of_delays_averages_out(mode, low, high):
    coarse, f = np.linspace(low, high, 60), np.linspace(low, high, 9000)
    noise = 1 + 0.03 * np.random.default_rng(0).standard_normal(len(f))
    tau = np.interp(f, coarse, delays(linear, mode, coarse)) * noise
    assert error(invert(Inversion(), mode, f, tau, tokamak_field), linear) < TOLERANCE


def test_assumed_delays_give_the_closed_forms_of_the_abel_integral():
    f = np.array([2e10, 4e10])
    mirror = invert(Inversion(initial="constant"), "O", f, [1e-9, 1e-9], tokamak_field)
    assert mirror.position == approx(c * 1e-9 / 2)
    rising = Inversion(initial="stated", start_delay=1e-9)
    found = invert(rising, "O", f, 1e-9 + 1e-20 * f, tokamak_field)
    assert found.position == approx(c * 1e-9 / 2 + c * 1e-20 * f / np.pi)


@pytest.mark.parametrize(("mode", "low", "high"), [("O", 20e9, 65e9), ("X", 57e9, 100e9)])
def test_a_linear_start_that_does_not_fit_is_warned_of(mode, low, high):
    f = np.linspace(low, high, 40)
    found = invert(Inversion(initial="linear"), mode, f, delays(pedestal, mode, f), tokamak_field)
    assert "too far out" in found.warnings[0]


@pytest.mark.parametrize("initial", ["linear", "exponential"])
def test_a_pedestal_probed_from_far_above_the_edges_cut_off_is_warned_of(initial):
    f = np.linspace(65e9, 100e9, 36)
    found = invert(Inversion(initial=initial), "X", f, delays(pedestal, "X", f), tokamak_field)
    assert "Start nearer" in found.warnings[0]


def test_doubtful_delays_are_warned_of_or_refused():
    f = np.linspace(40e9, 90e9, 11)
    tau = np.where(f < 80e9, 1e-9, -5e-9)
    low, backwards = invert(Inversion(initial="constant"), "X", f, tau, tokamak_field).warnings
    assert "leaves out 4 of 11 frequencies" in low
    assert "does not move inwards" in backwards
    tau = ramp_delay(f) * np.where(f < 80e9, 1, 0.1)
    assert "does not move inwards" in invert(Inversion(), "O", f, tau, tokamak_field).warnings[0]
    with pytest.raises(InputError, match=r"above the edge's cut-off of 55\.98"):
        invert(Inversion(), "X", f[:5], tau[:5], tokamak_field)
    with pytest.raises(InputError, match="returns before it could get there"):
        invert(Inversion(edge=1.0), "O", f, tau, tokamak_field)

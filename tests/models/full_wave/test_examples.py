"""Every example runs, and the O-mode one stays right, or says so, as its user changes it."""

import numpy as np
import ode
import pytest
from pytest import approx
from wave_cases import echo, warned

import alfven
from alfven.driver.cost import estimate
from alfven.models.full_wave.entry import MODEL

EXAMPLES = sorted(path.stem for path in (MODEL.folder / "examples").glob("*.toml"))
QUIET = {"checkpoint.at_end": False}


def rippled(x):
    return ode.linear(x) * (
        1 + 0.05 * np.exp(-(((x - 0.03) / 0.012) ** 2)) * np.cos(1240 * (x - 0.03))
    )


PROFILES = {
    "linear": ("3e20 * x", ode.linear),
    "pedestal": ("6e19 * (tanh((x - 0.04) / 0.01) - tanh(-4)) / (1 - tanh(-4))", ode.pedestal),
    "ripple": (
        "3e20 * x * (1 + 0.05 * exp(-((x - 0.03) / 0.012)^2) * cos(1240 * (x - 0.03)))",
        rippled,
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_raises_no_doubt(name):
    assert estimate(alfven.load(name), 1).warnings == []


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs_and_is_drawn(run_example, name):
    run = run_example(name, QUIET, steps=40)
    assert run.summary["steps"] == 40
    assert not warned(run, "could not be drawn")


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(
    ("profile", "gigahertz"),
    [
        ("linear", [5]),
        ("ripple", [40, 20, 35, 20]),
        pytest.param("linear", [1], marks=pytest.mark.slow),
        pytest.param("linear", [80], marks=pytest.mark.slow),
        pytest.param("ripple", [5, 40, 70], marks=pytest.mark.slow),
        pytest.param("pedestal", [5, 65, 30], marks=pytest.mark.slow),
        pytest.param("pedestal", [69], marks=pytest.mark.slow),
    ],
)
def test_the_o_mode_example_follows_its_density_and_frequencies(run_example, profile, gigahertz):
    (formula, density), f = PROFILES[profile], 1e9 * np.array(gigahertz)
    changes = {"plasma.density": formula, "antenna.frequencies": f.tolist()}
    run = run_example("o-mode-reflectometry", QUIET | changes, threads=1)
    problem = density, np.zeros_like, "O", f
    assert (run["frequency"], run.summary["warnings"]) == (f.tolist(), [])
    assert echo(run) == approx(ode.reflection(*problem, x_max=0.4, cells=2**15), abs=0.05)
    assert run["group_delay"] == approx(
        ode.group_delay(*problem, x_max=0.4, cells=2**15), rel=0.015, abs=0
    )


def test_a_printed_example_finds_its_equilibrium_from_anywhere(cli, tmp_path):
    (tmp_path / "copy.toml").write_text(cli("examples", "ec-heating").stdout)
    assert estimate(alfven.load(tmp_path / "copy.toml"), 1).warnings == []

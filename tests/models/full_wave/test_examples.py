"""Every example runs, and the O-mode one stays right, or says so, as its user changes it."""

import numpy as np
import ode
import pytest
from pytest import approx
from wave_cases import echo, warned

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.full_wave import MODEL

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


def reflect(run_example, profile, gigahertz, more=None):
    frequencies = [1e9 * f for f in gigahertz]
    changes = {"plasma.density": PROFILES[profile][0], "antenna.frequencies": frequencies}
    return run_example("o-mode-reflectometry", QUIET | changes | (more or {}), threads=1)


def assert_right(run, profile, gigahertz):
    f = 1e9 * np.array(gigahertz)
    problem = PROFILES[profile][1], np.zeros_like, "O", f
    assert (run["frequency"], run.summary["warnings"]) == (f.tolist(), [])
    assert echo(run) == approx(ode.reflection(*problem, x_max=0.4, cells=2**15), abs=0.05)
    assert run["group_delay"] == approx(
        ode.group_delay(*problem, x_max=0.4, cells=2**15), rel=0.015, abs=0
    )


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
        pytest.param("linear", [80], marks=pytest.mark.slow),
        pytest.param("ripple", [5, 40, 70], marks=pytest.mark.slow),
        pytest.param("pedestal", [5, 65, 30], marks=pytest.mark.slow),
    ],
)
def test_the_o_mode_example_follows_its_density_and_frequencies(run_example, profile, gigahertz):
    assert_right(reflect(run_example, profile, gigahertz), profile, gigahertz)


@pytest.mark.slow
@pytest.mark.usefixtures("no_figures")
def test_a_plasma_far_above_the_cut_off_is_refused_until_the_mesh_is_finer(run_example):
    """At 1 GHz the wave dies within 4.5 mm, which is two of the example's cells."""
    with pytest.raises(InputError, match=r"unstable.*so dense a plasma"):
        reflect(run_example, "linear", [1])
    finer = reflect(run_example, "linear", [1], {"grid.cells_per_wavelength": 480})
    assert_right(finer, "linear", [1])


@pytest.mark.slow
@pytest.mark.usefixtures("no_figures")
def test_an_echo_from_the_pedestal_s_top_is_flagged_until_it_has_settled(run_example):
    early = reflect(run_example, "pedestal", [69])
    assert warned(early, "Set time.end above")
    later = reflect(run_example, "pedestal", [69], {"time.end": 2 * early.summary["time"]})
    assert_right(later, "pedestal", [69])


def test_a_printed_example_finds_its_equilibrium_from_anywhere(cli, tmp_path):
    (tmp_path / "copy.toml").write_text(cli("examples", "ec-heating").stdout)
    assert estimate(alfven.load(tmp_path / "copy.toml"), 1).warnings == []

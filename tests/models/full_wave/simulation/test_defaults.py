"""A case that sets only its physics gets the answer of the wave equation."""

import numpy as np
import ode
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.constants import e, m_e, speed_of_light
from scipy.integrate import quad
from wave_cases import GYRATION, critical, echo, known, uniform_across, wavenumber

import alfven
from alfven.models.full_wave.setup.plasma.background import Plasma
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.step import medium
from alfven.tokamak import read_geqdsk

pytestmark = pytest.mark.usefixtures("no_figures")

TOKAMAK = known("vacuum").parents[1] / "examples" / "small-tokamak.geqdsk"
REST_ENERGY = m_e * speed_of_light**2 / e


def slab(start, depth, x):
    density = f"{x * critical(30e9)} * (x > {start}) * (x < {start + depth})"
    antenna = {"position": [0.002], "frequencies": [30e9]}
    return {"antenna": antenna, "grid": {"x": [0.0, 0.02]}, "plasma.density": density}


@settings(max_examples=3)
@given(st.floats(0.009, 0.011), st.floats(5e-5, 5e-4), st.floats(0.3, 5))
def test_a_layer_of_a_cell_or_so_has_fresnels_echo(wave, start, depth, x):
    phase = wavenumber(30e9) * depth
    sine = phase * np.sinc(np.sqrt(1 - x + 0j) * phase / np.pi)
    due = x * sine / (2j * np.cos(np.sqrt(1 - x + 0j) * phase) + (2 - x) * sine)
    run = wave(slab(start, depth, x))
    assert run["reflection"] == approx([abs(due)], rel=0.02)


@settings(max_examples=3)
@given(st.floats(0.009, 0.011), st.sampled_from([0.3, 0.9, 1.3]))
def test_so_has_a_step_across_the_upper_hybrid_resonance(wave, start, x):
    keys = slab(start, 1.0, x) | {"plasma.field": [0.0, 0.0, 0.6], "antenna.polarisation": "X"}
    y = e * 0.6 / (2 * np.pi * m_e * 30e9)
    index = np.sqrt(1 - x * (1 - x) / (1 - x - y**2))
    assert wave(keys)["reflection"] == approx([abs(1 - index) / (1 + index)], rel=0.02)


@settings(max_examples=2)
@given(st.floats(0.03, 0.1))
def test_the_phase_of_a_distant_mirror_is_right(wave, length):
    antenna = {"position": [0.002], "frequencies": [40e9], "reference": 0.0}
    run = wave({"antenna": antenna, "grid": {"x": [0.0, length]}, "boundaries.x": ["pml", "metal"]})
    assert echo(run) == approx([-np.exp(2j * wavenumber(40e9) * length)], abs=0.05)


def test_a_round_column_holds_its_electrons_on_a_coarse_grid():
    column = {"plasma.density": "1e19 * ((x - 0.01)^2 + (y - 0.002)^2 < 0.0011^2)"}
    plan = Plan(alfven.load(known("vacuum"), uniform_across(2, width=0.004) | column))
    indices = [np.arange(axis.points) for axis in plan.mesh.axes]
    density = medium.sample_nodes(plan, indices, averaged=True).density
    assert density.sum() * plan.mesh.cell_volume == approx(1e19 * np.pi * 0.0011**2, rel=0.005)


def dnestrovskii(z):
    """F of index 7/2 as the integral -i int exp(i z t) / (1 - i t)^(7/2) dt, on a turned path."""
    turn = np.exp(0.7j * np.sign(z))
    path = quad(
        lambda s: np.exp(1j * z * turn * s) / (1 - 1j * turn * s) ** 3.5,
        0,
        np.inf,
        complex_func=True,
    )
    return -1j * turn * path[0]


@pytest.fixture(scope="module")
def shape():
    z = np.sinh(np.linspace(-9, 9, 400))
    return z, np.array([dnestrovskii(one) for one in z])


def warm_transmission(shape, x_of, y_of, temperature, length, frequency):
    """The optical depth and the reflected power, from E'' + k^2 N^2 E = 0 with the warm N^2."""
    from scipy.interpolate import CubicSpline

    s = (np.arange(2**15) + 0.5) * length / 2**15
    x, y, mass = x_of(s), y_of(s), np.sqrt(1 + 5 * temperature / REST_ENERGY)
    z = np.clip(REST_ENERGY / temperature * (1 - 2 * y), *shape[0][[0, -1]])
    right, left, p = 1 - x / (mass - y), 1 - x / (mass + y), x / y**2 * CubicSpline(*shape)(z)
    middle = right + left + 2 * left * p
    roots = [middle + sign * np.sqrt(middle**2 - 8 * p * right * left) for sign in (1, -1)]
    n = np.sqrt(4 * right * left / np.where(abs(roots[0]) > abs(roots[1]), *roots))
    angle = n * wavenumber(frequency) * length / len(s)
    back = np.array([[np.cos(angle), -np.sin(angle) / n], [n * np.sin(angle), np.cos(angle)]])
    back = np.moveaxis(back, 2, 0)
    while len(back) > 1:
        back = back[::2] @ back[1::2]
    value, slope = back[0] @ [1, 1j]
    forward, backward = (value - 1j * slope) / 2, (value + 1j * slope) / 2
    return np.log(abs(forward) ** 2), abs(backward / forward) ** 2


@settings(max_examples=4)
@given(st.sampled_from([0.46, 0.36, 0.2, 0.05]), st.sampled_from([2000.0, 500.0, 40.0]))
def test_x2_absorption_holds_up_to_the_cut_off(wave, shape, peak, temperature):
    """The cut-off is at X = 0.5. The grid is the coarsest that any default gives."""
    plasma = {
        "density": f"{peak * critical(56e9)} * max(1 - ((x - 0.05) / 0.04)^2, 0)^1.5",
        "temperature": temperature,
        "field": [0.0, 0.0, f"{28e9 / GYRATION} * 0.4 / (0.45 - x)"],
    }
    antenna = {"position": [0.003], "polarisation": "X", "frequencies": [56e9]}
    run = wave(
        {"antenna": antenna, "grid": {"x": [0, 0.1], "cells_per_wavelength": 40}, "plasma": plasma}
    )
    depth, reflected = warm_transmission(
        shape,
        lambda s: peak * np.maximum(1 - ((s - 0.05) / 0.04) ** 2, 0) ** 1.5,
        lambda s: 0.2 / (0.45 - s),
        temperature,
        0.1,
        56e9,
    )
    assert run["optical_depth"] == approx(depth, rel=0.025)
    assert run["power_returned"] == approx(reflected, rel=0.05, abs=1e-4)
    assert not run.warnings


def test_a_wave_along_the_field_has_no_warm_second_harmonic():
    plasma = {"density": 1e18, "temperature": 3000.0, "field": [0.46 * 56e9 / GYRATION, 0, 0]}
    plan = Plan(alfven.load(known("vacuum"), {"plasma": plasma, "antenna.frequencies": [56e9]}))
    sample = medium.sample_nodes(plan, indices := [np.array([40]), np.array([0]), np.array([0])])
    gyration = medium.responses(plan, sample, indices)["cold"].b[0]
    assert gyration * sample.mass == approx(np.pi * 0.46 * 56e9 * plan.dt)


@pytest.mark.parametrize("label", ["psi_n", "rho_pol", "R", "formula"])
def test_the_scrape_off_layer_of_a_profile_is_used(tmp_path, label):
    """The temperature's formula holds only in the core, and keeps its last value."""
    equilibrium, r = read_geqdsk(TOKAMAK), np.linspace(0.5, 0.565, 66)
    psi_n = equilibrium.psi_n(r, 0 * r)
    due = 1e19 / (1 + np.exp((psi_n - 1) / 0.05))
    columns = {"psi_n": psi_n, "rho_pol": psi_n**0.5, "R": r}
    density = "1e19 / (1 + exp((psi_n - 1) / 0.05))"
    if label in columns:
        np.savez(tmp_path / "n.npz", value=due, **{label: columns[label]})
        density = {"file": str(tmp_path / "n.npz")}
    plasma = {"density": density, "temperature": "20 + 900 * (1 - psi_n)^1.5"}
    keys = {"equilibrium": {"file": str(TOKAMAK), "radius": 0.57}, "plasma": plasma}
    sample = Plasma(alfven.load(known("vacuum"), keys))(0.57 - r, 0 * r, 0 * r)
    assert due[psi_n > 1].max() > 2e18
    assert sample.density == approx(due, abs=1e16)
    assert sample.temperature[psi_n > 1] == approx(20)


@pytest.mark.parametrize(
    "density", [1e19, "1e19 * (1 - psi_n)^2", "1e19 * (0.1 + (1 - psi_n)^1.5)"]
)
def test_a_formula_for_the_core_ends_on_the_separatrix(density):
    keys = {"equilibrium": {"file": str(TOKAMAK), "radius": 0.57}, "plasma.density": density}
    assert Plasma(alfven.load(known("vacuum"), keys)).last_psi_n == 1


def test_a_table_gives_the_echo_of_its_scrape_off_layer(wave, tmp_path):
    psi_n, equilibrium = np.linspace(0, 1.3, 14), read_geqdsk(TOKAMAK)
    np.savez(tmp_path / "n.npz", psi_n=psi_n, value=2e19 * (1.3 - psi_n))
    tables = {
        "equilibrium": {"file": str(TOKAMAK), "radius": 0.57},
        "plasma.density": {"file": str(tmp_path / "n.npz")},
        "antenna": {"position": [0.001], "frequencies": [18e9], "reference": 0.0},
        "grid": {"x": [0.0, 0.05]},
    }

    def density(x):
        return 2e19 * np.maximum(1.3 - equilibrium.psi_n(0.57 - x, 0 * x), 0)

    due = ode.reflection(density, np.zeros_like, "O", [18e9], x_max=0.05)
    assert echo(wave(tables)) == approx(due, abs=0.03)

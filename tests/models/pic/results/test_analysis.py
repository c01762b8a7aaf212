"""Results from made-up histories whose answers are known."""

import math

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.models.pic.results.analysis import analyse
from alfven.models.pic.results.diagnostics import LEDGER
from alfven.output.history import as_plain

IDLE = (*LEDGER, "gauss_error", "solver_iterations", "solver_steps_at_rounding")
B0 = 0.1


def results(example, time, overrides=None, **given):
    columns = {"step": np.arange(len(time)), "time": time, "energy_total": 2.0}
    columns |= dict.fromkeys((*IDLE, "flux_0", "mode_amplitude"), 0.0) | given
    history = as_plain({name: values + np.zeros(len(time)) for name, values in columns.items()})
    return analyse(alfven.load(example, overrides), history)


def test_the_growth_rate_comes_from_the_window_alone():
    time = np.linspace(0, 50, 501)
    found = results("two-stream", time, mode_amplitude=np.exp(0.3 * np.clip(time, 14, 24)))
    assert (found.values["growth_rate"], found.warnings) == (approx(0.3), [])
    assert ["growth rate (omega_pe)", "0.3"] in found.table


def test_maxima_between_the_rows_give_the_rate_and_frequency_of_a_damped_wave():
    time = np.arange(0, 20, 0.2)
    found = results("landau-damping", time, mode_amplitude=abs(np.exp((1.4j - 0.15) * time).real))
    assert found.values["growth_rate"] == approx(-0.15, rel=1e-3)
    assert (found.values["frequency"], found.warnings) == (approx(1.4, rel=1e-3), [])


@pytest.mark.parametrize(
    ("example", "end", "warning"),
    [
        ("two-stream", 20, "has not covered diagnostics.mode.window"),
        ("two-stream", 50, "not one exponential from t = 14 to 24"),
        ("landau-damping", 20, "needs two maxima"),
    ],
)
def test_a_rate_that_cannot_be_trusted_is_flagged(example, end, warning):
    time = np.linspace(0, end, 10 * end + 1)
    (given,) = results(example, time, mode_amplitude=np.exp(np.minimum(time, 18))).warnings
    assert warning in given


def test_ripples_that_pass_for_maxima_are_flagged():
    time = np.arange(0, 20, 0.05)
    wave = 1 + 0.1 * np.cos(3 * time) + 0.05 * (np.arange(len(time)) == 130)
    (warning,) = results("landau-damping", time, mode_amplitude=wave).warnings
    assert "unreliable" in warning


def test_reconnection_is_measured_in_the_units_of_the_sheet():
    gyrations = np.linspace(0, 30, 301)
    flux = 0.2 + 0.25 * np.clip(gyrations - 10, 0, 8)
    found = results("gem-reconnection", gyrations / B0, flux_0=B0 * flux).values
    assert found["initial_flux"] == approx([0.2])
    assert found["reconnected_flux"] == approx([2.2])
    assert found["peak_reconnection_rate"] == approx([0.25])
    assert found["time_of_unit_flux"] == approx([13.2])


def test_the_reference_field_is_the_lobes_by_default():
    overrides = {"constants.B0": 0.05, "constants.psi0": 0.0, "diagnostics": {"sheets": [6.4]}}
    found = results("gem-reconnection", np.zeros(1), overrides, flux_0=0.01)
    assert found.values["initial_flux"] == approx([0.2])


@pytest.mark.parametrize("rows", [1, 4])
def test_a_few_steps_give_no_reconnection_rate(rows):
    time = 0.5 * np.arange(rows)
    found = results("gem-reconnection", time, flux_0=0.02 + 0.01 * time)
    assert math.isnan(found.values["peak_reconnection_rate"][0])
    assert math.isnan(found.values["time_of_unit_flux"][0])
    assert ["peak reconnection rate (B0 v_A)", "none"] in found.table


def test_the_drift_is_the_largest_change_and_the_ledger_explains_its_part():
    found = results(
        "gem-reconnection",
        np.arange(3.0),
        energy_total=np.array([2.0, 1.6, 1.9]),
        energy_face_particles=np.array([0, -0.3, -0.1]),
        energy_solver=np.array([0, -0.08, 0]),
    )
    assert found.values["energy_drift"] == approx(0.2)
    assert found.values["energy_unexplained"] == approx(0.01)
    assert ["Lower solver.tolerance" in warning for warning in found.warnings] == [True]

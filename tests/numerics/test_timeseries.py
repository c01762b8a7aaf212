import numpy as np
import pytest
from scipy.signal import lfilter

from alfven.numerics.timeseries import average, end_of_transient, has_saturated, is_stationary


def red_noise(memory, count, seed):
    """Unit variance, and the correlation memory ** lag."""
    noise = np.random.default_rng(seed).normal(size=count + 500)
    return lfilter([(1 - memory**2) ** 0.5], [1, -memory], noise)[500:]


@pytest.mark.parametrize("memory", [0.0, 0.7, 0.95])
def test_the_error_of_correlated_samples_is_the_theoretical_one(memory):
    errors = [average(red_noise(memory, 1000, seed)).error for seed in range(200)]
    assert np.mean(errors) == pytest.approx(((1 + memory) / (1 - memory) / 1000) ** 0.5, rel=0.1)


def test_the_error_bar_covers_the_true_mean_two_times_in_three():
    averages = [average(red_noise(0.9, 400, seed)) for seed in range(500)]
    assert np.mean([abs(a.mean) < a.error for a in averages]) == pytest.approx(0.68, abs=0.06)


def test_the_growth_and_its_overshoot_are_left_out():
    time = np.arange(500.0)
    steady = 10 + red_noise(0.8, 500, seed=1)
    burst = 60 * np.exp(-(((time - 80) / 12) ** 2))
    flux = steady / (1 + np.exp((70 - time) / 3)) + burst
    start = end_of_transient(flux)
    assert 98 < start < 160
    assert has_saturated(flux)


def test_a_long_tail_of_the_burst_is_left_out():
    time = np.arange(1000.0)
    flux = 10 + red_noise(0.8, 1000, seed=1) + 300 * np.exp(-abs(time - 20) / 60)
    assert flux[end_of_transient(flux) :].mean() == pytest.approx(10, abs=0.5)


def test_the_choice_of_the_window_does_not_shrink_the_error_bar():
    signals = [10 + red_noise(0.98, 550, seed) for seed in range(400)]
    averages = [average(flux[end_of_transient(flux) :]) for flux in signals]
    misses, errors = np.transpose([(a.mean - 10, a.error) for a in averages])
    assert np.mean(errors**2) ** 0.5 == pytest.approx(np.mean(misses**2) ** 0.5, rel=0.15)


def test_a_run_that_ends_soon_after_its_first_burst_has_not_saturated():
    time = np.linspace(0, 30, 121)
    flux = 20 + 7000 * np.exp(-2 * (time - 24) ** 2) + 2500 * np.exp(-((time - 28) ** 2))
    assert not has_saturated(flux)


@pytest.mark.parametrize("rate", [0.05, 0.005, -0.005, -0.05])
def test_growth_or_decay_is_not_stationary(rate):
    flux = np.exp(rate * np.arange(500.0))
    assert not is_stationary(flux[end_of_transient(flux) :])

"""A nonlinear run that gives neither a grid nor an end."""

import tomllib

import numpy as np
import pytest
from pytest import approx
from scipy.signal import lfilter

import alfven
from alfven.case.validate import to_toml
from alfven.errors import InputError
from alfven.models.gyrokinetic import MODEL
from alfven.models.gyrokinetic.results import flux_errors
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.parallel.launcher import world

pytestmark = pytest.mark.usefixtures("no_figures")

ION = {"name": "ion", "density_gradient": 2.22, "temperature_gradient": 6.92}
ELECTRON = ION | {"name": "electron", "charge": -1.0, "mass": 1 / 1836}
CYCLONE = {"model": "gyrokinetic", "mode": "nonlinear", "species": [ION]}
TINY = {"grid": {"nkx": 9, "nky": 3, "ky_min": 0.15, "nz": 8, "nv": 16, "nmu": 4, "v_max": 3.0}}


def test_the_cyclone_box_is_that_of_the_converged_simulations():
    """Dimits et al. have 125 rho each way, and the linear drive ends at ky = 0.65."""
    grids = Grids(alfven.load(CYCLONE))
    assert grids.box == approx((125, 125), rel=0.3)
    assert 0.65 < grids.ky[-1] < 1.5
    assert grids.kx[-1] > grids.ky[-1]


@pytest.mark.parametrize(
    ("species", "rho"), [([ION | {"mass": 4.0}], 2.0), ([ELECTRON], 1836**-0.5)]
)
def test_the_box_goes_as_the_larmor_radius(species, rho):
    """Linear ETG modes with adiabatic ions are those of the ITG with adiabatic electrons."""
    expected, obtained = (Grids(alfven.load(CYCLONE | more)) for more in ({}, {"species": species}))
    assert obtained.box == approx(np.multiply(rho, expected.box), rel=0.05)
    assert obtained.shape == expected.shape


def test_the_box_is_at_the_electron_scale_if_only_that_grows():
    flat = {"density_gradient": 0.0}
    species = [ION | flat | {"temperature_gradient": 0.0}, ELECTRON | flat]
    case = alfven.load(CYCLONE | {"species": species, "geometry": {"epsilon": 0.001}})
    assert 0.02 < case.ky_min * 1836**-0.5 < 0.2


def test_the_start_carries_no_current():
    small = {"grid.nky": 3, "grid.nz": 8, "grid.nv": 8, "grid.nmu": 4, "plasma.beta": 0.002}
    case = alfven.load(CYCLONE | {"species": [ION, ELECTRON]}, small)
    row = MODEL.start(case, world()).scalars()
    assert row["phi2"] > 1e-3
    assert row["apar2"] < 1e-12 * row["phi2"]


def test_the_keys_that_a_case_gives_are_kept_and_the_others_go_with_them():
    own, given = (
        alfven.load(CYCLONE, keys) for keys in ({}, {"grid.ky_min": 0.025, "grid.nv": 24})
    )
    assert (given.grid.ky_min, given.grid.nv) == (0.025, 24)
    assert Grids(given).ky[-1] == approx(Grids(own).ky[-1], rel=0.1)
    assert Grids(given).kx[-1] == approx(Grids(own).kx[-1], rel=0.1)


def test_more_kx_leave_the_rest_of_the_chosen_grid_as_it_is():
    own, finer = (alfven.load(CYCLONE, keys) for keys in ({}, {"grid.nkx": 95}))
    assert finer.grid.model_copy(update={"nkx": own.grid.nkx}) == own.grid
    assert finer.initial == own.initial


@pytest.mark.parametrize(
    "keys",
    [
        {"species[0].temperature_gradient": 4.5},
        {"geometry.shear": 0.1},
        {"geometry.shear": 0.001},
        {"grid.nky": 4},
        {"grid.ky_min": 0.2},
    ],
)
def test_the_grid_spans_the_ion_scale_near_threshold_at_low_shear_and_with_few_ky(keys):
    """The ITG is driven from ky = 0.1 to 0.65."""
    grids = Grids(alfven.load(CYCLONE, keys))
    assert 0.65 < grids.ky[-1] < 1.5
    assert 1.4 < grids.kx[-1] < 3.5
    assert max(grids.box) < 250


def test_an_amplitude_is_kept_even_if_it_is_the_usual_one():
    assert alfven.load(CYCLONE, {"species[0].amplitude": 0.001}).initial.factor == 1


def test_a_calm_spell_after_a_burst_does_not_end_a_run():
    case, time = alfven.load(CYCLONE | TINY), 0.4 * np.arange(500)
    flux = 1 + 0.05 * np.random.default_rng(0).normal(size=len(time))
    flux = flux / (1 + np.exp(10 - time)) + 3 * np.exp(-((time - 20) ** 2) / 20)

    def shortfall(heat):
        rows = np.array([heat, 0 * heat, heat, 0 * heat])
        return flux_errors.shortfall(case, flux_errors.samples_of(time, rows), 0.1)

    assert shortfall(flux) <= 1 < shortfall(flux + 2 * np.exp(-((time - 100) ** 2) / 20))


def test_a_run_that_ends_unsaturated_says_how_to_go_on(run_example):
    run = run_example(alfven.load(CYCLONE | TINY, {"time.end": 2.0}), threads=1)
    assert any("a time.end beyond 2" in text for text in run.warnings)


def test_a_list_of_ky_is_refused_for_its_own_reason():
    with pytest.raises(InputError, match="a nonlinear run needs even spacing"):
        alfven.load(CYCLONE, {"grid.ky": [0.1, 0.2]})


def test_the_resolved_case_reproduces_itself_and_an_end_replaces_the_tolerance():
    case = alfven.load(CYCLONE)
    assert case.time.tolerance == 0.1
    for same in (alfven.load(tomllib.loads(to_toml(case))), alfven.load(case)):
        assert (same.grid, same.time, same.initial) == (case.grid, case.time, case.initial)
    ended = alfven.load(tomllib.loads(to_toml(case)), {"time.end": 7.0})
    assert (ended.time.tolerance, ended.output.history_interval) == (None, None)


def test_a_plasma_without_a_growing_mode_is_told_so_and_its_run_ends(run_example):
    stable = CYCLONE | {
        "species": [ION | {"temperature_gradient": 0.0, "collision_frequency": 0.3}]
    }
    assert "no mode grows" in alfven.load(stable).remarks[0]
    run = run_example(alfven.load(stable | TINY), threads=1)
    assert run.summary["time"] < 0.5 * alfven.load(stable | TINY).time.end
    assert any("dies away" in text for text in run.warnings)
    assert abs(run["heat_flux"][0]) < 1e-6 * float(abs(run.history["heat_flux_ion"]).max())


@pytest.mark.slow
def test_a_run_stops_at_its_tolerance_and_a_restart_goes_on_to_a_lower_one(run_example, tmp_path):
    case = alfven.load(CYCLONE | TINY, {"time.tolerance": 0.2, "initial.factor": 100.0})
    unbroken = run_example(case, threads=1)
    assert unbroken["saturated"]
    assert unbroken["heat_flux_error"][0] <= 0.2 * unbroken["heat_flux"][0]
    assert unbroken.summary["time"] < case.time.end

    options = {"output": tmp_path / "broken", "restart": True, "threads": 1}
    run_example(case, steps=unbroken.summary["steps"] // 2, **options)
    for _ in range(2):
        restarted = run_example(case, **options)
        assert restarted.summary["steps"] == unbroken.summary["steps"]
    lower = unbroken["heat_flux_error"][0] / unbroken["heat_flux"][0]
    longer = run_example(alfven.load(case, {"time.tolerance": lower}), **options)
    assert longer.summary["time"] > unbroken.summary["time"]
    assert longer["heat_flux_error"][0] <= lower * longer["heat_flux"][0]


def test_a_restart_keeps_the_samples_that_decide_the_end(run_example, tmp_path):
    keys = {"species[0].temperature_gradient": 0.0, "species[0].collision_frequency": 0.3}
    case = alfven.load(CYCLONE | TINY, keys)
    steps = run_example(case, threads=1).summary["steps"]
    options = {"output": tmp_path / "broken", "restart": True, "threads": 1}
    run_example(case, steps=2 * steps // 3, **options)
    assert [run_example(case, **options).summary["steps"] for _ in range(2)] == [steps, steps]


def test_an_impossible_plasma_is_refused_before_its_spectrum_is_sought():
    with pytest.raises(InputError, match="needs a density above 0"):
        alfven.load(CYCLONE | {"species": [ION | {"density": 0.0}]})


def test_the_flux_at_the_stop_is_within_its_tolerance_of_the_true_one():
    """A burst, then red noise about 1 whose standard deviation is 0.5 and correlation time 5."""
    case, time = alfven.load(CYCLONE | TINY, {"grid.ky_min": 0.05}), 0.4 * np.arange(5000)
    memory, misses = np.exp(-0.4 / 5), []
    for seed in range(40):
        noise = np.random.default_rng(seed).normal(size=len(time))
        noise = 0.5 * lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise)
        flux = (1 + noise) / (1 + np.exp(10 - time / 2)) + 3 * np.exp(-((time - 25) ** 2) / 20)
        rows = np.array([abs(flux) + 1e-9, 0 * flux, flux, 0 * flux])
        so_far = (flux_errors.samples_of(time[:n], rows[:, :n]) for n in range(20, 5000, 20))
        stop = next(one for one in so_far if flux_errors.shortfall(case, one, 0.1) <= 1).heat[0]
        misses.append(stop[flux_errors.timeseries.end_of_transient(stop) :].mean() - 1)
    assert np.sqrt(np.mean(np.square(misses))) < 0.11


def test_a_linear_case_refuses_the_tolerance_of_fluxes_and_still_needs_its_grid():
    with pytest.raises(InputError, match=r"Use linear\.tolerance"):
        alfven.load("cyclone-itg", {"time.tolerance": 0.1})
    with pytest.raises(InputError, match=r"grid: is missing"):
        alfven.load(CYCLONE | {"mode": "linear"})

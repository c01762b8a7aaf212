import numpy as np
import pytest
from pytest import approx
from slab_modes import slab_mode

from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.gyrokinetic.results.analysis import analyse

pytestmark = pytest.mark.usefixtures("no_figures")

COARSE = {"grid.nky": 2, "grid.ky_min": 0.2, "grid.turns": 3, "grid.nz": 72}
COARSE |= {"grid.nv": 24, "grid.nmu": 8}
# GKV's, for that grid with zero ends.
GROWTH, FREQUENCY = [0.19501, 0.1964], [-0.49112, -1.04301]
COARSE |= {"numerics.z_scheme": "centred", "numerics.z_boundary": "zero", "time.end": 300.0}
ELECTROSTATIC = {"grid.nky": 1, "grid.ky_min": 0.05, "grid.turns": 1, "grid.nz": 16}
ELECTROSTATIC |= {
    "grid.nv": 24,
    "grid.nmu": 8,
    "plasma.beta": 0.0,
    "linear.solver": "time-stepping",
}


def test_the_slab_mode_obeys_the_kinetic_dispersion_relation(run_example):
    ky, density, temperature = 0.5, 2.0, 16.0
    roots = [slab_mode(ky, density, temperature, k) for k in (1, 2)]
    omega = max(roots, key=np.imag)
    overrides = {
        "geometry": {"kind": "slab"},
        "grid": {"ky": [ky], "nz": 48, "nv": 96, "nmu": 24, "v_max": 5.5},
        "species[0].density_gradient": density,
        "species[0].temperature_gradient": temperature,
        "numerics.z_diffusion": 0.0,
        "time.end": 60.0,
    }
    # Waves with k_parallel = 1 and -1 grow alike; so do their grid-scale images, unless damped.
    result = run_example("cyclone-itg", overrides | {"numerics.z_scheme": "upwind"})
    assert result["growth_rate"][0] == approx(omega.imag, rel=0.005)
    assert result["frequency"][0] == approx(omega.real, rel=0.005)


def test_each_ky_stops_when_it_has_converged_with_an_adaptive_step(run_example):
    result = run_example("cyclone-itg", COARSE)
    assert result["converged"] == [True, True]
    assert result["growth_rate"] == approx(GROWTH, rel=0.002)
    assert result["frequency"] == approx(FREQUENCY, rel=0.002)
    assert result.summary["time"] < 150

    # Those two grow alike. At half their ky the first is far slower, and so it settles later.
    result = run_example("cyclone-itg", COARSE | {"grid.ky_min": 0.1})
    slow, fast = (np.diff(result.history["phi2_ky"].values, axis=0) != 0).sum(axis=0)
    assert slow > 1.2 * fast


def test_an_early_growth_rate_does_not_depend_on_the_last_bit_of_the_step(start):
    rates = []
    for step in 0.0086389390464190 * (1 + np.arange(8) * 2.0**-52):
        simulation = start("cyclone-itg", COARSE | {"grid.nky": 1, "time.step": step})
        simulation.advance(100, np.inf)
        rates.append(simulation.scalars()["growth_rate[ky=0.2]"])
    assert rates == approx([rates[0]] * len(rates), rel=1e-10)


def test_the_table_names_the_direction_in_words(load, run_example):
    for charge, direction in ((1.0, "ion"), (-1.0, "electron")):
        overrides = COARSE | {"species[0].charge": charge}
        table = analyse(load("cyclone-itg", overrides), run_example("cyclone-itg", overrides)).table
        assert [row[3:5] for row in table[1:]] == [[direction, "ballooning"]] * 2


@pytest.mark.slow
def test_a_stable_ky_is_flagged(run_example):
    result = run_example("cyclone-itg", COARSE | {"grid.ky_min": 0.4, "time.end": 100.0})
    assert result["converged"] == [True, False]
    assert any(text.startswith("ky = 0.8 has not converged") for text in result.warnings)


def test_chains_are_rescaled_one_by_one_instead_of_overflowing(start):
    """By the end the amplitude would be 1e170, and its square beyond any double."""
    overrides = {"grid.nky": 1, "grid.nkx": 3, "grid.twist": 4, "linear.stop_early": False}
    quick = {"grid.nv": 8, "grid.nmu": 4, "species[0].temperature_gradient": 25.0, "time.end": 1e9}
    simulation = start("cyclone-itg", COARSE | overrides | quick)
    while simulation.time < 100:
        simulation.advance(1000, 100.0)
    early = simulation.scalars()["growth_rate[ky=0.2]"]
    simulation.advance(10**6, 400 / early)
    assert simulation.scalars()["growth_rate[ky=0.2]"] == approx(early, rel=1e-4)
    peaks = abs(simulation.subdomains[0].fields[:, 0, :, 0]).max(axis=0)
    assert ((peaks > 1e-31) & (peaks < 1e31)).all()


@pytest.mark.slow
def test_the_spurious_mode_of_the_speed_grid_is_not_reported_as_a_result(run_example):
    overrides = {"grid.nky": 1, "grid.ky_min": 0.2, "grid.turns": 3, "grid.nz": 48}
    overrides |= {"grid.nv": 24, "grid.nmu": 8, "time.end": 40.0}
    result = run_example("kinetic-ballooning", overrides | {"grid.perpendicular": "speed"})
    assert result["growth_rate"][0] > 2  # the true mode has 1.30
    assert result["converged"] == [False]
    assert any("spurious mode with kinetic electrons" in text for text in result.warnings)


def test_growth_fed_by_the_open_ends_is_not_reported_as_a_result(run_example):
    gkv = {"numerics.z_scheme": "centred", "numerics.z_boundary": "outflow"}
    result = run_example("kinetic-ballooning", ELECTROSTATIC | gkv | {"time.end": 15.0})
    assert result["converged"] == [False]
    assert any("the mode is numerical" in text for text in result.warnings)


def test_the_adaptive_step_resolves_the_electrostatic_alfven_wave(load, run_example):
    """At ky = 0.05 and beta = 0 it is four times faster than the fastest electron."""
    overrides = ELECTROSTATIC | {"numerics.z_boundary": "mixed", "time.end": 2.0}
    energy = run_example("kinetic-ballooning", overrides).history["free_energy"].values
    assert energy[-1] < 10 * energy[0]
    with pytest.raises(InputError, match=r"time\.step: 0\.003 is unstable: the shear Alfven wave"):
        estimate(load("kinetic-ballooning", overrides | {"time.step": 0.003}), 1)


def test_zonal_flow_relaxes_to_the_rosenbluth_hinton_residual(run_example):
    result = run_example("zonal-flow")
    assert result["residual"] == approx(1 / (1 + 1.6 * 1.4**2 / 0.18**0.5), rel=0.15)
    assert result.warnings == []


def test_a_zonal_run_past_the_recurrence_time_is_warned_of(load):
    warnings = estimate(load("zonal-flow", {"grid.nv": 24}), 1).warnings
    assert any("back at t = 22.5" in text for text in warnings)

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.errors import InputError
from alfven.models.drift_kinetic.dispersion import fastest_mode

ITG = "screw-pinch-itg"
SMALL = {"grid.nr": 48, "grid.ntheta": 24, "grid.nz": 8, "grid.nv": 32}
STANDARD = {"grid": {"nr": 64, "ntheta": 64, "nz": 16, "nv": 64, "v_max": 7.32}}
STANDARD |= {"time": {"step": 8.0, "end": 2000.0}}
FIGURES = {"potential", "growth", "heat_flux", "invariants"}
GROWTH, FREQUENCY = 3.555348e-3, -2.179742e-3
"""Of a linear initial-value solution with Chebyshev points in r."""


def figures(run):
    return {path.stem for path in (run.directory / "plots").iterdir()}


def test_the_mode_grows_as_in_theory(run_example):
    from openpmd_validator.check_h5 import check_file

    run = run_example(ITG, SMALL | {"grid.ntheta": 40})
    assert run["growth_rate"] == approx(GROWTH, rel=0.015)
    assert run["frequency"] == approx(FREQUENCY, rel=0.025)
    assert run["theory_growth_rate"] == approx(3.546679e-3, rel=1e-5)
    assert (run["linear"], run.warnings, figures(run)) == (True, [], FIGURES)
    assert not any(check_file(str(path))[0] for path in run.directory.rglob("*.h5"))


def test_turbulence_saturates_and_carries_heat_outwards(run_example):
    coarse = SMALL | {"grid.nr": 32, "grid.ntheta": 32, "grid.nv": 24, "time.step": 8.0}
    run = run_example(
        "screw-pinch-turbulence", coarse | {"perturbation.amplitude": 1e-2, "time.end": 2000.0}
    )
    assert (run["linear"], figures(run)) == (False, FIGURES)
    assert 0 < run.history["heat_flux"][-1] < run["heat_flux_peak"] / 2
    assert run["mass_drift"] < 0.01


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(
    ("overrides", "warning"),
    [
        ({"time.end": 400.0}, "has not converged"),
        ({"time.end": 80.0, "perturbation.amplitude": 1e-14}, "as small as rounding"),
        ({"time.end": 80.0, "perturbation.shape": "cos(2 * theta)"}, "that of m = 2"),
        ({"time.end": 8.0}, "too few rows"),
        ({"grid.nv": 8, "ion_temperature.kappa": 0.0, "time.step": 50.0}, "initial state back"),
        ({"perturbation.amplitude": 0.5, "time.step": 100.0, "time.end": 200.0}, "fastest eddy"),
        ({"perturbation.m": 11, "time.end": 8.0}, "Raise grid.ntheta to 88"),
        ({"grid.v_max": 3.0, "time.end": 8.0}, "cuts off the hottest ions"),
    ],
)
def test_a_doubtful_run_says_why(run_example, overrides, warning):
    run = run_example(ITG, STANDARD | SMALL | {"grid.nr": 16} | overrides)
    assert any(warning in line for line in run.warnings), run.warnings


def test_an_equilibrium_has_figures_and_no_growth_rate(run_example):
    run = run_example(ITG, SMALL | {"perturbation.amplitude": 0.0, "perturbation.m": 0}, steps=8)
    assert (run["growth_rate"], run.warnings, figures(run)) == (None, [], FIGURES)


def test_profiles_may_be_formulas_or_tables(tmp_path):
    r = np.linspace(0, 15, 3001)
    table = np.c_[r, np.exp(-0.27586 * 1.45 * np.tanh((r - 7.3) / 1.45))]
    np.savetxt(tmp_path / "t.csv", table, delimiter=",", header="r,T", comments="")
    given = {
        "density": {"kappa": 0.0, "profile": "3 * exp(-0.055 * 2.9 * tanh((r - 7.3) / 2.9))"},
        "ion_temperature": {"kappa": 0.0, "profile": {"file": str(tmp_path / "t.csv")}},
    }
    mode = fastest_mode(alfven.load(ITG, given))
    assert (mode.frequency, mode.growth_rate) == approx((-2.162178e-3, 3.546679e-3), rel=1e-3)


def test_no_mode_grows_when_the_temperature_falls_as_the_density_does():
    assert (
        fastest_mode(alfven.load(ITG, {"ion_temperature": {"kappa": 0.055, "width": 2.9}})) is None
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"grid.ntheta": 62}, "grid.ntheta: .* Use 60 or 64"),
        ({"perturbation.m": 32}, "perturbation.m: needs more than 64 points"),
        ({"perturbation.n": -11}, "perturbation.n: .* too many for 16 planes"),
        (
            {"perturbation.n": -8, "geometry.iota": 1.8, "numerics.scheme": "unsplit"},
            "which follows the field",
        ),
        ({"geometry.r_max": 0.05}, "geometry.r_max: must be above r_min"),
        ({"density.profile": "7 - r"}, "density.profile: gives -0.1"),
        ({"density.profile": "1 + theta"}, 'unknown name "theta"'),
        ({"density.kappa": 9.0, "density.width": 0.5}, "grid.nr: cannot resolve the density"),
        ({"perturbation.shape": "1e7 * r"}, "perturbation.shape: times the amplitude"),
        ({"density.profile": "1 + sqrt(abs(r - 7.3) - 0.01)"}, "undefined at r = 7.3"),
        ({"ion_temperature.profile": 1e-5}, "grid.nv: gives the Maxwellian 0.00 times"),
        ({"time.step": 1e9}, "time.step: takes the fastest ions"),
        ({"time.step": 1e-9}, "time.step: makes over"),
        ({"grid": dict.fromkeys(("nr", "ntheta", "nz", "nv"), 4096)}, "memory"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(run_example, tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        run_example(ITG, STANDARD | overrides, output=tmp_path / "run", steps=1)
    assert not (tmp_path / "run").exists()

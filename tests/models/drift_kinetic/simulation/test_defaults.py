"""A case that sets only its physics gets the growth rate of linear theory."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import alfven
from alfven.driver.cost import estimate
from alfven.models.drift_kinetic.setup.mesh import Mesh

pytestmark = pytest.mark.usefixtures("no_figures")

ITG = "screw-pinch-itg"
HOT = "{} * exp(-0.4 * tanh((r - 7.3) / 1.45))"

plasmas = st.fixed_dictionaries(
    {
        "perturbation.m": st.integers(-40, 40),
        "perturbation.n": st.integers(-4, 4),
        "geometry.major_radius": st.floats(30, 3000),
        "geometry.r_max": st.floats(10, 60),
        "ion_temperature.profile": st.floats(0.05, 20).map(HOT.format),
    }
)


@settings(max_examples=5)
@given(plasmas)
def test_the_chosen_grid_holds_the_maxwellian_and_earns_no_warning(plasma):
    case = alfven.load(ITG, plasma)
    mesh = Mesh(case)
    assert mesh.v**2 @ mesh.f_eq * mesh.dv == approx(mesh.density * mesh.ion_temperature, rel=1e-5)
    assert not estimate(case).warnings


def test_the_grid_holds_the_harmonics_of_a_given_shape():
    shape = "cos(5 * theta + z / 239.8081535) + sin(r) * cos(40 * theta - 3 * z / 239.8081535)"
    grid = alfven.load(ITG, {"perturbation.shape": shape}).grid
    assert (grid.ntheta, grid.nz) == (320, 48)


def test_a_longer_run_has_the_same_grid_and_step():
    case = alfven.load(ITG, {"perturbation.n": 2})
    longer = alfven.load(case, {"time.end": 1e5})
    assert (longer.grid, longer.time.step) == (case.grid, case.time.step)


def test_hot_ions_get_their_own_velocities_step_and_end(run_example):
    plasma = {"ion_temperature.profile": HOT.format(4)}
    run = run_example(ITG, plasma | {"grid": {"nr": 32, "ntheta": 30, "nz": 8, "nv": 32}})
    assert run["growth_rate"] == approx(run["theory_growth_rate"], rel=0.03)
    assert not run.warnings


@pytest.mark.slow
@pytest.mark.parametrize(
    "plasma",
    [
        {"perturbation.m": 30},
        {"perturbation.n": 2},
        {"ion_temperature": {"kappa": 1.0, "width": 0.5}},
    ],
)
def test_the_mode_grows_as_in_theory(run_example, plasma):
    run = run_example(ITG, plasma)
    assert run["growth_rate"] == approx(run["theory_growth_rate"], rel=0.03)
    assert not run.warnings

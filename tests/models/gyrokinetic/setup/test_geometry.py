import dataclasses

import numpy as np
import pytest
from scipy.fft import next_fast_len

from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.gyrokinetic.setup.geometry.equilibria import field_line
from alfven.models.gyrokinetic.setup.geometry.local_equilibrium import THETA, periodic
from alfven.models.gyrokinetic.setup.grids import Grids, _fft_length

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.mark.parametrize("kind", ["circular", "miller"])
def test_a_thin_circular_torus_is_s_alpha(load, kind):
    thin = {"geometry.epsilon": 1e-4}
    obtained = Grids(load("cyclone-itg", thin | {"geometry.kind": kind})).line
    for name, table in dataclasses.asdict(Grids(load("cyclone-itg", thin)).line).items():
        np.testing.assert_allclose(getattr(obtained, name), table, rtol=2e-3, atol=3e-3)


def test_pressure_shears_a_thin_miller_torus_as_in_connor_hastie_and_taylor(load):
    """gxy = s z - alpha sin z. The curvature is s-alpha's, and the pressure digs a well in B."""
    thin = {"geometry.epsilon": 1e-4, "geometry.kind": "miller"}
    grids = Grids(load("kinetic-ballooning", thin))
    z, alpha = grids.z, 2 * 1.4**2 * 0.01 * 2 * (2.22 + 6.92)
    shear = 0.8 * z - alpha * np.sin(z)
    np.testing.assert_allclose(grids.line.gxy, shear, atol=5e-3)
    np.testing.assert_allclose(grids.line.curvature_y, -np.cos(z) - shear * np.sin(z), atol=5e-3)
    well = grids.line.drift_y - grids.line.curvature_y
    np.testing.assert_allclose(well, alpha / (2 * 1.4**2), rtol=1e-3)
    two_fields = Grids(load("kinetic-ballooning", thin | {"plasma.b_parallel": False})).line
    np.testing.assert_array_equal(two_fields.drift_y, grids.line.curvature_y)
    shifted = Grids(load("kinetic-ballooning", thin | {"geometry.kind": "s-alpha-shift"})).line
    np.testing.assert_allclose(shifted.drift_y, grids.line.drift_y, atol=5e-3)


@pytest.mark.parametrize("kind", ["miller", "s-alpha-shift"])
def test_the_geometry_takes_its_own_pressure_gradient_over_the_species(load, kind):
    thin = {"geometry.epsilon": 1e-4, "geometry.kind": kind, "geometry.pressure_gradient": 0.05}
    grids = Grids(load("kinetic-ballooning", thin))
    shear = 0.8 * grids.z - 2 * 1.4**2 * 0.05 * np.sin(grids.z)
    np.testing.assert_allclose(grids.line.gxy, shear, atol=5e-3)


def test_a_shaped_miller_metric_is_that_of_field_aligned_coordinates(load):
    shape = {"elongation": 1.6, "triangularity": 0.35, "elongation_slope": 1.0, "shift_slope": -0.2}
    overrides = {
        "geometry.kind": "miller",
        "geometry.miller": shape,
        "grid.turns": 3,
        "grid.nz": 96,
    }
    line = Grids(load("kinetic-ballooning", overrides | {"grid.nz": 96})).line
    np.testing.assert_allclose(line.gxx * line.gyy - line.gxy**2, line.b**2, rtol=1e-8)
    # One turn on, x is the same and y has slipped by the global shear.
    slip = (line.gxy / line.gxx)[32:] - (line.gxy / line.gxx)[:-32]
    np.testing.assert_allclose(slip, slip[0], rtol=1e-8)
    np.testing.assert_allclose(
        (line.drift_y[32:] - line.drift_y[:-32]), slip * line.drift_x[32:], atol=1e-8
    )


def test_the_miller_circle_gives_the_growth_rate_of_gs2(run_example):
    """GS2 has 0.1255 and 0.2157 v0/a at ky = 0.3, with surfaces labelled by r."""
    relabel, aspect = 1 / (1 - 0.18**2) ** 0.5, 2.778
    overrides = {
        "geometry.kind": "miller",
        "grid.nky": 1,
        "grid.ky_min": 0.3 * relabel,
        "species[0].density_gradient": 0.8 * aspect / relabel,
        "species[0].temperature_gradient": 2.49 * aspect / relabel,
    }
    result = run_example("cyclone-itg", overrides)
    assert result["growth_rate"][0] == pytest.approx(0.1255 * aspect, rel=0.02)
    assert result["frequency"][0] == pytest.approx(-0.2157 * aspect, rel=0.02)


def test_a_periodic_table_is_interpolated_over_many_turns():
    z = np.append(np.linspace(-20, 20, 999), [-1e-20, 2 * np.pi])
    exact = np.exp(np.sin(z))
    np.testing.assert_allclose(periodic(np.exp(np.sin(THETA)), z), exact, rtol=1e-11)


def test_the_real_space_grid_has_the_lengths_that_scipy_finds_fast():
    assert all(_fft_length(n) == next_fast_len(n, real=True) for n in range(1, 700))


def test_surfaces_that_cross_are_refused(load):
    overrides = {"geometry.kind": "miller", "geometry.miller.elongation_slope": -20.0}
    with pytest.raises(InputError, match=r"geometry\.miller: neighbouring flux surfaces cross"):
        estimate(load("cyclone-itg", overrides), 1)


@pytest.mark.parametrize("shear", [0.8, -0.8])
def test_k_perp_is_continuous_along_a_chain_whatever_sign_the_twist_is_given(load, shear):
    case = load("nonlinear_short", {"geometry.shear": shear})
    grids = Grids(case)
    links, z = grids.chain(1)
    k_perp_squared = grids.line.k_perp_squared(grids.kx, grids.ky, slice(None))[:, 1, links]
    assert len(links) == 5
    np.testing.assert_allclose(k_perp_squared.T.ravel(), 0.15**2 * (1 + (shear * z) ** 2))
    assert any("grid.twist" in text for text in estimate(case, 1).warnings) == (shear < 0)


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("iter-core-stability", {}),
        ("shaped_miller", {}),
        ("cyclone-itg", {"geometry.kind": "circular"}),
        ("cyclone-itg", {"geometry.shear": -0.5}),
    ],
)
def test_k_perp_is_continuous_where_the_ends_of_the_tube_join(load, name, overrides):
    box = {"mode": "nonlinear", "grid": {"nkx": 41, "nky": 2}}
    grids = Grids(load(name, overrides | box))
    ends = field_line(grids.case, np.array([np.pi, -np.pi]))
    kx = grids.kx_min * np.array([1, 1 + grids.kx_shifts[1]])
    top, bottom = ends.k_perp_squared(kx, grids.ky[1:2], slice(None))[:, 0].diagonal()
    assert top == pytest.approx(bottom, rel=1e-9)
    assert grids.box[0] == pytest.approx(grids.box[1], rel=0.6 / abs(grids.twist))

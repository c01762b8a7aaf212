"""The kernels against a plain statement of the same equations."""

import numpy as np
import pytest
from plain_pinch import PlainPinch
from pytest import approx

UNSPLIT = {"numerics.scheme": "unsplit"}


@pytest.mark.parametrize(
    "overrides",
    [
        {},
        {"geometry.iota": 0.7, "grid.ntheta": 9},
        {"geometry.iota": -1.0, "plasma.zonal_flows": False, "grid.nz": 5, "grid.nr": 16},
        {"time.step": 0.5, "grid.nv": 8, "grid.nr": 35, "grid.nz": 4},
    ],
)
def test_a_step_is_that_of_scipys_splines(rough, scheme, overrides):
    pinch = rough(scheme | overrides)
    plain, before = PlainPinch(pinch.mesh), pinch.f.copy()
    due = getattr(plain, f"{pinch.case.numerics.scheme}_step")(before, pinch.case.time.step)
    pinch.advance(1, np.inf)
    assert abs(due - before).max() > 0.01
    np.testing.assert_allclose(pinch.f, due, atol=1e-10)
    np.testing.assert_allclose(pinch.views["phi"], plain.potential(due), atol=1e-10)


def test_the_4d_spline_is_scipys_at_any_place(rough):
    pinch, random = rough(UNSPLIT), np.random.default_rng(0)
    mesh = pinch.mesh
    pinch.f[...] = random.normal(size=pinch.f.shape)
    cells = random.uniform([-1, -500, -40, -1], [13, 500, 40, 11], (1003, 4)).T.copy()
    values = np.empty(1003)
    pinch.scheme.interpolate(cells, values)
    r, theta, z, v = cells * np.array([[mesh.dr], [mesh.dtheta], [mesh.dz], [mesh.dv]])
    due = PlainPinch(mesh).at(pinch.f, v - mesh.v_max, z, theta, r + mesh.r_min)
    np.testing.assert_allclose(values, due, atol=1e-11)


def test_the_diagnostics_are_their_integrals(rough):
    pinch = rough()
    pinch.advance(1, np.inf)
    mesh, plain, f, row = pinch.mesh, PlainPinch(pinch.mesh), pinch.f, pinch.scalars()
    v, z, theta, r = plain.nodes
    phi, excess = plain.potential(f), f - plain.f_eq(r, v)

    def over_v(values):
        return np.trapezoid(values, mesh.v, axis=0)

    def over_space(values):
        return np.trapezoid(values * mesh.r, mesh.r).sum() * mesh.dtheta * mesh.dz

    flux = np.mean(-plain.gradient(f)[0] / mesh.r * over_v(f * v**2 / 2), axis=(0, 1))
    mode = np.mean(phi * np.exp(-1j * (theta + z / mesh.major_radius))[0], axis=(0, 1))[6]
    due = {
        "mass": over_space(over_v(f)),
        "l2_norm": over_space(over_v(f**2)) ** 0.5,
        "f_min": f.min(),
        "phi_l2": over_space(phi**2) ** 0.5,
        "energy_total": over_space(over_v(excess * (v**2 + phi) / 2)),
        "heat_flux": np.trapezoid(flux * mesh.r, mesh.r) / np.trapezoid(mesh.r, mesh.r),
        "heat_flux_r[r=7.3]": flux[6],
        "mode_real": mode.real,
        "mode_imag": mode.imag,
    }
    assert {name: row[name] for name in due} == approx(due, rel=1e-9)

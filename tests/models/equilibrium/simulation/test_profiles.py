"""Profiles of any kind, and the plasma's integrals, against theory."""

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

import alfven
from alfven.constants import mu_0
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.tokamak import Solovev, read_geqdsk

pytestmark = pytest.mark.usefixtures("no_figures")
SMALL = {"output.points": [17, 17]}
SOLOVEV = SMALL | {"shape.minor_radius": 1.984, "grid.rings": 32}
EXACT = Solovev().equilibrium


@pytest.mark.parametrize(
    ("key", "label"), [("q", "psi_n"), ("q", "rho_tor"), ("current_density", "r_over_a")]
)
def test_the_pressure_with_q_or_the_current_gives_the_solovev_equilibrium(
    run_example, tmp_path, key, label
):
    psi_n = np.sin(np.linspace(0, np.pi / 2, 41)) ** 2
    surfaces = [EXACT.surface(level) for level in psi_n.clip(1e-6, 0.9995)]
    densities = [s.average(EXACT.density_at(0, s.r) / s.r) / s.average(1 / s.r) for s in surfaces]
    columns = [EXACT.label(label, psi_n), EXACT.pressure(psi_n) / 1e3, EXACT.q(psi_n), densities]
    header, file = f"{label},pressure [kPa],q,current_density", tmp_path / "profiles.csv"
    np.savetxt(file, np.transpose(columns), delimiter=",", header=header, comments="")
    plasma = {name: {"file": str(file), "variable": name} for name in ("pressure", key)}
    result = run_example("iter-single-null", SOLOVEV | {"plasma": plasma | {"toroidal_field": 5.3}})
    assert result["current"] == approx(15e6, rel=3e-3)
    assert result["axis"] == approx([6.51753, 0.1705862], abs=1e-3)
    assert [result["q0"], result["q95"]] == approx([1.586584, 2.887342], rel=2e-3)


def test_the_pressure_and_q_of_an_h_mode_file_give_its_current(run_example, shared, tmp_path):
    file, table = (
        shared / "reference/equilibrium/machines/tokamaker_hmode.geqdsk",
        tmp_path / "q.csv",
    )
    stored = read_geqdsk(file).stored
    columns = [np.linspace(0, 1, stored["nx"]), abs(stored["qpsi"])]
    np.savetxt(table, np.transpose(columns), delimiter=",", header="psi_n,q", comments="")
    keys = {"shape": None, "file.name": str(file), "plasma": {"q": {"file": str(table)}}}
    result = run_example("iter-single-null", SMALL | keys)
    assert abs(result["current"]) == approx(abs(stored["cpasma"]), rel=5e-3)


def test_a_polygon_may_end_almost_where_it_began(run_example):
    corners = [[1.0, -1.0], [3.0, -1.0], [3.0, 1.0], [1.0, 1.0], [1.0 + 1e-9, -1.0 - 3e-9]]
    keys = {"shape": None, "polygon.corners": corners, "grid.rings": 8, "plasma.axis_pressure": 0}
    assert run_example("iter-single-null", SMALL | keys)["area"] == approx(4)


def cylinder(shape):
    """j on the axis over I / a^2, and li, of a straight circular plasma with j ~ shape(psi_n)."""

    def outwards(strength):
        def rates(r, state):
            psi_n, current, _ = state
            return [current / r, strength * shape(min(psi_n, 1)) * r, current**2 / r]

        return solve_ivp(rates, [1e-9, 1], [0, 0, 0], rtol=1e-9, atol=1e-12).y[:, -1]

    strength = brentq(lambda value: outwards(value)[0] - 1, 1, 12)
    _, current, energy = outwards(strength)
    return strength * shape(0) / (2 * np.pi * current), 2 * energy / current**2


@pytest.mark.parametrize(
    "formula",
    ["(0.15 + 3 * x) * (1 - 0.8 * x)", "1 - 0.9 * x + exp(-((x - 0.97) / 0.015)**2)"],
    ids=["hollow", "pedestal"],
)
def test_a_slender_plasma_has_the_q0_and_the_inductance_of_a_cylinder(run_example, formula):
    central, inductance = cylinder(lambda x: eval(formula, {"x": x, "exp": np.exp}))
    shape = {"major_radius": 50.0, "minor_radius": 1.0, "elongation": 1.0, "triangularity": 0.0}
    plasma = {"pressure": 0, "current": 1e5, "toroidal_field": 2.0}
    plasma["current_density"] = formula.replace("* x", "* psi_n").replace("(x", "(psi_n")
    result = run_example("iter-single-null", SMALL | {"shape": shape, "plasma": plasma})
    assert result["q0"] == approx(2 * 2.0 / (mu_0 * 50 * central * 1e5), rel=2e-3)
    assert result["internal_inductance"] == approx(inductance, rel=2e-3)
    assert not result.warnings


def test_the_betas_and_the_energy_are_those_of_the_exact_flux(run_example):
    result = run_example("solovev", SMALL | {"grid": {"rings": 16}})
    places, weights = np.polynomial.legendre.leggauss(24)
    levels = (1 + places) / 2
    volumes = [EXACT.surface(level, 1024).volume for level in levels]
    energy = 1.5 * 1224062.0 * (weights @ volumes) / 2  # by parts, as the pressure is linear
    beta = 2 * mu_0 * energy / 1.5 / 757.4491 / 5.3**2
    assert result["stored_energy"] == approx(energy, rel=2e-4)
    assert result["beta_toroidal"] == approx(beta, rel=2e-4)
    assert result["beta_normalised"] == approx(100 * beta * 1.984 * 5.3 / 15, rel=2e-4)
    assert result["beta_poloidal"] == approx(4 * energy / 1.5 / (mu_0 * 6.2 * 15e6**2), rel=2e-4)
    assert abs(result["q95"] - 2.887342) < result["q95_error"] < 0.01


def test_q_is_scaled_to_a_current_that_is_given_with_it_and_says_so(run_example):
    plasma = {"pressure": 0, "q": "1 + 2 * psi_n", "current": -1e7, "toroidal_field": 5.3}
    result = run_example("iter-single-null", SOLOVEV | {"plasma": plasma})
    assert result["current"] == approx(-1e7)
    assert result["q50"] / result["q0"] == approx(2, rel=3e-3)
    assert f"q is scaled by {result['q_scale']:.3f}" in result.warnings[-1]
    assert result["q50"] == approx(2 * result["q_scale"], rel=3e-3)


@pytest.mark.parametrize(
    ("plasma", "message"),
    [
        ({"q": 2.0}, "plasma.q: takes the place of ff_prime"),
        ({"pressure": 1.0}, "plasma.pressure: takes the place of p_prime"),
        ({"ff_prime": None, "q": "1 - 2 * psi_n"}, "plasma.q: passes 0 at psi_n = 0.5"),
        ({"ff_prime": None, "current_density": 0}, "no current flows"),
        ({"p_prime": None, "pressure": "1 - rho"}, 'plasma.pressure: unknown name "rho"'),
        ({"p_prime": None, "pressure": 1.0, "edge_pressure": 1.0}, "part of the profile"),
    ],
)
def test_profiles_that_make_no_plasma_are_refused(plasma, message):
    with pytest.raises(InputError, match=message):
        estimate(alfven.load("iter-single-null", {f"plasma.{k}": x for k, x in plasma.items()}))

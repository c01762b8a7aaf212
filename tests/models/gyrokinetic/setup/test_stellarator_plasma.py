"""A stellarator's plasma from profiles, and its results in physical units."""

import math

import numpy as np
import pytest
import xarray as xr
from pytest import approx
from scipy.constants import e, eV, m_p, mu_0

import alfven
from alfven.case.validate import to_toml
from alfven.errors import InputError
from alfven.models.gyrokinetic import MODEL
from alfven.models.gyrokinetic.results.units import Units
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator

pytestmark = pytest.mark.usefixtures("no_figures")

EXAMPLE = "stellarator-itg"
WOUT = xr.load_dataset(MODEL.folder / "examples" / "wout_small_stellarator.nc", engine="scipy")
R, A = float(WOUT["Rmajor_p"]), float(WOUT["Aminor_p"])
B0, RHO = abs(float(WOUT["phi"][-1])) / (math.pi * A**2), 0.5**0.5
ION = {"name": "ion", "density_profile": "2e19 * exp(-rho_tor)"}
ION["temperature_profile"] = "0.8 * exp(-3 * r_over_a)"
PLASMA = {"species": [ION, ION | {"name": "electron", "charge": -1.0, "mass": 1 / 1836}]}
DENSITY, JOULES = 2e19 * math.exp(-RHO), 800 * eV * math.exp(-3 * RHO)


@pytest.mark.parametrize("surface", [{}, {"geometry.toroidal_flux": None, "geometry.rho_tor": RHO}])
def test_profiles_give_the_gradients_along_the_effective_radius_and_beta(surface, tmp_path):
    case = alfven.load(EXAMPLE, PLASMA | surface)
    assert case.geometry.toroidal_flux == approx(0.5)
    for one in case.species:
        assert (one.density_gradient, one.temperature_gradient) == approx((R / A, 3 * R / A))
        assert one.collision_frequency > 0
    assert case.plasma.beta == approx(mu_0 * DENSITY * JOULES / B0**2)
    (tmp_path / "resolved.toml").write_text(to_toml(case))
    assert alfven.load(tmp_path / "resolved.toml").species == case.species


def test_the_poloidal_flux_is_the_integral_of_iota():
    iota = WOUT["iotas"].values[1:]  # midway between 25 surfaces
    (ion,) = alfven.load(EXAMPLE, {"species": [ION | {"temperature_profile": "2 - psi_n"}]}).species
    slope = iota[11:13].mean() / iota.mean() * 2 * RHO * R / A
    assert ion.temperature_gradient == approx(slope / (2 - iota[:12].sum() / iota.sum()), rel=1e-3)


def test_the_surfaces_add_up_to_the_volume_and_a_long_line_has_their_metric():
    """VMEC defines R and a by the volume 2 pi^2 R a^2."""
    nodes, weights = np.polynomial.legendre.leggauss(4)
    cases = [
        alfven.load(EXAMPLE, PLASMA | {"geometry.toroidal_flux": (1 + x) ** 2 / 4}) for x in nodes
    ]
    units = [Units.of(case) for case in cases]
    volume = A / 2 * weights @ [one.volume_slope for one in units]
    assert volume == approx(2 * math.pi**2 * R * A**2, rel=1e-3)
    line = Stellarator(cases[2].geometry).line(np.linspace(0, 200 * np.pi, 3001))
    assert units[2].metric == approx(np.average(line.gxx, weights=line.jacobian), rel=5e-3)


def test_results_come_in_physical_units(run_example):
    grid = {"ky": [0.5], "turns": 1, "nz": 32, "nv": 8, "nmu": 4}
    run = run_example(EXAMPLE, {"species": [ION], "grid": grid, "time.step": 0.001}, steps=20)
    speed = math.sqrt(JOULES / m_p)
    assert run["growth_rate_per_s"] == approx([run["growth_rate"][0] * speed / R])
    iota = abs(WOUT["iotas"].values[12:14].mean())
    assert run["toroidal_mode_number"] == approx(
        [0.5 * e * B0 / (m_p * speed) * A * RHO * iota], 1e-3
    )


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"geometry.rho_tor": 0.5}, "rho_tor: cannot go with geometry.toroidal_flux"),
        ({"geometry.toroidal_flux": None, "geometry.rho_tor": 0.01}, "rho_tor: must be at least"),
        ({"geometry.toroidal_flux": 1.0}, "toroidal_flux: must be at most 0.999"),
        ({"species[0].temperature_profile": 2000.0}, "eV"),
    ],
)
def test_a_case_that_cannot_work_is_refused(overrides, said):
    with pytest.raises(InputError, match=said):
        alfven.load(EXAMPLE, PLASMA | overrides)


def test_the_poloidal_flux_is_refused_where_iota_changes_sign(tmp_path):
    WOUT.assign(iotas=WOUT["iotas"] * np.linspace(-0.5, 2, 25)).to_netcdf(
        tmp_path / "w.nc", engine="scipy"
    )
    keys = {"geometry.file": str(tmp_path / "w.nc"), "species": [ION]}
    assert alfven.load(EXAMPLE, keys).species[0].density_gradient == approx(R / A)
    with pytest.raises(InputError, match=r"temperature_profile.*iota changes sign"):
        alfven.load(EXAMPLE, keys | {"species[0].temperature_profile": "2 - psi_n"})

"""Toroidal rotation against theory. Other codes' answers are cases of `alfven verify`."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special
from scipy.constants import m_p

import alfven
from alfven.case.validate import to_toml
from alfven.errors import InputError
from alfven.models.gyrokinetic.checks import surface_of, warnings
from alfven.models.gyrokinetic.results.units import Units
from alfven.models.gyrokinetic.setup.geometry.torus import outer_side
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.tokamak import write_geqdsk

pytestmark = pytest.mark.usefixtures("no_figures")

ROTATING = {"numerics.z_scheme": "conservative", "geometry.kind": "miller"}
ROTATING |= {"plasma.rotation_frequency": 0.8, "plasma.rotation_gradient": 2.0}
ROTATING |= {"numerics.precision": "double"}  # for the identities that hold to rounding
UNSHEARED = ROTATING | {"plasma.shearing_rate": 0.0}
THREE_FIELDS = {"plasma.b_parallel": True, "plasma.beta": 0.02}
SMALL = {"grid.nkx": 5, "grid.nky": 2, "grid.nz": 12, "grid.nv": 12, "grid.nmu": 6}


def advanced(simulation, steps=10):
    simulation.advance(steps, np.inf)
    return simulation.scalars()


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("nonlinear_adiabatic", {"species[0].amplitude": 20.0, "initial.shape": "zonal"}),
        ("nonlinear_impurity", {"plasma.beta": 0.0}),
        ("nonlinear_impurity", {}),
        ("nonlinear_impurity", THREE_FIELDS),
    ],
)
def test_the_free_energy_changes_by_the_drive_and_the_dissipation_alone(start, name, fields):
    """Without the damping along z, whose charge is given back outside the rate."""
    step = 2e-4
    keys = {"time.step": step, "numerics.z_diffusion": 0.0}
    simulation = start(name, UNSHEARED | SMALL | fields | keys)
    before, now, after = (advanced(simulation, steps) for steps in (10, 1, 1))
    assert abs(now["balance_residual"]) < 1e-13 * now["free_energy"]
    change = (after["free_energy"] - before["free_energy"]) / (2 * step)
    assert change == approx(now["free_energy_rate"], abs=1e-5 * now["free_energy"])


def test_a_rigid_rotation_in_thermal_equilibrium_drives_nothing(load, start):
    """The density then rises outwards, as the centrifugal force has it."""
    keys = UNSHEARED | SMALL | {"plasma.rotation_gradient": 0.0, "species[0].mass": 0.1}
    case = load("nonlinear_short", keys)
    masses, heat = (sum(getattr(s, key) for s in case.species) for key in ("mass", "temperature"))
    gradient = -masses / heat * 0.8**2 * np.prod(outer_side(case))
    keys |= {"grid.nmu": 24}  # since the drive is the flux of charge, which J0^2 must cancel
    for index in range(2):
        keys |= {f"species[{index}].temperature_gradient": 0.0}
    flat, settled = (
        advanced(
            start(
                "nonlinear_short",
                keys | {f"species[{i}].density_gradient": value for i in range(2)},
            )
        )
        for value in (0.0, gradient)
    )
    assert abs(settled["drive"]) < 1e-10 * abs(flat["drive"])
    assert settled["free_energy_rate"] < 0


def test_the_shear_drives_by_the_parallel_momentum_flux(start):
    keys = UNSHEARED | SMALL | THREE_FIELDS | {"plasma.rotation_frequency": 0.0}
    for index in range(2):
        keys |= {f"species[{index}].{name}_gradient": 0.0 for name in ("density", "temperature")}
    row = advanced(start("nonlinear_short", keys))
    flux = row["momentum_flux_parallel_ion"] + row["momentum_flux_parallel_electron"]
    assert row["drive"] == approx(2.0 * flux, rel=1e-10)


@pytest.mark.parametrize("fields", [{"plasma.beta": 0.0}, THREE_FIELDS])
def test_the_e_cross_b_shear_works_against_the_perpendicular_stress(start, fields):
    """So its sign goes with the flow's. It holds as far as the grid integrates J0 J1."""
    keys = {"grid.nmu": 48, "grid.v_max": 6.0, "grid.nv": 16, "time.step": 1e-3}
    keys |= {"plasma.debye_length_squared": 0.0, "species[0].mass": 0.3}
    simulation = start("nonlinear_short", ROTATING | SMALL | fields | keys)
    row, solver = advanced(simulation, 20), simulation.subdomains[0].solver
    now, energies = solver.shear_clock[1], []
    for time in (now - 1e-3, now + 1e-3):
        solver.shear_clock = time, time
        solver.solve_for_fields()
        energies.append(simulation.scalars()["free_energy"])
    stress = sum(row[f"momentum_flux_perpendicular_{name}"] for name in ("ion", "electron"))
    stress += row.get("maxwell_stress", 0)
    assert np.diff(energies)[0] / 2e-3 == approx(2.0 * stress, rel=1e-3)


def test_the_plasma_is_neutral_along_the_line_and_a_tracer_follows_its_potential(load):
    keys = {"species[1].density": 0.0, "species[0].density": 1.0, "species[2].mass": 1e-9}
    grids = Grids(load("rotating_impurity", keys | {"species[2].temperature": 3.0}))
    spread = 0.6**2 * (grids.rotation.torus.radius**2 - 1.2**2) / 2
    exponents = np.outer([1 / 4, 29 - 28 * 3 / 4, 1 / 4], spread)
    np.testing.assert_allclose(grids.density_factors, np.exp(exponents), rtol=1e-7)
    factors = Grids(load("rotating_impurity")).density_factors
    np.testing.assert_allclose(np.array([0.944, 28 * 0.002, -1]) @ factors, 0, atol=1e-14)
    assert (
        Grids(load("rotating_impurity", {"plasma.centrifugal": False})).density_factors == 1
    ).all()


@pytest.mark.parametrize(
    "numerics",
    [{"linear.tolerance": 0.01}, {"grid.nz": 16, "grid.nmu": 8, "numerics.z_diffusion": 0.0}],
)
def test_the_shear_of_a_parallel_flow_drives_the_mode_of_a_slab(load, run_example, numerics):
    """Catto, Rosenbluth and Liu, Phys. Fluids 16, 1719 (1973), at the fastest k_parallel of 1."""
    ky, shear = 0.5, 12.0
    keys = {"geometry": {"kind": "slab"}, "grid.ky": [ky], "plasma.rotation_gradient": shear}
    keys |= {f"species[0].{name}_gradient": 0.0 for name in ("density", "temperature")}

    def growth(k):
        def dispersion(omega):
            zeta = omega / (np.sqrt(2) * k)
            z = 1j * np.sqrt(np.pi) * special.wofz(zeta)
            return 2 + special.i0e(ky**2) * (zeta * z - ky * shear / k * (1 + zeta * z))

        return optimize.newton(dispersion, 0.5j).imag

    results = run_example(load("rotating_cyclone", keys | numerics)).results
    assert results["growth_rate"] == approx([max(map(growth, (1, 2, 3)))], rel=0.01)
    assert results["frequency"] == approx([0], abs=0.01)


def test_reversing_the_rotation_mirrors_the_turbulence_and_reverses_the_momentum_flux(start):
    """Parra, Barnes and Peeters, Phys. Plasmas 18, 062501 (2011): z, v, kx and f change sign."""
    keys = ROTATING | SMALL | THREE_FIELDS | {"grid.twist_phase": 0.0, "grid.nz": 24}
    reverse = {"plasma.rotation_frequency": -0.8, "plasma.rotation_gradient": -2.0}
    first, second = (start("nonlinear_short", keys | more) for more in ({}, reverse))
    h = first.subdomains[0].own_h()
    h[:, :, 0] = 0  # which has no image in the tube
    for simulation, values in ((first, h), (second, -np.roll(h[:, :, ::-1, :, ::-1, ::-1], 1, 2))):
        simulation.subdomains[0].solver.write((0, 0, 0, 0), np.ascontiguousarray(values))
        simulation.subdomains[0].solver.solve_for_fields()
    one, other = advanced(first), advanced(second)
    for name in ("es", "em", "bpar", "parallel", "perpendicular"):
        assert other[f"momentum_flux_{name}_ion"] == approx(
            -one[f"momentum_flux_{name}_ion"], rel=1e-6
        )
    assert other["heat_flux_ion"] == approx(one["heat_flux_ion"], rel=1e-6)


def test_the_momentum_flux_is_that_of_particles_round_their_gyration(start):
    """The sum over the ring of m R v_toroidal times the radial speed from phi - v . A."""
    simulation = start("nonlinear_short", UNSHEARED | SMALL | THREE_FIELDS)
    row, grids, (subdomain,) = advanced(simulation), simulation.grids, simulation.subdomains
    one, line, case = grids.case.species[0], grids.line, grids.case

    def of_z(table):
        return table[:, None, None, None, None]

    # Axes: ky, z, mu, kx, v and the gyrophase. Vectors have parts along grad x and b x grad x.
    ky, kx, v = grids.ky.reshape(-1, 1, 1, 1, 1, 1), grids.kx[:, None, None], grids.v[:, None]
    u = grids.u(slice(None), np.arange(case.grid.nmu))[..., None, None, None]
    phi, a, b = (f.swapaxes(0, 1)[:, :, None, :, None, None] for f in subdomain.by_name.values())
    grad_x, strength, radius = (
        of_z(np.sqrt(line.gxx)),
        of_z(line.b),
        of_z(1 + 0.18 * np.cos(grids.z)),
    )
    k = kx * grad_x + ky * of_z(line.gxy) / grad_x + 1j * ky * strength / grad_x
    across = one.thermal_speed * u * np.exp(2j * np.pi * np.arange(24) / 24)
    wave = np.exp(1j * (k.conj() * 1j * across).real * one.mass / (one.charge * strength))
    by_b = 1j * b * (k.conj() * 1j * across).real * -1 / np.where(k == 0, 1, abs(k) ** 2)
    parts = {"es": phi * wave, "em": -one.thermal_speed * v * a * wave, "bpar": by_b * wave}

    maxwellian = np.exp(-(u**2 + v**2) / 2) / (2 * np.pi) ** 1.5 * of_z(grids.density_factors[0])
    averaged = sum(part.mean(axis=-1, keepdims=True) for part in parts.values())
    g = subdomain.own_h()[:, 0, ..., None] + one.charge / one.temperature * maxwellian * averaged
    poloidal = case.pitch * grad_x / strength
    momentum = one.mass * (
        one.thermal_speed * v / strength + 0.8 * radius**2 - poloidal * across.imag
    )
    weights = (line.weights[:, None] * grids.volumes(slice(None)))[..., None, None, None] / 24
    for name, part in parts.items():
        flux = 2 * one.density * (weights * momentum * (g.conj() * -1j * ky * part).real).sum()
        assert row[f"momentum_flux_{name}_electron"] == approx(flux, rel=1e-7)


def test_turbulence_has_the_e_cross_b_shear_of_its_rotation_and_a_search_for_modes_says_not(
    load, tmp_path
):
    rate = 0.18 / 1.4 * 2.0
    case = load("nonlinear_short", ROTATING)
    assert (case.plasma.shearing_rate, case.remarks) == (approx(rate), [])
    (tmp_path / "case.toml").write_text(to_toml(case))
    linear = alfven.load(tmp_path / "case.toml", {"mode": "linear"})
    assert linear.plasma.shearing_rate == 0
    assert f"plasma.shearing_rate = {rate:.4g} puts it in" in linear.remarks[0]
    assert (
        load("nonlinear_short", ROTATING | {"plasma.shearing_rate": 0.1}).plasma.shearing_rate
        == 0.1
    )
    assert "left out" in load("nonlinear_short", UNSHEARED).remarks[0]


def test_a_run_restarts_exactly(load, run_example, tmp_path):
    case = load("nonlinear_short", ROTATING | SMALL)
    unbroken = run_example(case, steps=8)
    assert {"momentum_flux_error", "maxwell_stress_gyrobohm_R"} <= unbroken.results.keys()
    for steps in (4, 8):
        restarted = alfven.run(case, tmp_path / "broken", steps=steps, restart=True, quiet=True)
    np.testing.assert_array_equal(restarted.fields["phi_k"], unbroken.fields["phi_k"])


@pytest.mark.slow
def test_the_torque_is_the_angular_momentum_through_the_surface(load, run_example):
    keys = SMALL | {"mode": "nonlinear", "grid.ky": None, "plasma.rotation_gradient": 1.0}
    case = load("iter-core-stability", keys | {"grid.turns": 1})
    results, units = run_example(case, steps=2).results, Units.of(case)
    unit = units.density * m_p * units.speed**2 * units.length * (units.rho / units.length) ** 2
    expected = unit * units.volume_slope * np.array(results["momentum_flux"])
    assert results["torque_Nm"] == approx(expected, rel=1e-9, abs=0)
    assert expected.all()


@pytest.mark.parametrize("sign", [1, pytest.param(-1, marks=pytest.mark.slow)])
def test_a_files_surface_is_seen_with_the_ions_drifting_downwards(load, tmp_path, sign):
    """With the field anticlockwise from above they drift upwards, away from a lower X-point."""
    at_rest = load("iter-core-stability")
    given = surface_of(at_rest).equilibrium
    factor = sign * np.sign(given.f(0.0))
    write_geqdsk(tmp_path / "g", replace(given, f=lambda psi_n: factor * given.f(psi_n)), (65, 65))
    keys = {"geometry.file": str(tmp_path / "g"), "grid.turns": 1}
    plain, rotating = (
        Grids(load("iter-core-stability", keys | more)).line
        for more in ({}, {"plasma.rotation_frequency": 0.1})
    )
    assert abs(plain.b[1:] - plain.b[:0:-1]).max() > 1e-3
    np.testing.assert_allclose(rotating.b[1:], plain.b[1:][::-sign])
    np.testing.assert_allclose(rotating.drift_x[1:], -sign * plain.drift_x[1:][::-sign], atol=1e-9)


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("stellarator-itg", {"plasma.rotation_gradient": 1.0}, "gradient: .*in a stellarator"),
        ("rotating_s_alpha", {"geometry.kind": "helical"}, "frequency: .*in a stellarator"),
        ("rotating_s_alpha", {"geometry.kind": "slab"}, "frequency: has no meaning in a slab"),
        ("rotating_cyclone", {"numerics.z_scheme": "upwind"}, "gradient: .*GKV's schemes"),
        ("rotating_s_alpha", {"species[0].charge": -1.0}, "centrifugal: needs the mass"),
        ("rotating_impurity", {"plasma.adiabatic_density_gradient": 1.0}, "without adiabatic"),
        ("rotating_impurity", {"plasma.rotation_frequency": 900.0}, "frequency: .*of nickel"),
    ],
)
def test_a_rotation_without_a_meaning_is_refused(load, name, keys, message):
    with pytest.raises(InputError, match=message):
        Grids(load(name, keys))


def test_a_species_that_gathers_on_few_points_gets_a_warning(load):
    keys = {"plasma.rotation_frequency": 2.5, "linear.solver": "time-stepping"}
    grids = Grids(load("rotating_impurity", keys))
    assert any("gathers nickel" in text for text in warnings(grids))

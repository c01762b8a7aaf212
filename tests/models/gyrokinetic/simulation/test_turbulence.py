import numpy as np
import pytest
from pytest import approx
from scipy.integrate import simpson
from scipy.signal import convolve2d
from scipy.special import j0, jv

from alfven.driver import recorder
from alfven.driver.cost import estimate
from alfven.errors import InputError, RunError

pytestmark = pytest.mark.usefixtures("no_figures")

SMALL = {
    "grid.nkx": 9,
    "grid.nky": 3,
    "grid.ky_min": 0.1,
    "grid.nz": 8,
    "grid.nv": 8,
    "grid.nmu": 4,
}
THREE_FIELDS = {"plasma.b_parallel": True, "plasma.beta": 0.1}


def distribution(simulation):
    """[ky][species][z][mu][kx][v]."""
    (chunk,) = (chunk for chunk in simulation.state().chunks if chunk.name == "h")
    return chunk.block


def whole_plane(half):
    return np.concatenate([half[:0:-1, ::-1].conj(), half])


# The transforms along y leave out zeros in a way that depends on their radices.
@pytest.mark.parametrize(
    ("nkx", "nky"),
    [(3, 1), (7, 3), (13, 6), (19, 4), (23, 2), (3, 7), (3, 8), (3, 15), (3, 21), (3, 33), (3, 41)],
)
def test_the_bracket_is_the_exact_convolution(start, nkx, nky):
    """The difference between a short nonlinear step and a linear one."""
    dt, z, mu, v = 1e-9, 9, 3, 11
    common = {"grid.nkx": nkx, "grid.nky": nky, "initial.random_phases": True, "time.step": dt}
    common |= {"plasma.b_parallel": nky != 3}
    nonlinear, linear = (
        start("nonlinear_short", common | {"mode": m}) for m in ("nonlinear", "linear")
    )
    grids, electron = nonlinear.grids, nonlinear.case.species[0]
    h = whole_plane(distribution(nonlinear)[:, 0, z, mu, :, v])
    phi, a = np.moveaxis(nonlinear.subdomains[0].fields[z], -1, 0)
    k_perp = np.sqrt(grids.line.k_perp_squared(grids.kx, grids.ky, slice(None))[z])
    radius = mu * grids.du[z] * (electron.temperature * electron.mass) ** 0.5 / grids.line.b[z]
    x = j0(k_perp * radius) * (phi - electron.thermal_speed * grids.v[v] * a)
    if nonlinear.case.compressible:
        mu_over_e = -electron.temperature * (mu * grids.du[z]) ** 2 / (2 * grids.line.b[z])
        b = nonlinear.subdomains[0].by_name["bpar"][z]
        x += mu_over_e * (j0(k_perp * radius) + jv(2, k_perp * radius)) * b
    x = whole_plane(x)
    ikx, iky = 1j * grids.kx, 1j * grids.ky_min * np.arange(-nky, nky + 1)[:, None]
    expected = convolve2d(iky * x, ikx * h, "same") - convolve2d(ikx * x, iky * h, "same")

    for simulation in (nonlinear, linear):
        simulation.advance(1, np.inf)
    obtained = distribution(nonlinear)[:, 0, z, mu, :, v]
    obtained[1:] -= np.concatenate(
        [next(p.h_chunks()).block[:, 0, z, mu, :, v] for p in linear.subdomains]
    )
    np.testing.assert_allclose(obtained / dt, expected[nky:], atol=1e-5 * abs(expected).max())


@pytest.mark.parametrize("fields", [{}, THREE_FIELDS])
def test_free_energy_changes_at_the_reported_rate(run_example, load, fields):
    short = {"time.end": 0.2, "time.step": 0.002, "output": {"history_steps": 1}}
    case = load("nonlinear_short", short | fields)
    history = run_example(case).history
    change = float(history["free_energy"][-1] - history["free_energy"][0])
    assert change == approx(simpson(history["free_energy_rate"], x=history["time"]), rel=1e-4)


def test_the_third_field_balances_the_pressure_and_the_plasma_is_neutral(start):
    """Both sums are over g. Neutrality holds as far as the grid integrates J0^2."""
    grid = {"grid.nmu": 48, "grid.v_max": 6.0, "grid.nv": 24, "grid.nz": 8, "time.step": 1e-4}
    simulation = start("nonlinear_short", THREE_FIELDS | grid)
    grids, case, z = simulation.grids, simulation.case, 4
    phi, _, b = (field[z] for field in simulation.subdomains[0].by_name.values())
    u, strength = np.arange(48)[:, None, None] * grids.du[z], grids.line.b[z]
    k_perp = np.sqrt(grids.line.k_perp_squared(grids.kx, grids.ky, slice(None))[z])
    volumes = grids.volumes(slice(None))[z][:, None, None]
    maxwellian = np.exp(-(u**2 + grids.v**2) / 2).sum(-1, keepdims=True) / (2 * np.pi) ** 1.5
    charge, pressure = -case.plasma.debye_length_squared * k_perp**2 * phi, 0
    for index, s in enumerate(case.species):
        a = k_perp * u * (s.temperature * s.mass) ** 0.5 / (abs(s.charge) * strength)
        mu = u**2 / (2 * strength) * (j0(a) + jv(2, a))
        h = np.moveaxis(simulation.subdomains[0].own_h()[:, index, z].sum(-1), 0, 1)
        g = h + maxwellian * (s.charge / s.temperature * j0(a) * phi + mu * b)
        charge += (
            s.density * s.charge * ((volumes * j0(a) * g).sum(0) - s.charge / s.temperature * phi)
        )
        pressure += s.density * s.temperature * (volumes * mu * g).sum(0)
    assert abs(b).max() > 1e-3 * abs(phi).max()
    np.testing.assert_allclose(b, -case.plasma.beta * pressure, atol=1e-12 * abs(b).max())
    assert abs(charge).max() < 1e-5 * abs(phi).max()


@pytest.mark.parametrize("fields", [{}, THREE_FIELDS])
def test_the_drive_is_the_fluxes_times_their_gradients(start, fields):
    simulation = start("nonlinear_short", fields)
    simulation.advance(20, np.inf)
    row, due = simulation.scalars(), 0
    for one in simulation.case.species:
        convected = one.temperature * row[f"particle_flux_{one.name}"]
        conducted = row[f"heat_flux_{one.name}"] - 1.5 * convected
        due += one.density_gradient * convected + one.temperature_gradient * conducted
    assert row["drive"] == approx(due, rel=1e-10)


def test_the_entropy_balance_closes_in_a_slab(run_example, load):
    """It has neither open ends nor a mirror force, so its differences conserve exactly."""
    history = run_example(
        load("nonlinear_short", {"geometry.kind": "slab", "time.end": 0.4})
    ).history
    assert abs(history["drive"]).max() > 1
    assert abs(history["balance_residual"]).max() < 1e-11 * abs(history["drive"]).max()
    assert (history["collisional_dissipation"] < 0).all()
    assert (history["numerical_dissipation"] < 0).all()


def test_the_real_space_potential_has_the_variance_of_its_spectrum(run_example, load):
    result = run_example(load("nonlinear_short", {"time.end": 0.2, "geometry.epsilon": 0.0}))
    assert float((result.fields["phi"] ** 2).mean()) == approx(float(result.history["phi2"][-1]))
    for axis in ("kx", "ky"):
        np.testing.assert_allclose(result.history[f"phi2_{axis}"].sum(axis), result.history["phi2"])


@pytest.mark.parametrize(
    "terms", [{}, {"collisions.operator": "conserving", "plasma.shearing_rate": 1.5}]
)
@pytest.mark.parametrize("mode", ["linear", "nonlinear"])
def test_threads_and_restarts_change_no_bit(run_example, tmp_path, mode, terms):
    overrides = SMALL | terms | {"mode": mode, "species[0].amplitude": 5.0}
    expected = run_example("cyclone-turbulence", overrides, steps=40, threads=1)
    for steps, threads in ((13, 3), (40, 2)):
        options = {"output": tmp_path / "broken", "restart": True}
        obtained = run_example(
            "cyclone-turbulence", overrides, steps=steps, threads=threads, **options
        )
    assert (obtained.fields["phi_k"] == expected.fields["phi_k"]).all()
    for name, column in expected.columns.items():
        np.testing.assert_array_equal(obtained.columns[name][-1], column[-1], err_msg=name)


def test_a_checkpoint_that_predates_a_key_counts_as_having_its_default(
    run_example, tmp_path, monkeypatch
):
    options = {"output": tmp_path / "old", "restart": True}
    keys = recorder.fixed_keys
    with monkeypatch.context() as older:
        older.setattr(
            recorder,
            "fixed_keys",
            lambda case: {k: v for k, v in keys(case).items() if "shearing" not in k},
        )
        older.setattr("alfven.driver.recorder.keys_of", lambda _: ())
        run_example("cyclone-turbulence", SMALL, steps=2, **options)
    with pytest.raises(InputError, match="shearing_rate"):
        run_example("cyclone-turbulence", SMALL | {"plasma.shearing_rate": 0.1}, **options)
    assert run_example("cyclone-turbulence", SMALL, steps=4, **options).summary["steps"] == 4


def test_a_restart_may_not_set_a_derived_key_to_its_default(run_example, tmp_path):
    small = {"grid": {"ky": [0.3], "nz": 8, "nv": 8, "nmu": 4}}
    options = {"output": tmp_path / "run", "restart": True, "steps": 0}
    run_example("iter-core-stability", small, **options)
    with pytest.raises(InputError, match="a restart cannot change it"):
        run_example(
            "iter-core-stability", small | {"species[0].temperature_gradient": 0}, **options
        )


def test_the_step_shrinks_in_proportion_to_a_large_amplitude(start):
    steps = [
        start("cyclone-turbulence", SMALL | {"species[0].amplitude": size}).scalars()["dt"]
        for size in (50.0, 100.0)
    ]
    assert steps[0] == approx(2 * steps[1])


def test_a_blow_up_stops_the_run_and_says_where(run_example):
    overrides = SMALL | {"species[0].amplitude": 1e4, "time.step": 0.02}
    with pytest.raises(RunError, match=r"not finite at step \d+.*kx = .*time\.step is too long"):
        run_example("cyclone-turbulence", overrides)


def test_a_short_coarse_run_is_flagged_as_unsaturated_and_unresolved(run_example):
    result = run_example("cyclone-turbulence", SMALL | {"time.end": 15.0})
    assert result["saturated"] is False
    assert any("has not saturated" in text for text in result.warnings)
    assert any("ky spectrum of the ion heat flux is not resolved" in t for t in result.warnings)


def test_a_tracer_changes_nothing(start, load):
    species = [each.model_dump() for each in load("nonlinear_short").species]
    tracer = {"name": "tracer", "charge": 6.0, "mass": 12.0, "density": 0.0}
    plain, traced = (
        start("nonlinear_short"),
        start("nonlinear_short", {"species": [*species, tracer]}),
    )
    for simulation in (plain, traced):
        simulation.advance(3, np.inf)
    assert traced.scalars()["phi2"] == approx(plain.scalars()["phi2"], rel=1e-13)


def test_stepping_leaves_denormal_numbers_alone_in_python(start):
    start("nonlinear_short").advance(1, np.inf)
    assert np.float64(1e-310) * np.float64(0.5) > 0


def test_the_papers_case_has_its_point_count(load):
    """2e11 in real space, of which the spectrum keeps 2/3 by 1/3."""
    cost = estimate(load("multiscale-turbulence"), 12288)
    assert cost.units == approx(1024 * 1024 * 64 * 96 * 16 * 2 * 2 / 9, rel=0.01)
    assert np.prod(list(cost.layout.values())) == 12288

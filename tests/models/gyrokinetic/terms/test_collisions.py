"""The Lorentz and the conserving operator, against their conservation laws and kinetic theory."""

import numpy as np
import pytest
from colliding_plasma import Plasma
from pytest import approx
from scipy.integrate import quad, simpson
from scipy.special import erf

from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.time_step import stepping

pytestmark = pytest.mark.usefixtures("no_figures")

ONE_SPECIES = {
    "grid.nky": 1,
    "grid.nz": 4,
    "grid.turns": 1,
    "grid.nv": 22,
    "grid.nmu": 9,
    "time.step": None,
    "species[0].collision_frequency": 1.0,
    "collisions.operator": "conserving",
    "collisions.finite_larmor_radius": False,
}
FINE = {"grid.nv": 64, "grid.nmu": 33, "grid.v_max": 6.0, "geometry.kind": "slab"}
EDGE = {"species[0].collision_frequency": 100.0, "species[1].collision_frequency": 2.5}


class Velocities(Plasma):
    """Of one species. Arrays are [z][mu][v]."""

    def __init__(self, simulation):
        super().__init__(simulation)
        (self.f,) = self.f

    def rate(self):
        """Of the decay of the amplitude."""
        row = self.simulation.scalars()
        return -row["collisional_dissipation"] / (2 * row["free_energy"])


@pytest.fixture
def velocities(start):
    return lambda more=None: Velocities(start("cyclone_adiabatic", ONE_SPECIES | (more or {})))


def noise(like):
    return np.random.default_rng(1).normal(size=(*like.shape, 2)) @ [1, 1j]


def chandrasekhar(x):
    return (erf(x) - 2 * x * np.exp(-(x**2)) / np.pi**0.5) / (2 * x**2)


@pytest.mark.parametrize("perpendicular", ["mu", "speed"])
@pytest.mark.parametrize("time", [1e-3, 200.0])
def test_like_particles_keep_their_number_momentum_and_energy(velocities, perpendicular, time):
    ions = velocities({"grid.perpendicular": perpendicular})
    ions.set(noise(ions.f))
    weights = 1, ions.v, ions.energy
    before, flux = [ions.moment(w) for w in weights], ions.moment(ions.v * ions.energy)
    ions.collide(time)
    np.testing.assert_allclose([ions.moment(w) for w in weights], before, rtol=0, atol=1e-13)
    assert abs(ions.moment(ions.v * ions.energy) - flux).max() > 1e-5


def test_any_distribution_relaxes_to_a_shifted_maxwellian(velocities):
    ions = velocities()
    over_f = ions.set(noise(ions.f)).collide(100).collide(100).collide(200).h[0] / ions.f[0]
    basis = np.array([a.ravel() for a in np.broadcast_arrays(1.0, ions.v, ions.energy[0])]).T
    fitted = basis @ np.linalg.lstsq(basis, over_f.ravel(), rcond=None)[0]
    np.testing.assert_allclose(over_f.ravel(), fitted, atol=1e-5)


def test_pitch_angle_scattering_keeps_the_energy_and_takes_the_momentum(velocities):
    ions = velocities({"collisions.operator": "lorentz"})
    ions.set(noise(ions.f) + ions.v)
    before = [ions.moment(1), ions.moment(ions.energy)]
    ions.collide(200)
    np.testing.assert_allclose([ions.moment(1), ions.moment(ions.energy)], before, atol=1e-13)
    assert abs(ions.moment(ions.v)).max() < 1e-3


@pytest.mark.parametrize("order", [1, 2])
def test_a_legendre_polynomial_decays_at_the_deflection_frequency(velocities, order):
    ions = velocities(FINE | {"collisions.operator": "lorentz"})
    ions.set(ions.v + 0 * ions.u if order == 1 else ions.v**2 - ions.u**2 / 2)

    def mean(of):
        return quad(lambda x: of(x) * x ** (2 * order + 2) * np.exp(-(x**2)), 0, 10)[0]

    deflection = mean(lambda x: (erf(x) - chandrasekhar(x)) / x**3) / mean(lambda _: 1)
    assert ions.rate() == approx(order * (order + 1) / 2 * deflection, rel=1e-3)


def test_electrons_on_ions_have_the_conductivity_of_a_lorentz_gas(velocities):
    """A current decays in 32 / (3 pi) collision times, which are 3 sqrt(pi) / (4 nu)."""
    heavy = {"species[0].collision_frequency": 0.0, "species[0].scattering": {"adiabatic": 1.0}}
    assert decay_time(velocities, heavy) == approx(8 / np.pi**0.5, rel=2e-3)


def test_like_collisions_lower_the_conductivity_as_the_operator_says(velocities):
    """Spitzer's problem for the undifferenced operator, with g / F a polynomial in the speed times
    the pitch. It gives 0.517 of a Lorentz gas's conductivity; Landau's operator gives 0.582."""
    x = np.linspace(1e-4, 8, 4001)
    powers = np.arange(1, 10)[:, None]
    basis, slopes, weight = x**powers, powers * x ** (powers - 1), x**2 * np.exp(-(x**2))

    def form(left, frequency):
        return (left * weight * frequency) @ left.T

    own = form(basis, (erf(x) - chandrasekhar(x)) / x**3) + form(slopes, chandrasekhar(x) / x)
    friction = own - np.outer(own[0], own[0]) / own[0, 0] + form(basis, x**-3.0)
    current = form(basis, 1)[0]
    expected = current @ np.linalg.solve(friction, current) / current[0]
    assert decay_time(velocities, {}) == approx(expected, rel=3e-3)


def decay_time(velocities, more):
    coarser = {"grid.nv": 40, "grid.nmu": 21, "species[0].charge": -1.0}
    electrons = velocities(FINE | coarser | more)
    electrons.set(electrons.v + 0 * electrons.u)
    times, currents = np.append(0, np.geomspace(0.01, 600, 60)), [electrons.moment(electrons.v)]
    currents += [electrons.collide(time).moment(electrons.v) for time in np.diff(times)]
    return simpson(np.real(currents)[:, 0], x=times)


def test_like_particles_do_not_diffuse_across_the_field(velocities):
    """A density perturbation decays as k_perp^4; as k_perp^2 if momentum is not conserved."""

    def loss(operator, ky):
        more = {"collisions": {"operator": operator}, "grid.ky_min": ky}
        ions = velocities(FINE | more)
        return ions.set(np.ones_like(ions.f)).rate()

    assert loss("conserving", 0.02) / loss("conserving", 0.01) == approx(16, rel=0.01)
    assert loss("lorentz", 0.02) / loss("lorentz", 0.01) == approx(4, rel=0.01)


@pytest.mark.parametrize("operator", ["lorentz", "conserving", "sugama"])
@pytest.mark.parametrize("ky", [0.01, 1.0, 30.0])
@pytest.mark.parametrize(("nv", "nmu"), [(4, 4), (12, 6), (30, 12)])
def test_collisions_never_raise_the_free_energy(start, operator, ky, nv, nmu):
    grid = {"grid.nv": nv, "grid.nmu": nmu, "grid.nz": 8, "grid.ky_min": ky, "time.step": None}
    more = EDGE | {"collisions.operator": operator, "plasma.beta": 0.001, "grid.turns": 1}
    simulation = start("cyclone_kinetic", grid | more)
    (subdomain,) = simulation.subdomains
    h = next(subdomain.h_chunks()).block
    subdomain.set_h(lambda *_: h * noise(h))
    subdomain.solver.solve_for_fields()
    rows = [simulation.scalars()]
    for time in (1e-4, 1e-2, 1e-2, 0.3, 0.3):
        subdomain.solver.run_alone("collisions", time)
        rows.append(simulation.scalars())
    assert (np.diff([row["free_energy"] for row in rows]) < 0).all()
    assert all(row["collisional_dissipation"] < 0 for row in rows)


@pytest.mark.parametrize("operator", ["lorentz", "conserving", "sugama"])
def test_free_energy_changes_at_the_reported_rate(run_example, load, operator):
    more = {"time.end": 0.1, "time.step": 0.001, "output": {"history_steps": 1}}
    more |= {"collisions.operator": operator, "species[0].collision_frequency": 1.0}
    history = run_example(load("nonlinear_short", more | {"grid.nkx": 5, "grid.nky": 2})).history
    change = float(history["free_energy"][-1] - history["free_energy"][0])
    dissipated = simpson(history["collisional_dissipation"], x=history["time"])
    expected = simpson(history["free_energy_rate"], x=history["time"])
    assert change == approx(expected, abs=1e-3 * abs(dissipated))


@pytest.mark.parametrize("operator", ["lorentz", "conserving", "sugama"])
def test_the_collisions_of_a_tokamak_edge_do_not_shorten_the_step(load, operator):
    """nu* = nu q R / (v_e epsilon^1.5) is 43 for these electrons."""
    free = {"time.step": None}
    steps = [
        stepping(Grids(load("cyclone_kinetic", free | more))).step
        for more in ({}, EDGE | {"collisions.operator": operator}, EDGE)
    ]
    assert steps[1] == steps[0] > 5 * steps[2]


def test_the_splitting_is_of_second_order(start):
    common = {"collisions.operator": "sugama", "grid.nkx": 3, "grid.nky": 1}
    common |= {"species[0].collision_frequency": 2.0, "species[1].collision_frequency": 1.0}

    def phi(steps):
        simulation = start("nonlinear_short", common | {"time.step": 0.016 / steps})
        simulation.advance(steps, np.inf)
        return simulation.subdomains[0].fields[..., 0].copy()

    coarse, middle, fine = phi(8), phi(16), phi(32)
    assert np.linalg.norm(coarse - middle) > 3.3 * np.linalg.norm(middle - fine)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (
            {"species[0].scattering.ion": 1.0},
            r"scattering\.ion: needs another collisions\.operator",
        ),
        ({"species[0].scattering.ions": 1.0, "collisions.operator": "lorentz"}, 'mean "ion"'),
        ({"species[1].scattering.ion": 1.0, "collisions.operator": "lorentz"}, "species itself"),
    ],
)
def test_scattering_on_the_wrong_species_is_refused(load, overrides, message):
    with pytest.raises(InputError, match=message):
        load("cyclone_kinetic", overrides)


@pytest.mark.parametrize(
    ("overrides", "warning"),
    [({}, "do not collide with each other"), ({"grid.v_max": 10.0}, "lower grid.v_max")],
)
def test_what_the_conserving_operator_does_badly_is_warned_of(load, overrides, warning):
    case = load(
        "nonlinear_impurity", overrides | {"collisions.operator": "conserving", "time.step": None}
    )
    assert warning in estimate(case, 1).warnings[-1]

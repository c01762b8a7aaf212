"""Sugama's operator between species, against its conservation laws and Landau's rates."""

import numpy as np
import pytest
from colliding_plasma import Plasma
from pytest import approx

from alfven.driver.cost import estimate

pytestmark = pytest.mark.usefixtures("no_figures")

GRID = {"grid.nky": 1, "grid.nz": 4, "grid.turns": 1, "grid.nv": 22, "grid.nmu": 9}
FINE = {"grid.nv": 64, "grid.nmu": 33, "grid.v_max": 6.0, "geometry.kind": "slab"}
NO_GYRATION = {"collisions.finite_larmor_radius": False}
ROTATING = {"plasma.rotation_frequency": 0.8, "numerics": {}, "grid.perpendicular": "mu"}
DEUTERIUM = {"name": "deuterium", "mass": 2.0, "density": 0.7, "collision_frequency": 1.0}
CARBON = {"name": "carbon", "charge": 6.0, "mass": 12.0, "density": 0.05}
ELECTRON = {"name": "electron", "charge": -1.0, "mass": 0.01, "collision_frequency": 5.0}
FIRST = np.array([1, 0])[:, None, None, None]
UNEQUAL = [
    DEUTERIUM,
    CARBON | {"temperature": 3.0, "collision_frequency": 2.0},
    ELECTRON | {"temperature": 0.4},
]


@pytest.fixture
def plasma(start):
    common = GRID | {"time.step": None, "collisions": {}}
    return lambda species, more: Plasma(
        start("cyclone_adiabatic", common | {"species": species} | more)
    )


def drag(a, b, frequency):
    """The rate at which Landau's operator slows a Maxwellian of a on one of b."""
    speeds = b.get("temperature", 1) / b["mass"] / (a.get("temperature", 1) / a["mass"])
    return frequency * 4 / (3 * np.pi**0.5) * (1 + a["mass"] / b["mass"]) / (1 + speeds) ** 1.5


ON_CARBON = 0.05 * 36 / 0.7
"""The deuterons' frequency on carbon."""


@pytest.mark.parametrize("more", [{}, ROTATING])
@pytest.mark.parametrize("time", [1e-3, 20.0])
def test_species_keep_their_particles_and_together_their_momentum_and_energy(plasma, time, more):
    mixed = plasma(UNEQUAL, NO_GYRATION | more)
    mixed.set(mixed.noise())
    momentum = mixed.of("density") * mixed.of("mass") * mixed.of("thermal_speed") * mixed.v
    energy = mixed.of("density") * mixed.of("temperature") * mixed.energy
    before = np.array([mixed.moment(weight) for weight in (1, momentum, energy)])
    mixed.collide(time)
    change = np.array([mixed.moment(weight) for weight in (1, momentum, energy)]) - before
    assert abs(change[0]).max() < 1e-13
    assert abs(change[1:].sum(axis=1)).max() < 1e-13
    assert abs(change[1:]).max(axis=2).min() > 1e-7


def test_species_come_to_one_flow_and_one_relative_change_of_temperature(plasma):
    mixed = plasma(UNEQUAL, NO_GYRATION)
    mixed.set(mixed.noise())
    for _ in range(40):
        mixed.collide(3)
    density, flow = mixed.moment(1), mixed.moment(mixed.of("thermal_speed") * mixed.v)
    mean = (mixed.volumes * mixed.f * mixed.energy).sum((2, 3)) / (mixed.volumes * mixed.f).sum(
        (2, 3)
    )
    heat = mixed.moment(mixed.energy) - mean * density
    for values in (flow, heat):
        np.testing.assert_allclose(values, values[[0, 0, 0]], atol=1e-5 * abs(values).max())


@pytest.mark.parametrize("temperature", [1.0, 10.0, 0.2])
def test_the_friction_between_maxwellians_is_landaus(plasma, temperature):
    """At ten times the temperature carbon is the faster of the two."""
    carbon = CARBON | {"temperature": temperature}
    ions = plasma([DEUTERIUM, carbon], FINE | NO_GYRATION)
    before = ions.set(FIRST * ions.v).moment(ions.v)[0].real
    rate = (1 - ions.collide(1e-5).moment(ions.v)[0].real / before) / 1e-5
    assert rate == approx(drag(DEUTERIUM, carbon, ON_CARBON), rel=2e-3)


def test_in_a_rotating_plasma_the_friction_follows_the_local_density(plasma):
    ions = plasma([DEUTERIUM, CARBON], FINE | NO_GYRATION | ROTATING | {"geometry.kind": "miller"})
    before = ions.set(FIRST * ions.v).moment(ions.v)[0].real
    rate = (1 - ions.collide(1e-5).moment(ions.v)[0].real / before) / 1e-5
    carbon = ions.simulation.grids.density_factors[1]
    assert carbon.min() < 0.6
    assert rate == approx(carbon * drag(DEUTERIUM, CARBON, ON_CARBON), rel=2e-3)


def test_the_exchange_of_heat_is_landaus(plasma):
    ions = plasma([DEUTERIUM, CARBON], FINE | NO_GYRATION)
    heat = ions.energy - 1.5
    before = ions.set(FIRST * heat).moment(heat)[0].real
    rate = (1 - ions.collide(1e-5).moment(heat)[0].real / before) / 1e-5
    assert rate == approx(2 * 2 / (2 + 12) * drag(DEUTERIUM, CARBON, ON_CARBON), rel=2e-3)


def test_a_tracer_takes_the_flow_of_the_ions_and_leaves_them_alone(plasma):
    ions = plasma([DEUTERIUM, CARBON | {"density": 0.0}], NO_GYRATION)
    before = ions.set(FIRST * ions.v).h[0]
    for _ in range(20):
        ions.collide(1)
    flows = ions.moment(ions.of("thermal_speed") * ions.v)
    np.testing.assert_allclose(ions.h[0], before, atol=1e-12)
    np.testing.assert_allclose(flows[1], flows[0], rtol=1e-4)


def test_two_halves_of_a_species_collide_as_the_whole_does(plasma):
    half = DEUTERIUM | {"density": 0.35, "collision_frequency": 0.5}
    whole = plasma([DEUTERIUM], {"grid.ky_min": 1.0})
    halves = plasma([half, half | {"name": "twin"}], {"grid.ky_min": 1.0})
    over_f = whole.v * whole.energy + whole.energy**2
    changes = [-one.set(over_f).h + one.collide(1e-5).h for one in (whole, halves)]
    np.testing.assert_allclose(changes[1], changes[0][[0, 0]], atol=1e-3 * abs(changes[0]).max())


@pytest.mark.parametrize(
    ("other", "frequency"),
    [
        (CARBON | {"temperature": 2.0}, ON_CARBON),
        (ELECTRON | {"density": 0.7, "mass": 0.5, "collision_frequency": 2.0}, 1.0),
    ],
)
def test_classical_diffusion_is_the_friction_between_the_diamagnetic_flows(
    plasma, other, frequency
):
    """With g = x F, a species flows at k x T / (e B), whatever the potential."""
    ky = 1e-3
    mixed = plasma(
        [DEUTERIUM, other], FINE | {"grid.ky_min": ky, "plasma.debye_length_squared": 1e6}
    )
    mixed.set(np.array([1, -0.5])[:, None, None, None] + 0 * mixed.f)
    potential = mixed.of("charge") / mixed.of("temperature") * mixed.subdomain.fields[0, 0, 0, 0]
    x = np.array([1, -0.5]) + potential.ravel()
    flows = ky * x * (mixed.of("temperature") / mixed.of("charge")).ravel()
    friction = 0.7 * 2 * drag(DEUTERIUM, other, frequency) * abs(flows[0] - flows[1]) ** 2
    dissipation = mixed.simulation.scalars()["collisional_dissipation"]
    assert -dissipation / 2 == approx(friction, rel=3e-3)  # the history counts ky and -ky


@pytest.mark.parametrize("ky", [0.01, 1.0, 30.0])
@pytest.mark.parametrize(("nv", "nmu"), [(4, 4), (22, 9)])
def test_unequal_temperatures_never_raise_the_free_energy(plasma, ky, nv, nmu):
    fast = {"name": "fast", "mass": 2.0, "density": 0.1, "temperature": 50.0}
    species = [*UNEQUAL[:2], ELECTRON | {"temperature": 0.4, "density": 1.1}, fast]
    mixed = plasma(
        species, {"grid.ky_min": ky, "grid.nv": nv, "grid.nmu": nmu, "plasma.beta": 0.01}
    )
    rows = [mixed.set(mixed.noise()).simulation.scalars()]
    rows += [mixed.collide(time).simulation.scalars() for time in (1e-7, 1e-3, 1e-2, 0.3, 0.3)]
    energies = np.array([row["free_energy"] for row in rows])
    assert (np.diff(energies) < 0).all()
    assert all(row["collisional_dissipation"] < 0 for row in rows)
    assert (energies[1] - energies[0]) / 1e-7 == approx(
        rows[0]["collisional_dissipation"], rel=0.01
    )


@pytest.mark.parametrize("operator", ["sugama", "conserving", "lorentz"])
@pytest.mark.parametrize("ky", [0.01, 1.0])
def test_collisions_dissipate_where_densities_vary_along_the_line(plasma, operator, ky):
    more = {"grid.ky_min": ky, "plasma.beta": 0.01, "collisions.operator": operator}
    mixed = plasma(UNEQUAL, ROTATING | more)
    assert mixed.simulation.grids.density_factors.min() < 0.7
    rows = [mixed.set(mixed.noise()).simulation.scalars()]
    rows += [mixed.collide(time).simulation.scalars() for time in (1e-7, 1e-3, 1e-2, 0.3, 3.0)]
    energies = np.array([row["free_energy"] for row in rows])
    assert (np.diff(energies) < 0).all()
    assert (energies[1] - energies[0]) / 1e-7 == approx(
        rows[0]["collisional_dissipation"], rel=0.01
    )


def test_scattering_that_would_not_conserve_momentum_is_warned_of(load):
    def warnings(on_deuterium):
        reverse = {"scattering": {"deuterium": on_deuterium}}
        species = [DEUTERIUM | {"scattering": {"carbon": 1.0}}, CARBON | reverse]
        more = {"species": species, "collisions": {}, "time.step": None}
        return " ".join(estimate(load("cyclone_adiabatic", more), 1).warnings)

    assert "That of deuterium sets both" in warnings(1.0)
    assert "scattering" not in warnings(0.7 / 0.05 * (2 / 12) ** 0.5)

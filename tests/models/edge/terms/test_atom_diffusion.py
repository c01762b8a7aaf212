import numpy as np
from pytest import approx
from scipy.constants import e


def test_atoms_diffuse_down_their_pressure_gradient(slab):
    s = slab()
    s.n[0], s.t[1] = 1e17 * (1 + 3 * s.y), s.temperature * (1 + 2 * s.y)
    slope, nu = e * 1e17 * s.temperature * 5, s["charge_exchange"][0, s.cell]
    assert s["flux"][0, s.across] == approx(-s.dx * slope / (s.mass * nu), rel=0.01)


def test_a_wall_takes_its_share_of_a_quarter_of_the_mean_speed(slab):
    s = slab({"species[0].wall_recycling": 0.7})
    s.n[0] = 1e17
    mean_speed = np.sqrt(8 * e * s.temperature / (np.pi * s.mass))
    assert s["flux"][0, s.wall] == approx(0.3 * s.dx * 1e17 * mean_speed / 4)


FLUID = {"neutrals.momentum": True}


def test_atoms_that_stream_into_a_vacuum_do_not_outrun_a_half_maxwellian(slab):
    s = slab(FLUID)
    s.n[0], s.n[1] = np.where(s.y < 0, 1e17, 1), 1e15
    effusion = 1e17 * np.sqrt(e * s.temperature / (2 * np.pi * s.mass))
    assert s["flux"][0, s.across] == approx(s.dx * effusion, rel=1e-3)


def test_charge_exchange_moves_momentum_from_the_ions_to_the_atoms(slab):
    s = slab(FLUID)
    s.n[0], s.u[0], s.u[1] = 1e18, 1e3, 5e3
    drag = s.mass * s.volume * 1e18 * s["charge_exchange"][0, s.cell] * 4e3
    ionised = s.mass * s.volume * 1e18 * s["ionisation"][0, s.cell] * 4e3
    assert s["force"][:, s.along] == approx([drag, -drag - ionised])


def test_atoms_conduct_heat_as_a_gas_does(slab):
    """At uniform pressure they are at rest, with kappa = 5/2 n T / (m nu)."""
    s = slab(FLUID)
    s.n[1], s.t[0], s.t[1] = 1e22, 1e-3, s.temperature * (1 + s.y)
    s.n[0] = 1e18 * s.temperature / s.t[1]
    kappa = 2.5 * 1e18 * e * s.temperature / (s.mass * s["charge_exchange"][0, s.cell])
    assert s["atom_energy_flux"][0, s.across] == approx(-s.dx * kappa * e * s.temperature, rel=0.01)

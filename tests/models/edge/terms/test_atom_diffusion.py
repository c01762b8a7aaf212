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

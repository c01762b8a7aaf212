import numpy as np
from pytest import approx
from scipy.constants import e, epsilon_0, m_e


def test_collisions_pass_heat_from_the_hotter_fluid(slab):
    s = slab()
    s.t[1] = 5.0
    tau_e = 6 * np.sqrt(2 * m_e) * (np.pi * e * s.temperature) ** 1.5 * epsilon_0**2
    tau_e /= s.logarithm * e**4 * s.density
    heat = 3 * m_e / s.mass * s.density * e * (s.temperature - 5) / tau_e * s.volume
    assert s["energy"][:, s.cell] == approx([-heat, heat], rel=1e-3)

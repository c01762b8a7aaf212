import numpy as np
from pytest import approx
from scipy.constants import m_p, mu_0


def test_the_electrons_carry_the_field_with_the_current(helix):
    s = helix({"hall": True})
    s.agrees(np.cross(s.j, s.b, axis=0) / s.charge_density)


def test_the_shortest_whistler_limits_the_step(helix):
    """At k d_i >> 1 its group velocity is 2 k d_i vA, here in the frame of the Alfven wave."""
    s = helix({"hall": True})
    k_di = np.pi / s.dx * np.sqrt(m_p * s.density / mu_0) / s.charge_density
    assert s.wave_speed == approx(s.alfven_speed * (1 + 2 * k_di), rel=0.02)
    assert s.predicted_wave_speed == approx(s.wave_speed, rel=0.01)

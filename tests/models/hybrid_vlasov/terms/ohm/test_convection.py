import numpy as np
from pytest import approx
from scipy.constants import Boltzmann, m_p


def test_the_flow_carries_the_field(helix):
    velocity = [3e4, -2e4, 1e4]
    s = helix({}, velocity=velocity)
    s.agrees(-np.cross(velocity, s.b, axis=0))


def test_the_fast_wave_limits_the_step(helix):
    s = helix({}, velocity=[3e4, 0, 0])
    fast = np.sqrt(s.alfven_speed**2 + 1.5 * Boltzmann * 1e5 / m_p)
    assert s.wave_speed == approx(3e4 + fast, rel=0.01)
    assert s.predicted_wave_speed == approx(s.alfven_speed, rel=0.01)

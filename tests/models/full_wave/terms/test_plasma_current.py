import numpy as np
import pytest
from pytest import approx
from scipy.constants import c, e, epsilon_0, m_e

from alfven.models.full_wave.checks.limits import Checks

DENSITY, FIELD, RATE = 3e19, np.array([0.3, -0.5, 0.8]), 2e10
PLASMA = {"plasma.density": DENSITY, "plasma.field": FIELD.tolist(), "plasma.edge": 0.006}
PLASMA |= {"plasma.collision_rate": RATE, "boundaries.fade": 0.0}
SQUARED_FREQUENCY = DENSITY * e**2 / (epsilon_0 * m_e)


@pytest.mark.parametrize("scheme", ["leapfrog", "time-centred"])
def test_e_drives_the_current_b_turns_it_and_collisions_damp_it(one_step, scheme):
    s = one_step(PLASMA | {"numerics.current": scheme})
    e0, j0 = np.array([1.0, -2.0, 0.5]), np.array([0.3, 0.1, -0.2])  # J is in units of eps0 / dt
    s.set("E", e0)
    s.set("cold_J", j0)
    s.advance()
    e1, j1 = s.get("E"), s.get("cold_J")
    mean = (j0 + j1) / 2
    driving, acting = (e0, j1) if scheme == "leapfrog" else ((e0 + e1) / 2, mean)
    rate = SQUARED_FREQUENCY * s.dt * driving + np.cross(e / m_e * FIELD, mean) - RATE * mean
    assert j1 - j0 == approx(s.dt * rate, rel=1e-9)
    assert e1 - e0 == approx(-acting, rel=1e-9)


@pytest.mark.parametrize("scheme", ["leapfrog", "time-centred"])
def test_the_plasma_frequency_limits_the_step_of_the_leapfrog_alone(one_step, scheme):
    s = one_step(PLASMA | {"numerics.current": scheme})
    light = sum((2 * c / axis.spacing) ** 2 for axis in s.mesh.axes)
    fastest = np.sqrt(light + SQUARED_FREQUENCY * (scheme == "leapfrog"))
    assert Checks(s.fields.plan).stability == approx(fastest * s.dt / 2, rel=1e-9)

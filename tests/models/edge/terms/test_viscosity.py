import numpy as np
import pytest
from pytest import approx
from scipy.constants import e


@pytest.mark.parametrize("limit", [100.0, 1e-5])
def test_the_parallel_stress_is_braginskiis_up_to_a_share_of_the_pressure(slab, limit):
    s = slab({"transport.viscous_limit": limit})
    s.u[1] = 0.1 * s.face_s**2
    braginskii = 0.96 * s.tau_i * 0.1 * s.dx / s.pitch  # over the pressure, half a cell away
    stress = e * s.density * s.temperature * braginskii / np.hypot(1, braginskii / limit)
    assert s["force"][1, s.along] == approx(2 * stress * s.parallel_area, rel=5e-3, abs=0)


def test_momentum_diffuses_across_the_field(slab):
    s = slab({"transport.viscosity": 0.6})
    s.u[1] = 1e6 * s.face_y**2
    assert s["force"][1, s.along] == approx(s.mass * s.density * 0.6 * 2e6 * s.volume)

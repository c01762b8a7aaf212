import numpy as np
import pytest
from pytest import approx
from scipy.constants import e, m_e


@pytest.mark.parametrize("limit", [100.0, 0.002])
def test_the_heat_flux_is_braginskiis_up_to_a_share_of_free_streaming(slab, limit):
    s = slab({"transport.electron_limit": limit, "transport.ion_limit": limit})
    s.t[:] = s.temperature - 0.5 * s.s
    tau_e = 3.5e11 * s.temperature**1.5 / (s.density * s.logarithm)
    pressure, mass = e * s.density * s.temperature, np.array([m_e, s.mass])
    braginskii = np.array([3.16 * tau_e, 3.9 * s.tau_i]) * pressure / mass * e * 0.5
    most = limit * pressure * np.sqrt(e * s.temperature / mass)
    due = s.parallel_area / (1 / braginskii + 1 / most)
    assert s["energy_flux"][:, s.along] == approx(due, rel=5e-3)

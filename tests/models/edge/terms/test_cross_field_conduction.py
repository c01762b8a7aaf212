import numpy as np
from pytest import approx
from scipy.constants import e


def test_heat_diffuses_across_the_field_and_into_a_wall_with_a_decay_length(slab):
    chi = {"transport.electron_chi": 0.7, "transport.ion_chi": 1.3}
    s = slab(chi | {"wall.temperature_decay": 0.02})
    s.t[:] = s.temperature - 100 * s.y
    conductance = s.dx * e * s.density * np.array([0.7, 1.3])
    assert s["energy_flux"][:, s.across] == approx(conductance * 100)
    assert s["energy_flux"][:, s.wall] == approx(conductance * s.t[:, -1] / 0.02)

import numpy as np
from pytest import approx
from scipy.constants import e


def test_ions_leave_at_the_speed_of_sound_with_the_sheaths_heat(slab):
    s = slab({"sheath": {"electron_factor": 5.0, "ion_factor": 3.0}})
    s.t[1] = 35.0
    flux = s.parallel_area * s.density * np.sqrt(e * (s.temperature + 35) / s.mass)
    assert s["flux"][1, s.target] == approx(flux)
    assert s["energy_flux"][:, s.target] == approx(e * flux * s.t[:, 0] * [5, 3])

import numpy as np
import pytest


@pytest.mark.parametrize("scheme", ["centred", "upwind"])
def test_particles_stream_and_the_parallel_field_accelerates_them(smooth, scheme):
    s = smooth(scheme)
    slope = s.slope("z", s.f) + s.at(s.maxwellian) / s.t_over_e * s.slope("z", s.psi)
    s.agrees("streaming", -s.along_line * s.v * slope)


def test_the_conservative_form_differs_by_the_root_of_the_maxwellian(smooth):
    s = smooth()
    slope = s.slope("z", lambda *point: s.g(*point) / np.sqrt(s.maxwellian(*point)))
    s.agrees("streaming", -s.along_line * s.v * np.sqrt(s.at(s.maxwellian)) * slope)

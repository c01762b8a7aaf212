import numpy as np


def test_the_centrifugal_force_and_the_equilibriums_potential_make_g_drift(rotating):
    s, step = rotating, 1e-5
    (k, b), radius = s.vectors(), s.radius(s.z)
    inner = s.equilibrium_potential(np.array(np.pi)) / (s.radius(np.pi) ** 2 - s.radius(0) ** 2)
    force = (s.species.mass * 0.7**2 - 2 * s.species.charge * inner) * radius
    along_r = force * (k * np.cross([1, 0, 0], b)).sum(axis=-1) / (s.species.charge * s.line("b"))
    by_x = (s.equilibrium_potential(s.z, step) - s.equilibrium_potential(s.z, -step)) / (2 * step)
    s.agrees("centrifugal drift", -1j * (along_r + s.ky * by_x) * s.at(s.g), 1e-7)

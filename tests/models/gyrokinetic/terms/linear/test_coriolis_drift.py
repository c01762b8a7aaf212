import numpy as np


def test_the_coriolis_force_makes_g_drift(rotating):
    s = rotating
    (k, b), spin = s.vectors(), np.cross([1, 0, 0], [0, 0, 0.7])
    force = 2 * s.species.mass * s.species.thermal_speed * np.cross(b, spin)
    frequency = s.v * (k * np.cross(force, b)).sum(axis=-1) / (s.species.charge * s.line("b"))
    s.agrees("Coriolis drift", -1j * frequency * s.at(s.g), 1e-8)

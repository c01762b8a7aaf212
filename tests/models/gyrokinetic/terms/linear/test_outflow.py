import numpy as np


def test_the_ends_absorb_the_particles_that_leave(smooth):
    """At so large a k_perp the share is 1, and the twist leaves no kx to go on at."""
    s = smooth("conservative", {"grid.ky_min": 2.0, "grid.twist": 3}, width=5.0)
    end = np.zeros_like(s.z)
    end[0], end[-1] = -1, 1
    leaving = np.maximum(end * s.v, 0) * s.along_line / (2 * s.grids.dz)
    s.agrees("outflow", -leaving * s.at(s.g), 1e-12)

import numpy as np

NAME = "numerical damping (numerics.z_diffusion)"


def test_the_centred_scheme_takes_the_fourth_difference_of_f(smooth):
    s = smooth("centred", {"numerics.z_diffusion": 0.3})
    s.agrees(NAME, -0.3 * s.grids.dz**4 * s.slope("z", s.f, 4, s.grids.dz), 1e-6)


def test_the_conservative_scheme_spares_the_maxwellian_and_rises_with_k_perp(smooth):
    s = smooth("conservative", {"numerics.z_diffusion": 0.3})
    dz = s.grids.dz

    def flux(*point):
        slope = s.derivative("z", lambda *there: s.f(*there) / s.maxwellian(*there), dz)
        return s.maxwellian(*point) * s.derivative("z", slope, dz)(*point)

    length = s.line("b") * s.line("jacobian")
    k_perp_squared = s.grids.line.k_perp_squared(np.array([s.kx]), np.array([s.ky]), slice(None))
    rate = 0.3 * length.mean() / length * np.sqrt(1 + 4 * k_perp_squared)
    s.agrees(NAME, -rate * dz**4 * s.slope("z", flux, 2, dz), 1e-6)

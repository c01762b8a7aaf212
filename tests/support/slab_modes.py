"""The ion-temperature-gradient mode of a slab with adiabatic electrons, from kinetic theory."""

import numpy as np
from scipy.optimize import newton
from scipy.special import i0e, i1e, wofz


def slab_mode(ky, density, temperature, k_parallel):
    """The complex frequency, for these gradients."""
    b, scale = ky**2, 2**0.5 * k_parallel

    def dispersion(omega):
        zeta = omega / scale
        z = 1j * np.pi**0.5 * wofz(zeta)
        flr = b * (i1e(b) / i0e(b) - 1) - 0.5
        driven = (omega + ky * (density + temperature * flr)) * z
        return 2 + i0e(b) * (driven + ky * temperature * zeta * (1 + zeta * z)) / scale

    return newton(dispersion, -2 * k_parallel + 0.5j)

"""The reflection from a cold plasma at normal incidence, in the frequency domain."""

import numpy as np
from scipy.constants import c, e, epsilon_0, m_e


def reflection(density, field, mode, frequency, collision_rate=0.0, *, x_max, cells=2**13):
    """r at x = 0, with vacuum before it and a flat profile beyond `x_max`; time goes as exp(-iwt).

    Solves E'' + k^2 N^2 E = 0 by the fourth-order Magnus method. `cells` is a power of 2.
    """
    h = x_max / cells
    gauss = (np.arange(cells) + 0.5 + np.array([[-1], [1]]) / 12**0.5) * h
    x = np.append(gauss, x_max)
    wp2, cyclotron = density(x) * e**2 / (epsilon_0 * m_e), field(x) * e / m_e

    def solve(f):
        w = 2 * np.pi * f
        u = 1 + 1j * collision_rate / w
        right, left, p = (1 - wp2 / w**2 / (u + s * cyclotron / w) for s in (-1, 1, 0))
        k2 = (w / c) ** 2 * (p if mode == "O" else 2 * right * left / (right + left))
        near, far = k2[:-1].reshape(2, -1)
        mean, skew = (near + far) / 2, 3**0.5 / 12 * h**2 * (far - near)
        angle = np.sqrt(h**2 * mean - skew**2)
        cos, sinc = np.cos(angle), np.sinc(angle / np.pi)
        back = np.array([[cos - sinc * skew, -sinc * h], [sinc * h * mean, cos + sinc * skew]])
        while back.shape[-1] > 1:
            back = back[:, :1, ::2] * back[:1, :, 1::2] + back[:, 1:, ::2] * back[1:, :, 1::2]
            back /= abs(back).max(axis=(0, 1))
        outgoing = np.sqrt(k2[-1])
        value, slope = back[..., 0] @ [1, 1j * (outgoing if outgoing.imag >= 0 else -outgoing)]
        return (1j * w / c * value - slope) / (1j * w / c * value + slope)

    return np.vectorize(solve, otypes=[complex])(frequency)[()]


def group_delay(density, field, mode, frequency, collision_rate=0.0, **options):
    step = 1e4
    low, high = (
        reflection(density, field, mode, np.asarray(frequency) + shift, collision_rate, **options)
        for shift in (-step, step)
    )
    return np.angle(high / low) / (4 * np.pi * step)


def linear(x, gradient=3e20):
    return gradient * np.maximum(x, 0)


def pedestal(x, top=6e19, centre=0.04, width=0.01):
    foot = np.tanh(-centre / width)
    return top * np.maximum(np.tanh((x - centre) / width) - foot, 0) / (1 - foot)


def tokamak_field(x, field=2.0, radius=2.15):
    return field * radius / (radius - x)

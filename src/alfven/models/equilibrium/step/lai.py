"""Lai's polar solver of Poisson's equation on the unit disk, with u = 0 on the rim.

Lai, Numer. Methods Partial Differ. Equ. 17, 199 (2001). The rings lie at (i - 1/2) h, which makes
the coefficient of a ring at the origin vanish, so the origin needs no condition.
"""

import numpy as np
from scipy.linalg import solve_banded

from alfven.array_types import Floats


def polar_grid(rings: int, angles: int) -> tuple[Floats, Floats]:
    """r as a column, and theta as a row."""
    return (np.arange(rings)[:, None] + 0.5) * 2 / (2 * rings + 1), 2 * np.pi * np.arange(
        angles
    ) / angles


def solve_polar(source: Floats) -> Floats:
    """Solve for u from its Laplacian on `polar_grid`. All modes' tridiagonal systems go as one."""
    r, step = polar_grid(*source.shape)[0][:, 0], 2 / (2 * len(source) + 1)
    modes = np.fft.rfft(source).T
    outward, inward = (1 / step**2 + sign / (2 * step * r) for sign in (1, -1))
    bands = np.empty((3, *modes.shape))
    bands[0], bands[2] = [0, *outward[:-1]], [*inward[1:], 0]
    bands[1] = -2 / step**2 - (np.arange(len(modes))[:, None] / r) ** 2
    solved = solve_banded((1, 1), bands.reshape(3, -1), modes.ravel()).reshape(modes.shape)
    return np.asarray(np.fft.irfft(solved.T, source.shape[1]))

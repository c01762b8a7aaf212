"""Linear theory: the radial eigenvalue problem for phi = Phi(r) exp(i (m theta + n z / R0 - w t)).

    -Phi'' - (1/r + g_n) Phi' + (m^2/r^2 + 1/Te) Phi
        = [-(1 + x Z) / Ti + m / (r s) ((g_n - g_T/2) Z + g_T x (1 + x Z))] Phi

with s = |k| sqrt(2 Ti), x = w / s, the plasma dispersion function Z(x), and Phi = 0 at both walls.
"""

import itertools
from dataclasses import astuple, dataclass, field
from functools import lru_cache

import numpy as np
from scipy.linalg import solve_banded
from scipy.special import wofz

from alfven.array_types import Complexes, Floats
from alfven.models.drift_kinetic.keys import DriftKineticCase
from alfven.models.drift_kinetic.setup.profiles import Profiles

SEARCH_CELLS = 96
FINE_CELLS = (2048, 4096)
"""The two grids from which the root is extrapolated, since the differences are of second order."""


@dataclass(frozen=True)
class Eigenmode:
    frequency: float
    growth_rate: float
    r: Floats
    phi: Complexes
    """The radial eigenfunction, which is 1 where it is largest."""


@dataclass(frozen=True)
class _Root:
    w: complex
    phi: Complexes


class _Problem:
    """M(w) Phi = 0 on the inner nodes of a grid."""

    def __init__(self, case: DriftKineticCase, cells: int) -> None:
        whole = Profiles.of(case, cells + 1)
        self.p = p = Profiles(*(values[1:-1] for values in vars(whole).values()))
        geometry, self.m, h = case.geometry, case.perturbation.m, whole.r[1] - whole.r[0]
        b_z = 1 / np.hypot(1, geometry.iota * p.r / geometry.major_radius)
        k = b_z * case.parallel_mode_number / geometry.major_radius
        self.s = abs(k) * np.sqrt(2 * p.ion_temperature)
        first = (1 / p.r + p.density_slope) / (2 * h)
        self.above, self.below = (-1 / h**2 - first)[:-1], (-1 / h**2 + first)[1:]
        self.centre = 2 / h**2 + (self.m / p.r) ** 2 + 1 / p.electron_temperature

    def _ions(self, w: complex) -> tuple[Complexes, Complexes]:
        """The right side's factor, and its derivative by w."""
        p, x = self.p, w / self.s
        z = 1j * np.sqrt(np.pi) * wofz(x)
        response = 1 + x * z
        slope = z - 2 * x * response
        drive, g_t = self.m / (p.r * self.s), p.temperature_slope
        g = p.density_slope - g_t / 2
        value = -response / p.ion_temperature + drive * (g * z + g_t * x * response)
        by_x = -slope / p.ion_temperature + drive * ((g_t - 2 * g) * response + g_t * x * slope)
        return value, by_x / self.s

    def _solve(self, ions: Complexes, right: Complexes) -> Complexes:
        bands = np.zeros((3, len(right)), complex)
        bands[0, 1:], bands[1], bands[2, :-1] = self.above, self.centre - ions, self.below
        return np.asarray(solve_banded((1, 1), bands, right))

    def refine(self, w: complex, phi: Complexes) -> _Root | None:
        """Newton's method, as an inverse iteration. It gives up far below the real axis."""
        for _ in range(40):
            if not (w.imag > -self.s.min() and abs(w) < 1e3 * self.s.max()):
                return None
            ions, slope = self._ions(w)
            try:
                u = self._solve(ions, -slope * phi)
            except np.linalg.LinAlgError:  # w is a root to the last bit
                return _Root(w, phi)
            j = np.argmax(abs(u))
            change, phi = phi[j] / u[j], u / u[j]
            w -= change
            if abs(change) < 1e-8 * abs(w):
                return _Root(w, phi)
        return None

    def roots_near(self, w: complex, count: int) -> list[_Root]:
        """Starts from the nearest roots of the tangent of M at w."""
        ions, slope = self._ions(w)
        inverse_steps = np.linalg.eigvals(self._solve(ions, np.diag(slope)))
        roots = []
        for step in 1 / inverse_steps[np.argsort(-abs(inverse_steps))[:count]]:
            # A solve just beside a root gives its vector, at half the cost of `eig` for all.
            phi = self._solve(ions + (1 + 1e-10) * step * slope, slope)
            roots.append(self.refine(w + step, phi))
        return [root for root in roots if root]

    def guesses(self) -> list[complex]:
        """First guesses of w, on the scales of the ions' transit and the fluid instability."""
        p, transit = self.p, float(np.median(self.s))
        diamagnetic = self.m / p.r * p.ion_temperature * (p.density_slope + p.temperature_slope)
        fluid = float(np.cbrt(self.s**2 * abs(diamagnetic) / 2).max())
        scales = [transit] + [fluid] * (fluid > 2 * transit)
        places = itertools.product(scales, (-1.2, -0.4, 0.4, 1.2), (0.15, 0.7))
        return [scale * complex(x, y) for scale, x, y in places]


def radial_error(case: DriftKineticCase, mode: Eigenmode, cells: int) -> float:
    """By what share of the growth rate differences on so many cells miss the mode."""
    problem, exact = _Problem(case, cells), complex(mode.frequency, mode.growth_rate)
    root = problem.refine(exact, np.asarray(np.interp(problem.p.r, mode.r, mode.phi), complex))
    return abs(root.w - exact) / mode.growth_rate if root else np.inf


@dataclass(frozen=True)
class _Plasma:
    """A case, equal to any other that has the same eigenvalue problem."""

    case: DriftKineticCase = field(compare=False)
    geometry: str
    mode_numbers: tuple[int, int]
    profiles: bytes


def fastest_mode(case: DriftKineticCase) -> Eigenmode | None:
    """The radial mode of the case's m and n that grows fastest, or None if none grows."""
    profiles = np.array(astuple(Profiles.of(case, FINE_CELLS[-1] + 1))).tobytes()
    numbers = case.perturbation.m, case.perturbation.n
    return _fastest_mode(_Plasma(case, case.geometry.model_dump_json(), numbers, profiles))


@lru_cache(maxsize=8)
def _fastest_mode(plasma: _Plasma) -> Eigenmode | None:
    case = plasma.case
    if case.perturbation.m == 0 or abs(case.parallel_mode_number) < 1e-9:
        return None
    coarse = _Problem(case, SEARCH_CELLS)
    found = [root for guess in coarse.guesses() for root in coarse.roots_near(guess, 4)]
    best = None
    while found and (top := max(found, key=lambda root: root.w.imag)).w.imag > 0:
        if best and top.w.imag <= best.w.imag * (1 + 1e-6):
            break
        best, found = top, coarse.roots_near(top.w + 0.2j * top.w.imag, 6)

    r = coarse.p.r
    roots: list[_Root] = []
    for cells in FINE_CELLS:
        fine = _Problem(case, cells)
        best = best and fine.refine(best.w, np.interp(fine.p.r, r, best.phi))
        if best is None:
            return None
        r, roots = fine.p.r, [*roots, best]
    w = (4 * roots[1].w - roots[0].w) / 3
    grows = w.imag > 1e-6 * abs(w)
    return Eigenmode(float(w.real), float(w.imag), r, roots[1].phi) if grows else None

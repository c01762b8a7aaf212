"""The analytic single and double null of Cerfon and Freidberg, Phys. Plasmas 17, 032502 (2010).

With x = R / R0 and y = Z / R0, psi = Psi0 h, where h_xx - h_x / x + h_yy = (1 - A) x^2 + A.
"""

import itertools
import math
import operator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial import polynomial

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.errors import InputError
from alfven.tokamak.equilibrium import Equilibrium
from alfven.tokamak.flux import Point, Window, polish

# Terms c x^i y^j (ln x)^k, as {(i, j, k): c}.
_HOMOGENEOUS: list[dict[tuple[int, int, int], float]] = [
    {(0, 0, 0): 1},
    {(2, 0, 0): 1},
    {(0, 2, 0): 1, (2, 0, 1): -1},
    {(4, 0, 0): 1, (2, 2, 0): -4},
    {(0, 4, 0): 2, (2, 2, 0): -9, (4, 0, 1): 3, (2, 2, 1): -12},
    {(6, 0, 0): 1, (4, 2, 0): -12, (2, 4, 0): 8},
    {(0, 6, 0): 8, (2, 4, 0): -140, (4, 2, 0): 75, (6, 0, 1): -15, (4, 2, 1): 180, (2, 4, 1): -120},
    {(0, 1, 0): 1},
    {(2, 1, 0): 1},
    {(0, 3, 0): 1, (2, 1, 1): -3},
    {(4, 1, 0): 3, (2, 3, 0): -4},
    {(0, 5, 0): 8, (4, 1, 0): -45, (4, 1, 1): 60, (2, 3, 1): -80},
]


def _table(terms: dict[tuple[int, int, int], float]) -> Floats:
    """A polynomial's coefficients, indexed by [power of ln x, power of x, power of y]."""
    table = np.zeros((2, 7, 7))
    for (i, j, k), coefficient in terms.items():
        table[k, i, j] = coefficient
    return table


def _derivative(table: Floats, by_x: int, by_y: int) -> Floats:
    for _ in range(by_x):  # the logarithm's terms have x^2 at least
        plain, logarithm = polynomial.polyder(table, axis=1)
        table = np.array([plain + table[1, 1:], logarithm])
    return np.asarray(polynomial.polyder(table, by_y, axis=2))


def _value(table: Floats, x: Floats | float, y: Floats | float) -> Floats:
    """Evaluate a polynomial by Horner's rule, without the many terms that are zero."""

    def line(coefficients: Floats, at: Floats | float) -> Floats | float:
        total: Floats | float = 0.0
        for coefficient in itertools.dropwhile(operator.not_, coefficients[::-1].tolist()):
            total = total * at + coefficient if coefficient else total * at
        return total

    logarithm, total = np.log(x), 0 * np.add(x, y)
    for plain, with_logarithm in zip(table[0, ::-1], table[1, ::-1], strict=True):
        total *= x
        if plain.any() or with_logarithm.any():
            total += line(plain, y) + logarithm * line(with_logarithm, y)
    return np.asarray(total)


@dataclass(frozen=True)
class Solovev:
    """A Solov'ev equilibrium, ITER's by default. `share` is A, the part of the current from FF'."""

    major_radius: float = 6.2
    epsilon: float = 0.32
    elongation: float = 1.7
    triangularity: float = 0.33
    share: float = -0.155
    field: float = 5.3
    current: float = 15e6
    double_null: bool = False
    """Whether the X-point has a mirror image above."""

    @property
    def x_point(self) -> Point:
        r, z = 1 - 1.1 * self.triangularity * self.epsilon, -1.1 * self.elongation * self.epsilon
        return Point(r * self.major_radius, z * self.major_radius)

    def _conditions(self, table: Floats) -> list[Floats]:
        eps, kappa, tilt = self.epsilon, self.elongation, math.asin(self.triangularity)
        outer, inner, top = (
            (1 + eps, 0.0),
            (1 - eps, 0.0),
            (1 - self.triangularity * eps, kappa * eps),
        )
        null = self.x_point.r / self.major_radius, self.x_point.z / self.major_radius

        def h(point: tuple[float, float], by_x: int = 0, by_y: int = 0) -> Floats:
            return _value(_derivative(table, by_x, by_y), *point)

        if self.double_null:
            top = null[0], -null[1]
        bend = h(top, 2, 0) - kappa / (eps * math.cos(tilt) ** 2) * h(top, 0, 1)
        return [
            *(h(point) for point in (outer, inner, top, null)),
            *(h(point, 0, 1) for point in (outer, inner, null)),
            *(h(point, 1, 0) for point in (top, null)),
            h(outer, 0, 2) - (1 + tilt) ** 2 / (eps * kappa**2) * h(outer, 1, 0),
            h(inner, 0, 2) + (1 - tilt) ** 2 / (eps * kappa**2) * h(inner, 1, 0),
            h(top, 0, 1) if self.double_null else bend,
        ]

    @property
    def _particular(self) -> Floats:
        return _table({(4, 0, 0): (1 - self.share) / 8, (2, 0, 1): self.share / 2})

    @cached_property
    def coefficients(self) -> Floats:
        matrix = np.array([self._conditions(_table(terms)) for terms in _HOMOGENEOUS]).T
        return np.asarray(np.linalg.solve(matrix, -np.array(self._conditions(self._particular))))

    @cached_property
    def _tables(self) -> list[Floats]:
        table = self._particular + np.tensordot(
            self.coefficients, list(map(_table, _HOMOGENEOUS)), 1
        )
        return [table, *(_derivative(table, *by) / self.major_radius for by in ((1, 0), (0, 1)))]

    def _h(self, r: Floats, z: Floats) -> Floats:
        return np.array(
            [_value(t, r / self.major_radius, z / self.major_radius) for t in self._tables]
        )

    @cached_property
    def shape(self) -> Equilibrium:
        """The equilibrium with Psi0 = 1, and no profiles."""
        big, small = self.major_radius, self.epsilon * self.major_radius
        width, height = min(1.4 * small, 0.5 * (big + small)), 1.35 * self.elongation * small
        window = Window(big - width, big + 1.4 * small, -height, height)
        (axis,), (determinant,) = polish(self._h, np.array([[big, 0.0]]), small / 4)
        none = np.zeros_like
        depth = float(self._h(*axis)[0])
        shape = Equilibrium(
            self._h,
            window,
            Point(*axis.tolist()),
            [self.x_point, *[self.x_point._replace(z=-self.x_point.z)] * self.double_null],
            depth,
            0.0,
            none,
            none,
            none,
            none,
        )
        if not (
            determinant > 0
            and depth < 0
            and abs(shape.psi_n(shape.boundary.r, shape.boundary.z) - 1).max() < 1e-6
        ):
            raise InputError("has no closed separatrix of this shape. Make it less extreme")
        return shape

    @cached_property
    def psi_scale(self) -> float:
        """Psi0, the scale of the flux that gives the plasma current."""
        return self.current / self.shape.surface(1.0, 8192).current

    @cached_property
    def equilibrium(self) -> Equilibrium:
        scale, big = self.psi_scale, self.major_radius
        on_axis = scale * self.shape.psi_axis
        p_prime, ff_prime = (
            -(1 - self.share) * scale / (mu_0 * big**4),
            -self.share * scale / big**2,
        )
        if (big * self.field) ** 2 + 2 * ff_prime * on_axis <= 0:
            raise InputError(
                "has too weak a toroidal field for this current: F^2 would be negative"
            )

        def psi(psi_n: object) -> Floats:
            return on_axis * (1 - np.clip(np.asarray(psi_n, np.float64), 0, 1))

        return replace(
            self.shape,
            flux=lambda r, z: scale * self._h(r, z),
            psi_axis=on_axis,
            f=lambda psi_n: np.copysign(
                np.sqrt((big * self.field) ** 2 + 2 * ff_prime * psi(psi_n)), self.field
            ),
            pressure=lambda psi_n: p_prime * psi(psi_n),
            p_prime=lambda psi_n: np.full(np.shape(psi_n), p_prime),
            ff_prime=lambda psi_n: np.full(np.shape(psi_n), ff_prime),
        )

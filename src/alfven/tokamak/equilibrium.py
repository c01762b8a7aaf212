"""An axisymmetric equilibrium, wherever it came from.

The convention is COCOS 1: (R, phi, Z) is right-handed, psi is in Wb/rad, and
B = F grad phi + grad phi x grad psi. So psi rises outwards when the current is positive.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Floats
from alfven.case.conversion import LABELS
from alfven.constants import mu_0
from alfven.errors import InputError, suggestion
from alfven.tokamak.flux import Flux, Normalised, Point, Window, in_sight
from alfven.tokamak.rays import Rays, Soundings
from alfven.tokamak.surfaces import Surface

OfFlux = Callable[[ArrayLike], Floats]
"""A function of psi_n, which is constant beyond 0 and 1."""

LAST_SURFACE = 0.9995
"""The psi_n that stands for the boundary, where q would be infinite on a separatrix."""


def from_table(values: Floats) -> OfFlux:
    """A spline through values at even steps of psi_n."""
    from scipy.interpolate import CubicSpline

    spline = CubicSpline(np.linspace(0, 1, len(values)), values)
    return lambda psi_n: np.asarray(spline(np.clip(psi_n, 0, 1)))


@dataclass(frozen=True, eq=False)
class Equilibrium:
    flux: Flux
    window: Window
    axis: Point
    x_points: Sequence[Point]
    """The X-points, the active one first."""
    psi_axis: float
    psi_boundary: float
    f: OfFlux
    """R times the toroidal field."""
    pressure: OfFlux
    p_prime: OfFlux
    ff_prime: OfFlux
    resolved_from: float = 1e-4
    """Below this psi_n the surfaces are too small to trust, and q is extrapolated."""
    cocos: int | None = 1
    """The source's COCOS; None if a file does not tell. The values here are always in COCOS 1."""
    warnings: Sequence[str] = ()
    stored: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """A file's own values, by FreeQDSK's names."""
    stated_current: float | None = None
    """The modulus of the plasma current, if the source knows it better than the flux map does."""

    @cached_property
    def facing_x_points(self) -> list[Point]:
        """The X-points that shape the closed surfaces: not those on a leg or behind another."""
        others = [point for point in self.x_points[1:] if in_sight(self.flux, self.axis, point)]
        return [*self.x_points[:1], *others]

    def to_separatrix(self) -> Equilibrium:
        """The equilibrium with its boundary on the active X-point. Many files stop short of it."""
        return self.bounded_at(float(self.psi_n(*self.x_points[0])))

    def bounded_at(self, level: float) -> Equilibrium:
        """The equilibrium with its boundary on the surface that has this psi_n now."""
        if abs(level - 1) < 1e-9:
            return self

        def stretched(profile: OfFlux) -> OfFlux:
            return lambda psi_n: profile(level * np.asarray(psi_n))

        profiles = ("f", "pressure", "p_prime", "ff_prime")
        changes: dict[str, Any] = {name: stretched(getattr(self, name)) for name in profiles}
        boundary = self.psi_axis + level * (self.psi_boundary - self.psi_axis)
        return replace(self, psi_boundary=boundary, **changes)

    @property
    def convention(self) -> str:
        """The source's sign convention, in words."""
        return f"COCOS {self.cocos}" if self.cocos else "not told by the file"

    @cached_property
    def normalised(self) -> Flux:
        return Normalised(self.flux, self.psi_axis, self.psi_boundary)

    def _sample(self, flux: Flux, r: ArrayLike, z: ArrayLike) -> Floats:
        r, z = np.broadcast_arrays(np.asarray(r, np.float64), np.asarray(z, np.float64))
        values = flux(r.ravel(), z.ravel()).reshape(3, *r.shape)
        return np.where(self.window.holds(r, z), values, np.nan)

    def psi(self, r: ArrayLike, z: ArrayLike) -> Floats:
        """The poloidal flux. It is NaN outside `window`, like the other functions of R and Z."""
        return np.asarray(self._sample(self.flux, r, z)[0])

    def psi_n(self, r: ArrayLike, z: ArrayLike) -> Floats:
        return np.asarray(self._sample(self.normalised, r, z)[0])

    def core_psi_n(self, r: ArrayLike, z: ArrayLike) -> Floats:
        """psi_n in the plasma, and 1 elsewhere: a private region's own psi_n is below 1."""
        r, z = np.subtract(r, self.axis.r), np.subtract(z, self.axis.z)
        edge = self.boundary
        radius = np.interp(np.arctan2(z, r), edge.rays.angles, edge.distance, period=2 * np.pi)
        inside = np.hypot(r, z) <= radius * (1 + 1e-3)
        return np.where(inside, np.minimum(self.psi_n(r + self.axis.r, z + self.axis.z), 1), 1.0)

    def field(self, r: ArrayLike, z: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """B along R, phi and Z, in T."""
        psi, by_r, by_z = self._sample(self.flux, r, z)
        toroidal = np.where(np.isnan(psi), np.nan, self.f(self.core_psi_n(r, z)))
        return by_z / np.asarray(r), toroidal / np.asarray(r), -by_r / np.asarray(r)

    def current_density(self, r: ArrayLike, z: ArrayLike) -> Floats:
        """The toroidal current density in A/m^2, from p' and FF'."""
        psi_n = self.core_psi_n(r, z)
        return np.where(psi_n < 1, self.density_at(psi_n, r), 0.0)

    def density_at(self, psi_n: ArrayLike, r: ArrayLike) -> Floats:
        """The toroidal current density on a closed surface, at a major radius."""
        radius = np.asarray(r)
        return np.asarray(-radius * self.p_prime(psi_n) - self.ff_prime(psi_n) / (mu_0 * radius))

    def surface(self, psi_n: float, points: int = 256) -> Surface:
        """A closed flux surface, starting towards the active X-point, or else outwards."""
        if not 0 < psi_n <= 1:
            raise InputError(f"is {psi_n:g}, and closed surfaces lie between 0 and 1", "psi_n")
        if points not in self._soundings:
            cut = np.subtract(self.x_points[0], self.axis) if self.x_points else (1, 0)
            angles = np.arctan2(cut[1], cut[0]) + 2 * np.pi * np.arange(points) / points
            rays = Rays(self.axis, angles)
            reach = rays.reach(self.window, self.facing_x_points)
            self._soundings[points] = Soundings(rays, self.normalised, reach)
        soundings = self._soundings[points]
        return Surface(self.flux, soundings.rays, soundings.first_crossing(psi_n)[0])

    @cached_property
    def _soundings(self) -> dict[int, Soundings]:
        """By the number of rays. All surfaces with as many points share them."""
        return {}

    def is_closed(self, psi_n: float) -> bool:
        """Whether this surface stays in the window. If not, `surface` gives it cut off."""
        surface = self.surface(psi_n)
        return bool(self.normalised(surface.r, surface.z)[0].min() > psi_n - 2e-3)

    @cached_property
    def boundary(self) -> Surface:
        return self.surface(1.0, 1024)

    @property
    def current(self) -> float:
        """The plasma current in A, with its sign."""
        return self.current_within(1.0)

    def current_within(self, psi_n: float) -> float:
        whole = psi_n == 1 and (self.stated_current or self.boundary.current)
        modulus = whole or self.surface(psi_n).current
        return float(np.copysign(modulus, self.psi_boundary - self.psi_axis))

    def q(self, psi_n: ArrayLike) -> Any:
        """The safety factor's modulus, from the flux. At 1 it is that of psi_n = 0.9995."""
        return np.vectorize(self._q, otypes=[float])(psi_n)[()]

    def _q(self, psi_n: float) -> float:
        if 0 <= psi_n < self.resolved_from:
            first, second = self._q(self.resolved_from), self._q(2 * self.resolved_from)
            return first + (second - first) * (psi_n / self.resolved_from - 1)
        near_edge = bool(self.x_points) and psi_n > 0.97
        surface = self.surface(
            LAST_SURFACE if LAST_SURFACE < psi_n <= 1 else psi_n, 256 << 2 * near_edge
        )
        return abs(float(self.f(psi_n))) / (2 * np.pi) * surface.loop(1 / surface.r)

    def label(self, name: str, psi_n: ArrayLike) -> Floats:
        """Another flux label, from 0 to 1: the root of psi_n or of the toroidal flux, or the width.

        Open surfaces have neither of the last two, which go on there as the root of psi_n.
        """
        if name not in LABELS:
            raise InputError(f"no such flux label. {suggestion(name, LABELS)}", name)
        rho = np.sqrt(np.maximum(psi_n, 0.0))
        if name in ("psi_n", "rho_pol"):
            return np.asarray(rho**2 if name == "psi_n" else rho)
        closed = self._rho_tor if name == "rho_tor" else self._r_over_a
        return np.where(rho < 1, closed(rho), rho)

    @cached_property
    def _rho_tor(self) -> Any:
        from scipy.interpolate import CubicSpline

        rho = np.sin(np.linspace(0, np.pi / 2, 49))  # close at the edge, where q is steep
        toroidal = CubicSpline(rho, 2 * rho * self.q(rho**2)).antiderivative()(rho)
        return CubicSpline(rho, np.sqrt(toroidal / toroidal[-1]))

    @cached_property
    def _r_over_a(self) -> Any:
        from scipy.interpolate import CubicSpline

        rho = np.linspace(0, 1, 25)
        radii = np.array([0, *(self.surface(float(value) ** 2).minor_radius for value in rho[1:])])
        return CubicSpline(rho, radii / radii[-1])

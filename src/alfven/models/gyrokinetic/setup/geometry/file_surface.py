"""A flux surface of a G-EQDSK file, in the terms of a local equilibrium."""

from functools import cached_property, lru_cache

import numpy as np

from alfven.constants import mu_0
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.geometry import Geometry
from alfven.models.gyrokinetic.keys.radii import MOST_RADII
from alfven.models.gyrokinetic.setup.geometry.local_equilibrium import THETA, Contour
from alfven.tokamak import Equilibrium, read_geqdsk
from alfven.tokamak.rays import Rays

STEP = 0.02
"""The step of differences across surfaces, over psi_n's distance from the axis or the edge."""
HARMONICS = 48
"""Fourier harmonics of the contour. More would add the file's grid noise to the curvature."""


class FileSurface:
    """The minor radius r is half a surface's width, and the major one the middle of that."""

    def __init__(self, equilibrium: Equilibrium, psi_n: float) -> None:
        self.equilibrium, self.psi_n = equilibrium, psi_n
        step = STEP * min(psi_n, 1 - psi_n)
        if not equilibrium.is_closed(psi_n + step):
            raise InputError(f"has no closed surface at psi_n = {psi_n:g}. Take one further in")
        inner, here, outer = (equilibrium.surface(psi_n + k * step, 1024) for k in (-1, 0, 1))
        self.major_radius, self.epsilon = here.major_radius, here.minor_radius / here.major_radius
        self.field = abs(float(equilibrium.f(psi_n))) / self.major_radius
        if self.field == 0:
            raise InputError("has no toroidal field", "geometry.file")
        self.psi_n_slope = 2 * step / (outer.minor_radius - inner.minor_radius) * self.major_radius
        """R d psi_n / dr."""
        self.q = float(equilibrium.q(psi_n))
        depth = abs(equilibrium.psi_boundary - equilibrium.psi_axis)
        self.psi_n_by_x = self.field * self.major_radius**2 * self.epsilon / (self.q * depth)
        """R d psi_n / dx, where x = psi q / epsilon is the coordinate of the model's gradients."""
        in_field_units = mu_0 / self.field**2
        self.pressure = in_field_units * float(equilibrium.pressure(psi_n))
        """mu0 p / B0^2."""
        by_psi_n = equilibrium.p_prime(psi_n) * (equilibrium.psi_boundary - equilibrium.psi_axis)
        self.pressure_gradient = -in_field_units * float(by_psi_n) * self.psi_n_by_x
        """-R d/dx of `pressure`."""
        rise = float(np.diff(equilibrium.q([psi_n - step, psi_n + step]))[0]) / (2 * step)
        self.shear = self.epsilon * self.psi_n_slope * rise / self.q

    def volume_slope_and_metric(self) -> tuple[float, float]:
        """dV/dx in m^2, and the surface average of |grad x|^2."""
        contour = self.equilibrium.surface(self.psi_n, 1024)
        dpsi_dx = self.field * self.major_radius * self.epsilon / self.q
        volume_slope = 2 * np.pi * contour.loop(contour.r) * dpsi_dx
        return volume_slope, contour.average(contour.grad_psi**2) / dpsi_dx**2

    @cached_property
    def contour(self) -> Contour:
        """The surface's contour, against the angle round the magnetic axis."""
        equilibrium = self.equilibrium
        rays = Rays(equilibrium.axis, THETA[:-1])
        reach = rays.reach(equilibrium.window, equilibrium.x_points)
        distance = rays.first_crossing(equilibrium.normalised, self.psi_n, reach)[0]
        widening = self.psi_n_slope / rays.sample(equilibrium.normalised, distance)[1]
        modes = np.fft.rfft([*rays.at(distance), distance * widening / self.major_radius])
        modes = modes[:, : HARMONICS + 1] / self.major_radius

        def derivative(order: int) -> np.ndarray:
            values = np.fft.irfft(modes * (1j * np.arange(HARMONICS + 1)) ** order, len(THETA) - 1)
            return np.concatenate([values, values[:, :1]], axis=1)

        (radius, _, area), first, second = map(derivative, range(3))
        return Contour(radius, (first[0], first[1]), (second[0], second[1]), area)


_surface = lru_cache(maxsize=MOST_RADII)(FileSurface)


def file_surface(file: str, cocos: int | None, psi_n: float) -> FileSurface:
    try:
        return _surface(read_geqdsk(file, cocos), psi_n)
    except InputError as error:
        raise InputError(str(error) if error.file else error.problem, "geometry.file") from None


def surface_in_file(geometry: Geometry) -> FileSurface:
    return file_surface(str(geometry.file), geometry.cocos, geometry.psi_n or 0)

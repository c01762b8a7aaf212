"""The field line on one flux surface, from its shape and from force balance beside it.

Lengths are in the surface's major radius, and z is the angle theta of its contour. The radial
coordinate is x = psi q / epsilon.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.geometry import Geometry
from alfven.models.gyrokinetic.setup.geometry.field_line import FieldLine

THETA = np.linspace(0, 2 * np.pi, 2049)


class Contour(NamedTuple):
    """Tables over `THETA`, which runs anticlockwise from the outer side."""

    radius: Floats
    tangent: tuple[Floats, Floats]
    """The derivatives of R and Z by theta."""
    bend: tuple[Floats, Floats]
    """The second derivatives of R and Z by theta."""
    area: Floats
    """The area between this surface and the next, per unit of theta and of the minor radius."""

    def upside_down(self) -> "Contour":
        (radius_t, height_t), (radius_tt, height_tt) = self.tangent, self.bend
        tangent, bend = (-radius_t[::-1], height_t[::-1]), (radius_tt[::-1], -height_tt[::-1])
        return Contour(self.radius[::-1], tangent, bend, self.area[::-1])


def periodic(table: Floats, z: Floats, derivative: int = 0) -> Floats:
    """A table over `THETA` at these z. A `derivative` of -1 is its integral over the last turn.

    It is the periodic cubic spline, found by a Fourier transform: SciPy's takes 0.2 s to import.
    """
    values, step = table[:-1], THETA[1]
    cosine = np.cos(step * np.arange(len(values) // 2 + 1))
    bend = np.fft.irfft(np.fft.rfft(values) * 6 * (cosine - 1) / (cosine + 2))
    rise, change = np.roll(values, -1) - values, np.roll(bend, -1) - bend
    pieces = np.array([values, rise - bend / 2 - change / 6, bend / 2, change / 6])
    if derivative < 0:
        pieces = polynomial.polyint(pieces, scl=step)
        pieces[0, 1:] = np.cumsum(pieces.sum(axis=0))[:-1]
    else:
        pieces = polynomial.polyder(pieces, derivative, scl=1 / step)
    place = z % (2 * np.pi) / step
    cell = np.minimum(place.astype(int), len(values) - 1)
    return np.asarray(polynomial.polyval(place - cell, pieces[:, cell], tensor=False))


def local_equilibrium(
    contour: Contour, geometry: Geometry, pressure_gradient: float, z: Floats
) -> FieldLine:
    radius, (radius_t, height_t), (radius_tt, height_tt), area = contour
    r, q = geometry.epsilon, geometry.q
    arc = np.hypot(radius_t, height_t)
    outward = height_t / arc
    curvature = (radius_t * height_tt - height_t * radius_tt) / arc**3
    dpsi_dr = float((area / radius)[:-1].mean()) / q
    grad_psi = dpsi_dr * arc / area
    b_poloidal, b = grad_psi / radius, np.hypot(1, grad_psi) / radius
    dpsi_dx = r / q
    dp_dpsi = -pressure_gradient / dpsi_dx

    # The integrand of the local shear. The toroidal current gives it the mean that the case asks.
    pitch = arc / (radius * grad_psi)
    twisting = pitch * (2 * (curvature - outward / radius) / grad_psi + dp_dpsi / b_poloidal**2)
    per_current = pitch * (1 + grad_psi**-2)
    dq_dpsi = q * geometry.shear / (r * dpsi_dr)
    twisting += per_current * (dq_dpsi - twisting[:-1].mean()) / per_current[:-1].mean()
    tension = b_poloidal**2 * curvature + outward / radius**3
    db_dx = -dpsi_dx / (grad_psi * b) * (tension + grad_psi * dp_dpsi)

    shear = dq_dpsi * z + periodic(twisting - dq_dpsi, z, -1)
    grad_psi_z, b_z = periodic(grad_psi, z), periodic(b, z)
    return FieldLine.from_metric(
        b=b_z,
        db_dx=periodic(db_dx, z),
        db_dz=periodic(b, z, 1),
        jacobian=periodic(arc / b_poloidal, z),
        gxx=(grad_psi_z / dpsi_dx) ** 2,
        gxy=shear * grad_psi_z**2,
        gyy=dpsi_dx**2 * ((shear * grad_psi_z) ** 2 + (b_z / grad_psi_z) ** 2),
        gxz=np.zeros_like(z),
        gyz=periodic(dpsi_dx / (radius * grad_psi * arc), z),
        pressure_gradient=pressure_gradient,
    )

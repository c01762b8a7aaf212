"""Miller's local equilibrium: one shaped flux surface, and force balance beside it.

R = R0(r) + r cos(theta + asin(delta) sin theta) and Z = kappa r sin theta, with z = theta.
The radial coordinate is x = psi q / epsilon.
"""

import numpy as np

from alfven.errors import InputError
from alfven.models.gyrokinetic.case import Geometry, Miller
from alfven.models.gyrokinetic.field_line import FieldLine, Floats

POINTS = 2048


def miller(geometry: Geometry, pressure_gradient: float, z: Floats) -> FieldLine:
    from scipy.interpolate import CubicSpline

    shape, r, q = geometry.miller or Miller(), geometry.epsilon, geometry.q
    theta = np.linspace(0, 2 * np.pi, POINTS + 1)
    sin, cos, tilt = np.sin(theta), np.cos(theta), np.arcsin(shape.triangularity)
    angle, angle_t = theta + tilt * sin, 1 + tilt * cos
    # Suffixes _t and _r are derivatives by theta and r.
    radius = 1 + r * np.cos(angle)
    radius_t = -r * np.sin(angle) * angle_t
    radius_tt = -r * (np.cos(angle) * angle_t**2 - np.sin(angle) * tilt * sin)
    tilt_r = shape.triangularity_slope / np.cos(tilt)
    radius_r = shape.shift_slope + np.cos(angle) - r * np.sin(angle) * sin * tilt_r
    height_t, height_tt = shape.elongation * r * cos, -shape.elongation * r * sin
    height_r = (shape.elongation + r * shape.elongation_slope) * sin

    area = radius_r * height_t - radius_t * height_r
    if area.min() <= 0:
        raise InputError("neighbouring flux surfaces cross. Use smaller slopes", "geometry.miller")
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

    def periodic(table: Floats, derivative: int = 0) -> Floats:
        spline = CubicSpline(theta, np.append(table[:-1], table[0]), bc_type="periodic")
        curve = spline.antiderivative() if derivative < 0 else spline.derivative(derivative)
        return np.asarray(curve(z % (2 * np.pi)))

    shear = dq_dpsi * z + periodic(twisting - dq_dpsi, -1)
    grad_psi_z, b_z = periodic(grad_psi), periodic(b)
    return FieldLine.from_metric(
        b=b_z,
        db_dx=periodic(db_dx),
        db_dz=periodic(b, 1),
        jacobian=periodic(arc / b_poloidal),
        gxx=(grad_psi_z / dpsi_dx) ** 2,
        gxy=shear * grad_psi_z**2,
        gyy=dpsi_dx**2 * ((shear * grad_psi_z) ** 2 + (b_z / grad_psi_z) ** 2),
        gxz=np.zeros_like(z),
        gyz=periodic(dpsi_dx / (radius * grad_psi * arc)),
        pressure_gradient=pressure_gradient,
    )

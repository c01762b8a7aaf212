"""Miller's shaped flux surface.

R = R0(r) + r cos(theta + asin(delta) sin theta) and Z = kappa r sin theta, with z = theta.
"""

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.geometry import Geometry, Miller
from alfven.models.gyrokinetic.setup.geometry.field_line import FieldLine
from alfven.models.gyrokinetic.setup.geometry.local_equilibrium import (
    THETA,
    Contour,
    local_equilibrium,
)


def miller(geometry: Geometry, pressure_gradient: float, z: Floats) -> FieldLine:
    return local_equilibrium(miller_contour(geometry), geometry, pressure_gradient, z)


def miller_contour(geometry: Geometry) -> Contour:
    shape, r = geometry.miller or Miller(), geometry.epsilon
    theta = THETA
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
    return Contour(radius, (radius_t, height_t), (radius_tt, height_tt), area)

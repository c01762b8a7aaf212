"""Where a field line lies in an axisymmetric torus, which only a rotating plasma needs to know.

The toroidal angle grows along the field and the plasma current, and z = 0 is the outer side.
"""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.geometry.equilibria import circle, contour_of, field_line
from alfven.models.gyrokinetic.setup.geometry.field_line import FieldLine
from alfven.models.gyrokinetic.setup.geometry.local_equilibrium import periodic

WITHOUT_A_TORUS = ("slab", "helical", "vmec")
LARGE_ASPECT_RATIO = ("s-alpha", "s-alpha-shift")


class Torus(NamedTuple):
    """Tables over z. A vector is a pair: its products with grad x and grad y, over B."""

    radius: Floats
    lever: Floats
    """R B_toroidal / B."""
    axis: tuple[Floats, Floats]
    """The unit vector about which a positive rotation turns."""
    sideways: tuple[Floats, Floats]
    """b x grad R."""


def torus(case: GyrokineticCase, z: Floats, line: FieldLine) -> Torus:
    """`line` is the field line at these z. A slab's flow is along B."""
    if case.geometry.kind in WITHOUT_A_TORUS or not case.has_rotation:
        one, zero = np.ones_like(z), np.zeros_like(z)
        return Torus(one, one, (zero, zero), (zero, zero))
    radius, outward, upward = _cross_section(case, z)
    grad_x = np.sqrt(line.gxx)
    if case.geometry.kind in LARGE_ASPECT_RATIO:  # where only trapping tells B and R from 1
        b = toroidal = lever = np.ones_like(z)
    else:
        b, toroidal = line.b, np.sqrt(1 - (case.pitch * grad_x / (radius * line.b)) ** 2)
        lever = radius * toroidal

    def vector(normal: Floats, binormal: Floats) -> tuple[Floats, Floats]:
        """From its parts along grad x and along b x grad x."""
        return normal * grad_x / b, (normal * line.gxy / b + binormal) / grad_x

    axis, sideways = vector(-upward, -outward * toroidal), vector(upward * toroidal, outward)
    return Torus(radius, lever, axis, sideways)


def outer_side(case: GyrokineticCase) -> tuple[float, float]:
    """The major radius at z = 0, and its derivative by x."""
    z = np.zeros(1)
    radius, outward, _ = _cross_section(case, z)
    return float(radius[0]), float(1 / (outward * np.sqrt(field_line(case, z).gxx))[0])


def _cross_section(case: GyrokineticCase, z: Floats) -> tuple[Floats, Floats, Floats]:
    """R, and the parts of the surface's normal along R and Z."""
    geometry = case.geometry
    if geometry.kind in LARGE_ASPECT_RATIO:
        return 1 + geometry.epsilon * np.cos(z), np.cos(z), np.sin(z)
    if geometry.kind == "circular":
        return circle(geometry.epsilon, z)
    contour, length = contour_of(case), 1.0
    if geometry.units:
        from alfven.models.gyrokinetic.setup.geometry.axis_units import rescaling

        length = rescaling(geometry).length
    radius_t, height_t = (periodic(part, z) for part in contour.tangent)
    arc = np.hypot(radius_t, height_t)
    return length * periodic(contour.radius, z), height_t / arc, -radius_t / arc

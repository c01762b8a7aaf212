"""How the model's radial coordinate x relates to the minor radius r, which other codes use."""

import math

import numpy as np

from alfven.models.gyrokinetic.keys.geometry import Geometry, Miller
from alfven.models.gyrokinetic.setup.geometry.miller import miller


def dx_dr(geometry: Geometry) -> float:
    """The factor c, which is also CGYRO's B_unit over B0. `geometry.units` is left aside."""
    match geometry.kind:
        case "circular":
            return 1 / math.sqrt(1 - geometry.epsilon**2)
        case "miller":  # at z = 0, 1 / |grad r| is 1 + dR0/dr
            gxx = miller(geometry, 0.0, np.zeros(1)).gxx[0]
            return math.sqrt(gxx) * (1 + (geometry.miller or Miller()).shift_slope)
        case "file":
            from alfven.models.gyrokinetic.setup.geometry.file_surface import surface_in_file

            surface = surface_in_file(geometry)
            return surface.psi_n_slope / surface.psi_n_by_x
    return 1.0


def mean_grad_r(geometry: Geometry) -> float:
    """The average of |grad r| over a Miller surface. The simpler ones have 1."""
    if geometry.kind != "miller":
        return 1.0
    line = miller(geometry, 0.0, np.linspace(0, 2 * np.pi, 256, endpoint=False))
    return float(np.average(np.sqrt(line.gxx), weights=line.jacobian)) / dx_dr(geometry)


def minor_radius_in_file(geometry: Geometry) -> float | None:
    """a over the surface's R, if an equilibrium file gives it."""
    if geometry.kind == "vmec":
        from alfven.tokamak.vmec import read_wout

        wout = read_wout(str(geometry.file))
        return wout.minor_radius / wout.major_radius
    if geometry.kind != "file":
        return None
    from alfven.models.gyrokinetic.setup.geometry.file_surface import surface_in_file

    surface = surface_in_file(geometry)
    return surface.equilibrium.boundary.minor_radius / surface.major_radius

"""The units of GKV in a numerical equilibrium: R and B of the magnetic axis, and x = a rho_tor.

The toroidal flux inside a surface is pi (a rho_tor)^2 B, and y = (a rho_tor / q)(q theta - zeta).
"""

import math
from dataclasses import dataclass

import numpy as np

from alfven.models.gyrokinetic.keys.geometry import Geometry
from alfven.models.gyrokinetic.setup.geometry.field_line import FieldLine
from alfven.models.gyrokinetic.setup.geometry.file_surface import FileSurface, surface_in_file
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator


@dataclass(frozen=True)
class Rescaling:
    """The factors from the surface's own units to those of a case."""

    b: float = 1.0
    """Of the field strength: the surface's B0 over the case's."""
    length: float = 1.0
    """The surface's R over the case's."""
    y: float = 1.0
    """Of y in metres. That of x follows, since B = B0 grad x cross grad y in either."""
    shear: float = 1.0

    @property
    def x(self) -> float:
        return self.b / self.y

    @property
    def keys(self) -> dict[str, float]:
        """The factors of the keys that a surface determines."""
        pressure = self.b**2 / (self.length * self.x)
        epsilon = self.y * self.length
        return {"q": 1.0, "shear": self.shear, "epsilon": epsilon, "pressure_gradient": pressure}

    def undone(self, geometry: Geometry) -> Geometry:
        """The keys in the surface's own units."""
        keys = {name: getattr(geometry, name) / factor for name, factor in self.keys.items()}
        return geometry.model_copy(update=keys)

    def line(self, line: FieldLine) -> FieldLine:
        drift = 1 / (self.length * self.b)
        return FieldLine(
            b=self.b * line.b,
            db_dz=self.b * line.db_dz,
            jacobian=self.length / self.b * line.jacobian,
            gxx=self.x**2 * line.gxx,
            gxy=self.x * self.y * line.gxy,
            gyy=self.y**2 * line.gyy,
            drift_x=drift * self.x * line.drift_x,
            drift_y=drift * self.y * line.drift_y,
            curvature_y=drift * self.y * line.curvature_y,
        )


def rescaling(geometry: Geometry) -> Rescaling:
    if geometry.units != "axis":
        return Rescaling()
    if geometry.kind == "vmec":
        return _of_stellarator(Stellarator(geometry))
    return _of_tokamak(surface_in_file(geometry))


def _of_tokamak(surface: FileSurface) -> Rescaling:
    equilibrium = surface.equilibrium
    field = abs(float(equilibrium.f(0.0))) / equilibrium.axis.r
    nodes, weights = np.polynomial.legendre.leggauss(24)
    mean_q = weights @ equilibrium.q(surface.psi_n * (nodes + 1) / 2) / 2
    flux = mean_q * surface.psi_n * abs(equilibrium.psi_boundary - equilibrium.psi_axis)
    y = math.sqrt(2 * flux / field) / (surface.epsilon * surface.major_radius)
    b, dr_dx = surface.field / field, surface.psi_n_by_x / surface.psi_n_slope
    return Rescaling(b, surface.major_radius / equilibrium.axis.r, y, dr_dx * y**2 / b)


def _of_stellarator(stellarator: Stellarator) -> Rescaling:
    """R and B are means along the axis over Boozer's toroidal angle, which grows as B dl."""
    wout = stellarator.wout
    theta, zeta = np.meshgrid(*(2 * np.pi * np.arange(n) / n for n in (16, 64)), indexing="ij")
    angles = theta.ravel(), zeta.ravel() / wout.field_periods
    r, z, b = (
        np.reshape(f(0.0, *angles), (4, 16, 64)).mean(axis=1) for f in (wout.r, wout.z, wout.b)
    )
    weights = b[0] * np.sqrt(r[0] ** 2 + r[3] ** 2 + z[3] ** 2)
    radius, field = (float(np.average(f[0], weights=weights)) for f in (r, b))
    ratio = stellarator.field / field
    return Rescaling(ratio, wout.major_radius / radius, math.sqrt(ratio))

"""A field line of a VMEC equilibrium.

R and a are the file's major and minor radii, and B0 is its toroidal flux over pi a^2. With theta
the angle in which field lines are straight, x = a sqrt(s) and y = x0 (theta - iota (zeta - zeta0)),
so that B = B0 grad x cross grad y. z is theta, counted from the middle of the tube.
"""

import math

import numpy as np

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.geometry import Geometry
from alfven.models.gyrokinetic.setup.geometry.field_line import FieldLine
from alfven.tokamak.vmec import read_wout

LEAST_IOTA = 0.01
BISECTIONS = 8
NEWTON_STEPS = 5


class Stellarator:
    def __init__(self, geometry: Geometry) -> None:
        try:
            self.wout = wout = read_wout(str(geometry.file))
        except InputError as error:
            raise InputError(str(error), "geometry.file") from None
        self._rho = rho = math.sqrt(geometry.toroidal_flux or 0)
        self._middle = geometry.poloidal_angle or 0.0, geometry.toroidal_angle or 0.0
        self.iota = float(wout.iota(rho))
        if abs(self.iota) < LEAST_IOTA:
            problem = f"has a rotational transform of {self.iota:.2g}, and needs {LEAST_IOTA}"
            raise InputError(f"{problem}. Take another surface", "geometry.toroidal_flux")
        self.field = abs(wout.edge_flux) / (math.pi * wout.minor_radius**2)
        self._inverse_aspect = wout.minor_radius / wout.major_radius
        self.q, self.epsilon = 1 / abs(self.iota), rho * self._inverse_aspect
        self.shear = -rho * float(wout.iota(rho, 1)) / self.iota
        by_rho = mu_0 * float(wout.pressure(rho, 1)) / self.field**2
        self.pressure_gradient = 0.0 - by_rho / self._inverse_aspect

    def _vmec_angle(self, straight: Floats, zeta: Floats) -> Floats:
        """Solves theta + lambda = `straight`. Newton's method alone may overshoot."""
        stream, rho = self.wout.stream, self._rho
        step = abs(stream.coefficients(rho)).sum() / 2
        theta = straight.copy()
        for _ in range(BISECTIONS):
            theta -= step * np.sign(theta + stream(rho, theta, zeta).value - straight)
            step /= 2
        for _ in range(NEWTON_STEPS):
            here = stream(rho, theta, zeta)
            theta -= (theta + here.value - straight) / (1 + here.theta)
        return theta

    def line(self, z: Floats) -> FieldLine:
        wout, rho, iota = self.wout, self._rho, self.iota
        zeta = self._middle[1] + z / iota
        theta = self._vmec_angle(self._middle[0] + z, zeta)
        r, height, stream, b = (f(rho, theta, zeta) for f in (wout.r, wout.z, wout.stream, wout.b))

        # The tangent vectors over R, as [point][their R, zeta or Z][along rho, theta or zeta].
        tangents = np.array([r.gradient, np.outer([0, 0, 1], r.value), height.gradient])
        tangents = np.moveaxis(tangents, -1, 0) / wout.major_radius
        volume = np.linalg.det(tangents) / (1 + stream.theta)
        if volume.min() <= 0 <= volume.max() or b.value.min() <= 0:
            raise InputError("has flux surfaces that cross. Run VMEC again", "geometry.file")
        normals = np.linalg.inv(tangents)

        def gradient(slopes: Floats) -> Floats:
            return np.asarray(np.einsum("cp,pcd->pd", slopes, normals))

        one = np.ones_like(z)
        grad_x = self._inverse_aspect * normals[:, 0]
        secular = np.array([self.shear * z / rho, one, -iota * one])
        grad_y = self.epsilon * gradient(stream.gradient + secular)
        grad_b, strength = gradient(b.gradient) / self.field, b.value / self.field
        across = np.cross(np.cross(grad_x, grad_y), grad_b) / strength[:, None] ** 3
        drift_y = np.vecdot(across, grad_y)
        theta_by_z = (1 - stream.zeta / iota) / (1 + stream.theta)
        return FieldLine(
            b=strength,
            db_dz=(b.theta * theta_by_z + b.zeta / iota) / self.field,
            jacobian=abs(volume) * self.q / (self._inverse_aspect * self.epsilon),
            gxx=np.vecdot(grad_x, grad_x),
            gxy=np.vecdot(grad_x, grad_y),
            gyy=np.vecdot(grad_y, grad_y),
            drift_x=np.vecdot(across, grad_x),
            drift_y=drift_y,
            curvature_y=drift_y - self.pressure_gradient / strength**2,
        )

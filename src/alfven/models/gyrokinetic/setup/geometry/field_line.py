"""What a geometry is: the field strength, metric and drifts along one field line."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from alfven.array_types import Floats, Indices


@dataclass(frozen=True)
class FieldLine:
    """Tables over z. The parallel gradient is d/dz over `b` times `jacobian`."""

    b: Floats
    db_dz: Floats
    jacobian: Floats
    gxx: Floats
    gxy: Floats
    gyy: Floats
    drift_x: Floats
    drift_y: Floats
    curvature_y: Floats
    """`drift_y` for the v^2 part of the drift. The two differ by the pressure gradient."""

    @classmethod
    def from_metric(
        cls,
        *,
        b: Floats,
        db_dx: Floats,
        db_dz: Floats,
        jacobian: Floats,
        gxx: Floats,
        gxy: Floats,
        gyy: Floats,
        gxz: Floats,
        gyz: Floats,
        pressure_gradient: float = 0.0,
    ) -> Self:
        """The field line of an axisymmetric equilibrium, in which B does not depend on y."""
        drift_x = (gxz * gxy - gxx * gyz) * db_dz / b**3
        drift_y = db_dx / b + (gxz * gyy - gxy * gyz) * db_dz / b**3
        curvature_y = drift_y - pressure_gradient / b**2
        return cls(b, db_dz, jacobian, gxx, gxy, gyy, drift_x, drift_y, curvature_y)

    def tilted(self, slope: float) -> Self:
        """The line as a mode with kx = -slope ky sees it, in whose y that kx is zero."""
        return replace(
            self,
            gxy=self.gxy - slope * self.gxx,
            gyy=self.gyy - slope * (2 * self.gxy - slope * self.gxx),
            drift_y=self.drift_y - slope * self.drift_x,
            curvature_y=self.curvature_y - slope * self.drift_x,
        )

    @property
    def weights(self) -> Floats:
        """The weights of the field-line average."""
        return np.asarray(self.jacobian / self.jacobian.sum())

    def k_perp_squared(self, kx: Floats, ky: Floats, z: slice | Indices) -> Floats:
        """k_perp^2, as [z][ky][kx]."""
        gxx, gxy, gyy = (table[z, None, None] for table in (self.gxx, self.gxy, self.gyy))
        return np.asarray(gxx * kx**2 + 2 * gxy * kx * ky[:, None] + gyy * ky[:, None] ** 2)

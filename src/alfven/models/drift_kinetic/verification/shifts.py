"""Transport in a uniform field, whose characteristics both schemes follow exactly."""

import math
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.drift_kinetic.simulation import ScrewPinch
from alfven.models.drift_kinetic.verification.pinch import largest, start

FLAT: dict[str, Any] = {"density": {"kappa": 0.0}, "ion_temperature": {"kappa": 0.0}}


def _error(pinch: ScrewPinch, in_r: float, in_theta: float, in_z: float, in_v: float) -> float:
    """The relative error of a step that shifts f by so many cells; `in_z` is per cell of v."""
    mesh = pinch.mesh
    v, z, theta, r = np.ix_(mesh.v[pinch.own.owned], mesh.z, mesh.theta, mesh.r)

    def smooth(r: Any, theta: Any, z: Any, v: Any) -> Floats:
        """A smooth f, which is f_eq at the ends of r and v to rounding."""
        wave = np.cos(theta) * np.cos(z / mesh.major_radius)
        bump = np.exp(-0.75 * (r - mesh.case.geometry.middle) ** 2)
        return np.asarray(np.exp(-(v**2) / 2) * (1 + bump * wave) / math.sqrt(math.tau))

    dt = in_z * mesh.dz / mesh.dv
    pinch.f[...] = smooth(r, theta, z, v)
    pinch.views["phi_theta"][...] = -mesh.r * in_r * mesh.dr / dt
    pinch.views["phi_r"][...] = mesh.r * in_theta * mesh.dtheta / dt
    pinch.views["phi_parallel"][...] = -in_v * mesh.dv / dt
    pinch.scheme.transport(dt)

    pitch = mesh.iota / mesh.major_radius
    along_z = dt * (v - in_v * mesh.dv / 2) / np.hypot(1, pitch * r)
    turn = in_theta * mesh.dtheta + pitch * along_z
    exact = smooth(r - in_r * mesh.dr, theta - turn, z - along_z, v - in_v * mesh.dv)
    inside = slice(math.ceil(in_r), None)  # what flows in through the wall is f_eq
    return largest(pinch, (pinch.f - exact)[..., inside]) * math.sqrt(math.tau) / 2


def whole_cells(**options: Any) -> dict[str, float]:
    grid = {"nr": 45, "ntheta": 12, "nz": 10, "nv": 33, "v_max": 10.0}
    pinch = start(grid=grid, **FLAT, **options)
    return {"error": _error(pinch, in_r=1, in_theta=-29, in_z=2, in_v=-2)}


def convergence(iota: float = 0.0, **options: Any) -> dict[str, float]:
    """The shifts are the same fractions of a cell on both grids. b_z must not change on the way."""
    errors = []
    for n in (1, 2):
        grid = {"nr": 40 * n + 1, "ntheta": 12 * n, "nz": 12 * n, "nv": 32 * n + 1}
        if iota:  # enough planes to hide Lagrange's error, which is of sixth order
            grid |= {"nr": 11, "nz": 30 * n}
        pinch = start(grid=grid, geometry={"iota": iota}, perturbation={"m": 1}, **FLAT, **options)
        errors.append(_error(pinch, in_r=0 if iota else 0.3, in_theta=-0.4, in_z=0.6, in_v=0.7))
    return {"order": math.log2(errors[0] / errors[1])}

"""A flux surface of a VMEC equilibrium, as profiles and physical units need it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.geometry import Geometry
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
from alfven.tokamak.vmec import Wout

LARGEST_TOROIDAL_FLUX = 0.999
"""A profile's slope needs some room beyond the surface."""


class StellaratorLabels:
    """The flux labels against psi_n. The minor radius is the effective one, a rho_tor."""

    def __init__(self, wout: Wout) -> None:
        from scipy.interpolate import CubicSpline

        self._wout, rho = wout, np.linspace(0, 1, 129)
        iota = wout.iota(rho)
        self._has_psi_n = iota.min() * iota.max() > 0
        """Where iota changes sign, psi_n is that of its modulus, and serves only as a parameter."""
        poloidal = CubicSpline(rho, rho * np.maximum(abs(iota), 1e-3)).antiderivative()(rho)
        self.rho_tor = CubicSpline(np.sqrt(poloidal / poloidal[-1]), rho)
        """Against rho_pol."""

    def label(self, name: str, psi_n: ArrayLike) -> Floats:
        rho_pol = np.sqrt(np.maximum(psi_n, 0.0))
        if name in ("rho_tor", "r_over_a"):
            return np.asarray(self.rho_tor(rho_pol))
        if not self._has_psi_n:
            raise InputError(f"{name} labels no surface, since iota changes sign. Use rho_tor")
        return np.asarray(rho_pol**2 if name == "psi_n" else rho_pol)

    def pressure(self, psi_n: ArrayLike) -> Floats:
        return np.asarray(self._wout.pressure(self.label("rho_tor", psi_n)))


class StellaratorSurface:
    """Has the attributes of a `FileSurface` that profiles need."""

    def __init__(self, geometry: Geometry) -> None:
        from scipy.optimize import brentq

        if (flux := geometry.toroidal_flux or 0) > LARGEST_TOROIDAL_FLUX:
            problem = f"must be at most {LARGEST_TOROIDAL_FLUX} with profiles"
            raise InputError(f"{problem}. Take a surface further in", "geometry.toroidal_flux")
        stellarator = Stellarator(geometry)
        self._wout, self._rho = stellarator.wout, math.sqrt(flux)
        self.major_radius, self.field = self._wout.major_radius, stellarator.field
        self.q, self.epsilon = stellarator.q, stellarator.epsilon
        self.equilibrium = labels = StellaratorLabels(self._wout)
        rho_pol = brentq(lambda at: labels.rho_tor(at) - self._rho, 0, 1)
        self.psi_n = float(rho_pol**2)
        aspect = self.major_radius / self._wout.minor_radius
        self.psi_n_by_x = float(aspect * 2 * rho_pol / labels.rho_tor(rho_pol, 1))
        """R d psi_n / dx."""

    def volume_slope_and_metric(self) -> tuple[float, float]:
        """dV/dx in m^2, and the surface average of |grad x|^2."""
        wout = self._wout
        turns = (np.linspace(0, 2 * np.pi, 64, endpoint=False) / n for n in (1, wout.field_periods))
        theta, zeta = (angle.ravel() for angle in np.meshgrid(*turns))
        r, z = wout.r(self._rho, theta, zeta), wout.z(self._rho, theta, zeta)
        volume = abs(r.value * (r.rho * z.theta - r.theta * z.rho)) / wout.minor_radius
        area_squared = r.value**2 * (r.theta**2 + z.theta**2)
        area_squared += (r.theta * z.zeta - r.zeta * z.theta) ** 2
        metric = np.average(area_squared / volume**2, weights=volume)
        return float(4 * np.pi**2 * volume.mean()), float(metric)

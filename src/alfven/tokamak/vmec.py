"""A three-dimensional equilibrium, as the `wout` file of VMEC holds it.

Each quantity is a series in m theta - n zeta on surfaces of s, the toroidal flux over that of the
edge. zeta is the cylindrical angle, and theta + lambda the angle in which field lines are straight.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.case.array_file import Stored, format_of, open_arrays
from alfven.errors import InputError
from alfven.tokamak.cached_file import read_cached

if TYPE_CHECKING:
    from scipy.interpolate import CubicSpline

FEWEST_SURFACES = 4
CONVERGED = (0, 11)
"""The values of `ier_flag` with which VMEC ends well."""


class Slopes(NamedTuple):
    """A quantity, and its derivatives along rho = sqrt(s), theta and zeta."""

    value: Floats
    rho: Floats
    theta: Floats
    zeta: Floats

    @property
    def gradient(self) -> Floats:
        return np.array(self[1:])


@dataclass(frozen=True)
class Series:
    m: Floats
    n: Floats
    coefficients: CubicSpline
    """Against rho: the complex c of each harmonic, which adds Re c exp(i (m theta - n zeta))."""

    def __call__(self, rho: float, theta: Floats, zeta: Floats) -> Slopes:
        c = self.coefficients(rho)
        columns = np.array([c, self.coefficients(rho, 1), 1j * self.m * c, -1j * self.n * c]).T
        parts = np.array_split(np.array([theta, zeta]).T, 1 + len(theta) * len(c) // 2**20)
        sums = [(np.exp(1j * angles @ [self.m, -self.n]) @ columns).real for angles in parts]
        return Slopes(*np.concatenate(sums).T)


@dataclass(frozen=True)
class Wout:
    """In SI units. The profiles are against rho."""

    field_periods: int
    minor_radius: float
    major_radius: float
    edge_flux: float
    iota: CubicSpline
    pressure: CubicSpline
    r: Series
    z: Series
    stream: Series
    """VMEC's lambda."""
    b: Series
    surfaces: int
    converged: bool


def read_wout(path: str | os.PathLike[str]) -> Wout:
    """Raises `InputError`."""
    return read_cached(_read, path)


def _read(path: Path) -> Wout:
    if (kind := format_of(path)) not in ("netCDF", "HDF5"):
        raise InputError("is no netCDF file. Name the wout_*.nc that VMEC writes")
    with open_arrays(path, kind) as arrays:
        return _equilibrium(arrays)


def _equilibrium(arrays: Mapping[str, Stored]) -> Wout:
    def read(name: str) -> Floats:
        if name not in arrays:
            raise InputError(f"has no variable {name}. Name the wout_*.nc that VMEC writes")
        return arrays[name].read()

    if (surfaces := len(read("rmnc"))) < FEWEST_SURFACES:
        raise InputError(f"has {surfaces} surfaces, and needs {FEWEST_SURFACES}. Raise VMEC's ns")
    s = np.linspace(0, 1, surfaces)

    def on_surfaces(values: Floats, half_mesh: bool) -> CubicSpline:
        """The first entry on the half mesh is a blank."""
        from scipy.interpolate import CubicSpline

        if half_mesh:
            return CubicSpline(np.sqrt(s[1:] - s[1] / 2), values[1:])
        return CubicSpline(np.sqrt(s), values)

    def series(name: str, half_mesh: bool = False, modes: str = "") -> Series:
        """`name` is the part that is there with stellarator symmetry too."""
        other = name[:-1] + {"c": "s", "s": "c"}[name[-1]]
        given = [name, other] if read("lasym__logical__") else [name]
        c = sum(read(part) * {"c": 1 + 0j, "s": -1j}[part[-1]] for part in given)
        m, n = read(f"xm{modes}"), read(f"xn{modes}")
        if np.shape(c) != (surfaces, len(m)):
            raise InputError(f"{name} has not one value for each surface and harmonic")
        return Series(m, n, on_surfaces(np.asarray(c), half_mesh))

    wout = Wout(
        field_periods=int(read("nfp")),
        minor_radius=float(read("Aminor_p")),
        major_radius=float(read("Rmajor_p")),
        edge_flux=float(read("phi")[-1]),
        iota=on_surfaces(read("iotas"), half_mesh=True),
        pressure=on_surfaces(read("pres"), half_mesh=True),
        r=series("rmnc"),
        z=series("zmns"),
        stream=series("lmns", half_mesh=True),
        b=series("bmnc", half_mesh=True, modes="_nyq"),
        surfaces=surfaces,
        converged=read("ier_flag") in CONVERGED,
    )
    if not (0 < wout.minor_radius < wout.major_radius and wout.edge_flux):
        raise InputError("holds no equilibrium: its size or its flux is zero. Run VMEC again")
    return wout

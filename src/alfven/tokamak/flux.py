"""The poloidal flux as a function of R and Z, and its critical points."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alfven.array_types import Flags, Floats

Flux = Callable[[Floats, Floats], Floats]
"""A function from R and Z of one shape to psi, dpsi/dR and dpsi/dZ along a new first axis."""


class Point(NamedTuple):
    r: float
    z: float


class Window(NamedTuple):
    """The rectangle in which a flux is known."""

    r_min: float
    r_max: float
    z_min: float
    z_max: float

    @property
    def size(self) -> float:
        return max(self.r_max - self.r_min, self.z_max - self.z_min)

    @property
    def ring(self) -> Floats:
        """The corners as [R, Z], anticlockwise, with the first again at the end."""
        return np.asarray(np.array(self)[np.array([[0, 2], [1, 2], [1, 3], [0, 3], [0, 2]])], float)

    def holds(self, r: Floats, z: Floats) -> Flags:
        return (r >= self.r_min) & (r <= self.r_max) & (z >= self.z_min) & (z <= self.z_max)

    def axes(self, columns: int, rows: int) -> tuple[Floats, Floats]:
        return np.linspace(self.r_min, self.r_max, columns), np.linspace(
            self.z_min, self.z_max, rows
        )


def spline_flux(window: Window, table: Floats) -> Flux:
    """The flux as a bicubic spline through a table over [R, Z]."""
    from scipy.interpolate import RectBivariateSpline

    spline = RectBivariateSpline(*window.axes(*table.shape), table)
    parts = spline, spline.partial_derivative(1, 0), spline.partial_derivative(0, 1)
    return lambda r, z: np.array([part(r, z, grid=False) for part in parts])


@dataclass(frozen=True)
class Normalised:
    """The flux psi_n, which is 0 on the axis and 1 on the boundary."""

    flux: Flux
    on_axis: float
    on_boundary: float

    def __call__(self, r: Floats, z: Floats) -> Floats:
        values = self.flux(r, z)
        values[0] -= self.on_axis
        return values / (self.on_boundary - self.on_axis)


def in_sight(flux: Flux, axis: Point, saddle: Point) -> bool:
    """Whether the flux is monotonic from the axis to a saddle, which may then bound the plasma."""
    psi = flux(*np.linspace(axis, saddle, 50).T)[0]
    climb = np.diff(psi) / (psi[-1] - psi[0] or np.inf)
    return bool(climb.min() > -1e-4 and climb.max() > 0)


def polish(flux: Flux, points: Floats, scale: float) -> tuple[Floats, Floats]:
    """Newton's method for grad psi = 0 from [point, axis], in steps of `scale` at most.

    Returns the points, and the Hessian's determinant there: NaN where it did not converge.
    """
    h = 1e-4 * scale
    for _ in range(30):
        r, z = points.T
        near = flux(
            r + h * np.array([[0], [1], [-1], [0], [0]]),
            z + h * np.array([[0], [0], [0], [1], [-1]]),
        )
        (rr, rz), zz = (near[1:, 1] - near[1:, 2]) / (2 * h), (near[2, 3] - near[2, 4]) / (2 * h)
        determinant = rr * zz - rz**2
        by_r, by_z = near[1:, 0]
        step = np.stack([rz * by_z - zz * by_r, rz * by_r - rr * by_z], axis=-1)
        step /= np.where(determinant == 0, np.inf, determinant)[:, None]
        length = np.hypot(*step.T)
        points = points + step * (scale / np.maximum(length, scale))[:, None]
        if (length < 1e-10 * scale).all():
            break
    return points, np.where(length < 1e-6 * scale, determinant, np.nan)


def critical_points(flux: Flux, window: Window, shape: tuple[int, int]) -> tuple[Floats, Floats]:
    """The extrema and the saddles, as [point, axis], sought on a grid of this shape."""
    r, z = np.meshgrid(*window.axes(*shape), indexing="ij")
    slopes = flux(r, z)[1:]
    corners = np.array(
        [slopes[:, :-1, :-1], slopes[:, 1:, :-1], slopes[:, :-1, 1:], slopes[:, 1:, 1:]]
    )
    turns = ((corners.min(axis=0) <= 0) & (corners.max(axis=0) >= 0)).all(axis=0)
    turns &= corners.any(axis=(0, 1))
    cell = np.array([r[1, 0] - r[0, 0], z[0, 1] - z[0, 0]])
    starts = np.column_stack([r[:-1, :-1][turns], z[:-1, :-1][turns]]) + cell / 2
    points, determinants = polish(flux, starts, float(cell.min()))
    found = np.flatnonzero(np.isfinite(determinants) & window.holds(*points.T))
    distinct = found[np.unique(np.round(points[found] / cell * 100), axis=0, return_index=True)[1]]
    return points[distinct][determinants[distinct] > 0], points[distinct][
        determinants[distinct] < 0
    ]

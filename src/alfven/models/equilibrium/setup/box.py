"""Fluxes over a rectangle, as products of quintic B-splines.

A table holds their coefficients as [R, Z]. The knots at each end coincide, so that the table's
border alone gives the flux on the rectangle's edge.
"""

from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.native import core
from alfven.tokamak.flux import Window

DEGREE = 5


class Side:
    """The B-splines along R or Z."""

    def __init__(self, low: float, high: float, cells: int) -> None:
        from scipy.interpolate import BSpline

        self.low, self.high, self.cells, self.spacing = low, high, cells, (high - low) / cells
        even = low + self.spacing * np.arange(-DEGREE, cells + DEGREE + 1)
        knots, every = np.clip(even, low, high), np.eye(cells + DEGREE)
        self.splines = BSpline(knots, every, DEGREE)
        self.nodes: Floats = np.convolve(knots[1:-1], np.ones(DEGREE) / DEGREE, mode="valid")
        """Greville's points, through which a spline is unique."""
        on_nodes = self.splines(self.nodes)
        self.from_nodes: Floats = np.linalg.inv(on_nodes)
        self.to_even: Floats = np.linalg.solve(BSpline(even, every, DEGREE)(self.nodes), on_nodes)
        """Gives the coefficients on even knots, which the core takes."""
        self.knots = core.equilibrium.Knots(low, high, cells)

    def gauss(self, count: int) -> tuple[Floats, Floats]:
        """Gauss's points and weights, so many in each cell."""
        places, weights = np.polynomial.legendre.leggauss(count)
        places = np.add.outer(np.arange(self.cells), (1 + places) / 2).ravel()
        return self.low + self.spacing * places, np.tile(self.spacing / 2 * weights, self.cells)


class SplineFlux:
    """A `Flux`."""

    def __init__(self, compiled: "core.equilibrium.SplineFlux") -> None:
        self.compiled = compiled

    def __call__(self, r: Floats, z: Floats) -> Floats:
        samples = np.empty((3, *np.shape(r)))
        r, z = (np.array(along, np.float64, order="C") for along in (r, z))
        self.compiled.sample(r, z, samples)
        return samples

    def values(self, r: Floats, z: Floats) -> Floats:
        self.compiled.values(r, z, values := np.empty_like(r))
        return values


class Box:
    """`cells` lie along the shorter side. They are about square."""

    def __init__(self, window: Window, cells: int) -> None:
        self.window, self.cells, ends = window, cells, np.reshape(window, (2, 2)).tolist()
        self.cell = min(high - low for low, high in ends) / cells
        self.r, self.z = (Side(low, high, round((high - low) / self.cell)) for low, high in ends)
        self.shape = len(self.r.nodes), len(self.z.nodes)

    @cached_property
    def nodes(self) -> Floats:
        """As [node, axis]."""
        return np.stack(np.meshgrid(self.r.nodes, self.z.nodes, indexing="ij"), -1).reshape(-1, 2)

    def through(self, values: Floats) -> Floats:
        """The table of the flux that has these values on the nodes."""
        return np.asarray(self.r.from_nodes @ values.reshape(self.shape) @ self.z.from_nodes.T)

    def flux(self, table: Floats) -> SplineFlux:
        even = self.r.to_even @ table @ self.z.to_even.T
        return SplineFlux(core.equilibrium.SplineFlux(self.r.knots, self.z.knots, even))

    def load(self, r: Floats, z: Floats, currents: Floats) -> Floats:
        """The sum over filaments of each spline's value times the current."""
        load = np.zeros(self.shape)
        core.equilibrium.deposit(self.r.knots, self.z.knots, r, z, currents, load)
        return np.asarray(self.r.to_even.T @ load @ self.z.to_even)

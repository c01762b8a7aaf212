"""The flux of a current in open space, by Galerkin's method in a box.

The values on the box's edge are von Hagenow's (Jardin, Computational Methods in Plasma Physics,
2010, chapter 4): a first solve with psi = 0 there gives the current that would screen the plasma,
and outside, the plasma's flux is minus that of this current.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import xlogy

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.models.equilibrium.setup.box import Box, Side
from alfven.tokamak.green import loop_flux

INNER = slice(1, -1)


class _Matrices(NamedTuple):
    """Integrals along one side, with the weight 1 / R along R."""

    stiffness: Floats
    mass: Floats
    eigenvalues: Floats
    modes: Floats
    """Those that vanish at the ends."""

    @classmethod
    def of(cls, side: Side, power: int) -> "_Matrices":
        places, weights = side.gauss(7)
        values, slopes = side.splines(places), side.splines(places, 1)
        stiffness, mass = ((x.T * (weights * places**power)) @ x for x in (slopes, values))
        return cls(stiffness, mass, *eigh(stiffness[INNER, INNER], mass[INNER, INNER]))


class PlasmaFlux:
    """The operator separates in R and Z, so each solve is four products of small matrices."""

    def __init__(self, box: Box) -> None:
        self._box, self._r, self._z = box, _Matrices.of(box.r, -1), _Matrices.of(box.z, 0)
        self._inverse = 1 / np.add.outer(self._r.eigenvalues, self._z.eigenvalues)
        (r_low, r_high, z_low, z_high), (r, z) = box.window, (box.r, box.z)
        self._edges: list[tuple[tuple[int | slice, ...], Side, int, float]] = [
            (np.s_[0, :], z, 1, r_low),
            (np.s_[-1, :], z, 1, r_high),
            (np.s_[:, 0], r, 0, z_low),
            (np.s_[:, -1], r, 0, z_high),
        ]
        """Each edge's entries in a table, its splines, its direction and its other coordinate."""
        self._to_edges = np.hstack([self._from_edge(index) for index in range(4)])

    def _on_edge(self, index: int, places: Floats) -> Floats:
        _, _, direction, across = self._edges[index]
        points = np.full((len(places), 2), float(across))
        points[:, direction] = places
        return points

    def _from_edge(self, index: int) -> Floats:
        """The coefficients on all edges, from the moments of the screening current on one."""
        side = self._edges[index][1]
        places, weights = side.gauss(3)
        loops, shapes = self._on_edge(index, places), side.splines(places)[:, INNER]
        blocks = []
        for other, (_, target, *_) in enumerate(self._edges):
            points = self._on_edge(other, target.nodes)
            flux = (loop_flux(points[:, None], loops) * weights) @ shapes
            if other == index:  # Gauss's rule misses part of the logarithm at each point itself.
                ends = np.array([side.nodes - side.low, side.high - side.nodes]).clip(0)
                exact = (xlogy(ends, ends) - ends).sum(axis=0)
                missed = exact - np.log(abs(side.nodes[:, None] - places)) @ weights
                strength = mu_0 / (2 * np.pi) * points[:, 0] * missed
                flux += strength[:, None] * side.splines(side.nodes)[:, INNER]
            blocks.append(target.from_nodes @ flux)
        places, weights = side.gauss(6)
        shapes = side.splines(places)[:, INNER]
        return np.asarray(np.linalg.solve((shapes.T * weights) @ shapes, np.vstack(blocks).T).T)

    def _operator(self, table: Floats) -> Floats:
        r, z = self._r, self._z
        return np.asarray(r.stiffness @ table @ z.mass + r.mass @ table @ z.stiffness)

    def _solve(self, known: Floats) -> Floats:
        r, z = self._r.modes, self._z.modes
        return np.asarray(r @ ((r.T @ known[INNER, INNER] @ z) * self._inverse) @ z.T)

    def __call__(self, load: Floats) -> Floats:
        """The flux's table, from the `Box.load` of the current."""
        screened, added = np.zeros((2, *load.shape))
        screened[INNER, INNER] = self._solve(-mu_0 * load)
        moments = self._operator(screened) / mu_0 + load
        values = self._to_edges @ np.concatenate([moments[at][INNER] for at, *_ in self._edges])
        for at, side, *_ in self._edges:
            added[at], values = values[: len(side.nodes)], values[len(side.nodes) :]
        added[INNER, INNER] = self._solve(-self._operator(added))
        return np.asarray(screened + added)

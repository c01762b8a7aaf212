"""Galerkin's method for div(grad psi / R) on the quartic triangles of the hexagonal grid."""

from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import roots_jacobi

from alfven.array_types import Floats
from alfven.models.equilibrium.setup.grid import Grid
from alfven.models.equilibrium.setup.mesh import DEGREE, triangles
from alfven.native import core
from alfven.tokamak.flux import Flux


@cache
def _rule() -> tuple[Floats, Floats]:
    """Gauss's weights on a triangle, exact up to degree 9; and on their points the shape functions
    with their two derivatives, as [part, node, point]."""
    (out, by_out), (along, by_along) = roots_jacobi(5, 0, 1), roots_jacobi(5, 0, 0)
    places = [(1 - s, s * (1 - t), s * t) for s in (1 + out) / 2 for t in (1 + along) / 2]
    shapes = np.array([core.equilibrium.QuarticElements.shapes(place) for place in places])
    return np.outer(by_out, by_along).ravel() / 8, shapes.transpose(1, 2, 0).copy()


class Elements:
    """A `Scheme` of fourth order in the field, and of fifth in psi."""

    axis_degree, most_rings_to_factor = 5, 128

    def __init__(self, grid: Grid, sources_everywhere: bool) -> None:
        self.grid, self._nodes = grid, triangles(grid.rings).nodes
        weights, shapes = _rule()
        r, z = (along[self._nodes] for along in grid.points)
        self._radii, self._slopes = r @ shapes[0], (r @ shapes[1:], z @ shapes[1:])
        (r_1, r_2), (z_1, z_2) = self._slopes
        self._jacobian = r_1 * z_2 - r_2 * z_1
        flipped = grid.ring[self._nodes[~(self._jacobian > 0).all(axis=1)]]
        self.flipped_ring = int(flipped[0].max()) if len(flipped) else None
        count = 6 * ((grid.rings if sources_everywhere else grid.closed_rings) // DEGREE) ** 2
        self._carrying = self._nodes[:count].astype(np.intp)
        self.r, self.areas = self._radii[:count].ravel(), (self._jacobian[:count] * weights).ravel()

    def matrix(self) -> Any:
        weights, (_, first, second) = _rule()
        (r_1, r_2), (z_1, z_2) = self._slopes
        metric = np.stack([r_2**2 + z_2**2, -(r_1 * r_2 + z_1 * z_2), r_1**2 + z_1**2], axis=1)
        metric *= (weights / (self._radii * self._jacobian))[:, None]
        mixed = first[:, None] * second
        products = [first[:, None] * first, mixed + mixed.swapaxes(0, 1), second[:, None] * second]
        count, each = self._nodes.shape
        local = metric.reshape(count, -1) @ np.concatenate(products, axis=2).reshape(each**2, -1).T
        places = np.repeat(self._nodes, each, axis=1).ravel(), np.tile(self._nodes, each).ravel()
        return sparse.csr_array((local.ravel(), places))[: self.grid.inner]

    def on_points(self, values: Floats) -> Floats:
        return np.asarray((values[self._carrying] @ _rule()[1][0]).ravel())

    def load(self, density: Floats) -> Floats:
        shares = (density * self.areas).reshape(len(self._carrying), -1) @ _rule()[1][0].T
        sums = np.bincount(self._carrying.ravel(), shares.ravel(), len(self.grid.ring))
        return np.asarray(sums, np.float64)

    @cached_property
    def _compiled(self) -> "core.equilibrium.QuarticElements":
        r, z = self.grid.points
        return core.equilibrium.QuarticElements(self.grid.rings, r, z, *triangles(self.grid.rings))

    def flux(self, values: Floats, beyond: Flux | None) -> Flux:
        values, continued = values.copy(), cache(lambda: beyond or self.grid.flux(values))

        def sample(r: Floats, z: Floats) -> Floats:
            r, z = (np.array(along, np.float64, order="C") for along in (r, z))
            samples = np.empty((3, *r.shape))
            self._compiled.sample(values, r, z, samples)
            if (outside := np.isnan(samples[0])).any():
                samples[:, outside] = continued()(r[outside], z[outside])
            return samples

        return sample

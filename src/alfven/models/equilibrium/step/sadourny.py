"""Sadourny's operator as a matrix, and a near inverse whose cost is linear in the nodes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from alfven.array_types import Floats
from alfven.models.equilibrium.setup.grid import Grid, nodes_up_to, numbering
from alfven.native import core
from alfven.tokamak.flux import Flux


class Operator:
    most_rings_to_factor = 40

    def __init__(self, grid: Grid, toroidal: bool, voronoi: bool) -> None:
        self.grid, count = grid, nodes_up_to(grid.rings)
        self._neighbours, self._weights = np.empty((count, 6), np.int32), np.empty((count, 6))
        self.areas: Floats = np.empty(count)
        least = np.empty(count)
        r, z = grid.points
        outputs = self._neighbours, self._weights, self.areas, least
        core.equilibrium.assemble(grid.rings, r, z, toroidal, voronoi, *outputs)
        flipped = grid.ring[~(least > 0)]
        self.flipped_ring = int(flipped[0]) if len(flipped) else None
        """The first ring that has a triangle with no positive area."""

    def matrix(self) -> Any:
        """Minus the operator: rows for the inner nodes, and columns for all."""
        inner = self.grid.inner
        columns = np.column_stack([np.arange(inner, dtype=np.int32), self._neighbours[:inner]])
        values = np.column_stack([self._weights[:inner].sum(axis=1), -self._weights[:inner]])
        rows = np.arange(0, 7 * inner + 1, 7, dtype=np.int32)
        return sparse.csr_array(
            (values.ravel(), columns.ravel(), rows), (inner, len(self._weights))
        )


class Cells(Operator):
    """A `Scheme` of second order: the operator for psi, with the current on the nodes."""

    axis_degree = 3

    def __init__(self, grid: Grid, voronoi: bool, sources_everywhere: bool) -> None:
        super().__init__(grid, True, voronoi)
        if grid.rings > grid.closed_rings and not sources_everywhere:
            self.areas = Operator(grid.closed, True, voronoi).areas
        self.r = grid.points[0, : len(self.areas)]

    def on_points(self, values: Floats) -> Floats:
        return values[: len(self.areas)]

    def load(self, density: Floats) -> Floats:
        return np.pad(self.areas * density, (0, len(self.grid.ring) - len(density)))

    def flux(self, values: Floats, beyond: Flux | None) -> Flux:  # noqa: ARG002
        return self.grid.flux(values)


def _prolongation(coarse: int, fine: int) -> Any:
    """Interpolation between the inner nodes of two grids: linear across and along the rings."""
    ring, fraction = (values[: nodes_up_to(fine - 1)] for values in numbering(fine))
    below, outwards = np.divmod(ring * coarse, fine)
    columns, weights = [], []
    for k, across in ((below, 1 - outwards / fine), (below + 1, outwards / fine)):
        before, along = np.divmod(fraction * 6 * k, 1)
        for i, share in ((before, 1 - along), (before + 1, along)):
            number = np.where(k > 0, 1 + 3 * k * (k - 1) + i.astype(int) % np.maximum(6 * k, 1), 0)
            columns.append(np.where(k < coarse, number, 0))
            weights.append(across * share * (k < coarse))
    places = (
        np.tile(np.arange(len(ring), dtype=np.int32), 4),
        np.concatenate(columns).astype(np.int32),
    )
    matrix = sparse.csr_array(
        (np.concatenate(weights), places), (len(ring), nodes_up_to(coarse - 1))
    )
    matrix.eliminate_zeros()
    return matrix


def near_inverse(matrix: Any, rings: int, most_to_factor: int) -> Callable[[Floats], Floats]:
    """A preconditioner: the factors of a small grid's matrix, or a multigrid cycle down to one."""
    if rings <= most_to_factor:
        options = {"SymmetricMode": True}
        factors = splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
        solve: Callable[[Floats], Floats] = factors.solve
        return solve
    up = _prolongation((rings + 1) // 2, rings)
    down = up.T.tocsr()
    coarse = near_inverse(down @ matrix @ up, (rings + 1) // 2, Operator.most_rings_to_factor)
    # Over these row sums the eigenvalues lie below 1. Chebyshev's steps damp the upper ones.
    scale = 1 / abs(matrix).sum(axis=1)
    steps = 1 / (0.53 + 0.47 * np.cos(np.pi * (np.arange(3) + 0.5) / 3))
    sweeps = [step * scale for step in steps]

    def cycle(residual: Floats) -> Floats:
        x = sweeps[0] * residual
        for sweep in sweeps[1:]:
            x += sweep * (residual - matrix @ x)
        x += up @ coarse(down @ (residual - matrix @ x))
        for sweep in sweeps:
            x += sweep * (residual - matrix @ x)
        return np.asarray(x)

    return cycle

"""The sparse Jacobian of the coupled unknowns, from differences in all cells of a colour."""

import numpy as np
from scipy import sparse

from alfven.array_types import Floats
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.setup.stencils import (
    FIVE_POINT,
    NINE_POINT,
    PATHS,
    colouring,
    least_fill,
    stencil,
)
from alfven.native import core


class Jacobian:
    def __init__(self, plasma: Plasma, compact: bool = False) -> None:
        """It takes convection as upwind. A `compact` one lumps all but a cell's nearest neighbours
        with those, which halves its cost. GMRES makes up for both in a few products."""
        self._plasma, fields, mesh = plasma, plasma.fields, plasma.mesh
        nearest = NINE_POINT if mesh.toroidal else FIVE_POINT
        pattern = stencil(mesh, nearest if compact else PATHS)
        self._colours, place = colouring(pattern), least_fill(pattern)
        cells, self._count = np.argsort(place), max(self._colours) + 1
        self.fields, self.order = fields, (cells[:, None] * fields + np.arange(fields)).ravel()

        self._pattern = pattern = sparse.csr_array(pattern[cells][:, cells])
        self.rows = np.repeat(cells, np.diff(pattern.indptr))
        self.columns = cells[pattern.indices]
        self.fill = core.block_lu.Fill(self.rows.tolist(), self.columns.tolist(), place.tolist())
        self._slopes = np.empty((self._count, fields, plasma.mesh.cells, fields))

    def blocks(self) -> Floats:
        """The Jacobian for the cells in `rows` and `columns`, as [pair, unknown, equation].

        They are found at the state of the last `Plasma.rates`.
        """
        self._plasma.equations.differentiate(self._colours, self._count, self._slopes)
        return np.ascontiguousarray(
            self._slopes[np.take(self._colours, self.columns), :, self.rows]
        )

    def __call__(self) -> sparse.csc_array:
        """The Jacobian as a sparse matrix, with its unknowns in the elimination order `order`."""
        blocks, pattern = self.blocks().transpose(0, 2, 1), self._pattern
        matrix = sparse.bsr_array((blocks, pattern.indices, pattern.indptr)).tocsc()
        matrix.eliminate_zeros()
        return matrix


class Implicit:
    """Solves (1 / dt - J) step = rates."""

    def __init__(self, jacobian: Jacobian, dt: float) -> None:
        blocks = jacobian.blocks()
        blocks[jacobian.rows == jacobian.columns] -= np.eye(jacobian.fields) / dt
        self._factors = core.block_lu.Factors(jacobian.fill, jacobian.fields)
        sign = self._factors.factorise(np.negative(blocks, out=blocks))
        self.singular: bool = sign == 0
        self.outrun: bool = sign < 0
        """Whether the determinant is negative: an odd number of modes grow faster than 1 / dt."""

    def __call__(self, rates: Floats) -> Floats:
        step = np.empty_like(rates)
        self._factors.solve(rates, step)
        return step

"""The sparse Jacobian of the coupled unknowns, from differences in all cells of a colour."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from alfven.case.formula import Array
from alfven.models.edge.mesh import Indices, Mesh
from alfven.models.edge.plasma import Plasma
from alfven.native import core

W, E, S, N = range(4)
FIVE_POINT: list[tuple[int, ...]] = [(), (W,), (E,), (S,), (N,)]
PATHS = [*FIVE_POINT, (E, E), (S, W), (N, W), (E, S), (E, N), (E, S, W), (E, N, W)]
"""From a cell to those that its equations read. A cell holds the velocity on its east face."""


def reached(mesh: Mesh, paths: list[tuple[int, ...]]) -> tuple[Indices, Indices]:
    """The cells where the paths start and end, as [path * cells + cell]. None leaves the mesh."""
    cells = np.arange(mesh.cells)
    neighbours = np.where(mesh.neighbours < 0, cells[:, None], mesh.neighbours)
    ends = []
    for path in paths:
        ends.append(cells)
        for side in path:
            ends[-1] = neighbours[ends[-1], side]
    return np.tile(cells, len(paths)), np.concatenate(ends)


def stencil(mesh: Mesh, paths: list[tuple[int, ...]]) -> sparse.csr_array:
    entries = reached(mesh, paths)
    return sparse.csr_array((np.ones(len(entries[0])), entries))


def least_fill(pattern: sparse.csr_array) -> Indices:
    """Each cell's place in an order of minimum degree."""
    dominant = sparse.csc_array(pattern + 100 * sparse.eye_array(pattern.shape[0]))
    return np.asarray(factorise(dominant, "MMD_AT_PLUS_A").perm_c, int)


def factorise(matrix: sparse.csc_array, order: str = "NATURAL") -> SuperLU:
    """Pivots stay on the diagonal, which keeps the fill small."""
    return splu(
        matrix,
        order,
        diag_pivot_thresh=0,
        relax=1,
        panel_size=8,
        options={"SymmetricMode": True, "Equil": False},
    )


def _colours(pattern: sparse.csr_array) -> list[int]:
    clashes, colours = sparse.csr_array(pattern.T @ pattern), [-1] * pattern.shape[0]
    others, starts = clashes.indices.tolist(), clashes.indptr.tolist()
    for cell in range(len(colours)):
        taken = {colours[other] for other in others[starts[cell] : starts[cell + 1]]}
        colours[cell] = next(colour for colour in range(len(taken) + 1) if colour not in taken)
    return colours


class Jacobian:
    def __init__(self, plasma: Plasma, paths: list[tuple[int, ...]] = PATHS) -> None:
        """Entries off these paths are lumped with others. `FIVE_POINT` then takes half the
        differences and a third of the factorisation. GMRES makes up for it in a few products."""
        self._plasma, pattern, fields = plasma, stencil(plasma.mesh, paths), plasma.fields
        self._colours, place = _colours(pattern), least_fill(pattern)
        cells, self._count = np.argsort(place), max(self._colours) + 1
        self.fields, self.order = fields, (cells[:, None] * fields + np.arange(fields)).ravel()

        self._pattern = pattern = sparse.csr_array(pattern[cells][:, cells])
        self.rows = np.repeat(cells, np.diff(pattern.indptr))
        self.columns = cells[pattern.indices]
        self.fill = core.edge.Fill(self.rows, self.columns, place)
        self._slopes = np.empty((self._count, fields, plasma.mesh.cells, fields))

    def blocks(self) -> Array:
        """For the cells in `rows` and `columns`, as [pair, unknown, equation].

        They are found at the state of the last `Plasma.rates`.
        """
        self._plasma.equations.differentiate(self._colours, self._count, self._slopes)
        return np.ascontiguousarray(
            self._slopes[np.take(self._colours, self.columns), :, self.rows]
        )

    def __call__(self) -> sparse.csc_array:
        """Its rows and columns are in the order of elimination: `order` lists the unknowns so."""
        blocks, pattern = self.blocks().transpose(0, 2, 1), self._pattern
        matrix = sparse.bsr_array((blocks, pattern.indices, pattern.indptr)).tocsc()
        matrix.eliminate_zeros()
        return matrix


class Implicit:
    """Solves (1 / dt - J) step = rates."""

    def __init__(self, jacobian: Jacobian, dt: float) -> None:
        blocks = jacobian.blocks()
        blocks[jacobian.rows == jacobian.columns] -= np.eye(jacobian.fields) / dt
        self._factors = core.edge.Factors(jacobian.fill, jacobian.fields)
        sign = self._factors.factorise(np.negative(blocks, out=blocks))
        self.singular: bool = sign == 0
        self.outrun: bool = sign < 0
        """The determinant is negative: an odd number of modes grow faster than 1 / dt."""

    def __call__(self, rates: Array) -> Array:
        step = np.empty_like(rates)
        self._factors.solve(rates, step)
        return step

"""The sparse Jacobian of the coupled unknowns, from differences in all cells of a colour."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from alfven.case.formula import Array
from alfven.models.edge.mesh import Indices, Mesh
from alfven.models.edge.plasma import Plasma

W, E, S, N = range(4)
FIVE_POINT: list[tuple[int, ...]] = [(), (W,), (E,), (S,), (N,)]
PATHS = [*FIVE_POINT, (E, E), (S, W), (N, W), (E, S), (E, N), (E, S, W), (E, N, W)]
"""From a cell to those that its equations read. A cell holds the velocity on its east face."""


def stencil(mesh: Mesh, paths: list[tuple[int, ...]]) -> sparse.csr_array:
    cells = np.arange(mesh.cells)
    neighbours = np.where(mesh.neighbours < 0, cells[:, None], mesh.neighbours)
    ends = []
    for path in paths:
        ends.append(cells)
        for side in path:
            ends[-1] = neighbours[ends[-1], side]
    entries = np.tile(cells, len(paths)), np.concatenate(ends)
    return sparse.csr_array((np.ones(len(entries[0])), entries))


def least_fill(pattern: sparse.csr_array) -> Indices:
    """Each cell's place in an order of minimum degree."""
    dominant = sparse.csc_array(pattern + 100 * sparse.eye_array(pattern.shape[0]))
    return np.asarray(factorise(dominant, "MMD_AT_PLUS_A").perm_c, int)


def factorise(matrix: sparse.csc_array, order: str = "NATURAL", panel: int = 8) -> SuperLU:
    """Pivots stay on the diagonal, which keeps the fill small. So many columns go together."""
    return splu(
        matrix,
        order,
        diag_pivot_thresh=0,
        relax=1,
        panel_size=panel,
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
    """Its rows and columns are in the order of elimination: `order` lists the unknowns so."""

    def __init__(self, plasma: Plasma, paths: list[tuple[int, ...]] = PATHS) -> None:
        """Entries off these paths are lumped with others. `FIVE_POINT` then takes half the
        differences and a third of the factorisation. GMRES makes up for it in a few products."""
        self._plasma, pattern, fields = plasma, stencil(plasma.mesh, paths), plasma.fields
        self._colours, place = _colours(pattern), least_fill(pattern)
        self._count, size = max(self._colours) + 1, plasma.mesh.cells * fields
        self.order = (np.argsort(place)[:, None] * fields + np.arange(fields)).ravel()

        row, column = (cells.astype(int)[:, None, None] for cells in pattern.nonzero())
        equation, unknown = np.indices((fields, fields))
        among = (
            (np.array(self._colours)[column] * fields + unknown) * size + row * fields + equation
        )
        places = (
            (place[row] * fields + equation).ravel(),
            (place[column] * fields + unknown).ravel(),
        )
        self._where = sparse.csc_array((among.ravel(), places))
        self._slopes = np.empty(self._count * fields * size)

    def __call__(self) -> sparse.csc_array:
        """At the state of the last `Plasma.rates`."""
        self._plasma.equations.differentiate(self._colours, self._count, self._slopes)
        where = self._where
        matrix = sparse.csc_array(
            (self._slopes[where.data], where.indices.copy(), where.indptr.copy())
        )
        matrix.eliminate_zeros()
        return matrix


class Implicit:
    """Solves (1 / dt - J) step = rates."""

    def __init__(self, jacobian: Jacobian, dt: float) -> None:
        matrix, self._order = jacobian(), jacobian.order
        self._factors = factorise(sparse.csc_array(sparse.eye_array(matrix.shape[0]) / dt - matrix))

    @property
    def outrun(self) -> bool:
        """Whether the determinant is negative: an odd number of modes grow faster than 1 / dt."""
        factors = self._factors
        on_diagonal = (factors.perm_r == factors.perm_c).all()
        return bool(on_diagonal and np.count_nonzero(factors.U.diagonal() < 0) % 2)

    def __call__(self, rates: Array) -> Array:
        step = np.empty_like(rates)
        step[self._order] = self._factors.solve(rates[self._order])
        return step

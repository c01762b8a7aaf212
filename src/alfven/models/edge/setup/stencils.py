"""Which cells the equations couple, and orders of them for differences and for elimination."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from alfven.array_types import Indices
from alfven.models.edge.setup.mesh import Mesh

W, E, S, N = range(4)
FIVE_POINT: list[tuple[int, ...]] = [(), (W,), (E,), (S,), (N,)]
NINE_POINT = [*FIVE_POINT, *(path for x in (W, E) for y in (S, N) for path in ((x, y), (y, x)))]
PATHS = [*NINE_POINT, *((E, *path) for path in NINE_POINT)]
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
    """The sparse LU factors, with pivots on the diagonal, which keeps the fill small."""
    return splu(
        matrix,
        order,
        diag_pivot_thresh=0,
        relax=1,
        panel_size=8,
        options={"SymmetricMode": True, "Equil": False},
    )


def colouring(pattern: sparse.csr_array) -> list[int]:
    clashes, colours = sparse.csr_array(pattern.T @ pattern), [-1] * pattern.shape[0]
    others, starts = clashes.indices.tolist(), clashes.indptr.tolist()
    for cell in range(len(colours)):
        taken = {colours[other] for other in others[starts[cell] : starts[cell + 1]]}
        colours[cell] = next(colour for colour in range(len(taken) + 1) if colour not in taken)
    return colours

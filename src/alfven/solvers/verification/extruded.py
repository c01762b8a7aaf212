"""A pressure matrix of quadratic tetrahedra on an extruded mesh, with 28 entries in a row.

It stands in for the ocean matrix of Lange et al., LNCS 7905, 97 (2013).
"""

from itertools import combinations_with_replacement, permutations
from math import factorial, prod

import numpy as np
from scipy import sparse

from alfven.array_types import Indices
from alfven.solvers.entries import Csr, Vector

BOX = np.array([1000.0, 1000.0, 250.0])
MASS = 1e-8
NODES = list(combinations_with_replacement(range(4), 2))
"""The nodes of a quadratic tetrahedron, each the midpoint of two corners or a corner twice."""


def extruded_pressure(cells: int, layers: int) -> tuple[Csr, Vector]:
    """The matrix and its right-hand side, on cells x cells x layers boxes less some islands."""
    i, j, k = np.indices((cells, cells, layers)).reshape(3, -1)
    u, v, w = (i + 0.5) / cells, (j + 0.5) / cells, (k + 0.5) / layers
    wet = np.sin(9 * u + 2 * v) * np.cos(7 * v - 3 * u) < 0.55
    kappa = (1 + 0.5 * np.sin(11 * u + 5 * v + 3 * w))[wet]

    # The 27 nodes of each box, on the lattice of half spacings, numbered along a Morton curve.
    corner = 2 * np.array([i, j, k])[:, wet, None] + np.indices((3, 3, 3)).reshape(3, 1, 27)
    keys = (_spread(corner[0]) | _spread(corner[1]) << 1) * (2 * layers + 1) + corner[2]
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    numbers = numbers.reshape(keys.shape).astype(np.int32)

    stiffness, mass = _box_matrices()
    a, b = np.nonzero(np.triu(mass))
    values = (kappa[:, None] * stiffness[a, b] + MASS * mass[a, b]) * np.where(a == b, 0.5, 1)
    places = numbers[:, a].ravel(), numbers[:, b].ravel()
    half = sparse.csr_array((values.ravel(), places), (len(first), len(first)))
    x, y, z = corner.reshape(3, -1)[:, first]
    return half + half.T, np.cos((5 * x + 3 * y) / (2 * cells)) + z / (2 * layers)


def _spread(numbers: Indices) -> Indices:
    """The numbers with a zero bit between each two bits, for Morton order."""
    table = np.array([int(f"{number:b}", 4) for number in range(numbers.max() + 1)])
    return table[numbers]


def _box_matrices() -> tuple[Vector, Vector]:
    """Stiffness and mass of a box's six tetrahedra, which share its diagonal."""
    # A shape function is a quadratic form in the barycentric coordinates, whose sum is 1.
    unit = np.eye(4)
    forms = np.array(
        [np.outer(unit[p], 4 * unit[q] if p != q else 2 * unit[p] - 1) for p, q in NODES]
    )
    forms = (forms + forms.transpose(0, 2, 1)) / 2
    volume = BOX.prod() / 6
    stiffness, mass = np.zeros((27, 27)), np.zeros((27, 27))
    for order in permutations(range(3)):
        corners = np.cumsum([np.zeros(3), *np.eye(3)[list(order)]], axis=0)
        gradients = np.linalg.inv(np.column_stack([corners * BOX, np.ones(4)]))[:3]
        slopes = 2 * np.einsum("xp,npq->nxq", gradients, forms)
        nodes = [int((corners[p] + corners[q]) @ [9, 3, 1]) for p, q in NODES]
        block = np.ix_(nodes, nodes)
        stiffness[block] += volume * np.einsum("mxp,nxq,pq->mn", slopes, slopes, _means(2))
        mass[block] += volume * np.einsum("mpq,nrs,pqrs->mn", forms, forms, _means(4))
    return stiffness, mass


def _means(degree: int) -> Vector:
    """The mean over a tetrahedron of each product of `degree` barycentric coordinates."""
    means = np.empty((4,) * degree)
    for factors in np.ndindex(means.shape):
        powers = prod(factorial(factors.count(p)) for p in range(4))
        means[factors] = 6 * powers / factorial(degree + 3)
    return means

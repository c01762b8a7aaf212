"""-laplace(u) = f on the unit square or cube, with u = sin(pi x) sin(pi y) [sin(pi z)]."""

from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from alfven.array_types import Floats
from alfven.errors import InputError, suggestion
from alfven.parallel.machine import memory_limit
from alfven.solvers.entries import SIZE_LIMIT, Csr

DIMENSIONS = {
    "finite-differences": (2, 3),
    "linear": (2, 3),
    "bilinear": (2,),
    "trilinear": (3,),
    "cubic-splines": (2, 3),
}
GAUSS_POINTS = 6
BYTES_PER_ENTRY = 50
"""Peak memory for each entry while the matrix is assembled."""


@dataclass(frozen=True)
class _Line:
    """A basis on [0, 1] that is zero at both ends, with a quadrature."""

    centres: Floats
    stiffness: Csr
    mass: Csr
    points: Floats
    weights: Floats
    basis: Csr
    """The basis functions at the quadrature points."""


@dataclass(frozen=True)
class PoissonProblem:
    matrix: Csr
    b: Floats
    coordinates: Floats
    """The coordinates of the unknowns, a row for each."""
    _line: _Line = field(repr=False)

    def error(self, x: ArrayLike) -> float:
        """|u_h - u| in L2. For finite differences and linear elements it is summed at the nodes."""
        line, dimension = self._line, self.coordinates.shape[1]
        values = np.reshape(x, (len(line.centres),) * dimension)
        for _ in range(dimension):
            rest = values.shape[1:]
            values = (line.basis @ values.reshape(len(values), -1)).T.reshape(*rest, -1)
        squares = (values - _outer(np.sin(np.pi * line.points), dimension)) ** 2
        return float(np.sqrt(reduce(np.matmul, [line.weights] * dimension, squares)))


def poisson_problem(elements: str, size: int, dimension: int | None = None) -> PoissonProblem:
    """The problem with `size` unknowns a side, by default in the elements' fewest dimensions.

    The `elements` are "finite-differences", "linear" (on triangles, or prisms), "bilinear",
    "trilinear" or "cubic-splines". Splines have size - 1 elements a side, and the others size + 1.
    """
    dimension = _checked_dimension(elements, size, dimension)
    nodal = elements in ("finite-differences", "linear")
    line = _nodes(size) if nodal else _splines(size, 3 if elements == "cubic-splines" else 1)
    matrix, mass = line.stiffness, line.mass
    load = _outer(line.basis.T @ (line.weights * np.sin(np.pi * line.points)), dimension).ravel()
    matrix, mass = _extruded(matrix, mass, line)
    if elements == "linear":  # whose stiffness on right triangles is that of finite differences
        mass, line_across = _triangle_mass(size), _splines(size, 1)
    else:
        line_across = line
    if dimension == 3:
        matrix, mass = _extruded(matrix, mass, line_across)
    if elements == "linear":
        load = mass @ _outer(np.sin(np.pi * line.points), dimension).ravel()
    grid = np.meshgrid(*[line.centres] * dimension, indexing="ij")
    coordinates = np.stack(grid, axis=-1).reshape(-1, dimension)
    return PoissonProblem(matrix, dimension * np.pi**2 * load, coordinates, line)


def _checked_dimension(elements: str, size: int, dimension: int | None) -> int:
    if elements not in DIMENSIONS:
        raise InputError(
            f'there is no "{elements}". {suggestion(elements, DIMENSIONS)}', "elements"
        )
    dimension = DIMENSIONS[elements][0] if dimension is None else dimension
    if dimension not in DIMENSIONS[elements]:
        valid = " or ".join(map(str, DIMENSIONS[elements]))
        raise InputError(f"must be {valid} for {elements}, but is {dimension}", "dimension")
    if not isinstance(size, int | np.integer) or size < 2:
        raise InputError(f"must be a whole number from 2, but is {size}", "size")
    stencil = {"finite-differences": 2 * dimension + 1, "cubic-splines": 7**dimension}
    entries = int(size) ** dimension * stencil.get(elements, 3**dimension)
    if entries > (most := min(SIZE_LIMIT, memory_limit() // BYTES_PER_ENTRY)):
        raise InputError(f"gives {entries:,} entries, and this node has room for {most:,}", "size")
    return dimension


def _nodes(size: int) -> _Line:
    h, identity = 1 / (size + 1), sparse.eye_array(size, format="csr")
    second = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(size, size))
    nodes = np.linspace(0, 1, size + 2)[1:-1]
    return _Line(nodes, second / h, identity * h, nodes, np.full(size, h), identity)


def _splines(size: int, degree: int) -> _Line:
    """B-splines on even knots with repeated ends, without the first and the last function."""
    from scipy.interpolate import BSpline

    cells = size + 2 - degree
    knots = np.pad(np.linspace(0, 1, cells + 1), degree, mode="edge")
    gauss, weights = np.polynomial.legendre.leggauss(GAUSS_POINTS)
    points = ((np.arange(cells)[:, None] + (gauss + 1) / 2) / cells).ravel()
    weights = np.tile(weights / (2 * cells), cells)
    basis = BSpline.design_matrix(points, knots, degree)[:, 1:-1]
    # B'_i = p (b_i / (t_i+p - t_i) - b_i+1 / (t_i+p+1 - t_i+1)), with b of the degree below.
    lower = BSpline.design_matrix(points, knots[1:-1], degree - 1)
    lower = lower @ sparse.diags_array(degree / (knots[degree + 1 : -1] - knots[1 : -degree - 1]))
    slopes = lower[:, :-1] - lower[:, 1:]

    def gram(functions: Any) -> Csr:
        product = functions.T @ sparse.diags_array(weights) @ functions
        return (product + product.T) / 2

    centres = (knots[1 : size + 1] + knots[degree + 2 : -1]) / 2
    return _Line(centres, gram(slopes), gram(basis), points, weights, basis)


def _triangle_mass(size: int) -> Csr:
    """The mass matrix of linear triangles, with each cell cut along its rising diagonal."""
    up, same = sparse.eye_array(size, k=1), sparse.eye_array(size)
    half = _kron(same, 3 * same + up) + _kron(up, same + up)
    return (half + half.T) / (12 * (size + 1) ** 2)


def _extruded(stiffness: Csr, mass: Csr, line: _Line) -> tuple[Csr, Csr]:
    """The stiffness and mass matrices of the tensor product with one more dimension."""
    return _kron(stiffness, line.mass) + _kron(mass, line.stiffness), _kron(mass, line.mass)


def _kron(a: Any, b: Any) -> Csr:
    return sparse.csr_array(sparse.kron(a, b, format="csr"))


def _outer(values: Floats, dimension: int) -> Floats:
    return np.asarray(reduce(np.multiply.outer, [values] * dimension))

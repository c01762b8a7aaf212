"""Hierarchical matrices on the Poisson problem."""

import math
from typing import Any

import numpy as np

from alfven.solvers import HierarchicalMatrix, SparseMatrix, poisson_problem, solve


def splines(cells: list[int], **where: Any) -> dict[str, Any]:
    """Errors with cubic splines, and the width of the first separator, which crosses the square."""
    unknowns, errors, widths = [], [], []
    for count in cells:
        problem = poisson_problem("cubic-splines", count + 1)
        matrix = SparseMatrix(problem.matrix, **where)
        factors = HierarchicalMatrix(matrix, coordinates=problem.coordinates)
        x = solve(matrix, problem.b, "cg", preconditioner=factors, tolerance=1e-11).x
        unknowns.append(len(x))
        errors.append(problem.error(x))
        widths.append(factors.first_parts[2] / (count + 1))
    return {"unknowns": unknowns, "l2_error": errors, "separator_width": widths}


def convergence(elements: str, size: int, dimension: int, **where: Any) -> dict[str, Any]:
    """Convergence on the Poisson problem, with noise added to its nearly eigenvector right side."""
    problem = poisson_problem(elements, size, dimension)
    matrix = SparseMatrix(problem.matrix, **where)
    b = problem.b + problem.b.max() * np.random.default_rng(0).standard_normal(len(problem.b))
    results = {}
    for name, points in (("iterations", problem.coordinates), ("iterations_from_graph", None)):
        options = {"eps": 1e-4, "coordinates": points, "error_steps": 0}
        results[name] = solve(matrix, b, "h-cholesky", tolerance=1e-8, options=options).iterations
    return results


def growth(elements: str, sizes: list[int], dimension: int, **where: Any) -> dict[str, Any]:
    """Memory over N log^2 N at the second size, as a multiple of that at the first."""
    shares = []
    for size in sizes:
        problem, count = poisson_problem(elements, size, dimension), size**dimension
        matrix = SparseMatrix(problem.matrix, **where)
        memory = HierarchicalMatrix(matrix, coordinates=problem.coordinates).bytes
        shares.append(memory / (count * math.log(count) ** 2))
    return {"growth_over_n_log2_n": shares[1] / shares[0]}

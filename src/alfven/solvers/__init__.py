"""Linear solvers over threads and ranks, for alfven's models and for other codes."""

from alfven.solvers.direct import BlockTridiagonal, Factors
from alfven.solvers.files import read_matrix, read_vector, write_vector
from alfven.solvers.hierarchical import HierarchicalMatrix, poisson_problem
from alfven.solvers.matrix import SparseMatrix
from alfven.solvers.poisson import Poisson
from alfven.solvers.products import balanced_split
from alfven.solvers.solution import Solution, SolverError
from alfven.solvers.solver import Solver, solve

__all__ = [
    "BlockTridiagonal",
    "Factors",
    "HierarchicalMatrix",
    "Poisson",
    "Solution",
    "Solver",
    "SolverError",
    "SparseMatrix",
    "balanced_split",
    "poisson_problem",
    "read_matrix",
    "read_vector",
    "solve",
    "write_vector",
]

"""Hierarchical matrices: approximate factors and inverses of almost linear size, on one node."""

from alfven.solvers.hierarchical.matrix import HierarchicalMatrix
from alfven.solvers.hierarchical.problems import PoissonProblem, poisson_problem

__all__ = ["HierarchicalMatrix", "PoissonProblem", "poisson_problem"]

"""Linear solvers over threads and ranks, for alfven's models and for other codes."""

from alfven.solvers.solution import Solution, SolverError

__all__ = ["Solution", "SolverError"]

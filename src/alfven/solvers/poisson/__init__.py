"""Poisson's equation on a rectangular grid with holes and conductors."""

from alfven.solvers.poisson.solver import Poisson

__all__ = ["Poisson"]

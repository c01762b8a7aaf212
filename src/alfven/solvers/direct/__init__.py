"""Solvers that factorise."""

from alfven.solvers.direct.block_tridiagonal import BlockTridiagonal
from alfven.solvers.direct.factors import Factors

__all__ = ["BlockTridiagonal", "Factors"]

"""An equilibrium solve, as the driver sees it. A step refines or moves the grid, and solves again.

One solve needs no MPI: every rank does the same, and rank 0 writes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.simulation.fixed import FixedSimulation
from alfven.models.equilibrium.simulation.free import FreeSimulation

if TYPE_CHECKING:
    from mpi4py import MPI


def start(case: EquilibriumCase, comm: MPI.Intracomm) -> FixedSimulation | FreeSimulation:
    return (FreeSimulation if case.free_boundary else FixedSimulation)(case, comm.rank == 0)

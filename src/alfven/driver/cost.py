"""What a case will cost, and whether this machine can hold it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from alfven.case.schema import Case
from alfven.errors import InputError
from alfven.models.cost import Estimate, Resources
from alfven.models.registry import find_model
from alfven.output.files import format_bytes
from alfven.parallel import machine
from alfven.parallel.collective import node_of, on_each

if TYPE_CHECKING:
    from mpi4py import MPI

PROGRAM_BYTES = 120e6
"""The memory of a rank that runs a tiny case: Python, its libraries and MPI."""


def estimate(
    case: Case, ranks: int | None = None, threads: int = 1, lanes: int | None = None
) -> Estimate:
    """The cost of a case; by default on the ranks of `parallel.ranks` and this build's vectors."""
    from alfven.native import core

    ranks = ranks or math.prod(case.parallel.ranks.values())
    resources = Resources(ranks, threads, lanes or core.lanes)
    with case.origin.blamed():
        cost = find_model(case.model).estimate(case, resources)
    return cost if case.last_step is None else replace(cost, steps=min(cost.steps, case.last_step))


def refuse_beyond_memory(cost: Estimate, comm: MPI.Intracomm) -> None:
    with node_of(comm) as node:
        needed = cost.memory_bytes * node.size / comm.size

    on_each(comm, lambda: refuse_beyond(needed, cost.memory_bytes))


def refuse_beyond(needed: float, in_all: float) -> None:
    if needed > (limit := machine.memory_limit()):
        raise InputError(
            f"needs {format_bytes(needed)} of memory on a node that has {format_bytes(limit)}. "
            f"Use a smaller grid, or at least {math.ceil(in_all / limit)} such nodes"
        )


def describe_layout(layout: Mapping[str, int]) -> str:
    return ", ".join(f"{axis} = {count}" for axis, count in layout.items() if count > 1)

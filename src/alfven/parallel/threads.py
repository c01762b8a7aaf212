"""How many threads each rank runs, and whether they get a core each."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from alfven.parallel import machine
from alfven.parallel.collective import node_of

if TYPE_CHECKING:
    from mpi4py import MPI


def start_threads(comm: MPI.Intracomm, asked: int | None) -> tuple[int, list[str]]:
    """Set this rank's thread count. Returns it, with the warnings of all nodes."""
    from alfven.native import core

    quota = machine.core_quota()
    with node_of(comm) as node:
        allowed = node.allgather(machine.CORES)
        threads = asked or _from_environment() or fair_share(allowed, node.rank, quota)
        core.set_threads(threads)
        pinned = machine.affinity() != machine.CORES or len(machine.CORES) == 1
        bound = node.allgather(set(core.thread_cores()) if pinned else set())
        warnings = crowding(allowed, node.allgather(threads), bound, quota)
    everywhere = comm.allgather(warnings)
    return threads, list(dict.fromkeys(warning for some in everywhere for warning in some))


def fair_share(allowed: Sequence[Collection[int]], rank: int, quota: float) -> int:
    """The cores of one rank of a node, each divided among the ranks that may use it."""
    users = Counter(core for cores in allowed for core in cores)
    share = sum(1 / users[core] for core in allowed[rank])
    return max(1, int(min(share, quota / len(allowed)) + 1e-9))


def crowding(
    allowed: Sequence[Collection[int]],
    threads: Sequence[int],
    bound: Sequence[Collection[int]],
    quota: float,
) -> list[str]:
    """Warnings for one node, from each rank's allowed cores, threads and pinned cores."""
    warnings = []
    cores = max(1, int(min(len({core for cores in allowed for core in cores}), quota)))
    demands = [(sum(threads), cores), *zip(threads, map(len, allowed), strict=True)]
    if excess := next((pair for pair in demands if pair[0] > pair[1]), None):
        warnings.append(
            f"more threads ({excess[0]}) than cores ({excess[1]}): the run will be slow. "
            "Lower --threads or --ranks, or give each rank more cores"
        )
    if any(users > 1 for users in Counter(core for cores in bound for core in cores).values()):
        warnings.append(
            "several ranks are bound to the same core: the run will be slow. "
            "Let the launcher give each rank its own cores, or unset OMP_PROC_BIND"
        )
    return warnings


def _from_environment() -> int:
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(outermost) if outermost.isdecimal() else 0

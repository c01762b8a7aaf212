"""Messages between pairs of ranks, one pair at a time."""

from __future__ import annotations

import itertools
import time
from typing import TYPE_CHECKING, Any

from alfven.native import core
from alfven.parallel.collective import node_of
from alfven.parallel.threads import start_threads

if TYPE_CHECKING:
    from mpi4py import MPI

MOST_RANKS = 4096
SIZES = [8 << 2 * power for power in range(11)]


def pairs_of(ranks: int) -> list[tuple[int, int]]:
    """All of a few ranks; of more, the first with those at doubling distances and the last."""
    if ranks <= 4:
        return list(itertools.combinations(range(ranks), 2))
    return [
        (0, peer)
        for peer in sorted({*(1 << n for n in range((ranks - 1).bit_length())), ranks - 1})
    ]


def ping_pong(comm: MPI.Intracomm) -> list[dict[str, Any]]:
    from mpi4py import MPI

    crowded = bool(start_threads(comm, 1)[1])
    with node_of(comm) as node:
        leaders = comm.allgather(node.bcast(comm.rank))
    found = []
    for first, second in pairs_of(comm.size):
        pair, seconds = comm.Split(0 if comm.rank in (first, second) else MPI.UNDEFINED), None
        if pair:
            seconds = core.bench.ping_pong(pair.py2f(), [size // 8 for size in SIZES])
            pair.Free()
        done = comm.Ibarrier()
        while not done.Test():  # the others leave the cores and the memory to the pair
            time.sleep(0.002)
        seconds = comm.bcast(seconds, root=first)
        found.append(
            {
                "ranks": [first, second],
                "same_node": leaders[first] == leaders[second],
                "crowded": crowded,
                "latency": seconds[0],
                "bandwidth": SIZES[-1] / seconds[-1],
                "sizes": [{"bytes": n, "seconds": t} for n, t in zip(SIZES, seconds, strict=True)],
            }
        )
    return found

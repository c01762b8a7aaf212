"""Times the factorising back ends on a complex block-tridiagonal system with dense blocks.

Each back end that this install has runs in a process of its own, so that its peak memory can be
read. The bandwidth is that of a sum over as many bytes as block LU holds. Use an idle machine.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from alfven.parallel.launcher import launch_command, world
from alfven.parallel.machine import peak_memory


def best_seconds(operation: Callable[[], object], repeats: int = 10) -> float:
    times = []
    for _ in range(repeats):
        world().barrier()
        began = time.perf_counter()
        operation()
        times.append(max(world().allgather(time.perf_counter() - began)))
    return float(min(times))


def measure(blocks: int, size: int, backend: str, options: dict[str, Any]) -> None:
    from alfven.solvers import BlockTridiagonal

    comm = world()
    with BlockTridiagonal(blocks, size, backend, **options) as system:
        for i in range(blocks * comm.rank // comm.size, blocks * (comm.rank + 1) // comm.size):
            random = np.random.default_rng(i)
            for j in range(max(i - 1, 0), min(i + 2, blocks)):
                system.insert_block(i, j, random.normal(size=(size, 2 * size)).view(complex))
        factor, b = best_seconds(system.factor, 1), np.ones(blocks * size, complex)
        figures = {
            "factor": factor,
            "analysis": system.statistics.get("analysis_seconds", 0),
            "solve": best_seconds(lambda: system.solve(b, check=False)),
            "checked": best_seconds(lambda: system.solve(b), 3),
            "refined": system.solve(b).iterations,
            "factors GB": system.statistics["bytes"] / 1e9,
            "peak GB": max(comm.allgather(peak_memory())) / 1e9,
        }
    if comm.rank == 0:
        print(json.dumps(figures))


def bandwidth(size: int) -> float:
    """Bytes a second that one core reads: the better of BLAS's dot product and its gemv."""
    from threadpoolctl import threadpool_limits

    values = np.ones(size // 8 // 4096 * 4096)
    rows, half = values.reshape(-1, 4096), len(values) // 2
    with threadpool_limits(1):
        dot = best_seconds(lambda: values[:half] @ values[half:])
        return values.nbytes / min(dot, best_seconds(lambda: rows @ rows[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=200)
    parser.add_argument("--size", type=int, default=256, help="of a block")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.worker:
        measure(arguments.blocks, arguments.size, *json.loads(arguments.worker))
        return
    from alfven.native import optional_libraries

    runs: list[tuple[str, int, dict[str, str]]] = [("block-lu", 1, {})]
    for ranks in arguments.ranks:
        choices = [{"ordering": "serial"}]
        if ranks > 1:
            choices += [{"ordering": "pt-scotch"}, {"host": "idle"}]
        runs += [("mumps", ranks, options) for options in choices] + [("scalapack", ranks, {})]
    for backend, ranks, options in runs:
        if not optional_libraries().get(backend, True):
            continue
        words = [*sys.argv, "--worker", json.dumps([backend, options])]
        command, environment = launch_command(ranks, words)
        environment["OMP_NUM_THREADS"] = environment["OPENBLAS_NUM_THREADS"] = "1"
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        figures = json.loads(done.stdout)
        if backend == "block-lu":
            held = 1e9 * figures["factors GB"]
            streamed, limit = held / figures["solve"], bandwidth(int(held))
            print(f"Block LU streams {streamed / 1e9:.1f} GB/s of a core's {limit / 1e9:.1f}")
            print(f"{'seconds':30}" + "".join(f"{key:>11}" for key in figures))
        label = " ".join([f"{backend} on {ranks}", *options.values()])
        print(f"{label:30}" + "".join(f"{value:11.3g}" for value in figures.values()), flush=True)


if __name__ == "__main__":
    main()

"""Times the Poisson solver on the scrape-off layer's model problem, with finite elements.

With the prefix of an environment that has PETSc and hypre, PFMG and BoomerAMG take turns with it on
one core. `--step` times the steps of a particle code instead, and runs under mpiexec too.
Run this on an idle machine.
"""

import argparse
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from timing import parse_arguments

from alfven.parallel.launcher import world
from alfven.solvers.verification.poisson import ModelProblem, model_problem

SIZES = {"1e6": 1536, "4e6": 3072}
STEP_CELLS, STEP_GOAL = 4800, 0.1
"""A side that leaves 1e7 cells outside the hole, and the seconds that a step should take."""


class Timing(NamedTuple):
    set_up: float
    solve: float
    iterations: float
    probe: float


def time_alfven(problem: ModelProblem) -> Timing:
    """Set-up includes the checks, allocation and assembly, which the peers' does not."""
    began = time.perf_counter()
    solver = problem.solver(threads=1)
    set_up = time.perf_counter() - began
    solution = solver.solve(problem.source, {"plate": 1.0})
    cells = len(problem.hole)
    probe = solution.x[7 * cells // 8, cells // 2]
    return Timing(set_up, solution.seconds, solution.iterations, probe)


def build_peers(prefix: Path, folder: str) -> Path:
    program, source = Path(folder, "peers"), Path(__file__).with_name("poisson_peers.cpp")
    paths = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-O2", *paths]
    subprocess.run([*compiler, source, "-o", program, "-lpetsc", "-lHYPRE", "-lmpi"], check=True)
    return program


def time_peer(program: Path, name: str, cells: int) -> Timing:
    serial = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output([program, name, str(cells)], env=serial)
    return Timing(*map(float, printed.split()))


def compare(cells: int, peers: Path | None, repeats: int) -> None:
    problem = model_problem(cells)
    unknowns = problem.solver().unknowns
    codes: dict[str, Callable[[], Timing]] = {"alfven": partial(time_alfven, problem)}
    if peers:
        codes |= {name: partial(time_peer, peers, name, cells) for name in ("pfmg", "boomeramg")}
    turns = [{name: run() for name, run in codes.items()} for _ in range(repeats)]
    best = {name: min((turn[name] for turn in turns), key=lambda t: sum(t[:2])) for name in codes}
    print(f"{unknowns} unknowns, in ns for each")
    print(f"{'':10}{'set-up':>8}{'solve':>8}{'both':>8}{'ratio':>7}{'iterations':>12}{'probe':>12}")
    for name, (set_up, solve, iterations, probe) in best.items():
        times = "".join(f"{1e9 * t / unknowns:8.0f}" for t in (set_up, solve, set_up + solve))
        ratio = (set_up + solve) / sum(best["alfven"][:2])
        print(f"{name:10}{times}{ratio:7.2f}{iterations:12.0f}{probe:12.7f}")


def time_steps(threads: int, repeats: int) -> None:
    """In each step the coefficient, the source and the potential change by a thousandth."""
    comm, problem = world(), model_problem(STEP_CELLS)
    solver = problem.solver(threads=threads)
    solver.solve(problem.source, {"plate": 1.0}, gather=False)
    turns = []
    for step in range(1, repeats + 1):
        ripple = 1 + 1e-3 * step * np.sin(np.linspace(0, 20, STEP_CELLS + 1))
        coefficient = problem.coefficient[solver.cell_rows] * ripple[1:]
        source = problem.source[solver.rows] / ripple
        comm.Barrier()
        began = time.perf_counter()
        solver.update(coefficient)
        update = time.perf_counter() - began
        done = solver.solve(source, {"plate": 1 + 1e-3 * step}, start="previous", gather=False)
        turns.append((update + done.seconds, update, done.iterations))
    seconds, update, iterations = min(turns)
    if comm.rank == 0:
        print(f"{solver.unknowns} unknowns, {comm.size} ranks of {threads} threads")
        print(f"a step: {seconds:.3f} s, with {update:.3f} s of update and {iterations} iterations")
        cores = math.ceil(comm.size * threads * seconds / STEP_GOAL)
        print(f"{STEP_GOAL} s would need {cores} cores, if the speed grew in proportion")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="the prefix of PETSc and hypre, such as .cluster")
    parser.add_argument("--step", action="store_true", help="time a warm step at 1e7 cells")
    parser.add_argument("--threads", type=int, default=1, help="on each rank, with --step")
    arguments = parse_arguments(parser, SIZES)
    if arguments.step:
        time_steps(arguments.threads, arguments.repeats)
        return
    with tempfile.TemporaryDirectory() as folder:
        peers = arguments.peer and build_peers(arguments.peer.resolve(), folder)
        for case in arguments.cases:
            compare(SIZES[case], peers, arguments.repeats)


if __name__ == "__main__":
    main()

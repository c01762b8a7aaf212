from pathlib import Path

import numpy as np
import pytest

from alfven.native import core
from alfven.solvers.verification.poisson import model_problem


@pytest.mark.parametrize("ranks", [2, 3, pytest.param(7, marks=pytest.mark.slow)])
def test_ranks_give_the_answer_and_the_count_of_one(python, ranks):
    script = Path(__file__).with_name("poisson_on_ranks.py")
    done = python("-m", "mpi4py", script, ranks=ranks, env={"OMP_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("method", ["cg", "gmres", "multigrid"])
def test_threads_change_no_bit(method):
    problem = model_problem(411, jump=1e4)
    before, solutions = len(core.thread_cores()), []
    try:
        for threads in (1, 2, 3):
            solver = problem.solver(method=method, threads=threads)
            assert len(core.thread_cores()) == threads
            solutions.append(solver.solve(problem.source, {"plate": 1.0}, tolerance=1e-11))
    finally:
        core.set_threads(before)
    for other in solutions[1:]:
        assert np.array_equal(other.x, solutions[0].x)
        assert (other.residual, other.details) == (solutions[0].residual, solutions[0].details)

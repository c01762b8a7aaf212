"""Run under mpiexec. Each problem must give the answer of one rank, and each error reach all."""

import numpy as np
import pytest

from alfven.errors import InputError
from alfven.parallel.launcher import world
from alfven.solvers import SolverError
from alfven.solvers.poisson import Poisson
from alfven.solvers.verification.poisson import model_problem

comm = world()
alone = comm.Split(comm.rank)


def compare(problem, spacing, **options):
    masks = {"hole": problem.hole, "conductors": {"plate": problem.conductor}}
    split, whole = (
        Poisson(problem.hole.shape[::-1], spacing, problem.coefficient, comm=c, **masks, **options)
        for c in (None, alone)
    )
    due = whole.solve(problem.source, {"plate": 1.0})
    found = split.solve(problem.source, {"plate": 1.0})
    assert found.iterations == due.iterations, options
    np.testing.assert_allclose(found.x, due.x, atol=1e-8)
    assert found.details["charges"] == pytest.approx(due.details["charges"], 1e-6)

    split.update(2 * problem.coefficient[split.cell_rows])
    start = found.x[split.rows]
    own = split.solve(2 * problem.source[split.rows], {"plate": 1.0}, start=start, gather=False)
    assert own.iterations == 0
    np.testing.assert_allclose(own.x, start, atol=1e-12)
    return split, found


for method in ("cg", "gmres", "multigrid", "feti-dp"):
    compare(model_problem(75), 0.05, method=method, subdomain=10)
_, solution = compare(model_problem(331, jump=1e4), 0.01)
assert 1 < solution.details["gathering_level"] < solution.details["levels"]
compare(model_problem(150), (0.1, 0.02), stencil="fdm")
compare(model_problem(150), (0.02, 0.1))

# Most rows are empty, and then each rank has just two.
banded = model_problem(128)
banded.hole[20:120] = True
solver, solution = compare(banded, 0.03)
assert np.count_nonzero(solution.x[solver.rows]) > 0.8 * solver.unknowns / comm.size
thin = [Poisson((900, 2 * comm.size + 1), 1.0, comm=c).solve(1.0).x for c in (comm, alone)]
np.testing.assert_allclose(*thin, atol=1e-9)

last = comm.rank == comm.size - 1
solver = Poisson(40, 1.0)
with pytest.raises(InputError, match="indefinite"):
    solver.update(-1.0 if last else 1.0)
with pytest.raises(InputError, match="source: is nan"):
    solver.solve(np.nan if last else 1.0)
with pytest.raises(InputError, match="source: has shape"):
    solver.solve(np.ones(3) if last else 1.0)
with pytest.raises(SolverError, match="not converged"):
    solver.solve(1.0, max_iterations=1)
with pytest.raises(InputError, match="differ between ranks"):
    Poisson(40, 1.0, hole=np.eye(40, dtype=bool) & last)
with pytest.raises(InputError, match="too few for"):
    Poisson(3, 1.0)
with pytest.raises(InputError, match="1 subdomains for"):
    Poisson(30, 1.0, method="feti-dp")

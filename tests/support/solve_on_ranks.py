"""Products and solves over the ranks of this job, against SciPy: solve_on_ranks.py THREADS."""

import sys

import numpy as np
import pytest
from matrices import convection, helmholtz, laplacian, uneven, wavy
from pytest import approx
from scipy import sparse
from scipy.sparse import linalg

from alfven import InputError, RunError
from alfven.parallel.collective import all_or_none
from alfven.parallel.launcher import world
from alfven.solvers import Poisson, SparseMatrix, solve

comm, threads = world(), int(sys.argv[1])


def products():
    for whole in (laplacian(20, 21, 22), uneven(5000), helmholtz(60)):
        x, results = wavy(whole.shape[0]), []
        for product in ("vector", "task", "balanced"):
            matrix = SparseMatrix(None if comm.rank else whole, threads=threads, product=product)
            assert matrix.product == product
            results.append(matrix @ x)
        assert results[0] == approx(whole @ x, abs=1e-11)
        assert all(np.array_equal(results[0], other) for other in results)
        assert matrix.H @ x == approx(whole.conj().T @ x, abs=1e-11)


def solves():
    cases = [(laplacian(9, 11), "cg"), (laplacian(9, 11), "cg-single-reduction")]
    for whole, method in [*cases, (convection(9), "gmres"), (helmholtz(9), "gmres")]:
        b = wavy(whole.shape[0])
        due = linalg.spsolve(whole, b)
        bounds = [0, *np.linspace(0, len(b), comm.size).astype(int)]  # Rank 0 has no rows.
        own = slice(*bounds[comm.rank : comm.rank + 2])
        matrix = SparseMatrix.from_rows(whole[own], threads=threads, product="task")
        assert solve(matrix, b[own], method, tolerance=1e-11).x == approx(due[own], abs=1e-8)
        matrix = SparseMatrix(whole, threads=1)
        block = linalg.splu(sparse.csc_array(whole[matrix.rows, matrix.rows]))
        for inverse in (block, linalg.splu(sparse.csc_array(whole))):
            x = solve(matrix, b, method, preconditioner=inverse, tolerance=1e-11).x
            assert x == approx(due, abs=1e-8)


def errors_of_one_rank_reach_all():
    whole, last = laplacian(12), comm.rank == comm.size - 1
    with pytest.raises(InputError, match="differs between the ranks"):
        SparseMatrix(whole * (1 + comm.rank))
    with pytest.raises(InputError, match="differs between the ranks"):
        solve(whole, wavy(12) + comm.rank)
    matrix = SparseMatrix(whole)
    with pytest.raises(InputError, match="but this rank has"):
        matrix.multiply(np.ones(matrix.own_size + last))
    mixed = np.ones(matrix.own_size) * (1j if last else 1)
    assert matrix.gather(matrix.multiply(mixed)) == approx(whole @ matrix.gather(mixed))
    with pytest.raises(InputError, match="potentials: differs"):
        Poisson(16, 1.0).solve(0.0, {"wall": comm.rank})
    with pytest.raises(InputError, match="source: differs"):
        Poisson(16, 1.0).solve(np.full((17, 17), comm.rank))
    with pytest.raises(InputError, match="in row 11"):
        solve(np.diag([1] * 11 + [0]), wavy(12), "gmres")
    with pytest.raises(InputError, match="must be square"):
        SparseMatrix.from_rows(whole[:1])
    with pytest.raises(RunError, match="ZeroDivisionError"):
        solve(whole, wavy(12), preconditioner=lambda r: 1 / 0 if last else r)


with all_or_none(comm):
    products()
    solves()
    errors_of_one_rank_reach_all()
if comm.rank == 0:
    print("agreed")

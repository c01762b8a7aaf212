"""The factors of matrices of blocks, against LAPACK and SuperLU."""

import numpy as np
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.linalg import spsolve

from alfven.models.edge.setup.stencils import PATHS, least_fill, stencil
from alfven.models.edge.step.impurities import Impurities
from alfven.native import core
from alfven.parallel.threads import start_threads


class System:
    def __init__(self, mesh, fields):
        self.pattern, self.random = stencil(mesh, PATHS), np.random.default_rng(fields)
        rows, columns = self.pattern.nonzero()
        self.blocks = self.random.normal(size=(len(rows), fields, fields))
        # The large entries lie off the diagonal of a cell's block, so that it needs pivots.
        self.own = np.flatnonzero(rows == columns)
        for k in self.own:
            signs = self.random.choice([-1, 1], fields)
            self.blocks[k] += 30 * fields * self.random.permutation(np.diag(signs))
        fill = core.edge.Fill(rows, columns, least_fill(self.pattern))
        self.factors = core.edge.Factors(fill, fields)

    def matrix(self):
        parts = self.blocks.transpose(0, 2, 1), self.pattern.indices, self.pattern.indptr
        return sparse.bsr_array(parts).tocsc()


@pytest.mark.parametrize("fields", [1, 5, 8, 11])
def test_solutions_are_superlus_and_the_same_on_any_threads(plasma_of, fields):
    system = System(plasma_of("iter-divertor", {"grid": {"nx": 40, "ny": 16}}).mesh, fields)
    source = system.random.normal(size=640 * fields)
    solutions = np.zeros((2, len(source)))
    for threads, solution in zip((1, 3), solutions, strict=True):
        start_threads(MPI.COMM_SELF, threads)
        assert system.factors.factorise(system.blocks)
        system.factors.solve(source, solution)
    assert_allclose(solutions[0], spsolve(system.matrix(), source), atol=1e-14)
    assert_array_equal(*solutions)


@pytest.mark.parametrize("fields", [1, 5, 8])
def test_the_determinants_sign_is_lapacks_and_zero_if_there_is_no_solution(plasma_of, fields):
    system = System(plasma_of("iter-divertor", {"grid": {"nx": 16, "ny": 4}}).mesh, fields)
    for k in system.own[:2]:
        system.blocks[k, 0] *= -1
        sign = np.linalg.slogdet(system.matrix().toarray()).sign
        assert system.factors.factorise(system.blocks) == sign
    system.blocks[5, 0, 0] = np.nan
    assert system.factors.factorise(system.blocks) == 0
    system.blocks[:, 0] = 0
    assert system.factors.factorise(system.blocks) == 0


def test_an_update_of_the_impurities_is_the_same_on_any_threads(plasma_of):
    found = []
    for threads in (1, 3):
        start_threads(MPI.COMM_SELF, threads)
        plasma = plasma_of("single-null-divertor", {"grid": {"nx": 40, "ny": 16}})
        assert Impurities(plasma, MPI.COMM_SELF).update(1.0).any()
        found.append(plasma.n.copy())
    assert (found[0] > 0).all()
    assert_array_equal(*found)

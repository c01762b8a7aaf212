"""The factors of matrices of blocks, against LAPACK and SuperLU."""

import numpy as np
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.linalg import spsolve

from alfven.native import core
from alfven.parallel.threads import start_threads


def dissected(cells):
    """The two halves of a rectangle of cells, and then the line between them."""
    if cells.size < 4:
        return cells.ravel()
    cells = cells if len(cells) >= cells.shape[1] else cells.T
    cut = len(cells) // 2
    return np.concatenate([dissected(cells[:cut]), dissected(cells[cut + 1 :]), cells[cut]])


class System:
    """Random blocks on the nine-point stencil of a mesh, eliminated by nested dissection."""

    def __init__(self, shape, fields):
        lines = [sparse.diags_array([1.0] * 3, offsets=[-1, 0, 1], shape=(n, n)) for n in shape]
        self.pattern, self.random = sparse.kron(*lines, "csr"), np.random.default_rng(fields)
        rows, columns = self.pattern.nonzero()
        self.blocks = self.random.normal(size=(len(rows), fields, fields))
        # The large entries lie off the diagonal of a cell's block, so that it needs pivots.
        self.own = np.flatnonzero(rows == columns)
        for k in self.own:
            signs = self.random.choice([-1, 1], fields)
            self.blocks[k] += 30 * fields * self.random.permutation(np.diag(signs))
        cells = np.arange(len(self.own)).reshape(shape)
        fill = core.block_lu.Fill(rows, columns, np.argsort(dissected(cells)))
        self.factors = core.block_lu.Factors(fill, fields)

    def matrix(self):
        parts = self.blocks.transpose(0, 2, 1), self.pattern.indices, self.pattern.indptr
        return sparse.bsr_array(parts).tocsc()


@pytest.mark.parametrize("fields", [1, 5, 8, 11])
def test_solutions_are_superlus_and_the_same_on_any_threads(fields):
    system = System((40, 16), fields)
    source = system.random.normal(size=640 * fields)
    solutions = np.zeros((2, len(source)))
    for threads, solution in zip((1, 3), solutions, strict=True):
        start_threads(MPI.COMM_SELF, threads)
        assert system.factors.factorise(system.blocks)
        system.factors.solve(source, solution)
    assert_allclose(solutions[0], spsolve(system.matrix(), source), atol=1e-14)
    assert_array_equal(*solutions)


@pytest.mark.parametrize("fields", [1, 5, 8])
def test_the_determinants_sign_is_lapacks_and_zero_if_there_is_no_solution(fields):
    system = System((16, 4), fields)
    for k in system.own[:2]:
        system.blocks[k, 0] *= -1
        sign = np.linalg.slogdet(system.matrix().toarray()).sign
        assert system.factors.factorise(system.blocks) == sign
    system.blocks[5, 0, 0] = np.nan
    assert system.factors.factorise(system.blocks) == 0
    system.blocks[:, 0] = 0
    assert system.factors.factorise(system.blocks) == 0

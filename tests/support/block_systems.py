"""What every factorising back end must do, on any ranks: block_systems.py BACKEND..."""

import sys

import numpy as np
import pytest
from matrices import laplacian, uneven, wavy
from pytest import approx
from scipy import sparse

from alfven import InputError
from alfven.parallel.collective import all_or_none
from alfven.parallel.launcher import world
from alfven.solvers import BlockTridiagonal, Factors, SolverError, solve
from alfven.verify import Verifier, known_cases


def random_system(blocks, size, kind=complex, seed=0):
    random, place = np.random.default_rng(seed), np.arange(blocks * size) // size
    real, imaginary = random.normal(size=(2, len(place), len(place)))
    return (real + 1j * imaginary if kind is complex else real) * (abs(place[:, None] - place) < 2)


def filled(dense, size, backend, **options):
    """Each rank inserts a share of every entry: even ranks as blocks, odd ones singly."""
    comm, blocks = world(), len(dense) // size
    system = BlockTridiagonal(blocks, size, backend, dtype=dense.dtype, **options)
    fill(system, dense / comm.size)
    return system


def fill(system, dense):
    size = system.block_size
    if system.comm.rank % 2:
        system.insert(*np.nonzero(dense), dense[np.nonzero(dense)])
        return
    for i in range(system.blocks):
        for j in range(max(i - 1, 0), min(i + 2, system.blocks)):
            system.insert_block(i, j, dense[i * size : (i + 1) * size, j * size : (j + 1) * size])


def agrees_with_dense_lu(backend, **options):
    for blocks, size, kind in (
        (1, 1, float),
        (2, 1, float),
        (2, 13, complex),
        (23, 14, float),
        (31, 12, complex),
    ):
        dense = random_system(blocks, size, kind)
        with filled(dense, size, backend, **options) as system:
            system.factor()
            for b in (wavy(len(dense)), wavy(3 * len(dense), complex).reshape(-1, 3)):
                due, solution = np.linalg.solve(dense, b), system.solve(b)
                assert solution.x == approx(due, abs=1e-9 * abs(due).max())
                assert solution.residual < 1e-10
                assert solution.method == backend or size == 1
            alone = system.solve(None if system.comm.rank else b, check=False)
            assert np.array_equal(alone.x, solution.x)
            assert (system.statistics["solves"], system.statistics["bytes"] > 0) == (3, True)


def takes_new_values(backend):
    first, second, b = random_system(9, 12), random_system(9, 12, seed=1), wavy(108)
    with filled(first, 12, backend) as system:
        system.factor()
        system.clear()
        fill(system, second / system.comm.size)
        system.factor()
        assert system.solve(b).x == approx(np.linalg.solve(second, b), abs=1e-8)
        if system.comm.rank == system.comm.size - 1:
            system.insert(5, 5, 2.0)
        with pytest.raises(InputError, match=r"Call factor\(\)"):
            system.solve(b)
        system.factor()
        second[5, 5] += 2
        assert system.solve(b).x == approx(np.linalg.solve(second, b), abs=1e-8)
        assert system.statistics.get("analyses", 1) == 1
        if system.comm.size > 1:
            if system.comm.rank == 0:
                system.clear()
            with pytest.raises(InputError, match="on some ranks only"):
                system.factor()


def refuses_singular_matrices(backend):
    empty_row, empty_column, dependent = (random_system(9, 12) for _ in range(3))
    empty_row[50], empty_column[:, 50] = 0, 0
    dependent[50] = dependent[49] / 3 - dependent[51] / 7
    free = laplacian(12, 9).toarray()
    for dense in (empty_row, empty_column, dependent, free - np.diag(free.sum(axis=1))):
        with filled(dense, 12, backend) as system:
            with pytest.raises(SolverError, match="singular") as caught:
                system.factor()
            assert caught.value.reason == "singular"
            with pytest.raises(InputError, match="has no factors"):
                system.solve(np.ones(108))


def takes_any_sparse_matrix(backend):
    for matrix in (uneven(150), sparse.diags_array(np.logspace(-9, 9, 91)) @ laplacian(13, 7)):
        due = wavy(matrix.shape[0])
        b = matrix @ due
        assert solve(matrix, b, backend).x == approx(due, abs=1e-8)
        with Factors(matrix, backend) as factors:
            assert factors.solve(b).x == approx(due, abs=1e-8)


def is_blind_to_the_units_of_the_unknowns(backend):
    weak = random_system(10, 12)
    weak[:12, 0] *= 1e-9
    halves, turns = np.repeat([1e12, 1], 60), np.tile([1, 1e8], 60)
    for dense, units in ((laplacian(12, 10).toarray(), halves), (weak, turns)):
        due = np.linalg.solve(dense, np.ones(120))
        with filled(dense * units, 12, backend) as system:
            system.factor()
            assert system.solve(np.ones(120)).x * units == approx(due, abs=1e-9 * abs(due).max())


def gives_the_known_answers(backend):
    for case in known_cases("solvers"):
        if case.set.get("backend") == backend:
            assert [row for row in Verifier().check("solvers", case) if not row.passed] == []


def mumps_takes_its_options():
    comm, dense, b = world(), laplacian(12, 31).toarray(), wavy(372)
    if comm.size > 1:
        agrees_with_dense_lu("mumps", host="idle")
    for ordering in ("pt-scotch", "parmetis", "serial"):
        with Factors(dense, "mumps", ordering=ordering) as system:
            assert system.statistics["ordering"] == (ordering if comm.size > 1 else "serial")
            assert system.solve(b).x == approx(np.linalg.solve(dense, b), abs=1e-8)


CHECKS = (
    agrees_with_dense_lu,
    takes_new_values,
    refuses_singular_matrices,
    takes_any_sparse_matrix,
    is_blind_to_the_units_of_the_unknowns,
)

if __name__ == "__main__":
    with all_or_none(world()):
        for name in sys.argv[1:]:
            for check in (*CHECKS, gives_the_known_answers):
                check(name)
        if "mumps" in sys.argv:
            mumps_takes_its_options()
    if world().rank == 0:
        print("agreed")

import numpy as np
import pytest
from block_systems import CHECKS, filled, random_system
from matrices import laplacian, wavy
from mpi4py import MPI
from pytest import approx
from scipy import io, sparse

from alfven import InputError, RunError
from alfven.native import core
from alfven.solvers import BlockTridiagonal, Factors
from alfven.solvers.direct.scalapack import split_columns
from alfven.solvers.verification.direct import block, block_tridiagonal


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("backend", ["block-lu", "banded", "superlu"])
def test_built_in_back_ends(backend, check):
    check(backend)


def test_block_lu_takes_entries_from_three_ranks(python):
    ended = python("-m", "block_systems", "block-lu", ranks=3)
    assert (ended.returncode, ended.stdout) == (0, "agreed\n"), ended.stderr


@pytest.mark.cluster
@pytest.mark.parametrize("ranks", [1, 2, 3])
@pytest.mark.parametrize("backend", ["mumps", "scalapack"])
def test_libraries_on_ranks(python, backend, ranks):
    ended = python("-m", "block_systems", backend, ranks=ranks, env={"OMP_NUM_THREADS": "1"})
    assert (ended.returncode, ended.stdout) == (0, "agreed\n"), ended.stderr


@pytest.mark.cluster
def test_mumps_retries_no_more_often_than_it_may():
    with pytest.raises(RunError, match=r"INFOG\(1\) = -9.*workspace is too small at 2%"):
        block_tridiagonal("mumps", 1e-6, MPI.COMM_WORLD, {"workspace": 1, "retries": 1})


@pytest.mark.cluster
def test_low_rank_factors_are_smaller_and_refined_to_the_same_answer():
    matrix, x = laplacian(28, 28, 28), wavy(28**3)
    plain, compressed = Factors(matrix, "mumps"), Factors(matrix, "mumps", low_rank=1e-5)
    assert compressed.statistics["bytes"] < plain.statistics["bytes"]
    assert compressed.solve(matrix @ x).x == approx(x, abs=1e-9)


@pytest.mark.parametrize("backend", ["mumps", "scalapack"])
def test_an_absent_library_says_how_to_get_it(monkeypatch, backend):
    monkeypatch.setattr(core, "factorisers", dict)
    with pytest.raises(InputError, match="The cluster environment has it"):
        BlockTridiagonal(3, 3, backend)


@pytest.mark.parametrize(
    ("scale", "method", "refined"),
    [
        (1, "block-lu", False),
        (1e-7, "block-lu", True),
        (0, "banded", False),
        (1e-25, "banded", False),
    ],
)
def test_a_weak_first_block_is_refined_or_left_to_the_band(scale, method, refined):
    dense, b = random_system(6, 12), wavy(72)
    dense[:12, 0] *= scale
    system = filled(dense, 12, "block-lu")
    system.factor()
    solution = system.solve(b, check=not refined)
    assert (solution.method, solution.iterations > 0) == (method, refined)
    assert solution.x == approx(np.linalg.solve(dense, b), abs=1e-10)


def test_block_lu_holds_three_blocks_a_row_and_finds_their_size():
    assert Factors(random_system(7, 20), "block-lu").statistics["bytes"] == 7 * 3 * 20**2 * 16


@pytest.mark.parametrize("kind", [float, complex])
def test_the_last_block_may_be_short(kind):
    dense, b = random_system(4, 19, kind)[:62, :62], wavy(62)
    solution = Factors(dense, "block-lu", block_size=19).solve(b)
    assert (solution.method, solution.iterations) == ("block-lu", 0)
    assert solution.x == approx(np.linalg.solve(dense, b))


def test_a_buffer_may_be_used_again_and_blocks_may_be_sparse():
    system, buffer = BlockTridiagonal(2, 24), np.empty((24, 24), complex)
    for i in range(2):
        buffer[...] = block(i, i, 24)
        system.insert_block(i, i, buffer)
    system.insert_block(0, 1, sparse.eye_array(24))
    system.factor()
    dense = np.block([[block(0, 0, 24), np.eye(24)], [np.zeros((24, 24)), block(1, 1, 24)]])
    assert system.solve(np.ones(48)).x == approx(np.linalg.solve(dense, np.ones(48)))


def test_systems_share_one_communicator_that_ends_with_theirs():
    comm = MPI.COMM_SELF.Dup()
    one, other = (Factors(np.eye(2), "superlu", comm=comm).comm for _ in range(2))
    assert one is other
    comm.Free()
    assert one == MPI.COMM_NULL


@pytest.mark.parametrize(
    ("size", "band", "ranks", "due"),
    [(960, 95, 3, (3, 320)), (960, 95, 64, (10, 96)), (100, 95, 4, (1, 100)), (26, 51, 2, (1, 51))],
)
def test_scalapack_leaves_ranks_idle_that_would_be_narrower_than_the_band(size, band, ranks, due):
    assert split_columns(size, band, ranks) == due


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda s: s.insert(0, 4, 1.0), r"entry \(0, 4\) lies outside"),
        (lambda s: s.insert(-1, 0, 1.0), r"entry \(-1, 0\) lies outside"),
        (lambda s: s.insert([0, 1], [0, 1, 2], 1.0), "have the shapes"),
        (lambda s: s.insert(0.5, 0, 1.0), "whole numbers"),
        (lambda s: s.insert(0, 0, np.nan), "is nan"),
        (lambda s: s.insert(0, 0, 1j), "made real"),
        (lambda s: s.insert_block(2, 3, np.eye(2)), r"block \(2, 3\) lies outside"),
        (lambda s: s.insert_block(0, 0, np.eye(3)), r"not \(2, 2\)"),
        (lambda s: s.solve(np.ones(6)), r"Call factor\(\)"),
        (lambda _: BlockTridiagonal(0, 2), "blocks: must be"),
        (lambda _: BlockTridiagonal(2, 2, "block_lu"), 'Did you mean "block-lu"'),
        (lambda _: Factors(np.eye(2), "banded", host="idle"), "host: unknown key"),
        (lambda _: Factors(np.eye(2), "banded").solve(np.ones(3)), "has 2 rows"),
        (lambda _: Factors(laplacian(9, 9), "block-lu", block_size=3), "not block-tridiagonal"),
        (lambda _: Factors(sparse.eye(10**6) + sparse.eye(10**6, k=10**5), "banded"), "needs"),
    ],
)
def test_bad_input_is_refused(act, message):
    with pytest.raises(InputError, match=message):
        act(BlockTridiagonal(3, 2, dtype=float))


def test_the_command_factorises(cli, tmp_path):
    dense = random_system(5, 16)
    io.mmwrite(tmp_path / "a.mtx", sparse.coo_array(dense))
    ended = cli("solve", "a.mtx", "--method=block-lu", "--option=block_size=16", "-o", "x.npy")
    assert "factors" in ended.stdout, ended.stderr
    assert np.load(tmp_path / "x.npy") == approx(np.linalg.solve(dense, np.ones(80)))

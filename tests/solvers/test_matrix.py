import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matrices import convection, helmholtz, hermitian, laplacian, uneven, wavy
from pytest import approx
from scipy import sparse
from scipy.sparse import linalg

from alfven import InputError
from alfven.native import core
from alfven.solvers import SparseMatrix, balanced_split
from alfven.solvers.products import share
from alfven.solvers.verification.extruded import extruded_pressure

VECTORISED = core.lanes >= 4


@pytest.mark.parametrize(
    ("whole", "layout"),
    [
        (extruded_pressure(6, 20)[0], "symmetric diagonals"),
        (laplacian(17, 19, 23), "symmetric diagonals"),
        (convection(70), "diagonals"),
        (uneven(5000), "rows"),
        (helmholtz(50), "rows"),
    ],
)
def test_each_layout_gives_scipys_product_whatever_the_threads(whole, layout):
    x = wavy(whole.shape[0])
    first = SparseMatrix(whole, threads=1)
    assert first.layout == (layout if VECTORISED else "rows")
    assert first @ x == approx(whole @ x, abs=1e-13 * abs(whole).max())
    for threads, product in ((2, "vector"), (3, "task"), (5, "balanced")):
        assert np.array_equal(SparseMatrix(whole, threads=threads, product=product) @ x, first @ x)


@given(
    size=st.integers(1, 300),
    offsets=st.sets(st.integers(-150, 150), max_size=9),
    fill=st.sampled_from([0.5, 0.9, 1.0]),
    symmetric=st.booleans(),
)
def test_any_diagonals_with_gaps_give_the_dense_product(size, offsets, fill, symmetric):
    random = np.random.default_rng(size)
    dense = sum((np.eye(size, k=k) for k in offsets), np.zeros((size, size)))
    dense *= random.integers(1, 9, dense.shape) * (random.random(dense.shape) < fill)
    dense = dense + dense.T if symmetric else dense
    x = random.integers(-9, 9, size)
    assert np.array_equal(SparseMatrix(dense, threads=1) @ x, dense @ x)


def test_a_nan_in_x_reaches_only_the_rows_that_use_it():
    whole, x = laplacian(20, 20), wavy(400)
    x[205] = np.nan
    assert np.array_equal(np.isnan(SparseMatrix(whole) @ x), np.isnan(whole @ x))


@pytest.mark.parametrize("whole", [convection(9), hermitian(9)])
@pytest.mark.parametrize("kind", [float, complex])
def test_it_is_a_linear_operator(whole, kind):
    matrix, x = SparseMatrix(whole), wavy(81, kind)
    block = np.column_stack([x, x[::-1]])
    assert matrix @ block == approx(whole @ block)
    assert matrix.H @ x == approx(whole.conj().T @ x)
    assert linalg.bicg(matrix, whole @ x, rtol=1e-12)[0] == approx(x, abs=1e-9)


@pytest.mark.parametrize("form", ["coo", "csc", "dia", "lil", "bsr", "dok"])
def test_any_format_and_type_is_taken(form):
    whole = sparse.csr_matrix(laplacian(4, 5)).astype(np.int16).asformat(form)
    assert SparseMatrix(whole) @ wavy(20) == approx(whole @ wavy(20))


def test_duplicates_add_up_and_the_users_matrix_is_left_alone():
    whole = sparse.csr_array(([1.0, 2.0, 3.0, 4.0], [1, 0, 1, 1], [0, 3, 4]))
    assert (SparseMatrix(whole) @ [1, 10]).tolist() == [42, 40]
    assert whole.indices.tolist() == [1, 0, 1, 1]


def test_a_product_may_overwrite_its_vector():
    x = wavy(100)
    assert SparseMatrix(laplacian(100)).multiply(x, out=x) == approx(laplacian(100) @ wavy(100))


def test_symmetry_is_judged_to_rounding_in_small_rows_too():
    scale = sparse.diags_array(np.logspace(0, -8, 400))
    whole = sparse.lil_array(scale @ laplacian(20, 20) @ scale)
    assert SparseMatrix(whole).hermitian
    whole[399, 398] *= 1.001
    assert not SparseMatrix(whole).hermitian
    assert [SparseMatrix(make(5)).hermitian for make in (hermitian, helmholtz)] == [True, False]


@pytest.mark.parametrize(
    ("whole", "options", "message"),
    [
        (np.ones((2, 3)), {}, "must be square and not empty, but is 2 x 3"),
        (np.ones(3), {}, "must have two axes"),
        ([[1, 2], [3]], {}, "rows of one length"),
        ([["a"]], {}, "must be an array of numbers"),
        (np.diag([1, 2, np.nan]), {}, "is nan in row 2, column 2"),
        (sparse.csr_array(([1.0], [7], [0, 1, 1]), (2, 2)), {}, "malformed"),
        (sparse.coo_array((2**31, 2**31)), {}, "the limit is 2,147,483,647"),
        (np.eye(2), {"product": "balance"}, 'Did you mean "balanced"'),
    ],
)
def test_a_bad_matrix_is_refused(whole, options, message):
    with pytest.raises(InputError, match=message):
        SparseMatrix(whole, **options)


def lightest_heaviest(weights, parts):
    """By dynamic programming."""
    before = np.concatenate([[0], np.cumsum(weights)])
    best, loads = before, abs(before[:, None] - before)
    earlier = np.tril(np.ones(loads.shape, bool))
    for _ in range(parts - 1):
        best = np.where(earlier, np.maximum(best, loads), before[-1]).min(axis=1)
    return best[-1]


@given(st.lists(st.integers(0, 3) | st.integers(0, 500), max_size=40), st.integers(1, 12))
def test_the_balanced_split_is_the_best_there_is(weights, parts):
    bounds = balanced_split(weights, parts)
    assert (bounds[0], bounds[-1], len(bounds)) == (0, len(weights), parts + 1)
    assert bounds == sorted(bounds)
    assert np.diff(np.cumsum([0, *weights])[bounds]).max() == lightest_heaviest(weights, parts)


@pytest.mark.parametrize("threads", [3, 8, 16])
def test_very_uneven_rows_are_shared_at_the_optimum(threads):
    starts = uneven(1200).indptr
    sharing = share("balanced", starts, threads, ranks=2)
    assert sharing.messenger
    heaviest = np.diff(starts[sharing.bounds]).max()
    assert heaviest == lightest_heaviest(np.diff(starts), threads - 1)


@pytest.mark.parametrize(
    ("asked", "threads", "ranks", "chosen"),
    [
        ("task", 1, 4, "vector"),
        ("task", 4, 1, "vector"),
        ("task", 2, 2, "task"),
        ("auto", 2, 2, "vector"),
        ("auto", 16, 64, "balanced"),
    ],
)
def test_a_thread_communicates_only_where_it_can_or_should(asked, threads, ranks, chosen):
    assert share(asked, 5 * np.arange(10001), threads, ranks).product == chosen

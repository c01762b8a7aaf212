import numpy as np
import pytest
from matrices import laplacian, uneven, wavy
from pytest import approx
from scipy import sparse
from scipy.sparse.linalg import spsolve

from alfven import InputError, RunError
from alfven.solvers import HierarchicalMatrix, SolverError, SparseMatrix, poisson_problem, solve

KINDS = ["cholesky", "ldl", "inverse"]
CLUSTERINGS = ["nested-dissection", "bisection"]


def factors(problem, kind="cholesky", threads=1, **options):
    matrix = SparseMatrix(problem.matrix, threads=threads)
    return HierarchicalMatrix(matrix, kind, coordinates=problem.coordinates, **options)


def dense_inverse(approximation):
    return np.array([approximation.solve(unit) for unit in np.eye(approximation.shape[0])])


def iterations(approximation):
    b = wavy(approximation.shape[0])
    return solve(approximation.matrix, b, "cg", preconditioner=approximation).iterations


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("clustering", CLUSTERINGS)
@pytest.mark.parametrize("problem", [("cubic-splines", 34), ("linear", 11, 3)])
def test_a_tiny_eps_gives_the_direct_solution(kind, clustering, problem):
    problem = poisson_problem(*problem)
    made = factors(problem, kind, clustering=clustering, eps=1e-13, nmin=12)
    b = wavy(made.shape[0])
    exact = spsolve(problem.matrix, b)
    assert len(made.ranks) > 0
    assert made.solve(b) == approx(exact, abs=1e-10 * abs(exact).max())


@pytest.mark.parametrize("kind", ["cholesky", "inverse"])
def test_a_smaller_eps_buys_accuracy_with_rank(kind):
    """Its largest blocks are compressed from random samples."""
    problem = poisson_problem("bilinear", 64)
    made = {eps: factors(problem, kind, clustering="bisection", eps=eps) for eps in (1e-3, 1e-8)}
    condition = 2 * (65 / np.pi) ** 2
    assert all(made[eps].inversion_error() < eps * condition for eps in made)
    assert made[1e-3].ranks.max() < made[1e-8].ranks.max()


@pytest.mark.parametrize("kind", KINDS)
def test_the_inversion_error_is_the_norm_of_the_dense_residual(kind):
    problem = poisson_problem("bilinear", 18)
    made = factors(problem, kind, nmin=6, eps=0.03)
    residual = np.eye(18**2) - dense_inverse(made) @ problem.matrix
    assert made.inversion_error(40) == approx(np.linalg.norm(residual, 2), rel=0.02)


@pytest.mark.parametrize("clustering", CLUSTERINGS)
def test_stabilised_truncation_adds_a_positive_semidefinite_matrix(clustering):
    problem, least = poisson_problem("cubic-splines", 22), {}
    for stabilise in (True, False):
        made = factors(problem, clustering=clustering, nmin=6, eps=0.1, eta=9, stabilise=stabilise)
        least[stabilise] = np.linalg.eigvalsh(np.linalg.inv(dense_inverse(made)) - problem.matrix)[
            0
        ]
    rounding = 1e-6  # of factors in single precision
    assert least[True] > -rounding
    assert least[False] < -100 * rounding


def test_stabilised_cholesky_survives_an_eps_at_which_the_plain_one_breaks_down():
    problem = poisson_problem("cubic-splines", 48)
    plate = SparseMatrix(problem.matrix @ problem.matrix, threads=1)
    options = {"coordinates": problem.coordinates, "eps": 0.5, "eta": 100, "nmin": 16}
    with pytest.raises(SolverError, match="eps is too large"):
        HierarchicalMatrix(plate, stabilise=False, **options)
    assert solve(plate, wavy(48**2), "h-cholesky", options=options).residual <= 1e-8


def test_stabilisation_costs_at_most_one_iteration():
    problem = poisson_problem("cubic-splines", 128)
    plain, stable = (iterations(factors(problem, stabilise=choice)) for choice in (False, True))
    assert stable <= plain + 1


@pytest.mark.parametrize("clustering", CLUSTERINGS)
def test_blocks_do_not_overlap_and_those_with_entries_are_dense(clustering):
    problem = poisson_problem("cubic-splines", 32)
    made = factors(problem, clustering=clustering, nmin=8, eta=1e6)
    covered, dense = np.zeros(made.shape, int), np.zeros(made.shape, bool)
    for row, rows, column, columns, rank, _ in made.blocks:
        covered[row : row + rows, column : column + columns] += 1
        dense[row : row + rows, column : column + columns] = rank < 0
        assert rank >= 0 or max(rows, columns) <= 8
    assert covered.max() == 1
    assert dense[sparse.tril(problem.matrix[made.order][:, made.order]).nonzero()].all()


@pytest.mark.parametrize(("degree", "periodic"), [(1, False), (3, False), (5, False), (3, True)])
def test_a_separator_is_as_wide_as_the_degree_and_a_ring_is_cut_twice(degree, periodic):
    gap = abs(np.subtract.outer(np.arange(200), np.arange(200)))
    band = (np.minimum(gap, 200 - gap) if periodic else gap) <= degree
    made = HierarchicalMatrix(20 * np.eye(200) - band)
    first, second, separator = made.first_parts
    assert separator == degree * (1 + periodic)
    assert not band[made.order[:first]][:, made.order[first : first + second]].any()


@pytest.mark.parametrize("kind", ["ldl", "inverse"])
@pytest.mark.parametrize("clustering", CLUSTERINGS)
def test_the_pivots_have_the_signs_of_the_eigenvalues(kind, clustering):
    line = 4 * np.sin(np.pi * np.arange(1, 41) / 82) ** 2
    matrix, b = laplacian(40, 40) - 0.83 * sparse.eye_array(1600), wavy(1600)
    made = HierarchicalMatrix(matrix, kind, clustering=clustering, eps=1e-12, nmin=16)
    assert made.negative_pivots == (np.add.outer(line, line) < 0.83).sum()
    assert made.solve(b) == approx(spsolve(matrix, b), abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "clustering"), [*((kind, CLUSTERINGS[0]) for kind in KINDS), ("ldl", "bisection")]
)
def test_nothing_depends_on_the_threads(kind, clustering):
    matrix = laplacian(70, 71) - (0.01 if kind == "ldl" else 0) * sparse.eye_array(4970)
    one, three = (
        HierarchicalMatrix(SparseMatrix(matrix, threads=threads), kind, clustering=clustering)
        for threads in (1, 3)
    )
    assert np.array_equal(one.blocks, three.blocks)
    assert np.array_equal(one.solve(wavy(4970)), three.solve(wavy(4970)))


def test_scaling_the_unknowns_changes_nothing():
    scale = 2.0 ** np.random.default_rng(0).integers(-150, 150, 900)
    scaled = sparse.diags_array(scale) @ laplacian(30, 30) @ sparse.diags_array(scale)
    x = HierarchicalMatrix(scaled).solve(scale * wavy(900))
    assert scale * x == approx(HierarchicalMatrix(laplacian(30, 30)).solve(wavy(900)))


def bordered(matrix):
    ones = sparse.csr_array(np.ones((1, matrix.shape[0])))
    return sparse.block_array([[matrix, ones.T], [ones, np.array([[1e7]])]])


ODD = {
    "one row": np.array([[3.0]]),
    "diagonal": sparse.diags_array(1.0 + np.arange(500)),
    "chain": laplacian(700),
    "in pieces": sparse.block_diag([laplacian(20, 20), laplacian(3), laplacian(6, 7, 8)]),
    "full": np.eye(150) + 1,
    "bordered": bordered(laplacian(25, 25)),
    "no mesh": uneven(300) @ uneven(300).T,
}


@pytest.mark.parametrize("name", ODD)
@pytest.mark.parametrize("points", ["graph", "all alike", "random", "graded"])
def test_any_graph_works_with_any_coordinates(name, points):
    matrix = SparseMatrix(ODD[name], threads=1)
    size = matrix.shape[0]
    coordinates = {
        "graph": None,
        "all alike": np.ones((size, 3)),
        "random": 1e300 * np.random.default_rng(0).random((size, 2)),
        "graded": 0.5 ** np.arange(size),
    }[points]
    exact = np.linalg.solve(matrix.local.toarray(), wavy(size))
    for clustering in CLUSTERINGS:
        made = HierarchicalMatrix(matrix, coordinates=coordinates, clustering=clustering, eps=1e-12)
        assert made.solve(wavy(size)) == approx(exact, abs=1e-8 * abs(exact).max())


@pytest.mark.parametrize(
    "matrix", [laplacian(60, 60), laplacian(300, 9), bordered(laplacian(60, 60))]
)
def test_the_graph_alone_gives_a_separator_near_the_narrowest(matrix):
    narrowest = 9 if matrix.shape[0] == 2700 else 60
    assert HierarchicalMatrix(matrix).first_parts[2] <= 1.3 * narrowest


def test_dense_blocks_beyond_the_memory_are_refused_before_any_work(monkeypatch):
    monkeypatch.setattr("alfven.solvers.hierarchical.factors.memory_limit", lambda: 10_000)
    with pytest.raises(InputError, match="dense blocks that would take more than 9 kB"):
        HierarchicalMatrix(laplacian(30, 30))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_factorisation_stops_when_it_fills_the_memory(monkeypatch, threads):
    readings = iter([0])
    monkeypatch.setattr(
        "alfven.solvers.hierarchical.factors.peak_memory", lambda: next(readings, 2**60)
    )
    with pytest.raises(RunError, match="most of this node's memory"):
        HierarchicalMatrix(SparseMatrix(laplacian(30, 30), threads=threads))

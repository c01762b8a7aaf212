import numpy as np
import pytest
from matrices import convection, helmholtz, hermitian, laplacian, uneven, wavy
from pytest import approx
from scipy import sparse
from scipy.linalg import hilbert
from scipy.sparse import linalg

from alfven import InputError, RunError
from alfven.solvers import Solver, SolverError, SparseMatrix, solve
from alfven.verify import Verifier, known_cases

CG = ["cg", "cg-single-reduction"]
ALL = [*CG, "gmres"]


def residual(matrix, x, b):
    return np.linalg.norm(b - matrix @ x) / np.linalg.norm(b)


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(
            case,
            id=case.name,
            marks=[pytest.mark.slow] * (case.speed != "quick")
            + [pytest.mark.cluster] * bool(case.needs),
        )
        for case in known_cases("solvers")
    ],
)
def test_known_answer(case, request):
    inputs = request.getfixturevalue("shared") / "reference" / "solvers" if case.input else None
    rows = Verifier(inputs=inputs).check("solvers", case)
    assert [row for row in rows if not row.passed] == []


@pytest.mark.parametrize("method", CG)
@pytest.mark.parametrize(("matrix", "kind"), [(laplacian(30, 31), float), (hermitian(20), complex)])
def test_cg_takes_scipys_iterations(method, matrix, kind):
    scale = sparse.diags_array(1 + np.arange(matrix.shape[0]) % 7.0)
    matrix, b, counted = scale @ matrix @ scale, wavy(matrix.shape[0], kind), []
    jacobi = sparse.diags_array(1 / matrix.diagonal())
    linalg.cg(matrix, b, rtol=1e-8, M=jacobi, callback=counted.append)
    solution = solve(matrix, b, method)
    assert solution.iterations == approx(len(counted), abs=1)
    assert (solution.reason, solution.method) == ("converged", method)
    assert solution.residual == approx(residual(matrix, solution.x, b), rel=1e-4)
    assert solution.residual <= 1e-8


@pytest.mark.parametrize("restart", [7, 30, None])
@pytest.mark.parametrize("matrix", [convection(12), helmholtz(12), uneven(144)])
@pytest.mark.parametrize("kind", [float, complex])
def test_gmres_agrees_with_a_direct_solve(matrix, kind, restart):
    b = wavy(144, kind)
    solution = solve(matrix, b, tolerance=1e-12, restart=restart)
    assert solution.method == "gmres"
    assert solution.x == approx(np.linalg.solve(matrix.toarray(), b), abs=1e-9)


@pytest.mark.parametrize("method", ALL)
def test_the_answer_does_not_depend_on_the_threads(method):
    matrix, b = laplacian(20, 21, 22), wavy(9240)
    one, *others = (
        solve(SparseMatrix(matrix, threads=threads, product=product), b, method).x
        for threads, product in ((1, "auto"), (2, "vector"), (3, "balanced"))
    )
    assert all(np.array_equal(one, other) for other in others)


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize("form", ["factors", "function", "operator", "matrix"])
def test_the_exact_inverse_as_preconditioner_takes_one_iteration(method, form):
    matrix = hermitian(7)
    factors = linalg.splu(sparse.csc_array(matrix))
    inverse = {
        "factors": factors,
        "function": factors.solve,
        "operator": linalg.LinearOperator(matrix.shape, factors.solve, dtype=complex),
        "matrix": np.linalg.inv(matrix.toarray()),
    }[form]
    assert solve(matrix, wavy(49), method, preconditioner=inverse).iterations == 1


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_the_size_of_b_does_not_matter(method, size):
    x = solve(laplacian(30), size * wavy(30), method, tolerance=1e-12).x
    assert x / size == approx(np.linalg.solve(laplacian(30).toarray(), wavy(30)))


def test_a_solver_serves_again_and_from_a_warm_start():
    solver, b = Solver(laplacian(25, 25)), wavy(625)
    cold = solver.solve(b)
    assert solver.solve(b, cold.x).iterations == 0
    assert 0 < solver.solve(b + 1e-7, cold.x).iterations < cold.iterations / 2
    nothing = solver.solve(0 * b, cold.x)
    assert (nothing.reason, nothing.x.any()) == ("zero right-hand side", False)


def test_the_automatic_method_turns_to_gmres_for_an_indefinite_matrix():
    matrix = laplacian(8, 8) - 1.1 * sparse.eye_array(64)
    solution = solve(matrix, np.ones(64))
    assert solution.method == "gmres"
    assert residual(matrix, solution.x, np.ones(64)) <= 1e-8


FREE = laplacian(50) - sparse.diags_array(1.0 * (np.arange(50) % 49 == 0))
"""Singular: it maps a constant to zero."""


@pytest.mark.parametrize(
    ("methods", "matrix", "options", "reason", "words"),
    [
        (ALL, laplacian(50), {"max_iterations": 3}, "not converged", "after 3 iterations"),
        (ALL, laplacian(50) / 3, {"tolerance": 1e-30}, "not converged", "rounding"),
        (CG, laplacian(50) - 0.5 * sparse.eye_array(50), {}, "indefinite", "matrix is indefinite"),
        (CG, -laplacian(50), {}, "indefinite", "not positive in row 0"),
        (CG, laplacian(50), {"preconditioner": np.negative}, "indefinite", "preconditioner is"),
        (CG, FREE, {}, "indefinite", "or singular"),
        (["gmres"], FREE, {}, "singular", "singular"),
        (ALL, laplacian(50), {"preconditioner": lambda r: r * np.nan}, "not finite", "not finite"),
    ],
)
def test_a_failure_is_an_error_that_names_its_cause(methods, matrix, options, reason, words):
    for method in methods:
        with pytest.raises(SolverError, match=words) as caught:
            solve(matrix, 1 + wavy(50), method, **options)
        assert caught.value.reason == reason


@pytest.mark.parametrize(
    ("matrix", "b", "options", "message"),
    [
        ([[0, 1], [1, 2]], [1, 1], {"method": "gmres"}, "zero on the diagonal in row 0"),
        ([[2, 1], [0, 2]], [1, 1], {"method": "cg"}, "is not symmetric"),
        (np.eye(2), [1, 1, 1], {}, "has 3 entries, but the matrix has 2 rows"),
        (np.eye(2), np.eye(2), {}, "must be one vector"),
        (np.eye(2), [1, np.inf], {}, "is inf at index 1"),
        (np.eye(2), [1, 1], {"x0": [np.nan, 0]}, "x0: is nan"),
        (np.eye(2), [1, 1], {"method": "gmress"}, 'Did you mean "gmres"'),
        (np.eye(2), [1, 1], {"preconditioner": "jakobi"}, 'Did you mean "jacobi"'),
        (np.eye(2), [1, 1], {"preconditioner": lambda r: r[:1]}, "gave 1 float64 for 2"),
        (np.eye(2), [1, 1], {"method": "superlu", "options": {"backend": 1}}, "unknown key"),
        (np.eye(2), [1, 1], {"method": "superlu", "restart": 5}, "takes neither"),
        (np.eye(2), [1, 1], {"tolerance": np.nan}, "between 0 and 1"),
        (np.eye(2), [1, 1], {"max_iterations": 2.5}, "whole number"),
        (np.eye(2), [1, 1], {"options": {"pc_type": "ilu"}}, "pc_type"),
    ],
)
def test_bad_input_is_refused(matrix, b, options, message):
    with pytest.raises(InputError, match=message):
        solve(matrix, b, **options)


def test_a_zero_diagonal_needs_only_another_preconditioner():
    assert solve([[0, 1], [1, 2]], [1, 1], preconditioner="none").x == approx([-1, 1])


def saddle_point(size):
    constraints = sparse.eye_array(size // 2, size) - sparse.eye_array(size // 2, size, k=3)
    return sparse.block_array([[laplacian(size), constraints.T], [constraints, None]]).tocsr()


def with_condition(number, size=60):
    """Far from normal."""
    u, v = (np.linalg.qr(np.random.default_rng(k).normal(size=(size, size)))[0] for k in (1, 2))
    return u * np.geomspace(1, 1 / number, size) @ v


HARD = {
    "saddle point": saddle_point(40),
    "cyclic shift": np.roll(np.eye(700), 1, axis=0) + 1e-9 * np.eye(700),
    "complex, no diagonal": 1j * np.eye(9)[::-1] + np.eye(9, k=1),
    "negative definite": -laplacian(12, 12),
    "convection": convection(12),
    "long chain": laplacian(500),
    "Hilbert": hilbert(10),
    "1e6": with_condition(1e6),
    "1e13": with_condition(1e13),
}


@pytest.mark.parametrize("name", HARD)
def test_any_regular_matrix_is_solved_by_default_and_the_error_is_told(name):
    matrix = sparse.csr_array(HARD[name])
    x = wavy(matrix.shape[0])
    solution = solve(matrix, matrix @ x, estimate_error=True)
    condition = np.linalg.cond(matrix.toarray())
    assert condition / 5 < solution.condition_number < 10 * condition
    assert np.linalg.norm(solution.x - x) / np.linalg.norm(x) <= solution.error
    assert solution.error < max(1e-4, 1e-14 * condition)


def test_an_iteration_whose_error_cannot_be_told_gives_way_to_factors():
    scales = 10 ** np.random.default_rng(0).uniform(-10, 10, 900)
    matrix = sparse.diags_array(scales) @ sparse.kronsum(laplacian(30), laplacian(30))
    assert solve(matrix, matrix @ wavy(900), estimate_error=True).x == approx(wavy(900), abs=1e-10)


def test_the_scales_of_rows_do_not_count_as_lost_digits():
    matrix = sparse.diags_array(np.geomspace(1e-10, 1e10, 60)) @ saddle_point(40)
    assert solve(matrix, matrix @ wavy(60), estimate_error=True).error < 1e-10


@pytest.mark.parametrize("scale", [1, 0.3, 1 / 7])
@pytest.mark.parametrize("matrix", [FREE, sparse.kronsum(FREE, FREE), with_condition(1e18)])
def test_a_singular_matrix_is_never_taken_for_a_regular_one(matrix, scale):
    with pytest.raises(SolverError, match="singular"):
        solve(scale * matrix, 1 + wavy(matrix.shape[0]), "superlu")


def test_a_singular_system_that_has_solutions_gets_one_and_is_told_so():
    solution = solve(FREE, FREE @ wavy(50), estimate_error=True)
    assert (solution.residual < 1e-8, solution.condition_number) == (True, np.inf)


def test_more_solvers_can_live_than_mpi_has_communicators():
    matrix = sparse.csr_array(laplacian(3))
    kept = [SparseMatrix(matrix, threads=1) for _ in range(2100)]
    assert kept[-1] @ np.ones(3) == approx([1, 0, 1])


def test_the_exception_of_a_preconditioner_is_the_cause():
    with pytest.raises(RunError, match="preconditioner failed") as caught:
        solve(np.eye(2), [1, 1], preconditioner=lambda _: 1 / 0)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(("ranks", "threads"), [pytest.param(2, 2, marks=pytest.mark.slow), (3, 3)])
def test_ranks_agree_with_scipy(python, ranks, threads):
    ended = python("-m", "solve_on_ranks", threads, ranks=ranks)
    assert (ended.returncode, ended.stdout) == (0, "agreed\n"), ended.stderr


@pytest.mark.parametrize("method", ALL)
def test_a_penalty_row_does_not_hide_the_others(method):
    matrix, b = laplacian(12, 12).tolil(), np.ones(144)
    matrix[0, 0], b[0] = 1e30, 0.7e30
    held = linalg.spsolve(sparse.csc_array(matrix[1:, 1:]), 1 - 0.7 * matrix[1:, [0]].toarray())
    assert solve(matrix, b, method).x == approx([0.7, *held], abs=1e-6)


def test_a_factorisation_stops_at_rounding_unless_a_tolerance_is_given():
    matrix, i = 0.3 * laplacian(10**5), np.arange(1, 10**5 + 1)
    solution = solve(matrix, np.ones(10**5), "banded")
    assert solution.reason == "limited by rounding"
    assert np.allclose(solution.x, i * (10**5 + 1 - i) / 0.6, rtol=1e-6)
    with pytest.raises(SolverError, match="Raise the tolerance"):
        solve(matrix, np.ones(10**5), "banded", tolerance=1e-8)

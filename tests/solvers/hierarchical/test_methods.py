import numpy as np
import pytest
from matplotlib.image import imread
from matrices import convection, hermitian, laplacian, wavy
from pytest import approx
from scipy import sparse
from scipy.io import mmwrite
from scipy.sparse.linalg import spsolve

from alfven import InputError
from alfven.solvers import Solver, SolverError, SparseMatrix, poisson_problem, solve

METHODS = ["h-cholesky", "h-ldl", "h-inverse"]


@pytest.mark.parametrize(
    "problem",
    [
        ("finite-differences", 40, 2),
        ("bilinear", 40, 2),
        ("cubic-splines", 40, 2),
        ("linear", 11, 3),
        ("trilinear", 11, 3),
        ("cubic-splines", 10, 3),
    ],
)
@pytest.mark.parametrize("method", METHODS)
def test_every_discretisation_takes_a_few_iterations(method, problem):
    problem = poisson_problem(*problem)
    b, options = wavy(len(problem.b)), {"coordinates": problem.coordinates}
    solution = solve(problem.matrix, b, method, options=options)
    assert np.linalg.norm(b - problem.matrix @ solution.x) <= 1e-8 * np.linalg.norm(b)
    assert solution.iterations <= 10
    assert solution.details["iteration"] == "cg"


SADDLE = sparse.block_array(
    [[laplacian(20, 20), sparse.eye_array(400, 90)], [sparse.eye_array(90, 400), None]]
)


@pytest.mark.parametrize("method", ["h-ldl", "h-inverse"])
@pytest.mark.parametrize(
    "matrix", [laplacian(30, 30) - 0.5 * sparse.eye_array(900), -laplacian(20, 20), SADDLE]
)
def test_an_indefinite_matrix_gets_gmres(method, matrix):
    b = wavy(matrix.shape[0])
    solution = solve(matrix, b, method, tolerance=1e-11)
    assert solution.details["iteration"] == "gmres"
    assert solution.x == approx(spsolve(sparse.csc_array(matrix), b), abs=1e-7)


def test_cg_gives_way_where_stabilisation_hides_a_negative_eigenvalue():
    lowest = 8 * np.sin(np.pi / 82) ** 2
    matrix = laplacian(40, 40) - 1.001 * lowest * sparse.eye_array(1600)
    options = {"eps": 0.3, "nmin": 8, "clustering": "bisection"}
    details = solve(matrix, np.ones(1600), "h-ldl", options=options).details
    assert (details["negative_pivots"], details["iteration"]) == (0, "gmres")


def test_a_right_hand_side_may_be_complex():
    b = wavy(400, complex)
    x = Solver(laplacian(20, 20), "h-cholesky", tolerance=1e-12).solve(b).x
    assert x == approx(spsolve(laplacian(20, 20).astype(complex), b))


def test_a_power_network_needs_no_coordinates(shared):
    matrix = SparseMatrix.from_file(shared / "reference" / "solvers" / "494_bus.mtx")
    x = 1 + np.arange(494) / 494
    solution = solve(matrix, matrix @ x, "h-cholesky", tolerance=1e-12)
    assert solution.x == approx(x)
    assert solution.iterations <= 10


@pytest.mark.parametrize(
    ("method", "matrix", "reason", "words"),
    [
        (
            "h-cholesky",
            laplacian(9, 9) - sparse.eye_array(81),
            "indefinite",
            'singular. Use "h-ldl"',
        ),
        ("h-cholesky", -laplacian(5), "indefinite", "not positive in row 0"),
        ("h-ldl", np.diag([1.0, 0, 1]), "singular", "row 1 .* is zero"),
        ("h-ldl", np.ones((4, 4)), "singular", "singular"),
    ],
)
def test_a_failure_is_an_error_that_names_its_cause(method, matrix, reason, words):
    with pytest.raises(SolverError, match=words) as caught:
        solve(matrix, wavy(matrix.shape[0]), method)
    assert caught.value.reason == reason


@pytest.mark.parametrize(
    ("matrix", "choices", "message"),
    [
        (convection(3), {}, "is not symmetric"),
        (hermitian(3), {}, "is not real"),
        (np.eye(9), {"preconditioner": "none"}, "cannot be chosen"),
        (np.eye(9), {"options": {"nmim": 8}}, 'Did you mean "nmin"'),
        (np.eye(9), {"options": {"eps": "2"}}, "eps: must be below 1"),
        (np.eye(9), {"options": {"clustering": "bisect"}}, 'Did you mean "bisection"'),
        (np.eye(9), {"options": {"coordinates": np.ones((2, 9))}}, "must have 9 rows"),
        (np.eye(9), {"options": {"coordinates": np.full(9, np.nan)}}, "real and finite"),
        (np.eye(9), {"options": {"coordinates": "absent.txt"}}, "absent.txt: cannot be read"),
        (np.eye(9), {"options": {"coordinates": __file__}}, "not a table of numbers"),
        (np.eye(9), {"options": {"picture": "blocks.pdf"}}, "must end in .png"),
        (np.eye(9), {"options": {"picture": "absent/blocks.png"}}, "cannot be written"),
    ],
)
def test_bad_input_is_refused(matrix, choices, message):
    with pytest.raises(InputError, match=message):
        solve(matrix, np.ones(9), "h-cholesky", **choices)


@pytest.mark.parametrize("name", ["points.npy", "points.mtx", "points.txt", "points.csv"])
def test_coordinates_in_a_file_act_as_the_array_does(tmp_path, name):
    problem, path = poisson_problem("bilinear", 20), tmp_path / name
    points = problem.coordinates
    {
        ".npy": lambda: np.save(path, points),
        ".mtx": lambda: mmwrite(path, points, precision=17),
        ".txt": lambda: np.savetxt(path, points, header="x y"),
        ".csv": lambda: np.savetxt(
            path, points, delimiter=",", newline="\r\n", encoding="utf-8-sig"
        ),
    }[path.suffix]()
    read, given = (
        solve(problem.matrix, problem.b, "h-cholesky", options={"coordinates": coordinates}).x
        for coordinates in (path, points)
    )
    assert np.array_equal(read, given)


def test_the_command_solves_reports_and_draws_on_two_ranks(cli, tmp_path):
    matrix = poisson_problem("cubic-splines", 30).matrix
    mmwrite(tmp_path / "a.mtx", matrix)
    options = ["--option=picture=blocks.png", "--option=nmin=8", "--option=eps=1e-5"]
    ended = cli("solve", "a.mtx", "--method=h-cholesky", *options, "-o", "x.npy", ranks=2)
    assert ended.returncode == 0, ended.stderr
    assert np.load(tmp_path / "x.npy") == approx(spsolve(matrix, np.ones(900)))
    assert all(word in ended.stdout for word in ("memory", "largest rank", "inversion error"))
    red, green = np.moveaxis(imread(tmp_path / "blocks.png")[:, :900, :2], -1, 0)
    assert (red > green + 0.3).any()
    assert (green > red + 0.1).any()

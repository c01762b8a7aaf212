import numpy as np
import pytest
from pytest import approx

from alfven.native import core
from alfven.parallel.launcher import world


def convection_diffusion(size):
    return 2.1 * np.eye(size) - 1.3 * np.eye(size, k=-1) - 0.7 * np.eye(size, k=1)


def solve(matrix, b, tolerance=1e-12, most=1000, restart=20, inverse=None):
    inverse = np.eye(len(b)) if inverse is None else inverse
    operators = (lambda x, m=m: list(m @ x) for m in (matrix, inverse))
    x, outcome, count = core.gmres(world().py2f(), *operators, list(b), tolerance, most, restart)
    return np.array(x), outcome.name, count


@pytest.mark.parametrize(("size", "restart"), [(1, 5), (7, 30), (301, 5), (301, 60)])
def test_it_solves_a_system_that_is_not_symmetric(size, restart):
    matrix, b = convection_diffusion(size), np.cos(np.arange(size))
    x, outcome, _ = solve(matrix, b, restart=restart)
    assert outcome == "converged"
    assert x == approx(np.linalg.solve(matrix, b), abs=1e-10)


def test_it_needs_as_many_iterations_as_there_are_eigenvalues():
    assert solve(np.diag(np.tile([1.0, 2.0, 5.0], 40)), np.ones(120))[1:] == ("converged", 3)


def test_the_exact_inverse_as_preconditioner_needs_one_iteration():
    matrix = convection_diffusion(50)
    assert solve(matrix, np.ones(50), inverse=np.linalg.inv(matrix))[1:] == ("converged", 1)


@pytest.mark.parametrize(
    ("b", "options", "outcome"),
    [
        (0.0, {}, "converged"),
        (1.0, {"tolerance": 1e-20}, "at_rounding"),
        (1.0, {"most": 4}, "not_converged"),
        (np.nan, {}, "not_finite"),
    ],
)
def test_it_says_how_it_ended(b, options, outcome):
    assert solve(convection_diffusion(100), b * np.cos(np.arange(100)), **options)[1] == outcome

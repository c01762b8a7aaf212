import numpy as np
import pytest
from pytest import approx
from scipy.sparse.linalg import spsolve

from alfven import InputError
from alfven.solvers import poisson_problem


def error_of(*arguments):
    problem = poisson_problem(*arguments)
    return problem.error(spsolve(problem.matrix, problem.b))


@pytest.mark.parametrize("dimension", [2, 3])
def test_the_sine_is_an_eigenvector_of_finite_differences(dimension):
    half_angle = np.pi / 20
    excess = (half_angle / np.sin(half_angle)) ** 2 - 1
    assert error_of("finite-differences", 9, dimension) == approx(excess / 2 ** (dimension / 2))


@pytest.mark.parametrize(
    ("elements", "dimension", "sizes", "order"),
    [
        ("linear", 2, (15, 31), 2),
        ("linear", 3, (7, 15), 2),
        ("bilinear", 2, (15, 31), 2),
        ("trilinear", 3, (5, 11), 2),
        ("cubic-splines", 2, (9, 17), 4),
        ("cubic-splines", 3, (5, 9), 4),
    ],
)
def test_halving_the_cells_shows_the_order(elements, dimension, sizes, order):
    coarse, fine = (error_of(elements, size, dimension) for size in sizes)
    assert np.log2(coarse / fine) == approx(order, abs=0.3)


def test_bilinear_elements_have_the_textbook_stencil():
    row = poisson_problem("bilinear", 3).matrix.toarray()[4]
    assert row == approx(np.array([-1, -1, -1, -1, 8, -1, -1, -1, -1]) / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("cubic-spline", 8), 'Did you mean "cubic-splines"'),
        (("bilinear", 8, 3), "must be 2 for bilinear"),
        (("linear", 1), "whole number from 2"),
        (("trilinear", 10**5), "has room for"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        poisson_problem(*arguments)

import numpy as np
import pytest

from alfven.numerics.anderson import Anderson


def iterate(g, x, depth, steps):
    anderson = Anderson(depth, 1e-14)
    for _ in range(steps):
        x = (new := g(x)) + anderson.correction(new, new - x)
    return x


def test_a_linear_map_of_n_unknowns_is_solved_in_n_plus_one_steps():
    """With the whole history it is GMRES (Walker and Ni 2011), even if the map diverges."""
    matrix, b = np.diag([-2.0, 0.5, 0.9, 3.0]) + 0.1, np.arange(1.0, 5.0)
    x = iterate(lambda x: matrix @ x + b, np.zeros(4), depth=4, steps=5)
    assert x == pytest.approx(np.linalg.solve(np.eye(4) - matrix, b), rel=1e-8)


def test_a_depth_of_one_is_the_secant_method():
    a, b = 0.0, 1.0
    for _ in range(3):
        a, b = b, b - (np.cos(b) - b) * (b - a) / (np.cos(b) - b - np.cos(a) + a)
    assert iterate(np.cos, np.zeros(1), depth=1, steps=4) == pytest.approx([b], rel=1e-12)


def test_a_fixed_point_stays():
    assert iterate(lambda x: x.copy(), np.ones(3), depth=2, steps=5).tolist() == [1, 1, 1]

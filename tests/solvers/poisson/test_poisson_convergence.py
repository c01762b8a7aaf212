"""Multigrid must stay under 25 iterations, and within 2 of its count on a coarser grid."""

import numpy as np
import pytest
from pytest import approx

from alfven.solvers import SolverError
from alfven.solvers.poisson import Poisson
from alfven.solvers.verification.poisson import iterations, model_problem


def islands(x, y):
    return {"coefficient": np.where(np.sin(5 * x) * np.sin(6 * y) > 0.5, 1e4, 1.0)}


def slanted_layers(x, y):
    return {"coefficient": np.where(np.sin(20 * x + 12 * y) > 0.8, 1e-4, 1.0)}


def round_hole(x, y):
    return {"hole": np.hypot(x - 2.1, y - 2.2) < 1.6} | islands(x, y)


def baffles(x, y):
    """Walls one cell thick."""
    return {"hole": (y > 0.8) & (np.arange(x.size) % (x.size // 9) == 5)}


def channels(x, y):
    """One cell wide, and between the lines of every coarse grid but the first."""
    return {"hole": (y > 0.8) & (np.arange(x.size) % 64 != 21) & (y < 3.9)}


@pytest.mark.parametrize("shape", [islands, slanted_layers, round_hole, baffles, channels])
@pytest.mark.parametrize("method", ["cg", "gmres", "multigrid"])
def test_jumps_and_walls_off_the_coarse_lines(shape, method):
    for n in (151, 403):
        x = (np.arange(n) + 0.5) * 4 / n
        solver = Poisson(n, 4 / n, method=method, **shape(x, x[:, None]))
        assert solver.solve(1.0, {"wall": 1.0}).iterations < 25


@pytest.mark.parametrize("stencil", ["fem", "fdm"])
def test_the_count_does_not_grow_with_the_grid(stencil):
    assert iterations([64, 250, 777], stencil=stencil)["growth"] <= 2


@pytest.mark.parametrize("stencil", ["fem", "fdm"])
@pytest.mark.parametrize("aspect", [1e-3, 0.1, 0.72, 1.39, 3, 100])
def test_stretched_cells(stencil, aspect):
    problem = model_problem(203, jump=1e4)
    masks = {"hole": problem.hole, "conductors": {"plate": problem.conductor}}
    solver = Poisson(203, (0.02 * aspect, 0.02), problem.coefficient, stencil=stencil, **masks)
    assert solver.solve(problem.source, {"plate": 1.0}).iterations < 25


@pytest.mark.parametrize("cells", [(20000, 3), (2, 20000)])
def test_long_thin_grids(cells):
    assert Poisson(cells, 1.0, wall=("left", "bottom")).solve(1.0).iterations < 25


def test_feti_dp_ignores_jumps_between_its_subdomains():
    board = np.kron(np.indices((6, 6)).sum(0) % 2, np.ones((8, 8)))
    source = np.random.default_rng(0).normal(size=(49, 49))
    even, jumping = (
        Poisson(48, 1.0, 1 + jump * board, method="feti-dp", subdomain=8).solve(source)
        for jump in (0, 1e4)
    )
    assert jumping.details["eigenvalues"][1] <= even.details["eigenvalues"][1]


@pytest.mark.parametrize("method", ["cg", "gmres", "multigrid", "feti-dp"])
def test_a_floating_layer_is_solved_as_far_as_rounding_allows(method):
    """Gauss's law gives the field in each cell, which the nodes of a 1-D problem follow exactly."""
    n = 200
    coefficient = np.where(np.arange(n) < 77, 1.0, 1e5)
    exact = np.cumsum([0, *((n - 0.5 - np.arange(n)) / coefficient)])
    solver = Poisson((n, 60), 1.0, np.tile(coefficient, (60, 1)), wall=["left"], method=method)
    solution = solver.solve(1.0)
    assert solution.reason == "limited by rounding"
    assert solution.x == approx(np.tile(exact, (61, 1)), rel=1e-7)
    with pytest.raises(SolverError, match="Rounding"):
        solver.solve(1.0, tolerance=1e-8)

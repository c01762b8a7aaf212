import numpy as np
import pytest
from pytest import approx

from alfven.errors import InputError
from alfven.solvers import SolverError
from alfven.solvers.poisson import Poisson
from alfven.solvers.verification.poisson import model_problem

CELLS, NODES = (6, 8), (7, 9)


def spot(shape, value, elsewhere):
    values = np.full(shape, elsewhere)
    values[3, 4] = value
    return values


PIN = spot(NODES, True, False)
MOAT = np.pad(np.pad(np.zeros((2, 4), bool), 1, constant_values=True), 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cells": (8, 0)}, "cells: must be a whole number"),
        ({"cells": (8, 6, 4)}, "cells: must be one number, or two"),
        ({"cells": 100_000}, r"cells: the limit is 2\^32 nodes"),
        ({"cells": 1, "conductors": {}}, "no unknowns"),
        ({"spacing": (1, -1)}, "spacing: must be positive"),
        ({"spacing": np.nan}, "spacing: must be a finite number"),
        ({"spacing": (1, 1e-9)}, "spacing: the sides of a cell"),
        ({"stencil": "fe"}, 'stencil: .* Did you mean "fem"'),
        ({"method": "feti"}, 'method: .* Did you mean "feti-dp"'),
        ({"method": "feti-dp", "subdomain": 0}, "subdomain: must be a whole number"),
        ({"wall": ["lft"]}, 'wall: .* Did you mean "left"'),
        ({"threads": 0}, "threads: must be a whole number"),
        ({"wall": None}, "wall: must list sides"),
        ({"coefficient": np.ones(NODES)}, r"coefficient: has shape \(7, 9\), but needs \(6, 8\)"),
        ({"coefficient": np.ones((8, 6))}, r"indexed \[y, x\]"),
        ({"coefficient": 1j}, "coefficient: must hold real numbers"),
        ({"coefficient": [[1], [1, 2]]}, "coefficient: must be an array"),
        ({"hole": PIN}, "hole: has shape"),
        ({"hole": np.full(CELLS, 0.5)}, "hole: a mask must hold only"),
        ({"hole": np.ones(CELLS, bool)}, "no unknowns"),
        ({"hole": MOAT, "conductors": {}}, r"singular: the region round cell \[2, 2\]"),
        ({"wall": (), "conductors": {}}, "singular"),
        ({"conductors": PIN}, "conductors: must map names to masks"),
        ({"conductors": {"wall": PIN}}, 'other than "wall"'),
        ({"conductors": {"a": PIN & False}}, "holds no node"),
        ({"conductors": {"a": PIN, "b": PIN}}, "shares nodes"),
    ],
)
def test_a_bad_problem_is_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        Poisson(**{"cells": (8, 6), "spacing": 1.0, "conductors": {"pin": PIN}, **options})


@pytest.mark.parametrize("method", ["cg", "feti-dp"])
@pytest.mark.parametrize(
    ("value", "message"),
    [(0.0, "zero diagonal"), (-1.0, "indefinite"), (np.nan, "finite"), (np.inf, "finite")],
)
def test_a_bad_coefficient_is_located_and_leaves_the_old_one(method, value, message):
    solver = Poisson((8, 6), 1.0, method=method)
    before = solver.solve(1.0).x
    with pytest.raises(InputError, match=rf"coefficient: is {value:g} at \[3, 4\].*{message}"):
        solver.update(spot(CELLS, value, 2.0))
    assert np.array_equal(solver.solve(1.0).x, before)


@pytest.mark.parametrize("method", ["cg", "feti-dp"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": np.ones(CELLS)}, "source: has shape"),
        ({"source": spot(NODES, np.nan, 0.0)}, r"source: is nan at \[3, 4\]"),
        ({"source": np.inf}, "source: is inf"),
        ({"start": np.nan}, "start: is nan"),
        ({"start": "last"}, "start: .* previous"),
        ({"potentials": {}}, "potentials: give one for pin"),
        ({"potentials": {"pim": 1}}, 'Did you mean "pin"'),
        ({"potentials": {"pin": np.nan}}, "must be a finite number"),
        ({"potentials": 1.0}, "potentials: must map"),
        ({"tolerance": 0}, "tolerance: must be positive"),
        ({"max_iterations": 2.5}, "max_iterations: must be a whole number"),
    ],
)
def test_a_bad_solve_is_refused_and_spoils_no_later_one(method, options, message):
    solver = Poisson((8, 6), 1.0, conductors={"pin": PIN}, method=method, subdomain=3)
    with pytest.raises(InputError, match=message):
        solver.solve(**{"potentials": {"pin": 1.0}, **options})
    assert solver.solve(0, {"pin": 1, "wall": 1}, start="previous").x == approx(1)


@pytest.mark.parametrize("method", ["cg", "gmres", "multigrid", "feti-dp"])
def test_a_solve_without_an_answer_says_why(method):
    problem = model_problem(64)
    solver = problem.solver(method=method, subdomain=8)
    with pytest.raises(SolverError, match="Raise max_iterations") as caught:
        solver.solve(problem.source, {"plate": 1.0}, max_iterations=2)
    assert (caught.value.reason, caught.value.iterations) == ("not converged", 2)
    assert caught.value.residual > 1e-8
    with pytest.raises(SolverError, match="Rounding") as caught:
        solver.solve(problem.source, {"plate": 1.0}, tolerance=1e-20)
    assert caught.value.residual < 1e-13
    with pytest.raises(SolverError, match="overflow") as caught:
        solver.solve(1e300, {"plate": 1.0})
    assert caught.value.reason == "not finite"

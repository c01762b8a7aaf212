import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import ndimage

from alfven.errors import InputError
from alfven.solvers.poisson import Poisson
from alfven.solvers.verification.poisson import model_problem

METHODS = ["cg", "gmres", "multigrid", "feti-dp"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("stencil", "spacing"), [("fem", (0.1, 0.3)), ("fdm", (0.25, 0.1))])
def test_potential_charges_and_residual_are_those_of_a_direct_solve(
    direct, method, stencil, spacing
):
    rng = np.random.default_rng(1)
    y, x = np.indices((78, 102))
    hole = (np.hypot(x - 45, y - 41) < 23)[1:, 1:]
    coefficient = np.where(hole, np.nan, rng.uniform(1, 3, hole.shape))
    conductors = {
        "wire": (y == 9) & (abs(x - 50) < 30),
        "limiter": (x > 87) & (abs(y - x + 50) < 5),
    }
    potentials = {"wire": -2.0, "limiter": 3.0, "wall": 0.5}
    masks = conductors | {"wall": (x == 0) | (y == 77)}
    held = np.select(list(masks.values()), list(potentials.values()), np.nan)
    source = rng.normal(size=x.shape)
    due = direct(coefficient, hole, spacing, stencil, source, held)

    options = {"wall": ("left", "top"), "stencil": stencil, "method": method, "subdomain": (17, 9)}
    solver = Poisson((101, 77), spacing, coefficient, hole=hole, conductors=conductors, **options)
    solution = solver.solve(source, potentials, tolerance=1e-11)
    assert solution.x == approx(due.x, abs=1e-8)
    assert (solution.reason, solution.method) == ("converged", method)
    charges = {name: due.flux[mask].sum() for name, mask in masks.items()}
    assert solution.details["charges"] == approx(charges, abs=1e-7)
    rough = solver.solve(source, potentials, tolerance=1e-4)
    assert rough.residual == approx(due.residual(rough.x), rel=1e-6)
    assert rough.residual <= 1e-4


@settings(max_examples=60)
@given(
    cells=st.tuples(st.integers(1, 70), st.integers(1, 70)),
    dx=st.sampled_from([0.2, 1.0, 2**0.5, 5.0]),
    holes=st.sampled_from([0.0, 0.1, 0.3]),
    stencil=st.sampled_from(["fem", "fdm"]),
    method=st.sampled_from(["cg", "feti-dp"]),
    seed=st.integers(0, 1000),
)
def test_any_size_and_any_masks(direct, cells, dx, holes, stencil, method, seed):
    rng = np.random.default_rng(seed)
    hole = rng.random(cells[::-1]) < holes
    coefficient = rng.uniform(1, 10, hole.shape)
    pins = rng.random(np.add(hole.shape, 1)) < 0.01
    pins[0, 0] = True
    touched = pins[:-1, :-1] | pins[1:, :-1] | pins[:-1, 1:] | pins[1:, 1:]
    regions, _ = ndimage.label(~hole, np.ones((3, 3)))
    floating = ~hole & ~np.isin(regions, regions[touched])
    assume(not (hole | floating).all())
    options = {"conductors": {"pins": pins}, "wall": (), "stencil": stencil, "method": method}
    if floating.any():
        with pytest.raises(InputError, match="singular"):
            Poisson(cells, (dx, 1), hole=hole, **options)
    hole |= floating
    source = rng.normal(size=pins.shape)
    solver = Poisson(cells, (dx, 1), coefficient, hole=hole, subdomain=6, **options)
    due = direct(coefficient, hole, (dx, 1), stencil, source, np.where(pins, 1, np.nan))
    assert solver.solve(source, {"pins": 1}, tolerance=1e-10).x == approx(due.x, abs=1e-6)


@pytest.mark.parametrize("stencil", ["fem", "fdm"])
def test_the_error_is_of_second_order(stencil):
    def error(n):
        exact = np.outer(*(np.sin(np.linspace(0, np.pi, k + 1)) for k in (n, 2 * n)))
        solver = Poisson((2 * n, n), (np.pi / 2 / n, np.pi / n), stencil=stencil)
        return abs(solver.solve(2 * exact).x - exact).max()

    assert error(32) / error(64) == approx(4, rel=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("unit", "volts"), [(8.85e-12, 100.0), (1e45, 1e-60)])
def test_a_layered_capacitor_holds_its_charge_in_any_units(method, unit, volts):
    plate = np.indices((41, 31))[0] == 40
    layers = np.where(np.indices((40, 30))[0] < 13, 1e4, 1.0) * unit
    options = {"conductors": {"plate": plate}, "wall": ["bottom"], "method": method}
    solution = Poisson((30, 40), 1e-3, layers, **options).solve(0, {"plate": volts})
    charge = volts * unit * 30 / (13 / 1e4 + 27)
    assert solution.details["charges"] == approx({"plate": charge, "wall": -charge}, 1e-6, 0)


@pytest.mark.parametrize("method", METHODS)
def test_a_time_step_takes_a_new_coefficient_and_starts_warm(method):
    problem = model_problem(64)
    solver = problem.solver(method=method, subdomain=8)
    first = solver.solve(problem.source, {"plate": 1.0}, start="previous")
    assert solver.solve(problem.source, {"plate": 1.0}, start="previous").iterations == 0
    later = problem._replace(coefficient=problem.coefficient**1.001)
    solver.update(later.coefficient)
    warm = solver.solve(problem.source, {"plate": 1.001}, start="previous")
    cold = later.solver(method=method, subdomain=8).solve(problem.source, {"plate": 1.001})
    assert warm.iterations < cold.iterations
    assert warm.x == approx(cold.x, abs=1e-6)
    assert np.array_equal(solver.solve(problem.source, {"plate": 1.001}).x, cold.x)
    assert np.array_equal(solver.solve(problem.source, {"plate": 1.001}, start=first.x).x, warm.x)


@pytest.mark.parametrize("method", METHODS)
def test_no_source_and_no_potential_give_zero(method):
    solver = Poisson(9, 1.0, method=method, subdomain=3)
    solver.solve(1.0)
    solution = solver.solve(start="previous")
    assert (solution.reason, solution.iterations) == ("zero right-hand side", 0)
    assert not solution.x.any()


def test_arrays_may_have_any_order_and_type():
    coefficient = np.arange(1, 61).reshape(6, 10)
    source = np.arange(77, dtype=np.float32).reshape(7, 11)
    hole = (coefficient == 25).astype(int)
    plain = Poisson((10, 6), 1, coefficient.astype(float), hole=hole == 1).solve(source.tolist())
    mixed = Poisson((10, 6), 1, np.asfortranarray(coefficient), hole=np.asfortranarray(hole))
    assert np.array_equal(mixed.solve(source[::-1].copy()[::-1]).x, plain.x)

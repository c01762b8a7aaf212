"""What holds for all linear terms, a new one included."""

from pathlib import Path

import numpy as np
import pytest

from alfven.models.gyrokinetic.setup.time_step import OSCILLATION_BOUND, limits
from alfven.native import core

SCHEMES = [
    {"numerics.z_scheme": "conservative"},
    {"numerics.z_scheme": "conservative", "plasma.beta": 0.0},
    {"numerics.z_scheme": "centred", "grid.perpendicular": "speed"},
    {"numerics.z_scheme": "upwind"},
    {
        "numerics.z_scheme": "conservative",
        "plasma.rotation_frequency": 1.5,
        "plasma.rotation_gradient": 2.0,
        "plasma.shearing_rate": 0.0,
    },
]
TINY = {"mode": "linear", "grid.nkx": 1, "grid.nky": 1, "grid.turns": 1, "time.step": 1e-5}
TINY |= {"grid.nz": 8, "grid.nv": 6, "grid.nmu": 4, "grid.v_max": 3.0}


def with_h(subdomain, h):
    subdomain.solver.write((0, 0, 0, 0), h)
    subdomain.solver.solve_for_fields()
    return subdomain.solver


def fused_rate(subdomain, h):
    """The first stage of Runge-Kutta is half a step of Euler's."""
    with_h(subdomain, h).run_alone("linear_terms", 2.0)
    return subdomain.own_h() - h


def test_each_term_has_a_test_of_its_own():
    here = Path(__file__).parent
    terms = {path.stem for path in here.parents[3].glob("cpp/models/gyrokinetic/terms/linear/*")}
    assert len(terms) == len(set(core.gyrokinetic.term_names()))
    assert {f"test_{term}" for term in terms} <= {path.stem for path in here.glob("linear/*.py")}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_fused_loop_on_vectors_is_the_sum_of_the_terms_on_scalars(start, scheme):
    (subdomain,) = start(
        "nonlinear_short", TINY | scheme | {"grid.nkx": 5, "grid.nv": 12}
    ).subdomains
    h = np.random.default_rng(1).normal(size=(*subdomain.own_h().shape, 2)) @ [1, 1j]
    total = 0
    for name in core.gyrokinetic.term_names():
        with_h(subdomain, h).apply_term(name)
        total += subdomain.own_h()
    np.testing.assert_allclose(
        fused_rate(subdomain, h), total, rtol=0, atol=1e-12 * abs(total).max()
    )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_terms_frequencies_bound_the_eigenvalues_and_not_by_far(start, scheme):
    simulation = start("nonlinear_short", TINY | scheme)
    (subdomain,), (limit,) = simulation.subdomains, limits(simulation.grids)
    shape = subdomain.own_h().shape
    basis = np.eye(np.prod(shape), dtype=complex)
    matrix = [fused_rate(subdomain, unit.reshape(shape)).ravel() for unit in basis]
    fastest = abs(np.linalg.eigvals(matrix)).max()
    assert 0.3 < limit.safe * fastest / OSCILLATION_BOUND < 1

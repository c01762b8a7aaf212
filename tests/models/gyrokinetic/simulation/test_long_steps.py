"""What makes a nonlinear step cheap must not change it: single precision, the substeps of the
linear terms, and weak collisions that are put off. Each is held against the plain scheme."""

import numpy as np
import pytest
from pytest import approx

from alfven.errors import InputError

pytestmark = pytest.mark.usefixtures("no_figures")

OWN = {"numerics.z_scheme": "conservative", "numerics.z_boundary": "mixed", "time.step": None}
OWN |= {"initial.random_phases": True, "collisions.operator": "sugama"}
OWN |= {"grid.nkx": 19, "grid.nz": 8, "grid.nv": 18, "grid.nmu": 5, "grid.v_max": 3.5}
LIGHT = {"species[0].mass": 3e-4, "initial.factor": 0.3}
ROTATING = {"geometry.kind": "miller", "plasma.rotation_frequency": 0.5}
ROTATING |= {"plasma.rotation_gradient": 2.0, "plasma.shearing_rate": 8.0}


def after(simulation, steps):
    simulation.advance(steps, np.inf)
    return simulation.subdomains[0].all_fields()


def distance(fields, expected):
    """Relative to each field's size. The largest of the fields counts."""
    present = abs(expected).max(axis=(0, 1, 2)) > 0
    error, size = (
        np.sqrt((abs(x) ** 2).sum(axis=(0, 1, 2))) for x in (fields - expected, expected)
    )
    return (error[present] / size[present]).max()


@pytest.mark.parametrize(
    ("name", "physics"),
    [
        ("nonlinear_adiabatic", {"collisions.operator": "lenard-bernstein"}),
        ("nonlinear_short", LIGHT | {"plasma.beta": 0.0}),
        ("nonlinear_short", LIGHT | {"plasma.beta": 0.02, "plasma.b_parallel": True}),
        ("nonlinear_impurity", ROTATING),
    ],
)
def test_single_precision_is_the_default_and_follows_double(start, name, physics):
    single, double = (
        start(name, OWN | physics | {"numerics.precision": p}) for p in (None, "double")
    )
    assert 1e-9 < distance(after(single, 12), after(double, 12)) < 1e-4
    for flux in ("heat_flux_ion", "free_energy", "drive"):
        assert single.scalars()[flux] == approx(double.scalars()[flux], rel=1e-4)


def test_the_transfer_in_single_precision_is_that_of_double(start):
    keys = OWN | {"output.transfer": {"scales": False, "steps": 2}}
    means = []
    for precision in ("single", "double"):
        simulation = start("nonlinear_short", keys | {"numerics.precision": precision})
        simulation.advance(4, np.inf)
        (mean,) = (one.block for one in simulation.snapshot().chunks if one.name == "transfer_es")
        means.append(mean)
    np.testing.assert_allclose(*means, atol=1e-4 * abs(means[1]).max())


@pytest.mark.parametrize("beta", [0.0, 0.002])
def test_substeps_for_light_electrons_tend_to_the_plain_scheme_at_second_order(start, beta):
    factor = 0.3 / (1 + 5000 * beta)
    keys = OWN | LIGHT | {"initial.factor": factor, "plasma.beta": beta, "grid.nkx": 9}
    keys |= {f"species[{i}].collision_frequency": 0.0 for i in (0, 1)}
    substep = start("nonlinear_short", keys).substep

    def h_with(substeps, more):
        simulation = start("nonlinear_short", keys | more)
        simulation.advance(96 // substeps, np.inf)
        assert simulation.time == approx(96 * substep)
        return simulation.subdomains[0].own_h()

    plain = h_with(1, {"time.step": substep})
    linear = 1e6 * h_with(1, {"time.step": substep, "initial.factor": 1e-6 * factor})
    long, short = (
        np.linalg.norm(h_with(n, {"time.max_step": n * substep}) - plain) for n in (4, 2)
    )
    assert long < 0.03 * np.linalg.norm(linear - plain)
    assert short < long / 3


def test_weak_collisions_that_are_put_off_do_as_much(start):
    keys = OWN | {"initial.factor": 0.1, "species[0].collision_frequency": 0.005}
    lagging = start("nonlinear_adiabatic", keys)
    step = lagging.stepping.step
    assert lagging.stepping.collisions(lagging.case) == 1 / 8
    prompt, without = (
        start("nonlinear_adiabatic", keys | {"time.step": step} | more)
        for more in ({}, {"species[0].collision_frequency": 0.0})
    )
    for simulation in (lagging, prompt, without):
        simulation.advance(160, np.inf)
    obtained, expected, ideal = (one.scalars()["free_energy"] for one in (lagging, prompt, without))
    assert obtained - ideal == approx(expected - ideal, rel=0.1)


def test_threads_and_restarts_change_no_bit_of_them(run_example, load, tmp_path):
    case = load("nonlinear_short", OWN | LIGHT | {"grid.nkx": 5})
    expected = run_example(case, steps=14, threads=1)
    for steps, threads in ((5, 3), (14, 2)):
        obtained = run_example(
            case, steps=steps, threads=threads, output=tmp_path / "broken", restart=True
        )
    assert (obtained.fields["phi_k"] == expected.fields["phi_k"]).all()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"mode": "linear"}, "a linear run"),
        ({"numerics.z_scheme": "upwind"}, 'the scheme "upwind"'),
        ({"parallel.ranks": {"v": 2}}, "ranks that split v"),
        ({"initial.factor": 1e-12}, "amplitudes below"),
    ],
)
def test_what_needs_doubles_gets_them_and_refuses_floats(load, keys, cause):
    assert not load("cyclone-turbulence", keys).single_precision
    with pytest.raises(InputError, match=f"cannot go with {cause}"):
        load("cyclone-turbulence", keys | {"numerics.precision": "single"})

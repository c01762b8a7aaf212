import json

import numpy as np
import pytest

from alfven.driver.cost import estimate
from alfven.models.gyrokinetic import MODEL

pytestmark = pytest.mark.usefixtures("no_figures")

CASE = MODEL.folder / "verification" / "nonlinear_impurity.toml"
# Electromagnetic and collisional. No count divides by 3, and v does not fill its vectors.
AWKWARD = {"grid.nky": 4, "grid.nz": 14, "grid.nv": 22, "grid.nmu": 7}
AXES = ("xy", "z", "v", "mu", "species")
OTHER_SCHEMES = {
    "grid.perpendicular": "speed",
    "numerics.z_scheme": "upwind",
    "numerics.z_filter": True,
}


@pytest.fixture
def agree(python):
    def check(ranks, variants, case=CASE, timeout=120):
        steps = {"linear.solver": "time-stepping"}
        overrides = json.dumps([AWKWARD | steps | variant for variant in variants])
        arguments = "-m", "mpi4py", "-m", "compare_layouts", case, overrides
        threads = {"OMP_NUM_THREADS": "2" if ranks == 2 else "1", "OMP_WAIT_POLICY": "passive"}
        done = python(*arguments, ranks=ranks, timeout=timeout, env=threads)
        assert done.returncode == 0, done.stderr

    return check


@pytest.mark.parametrize("ranks", [pytest.param(2, marks=pytest.mark.slow), 3])
def test_each_layer_split_alone_agrees_with_one_rank(agree, ranks):
    default = {"numerics.z_scheme": "conservative", "plasma.b_parallel": True}
    physics = [default, OTHER_SCHEMES, default | {"mode": "linear"}, {"parallel.overlap": False}]
    agree(ranks, [{"parallel.ranks": {axis: ranks}} | more for axis in AXES for more in physics])


@pytest.mark.slow
def test_each_pair_of_layers_agrees_with_one_rank(agree):
    pairs = [{first: 2, second: 2} for i, first in enumerate(AXES) for second in AXES[:i]]
    on_torus = {"parallel.ranks": {"xy": 2, "z": 2}, "parallel.torus": [4, 1, 1]}
    agree(4, [*({"parallel.ranks": pair} for pair in pairs), on_torus, {}])


def test_the_zonal_average_and_the_adaptive_step_agree_with_one_rank(agree, tmp_path):
    text = (MODEL.folder / "verification" / "nonlinear_adiabatic.toml").read_text()
    case = tmp_path / "adaptive.toml"
    case.write_text(text.replace("\nstep =", "\nmax_step ="))
    loud = {"species[0].amplitude": 20.0, "species[0].collision_frequency": 0.0}
    rotating = {"numerics.z_scheme": "conservative", "plasma.rotation_frequency": 0.8}
    variants = [{"parallel.ranks": {axis: 3}} | loud for axis in AXES[:-1]]
    agree(3, [*variants, variants[1] | rotating], case)


def test_single_precision_substeps_and_few_planes_agree_with_one_rank(agree):
    """With few planes, ranks that split ky transpose lines instead of swapping planes."""
    own = {"numerics.z_scheme": "conservative", "numerics.precision": "single", "time.step": None}
    own |= {"collisions.operator": "sugama", "plasma.shearing_rate": 8.0}
    few = {"grid.nz": 4, "grid.nmu": 4, "parallel.ranks": {"xy": 3}, "plasma.beta": 0.0}
    variants = [own | {"parallel.ranks": {axis: 3}} for axis in AXES if axis != "v"]
    agree(3, [*variants, own | few, few | {"plasma.shearing_rate": 30.0}])


def test_flow_shear_the_transfer_and_realistic_collisions_agree_with_one_rank(agree):
    sheared = {"plasma.shearing_rate": 8.0, "plasma.b_parallel": True}
    both = sheared | {"collisions.operator": "sugama", "numerics.z_scheme": "conservative"}
    variants = [sheared | {"parallel.ranks": {"mu": 3}}]
    variants += [both | {"parallel.ranks": {axis: 3}} for axis in AXES]
    variants += [both | {"mode": "linear", "parallel.ranks": {axis: 3}} for axis in AXES[:3]]
    transfer = {"plasma.shearing_rate": 30.0, "initial.random_phases": True}
    transfer["output.transfer"] = {"boundaries": [0.35], "triads": [[1, 0], [-2, 3]], "steps": 4}
    variants += [sheared | transfer | {"parallel.ranks": {axis: 3}} for axis in AXES]
    agree(3, variants)


@pytest.mark.slow
def test_rotation_agrees_with_one_rank(agree):
    rotating = {"numerics.z_scheme": "conservative", "plasma.b_parallel": True}
    rotating |= {"plasma.rotation_frequency": 0.5, "plasma.rotation_gradient": 3.0}
    agree(3, [rotating | {"parallel.ranks": {axis: 3}} for axis in AXES])


@pytest.mark.slow
def test_collisions_agree_with_one_rank_when_several_layers_split_them(agree):
    """The last has more ranks than points, so some have no collisions to do."""
    sugama = {"collisions.operator": "sugama", "plasma.b_parallel": True}
    layouts = {"v": 2, "mu": 3}, {"v": 3, "species": 2}, {"xy": 2, "mu": 3}, {"z": 3, "v": 2}
    few = {"mode": "linear", "grid.nz": 4, "parallel.ranks": {"v": 2, "species": 3}}
    agree(6, [*(sugama | {"parallel.ranks": layout} for layout in layouts), sugama | few])


@pytest.mark.slow
def test_all_five_layers_at_once_agree_with_one_rank(agree):
    layout = {"parallel.ranks": dict.fromkeys(AXES, 2)}
    agree(32, [layout, layout | OTHER_SCHEMES | {"parallel.torus": [4, 4, 2]}], timeout=900)


@pytest.mark.parametrize(
    ("name", "ranks", "split"),
    [
        ("nonlinear_short", 2, {"species": 2}),  # only the field sums travel
        ("cyclone-itg", 2, {"xy": 2}),  # nothing travels between the ky of a linear run
    ],
)
def test_the_automatic_layout_has_the_least_traffic(load, name, ranks, split):
    layout = estimate(load(name, {"linear.solver": "time-stepping"}), ranks).layout
    assert {axis: count for axis, count in layout.items() if count > 1} == split


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["linear", "nonlinear"])
def test_a_run_restarts_on_another_layout(cli, run_example, tmp_path, mode):
    unbroken = run_example(CASE, {"mode": mode}, steps=12)
    common = "run", CASE, "--set", f"mode={mode}", "-o", "broken", "--restart", "--steps"
    for steps, ranks, axis in ((4, 2, "xy"), (8, 3, "v"), (12, 2, "z")):
        done = cli(*common, steps, "--set", f"parallel.ranks={{{axis}={ranks}}}", ranks=ranks)
        assert done.returncode == 0, done.stderr
    restarted = type(unbroken)(tmp_path / "broken").fields["phi_k"]
    expected = unbroken.fields["phi_k"]
    np.testing.assert_allclose(restarted, expected, rtol=0, atol=1e-11 * float(abs(expected).max()))

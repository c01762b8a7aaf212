"""An eigenvalue run keeps the promises of every run, and is the default where it can be."""

import json

import numpy as np
import pytest

import alfven
from alfven.errors import InputError
from alfven.models.gyrokinetic import MODEL

pytestmark = pytest.mark.usefixtures("no_figures")

FOUR = {"grid": {"ky": [0.2, 0.3], "ballooning_angle": [0.0, 0.3]}, "linear.tolerance": 0.05}


def test_threads_restarts_and_the_stored_case_change_no_bit(run_example, tmp_path):
    whole = run_example("cyclone-itg", FOUR, threads=1)
    options = {"output": tmp_path / "broken", "restart": True, "threads": 2}
    half = run_example(whole.directory / "case.toml", steps=2, **options)
    assert half["mode"] == ["ITG", "ITG", "unsolved", "unsolved"]
    assert any("2 of 4 modes are not solved" in text for text in half.warnings)
    run = run_example(whole.directory / "case.toml", **options)
    assert (run.results, run.warnings) == (whole.results, [])
    np.testing.assert_array_equal(run.fields["phi_k"], whole.fields["phi_k"])
    for key, value in (("linear.tolerance", 0.01), ("linear.solver", "time-stepping")):
        with pytest.raises(InputError, match="a restart cannot change it"):
            run_example(whole.directory / "case.toml", {key: value}, **options)


def test_ranks_share_the_modes(cli, run_example, tmp_path):
    alone = run_example("cyclone-itg", FOUR, threads=1)
    done = cli("run", alone.directory / "case.toml", "-o", "split", ranks=3)
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "split/summary.json").read_text())["results"] == alone.results


@pytest.mark.parametrize(
    "overrides",
    [
        {"linear.solver": "time-stepping"},
        {"plasma.shearing_rate": 0.1},
        {"initial.shape": "zonal", "grid.nkx": 3},
        {"numerics.z_scheme": "centred"},
        {"time.step": 0.01},
        {"grid.nv": 128, "grid.nmu": 32, "species[0].collision_frequency": 0.1},
    ],
)
def test_a_case_that_needs_time_steps_gets_them(overrides):
    assert alfven.load("cyclone-itg").finds_eigenvalues
    assert not alfven.load("cyclone-itg", overrides).finds_eigenvalues


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"linear.solver": "eigenvalue"}, "linear.solver: cannot go with plasma.shearing_rate"),
        ({"linear.modes": 2}, "linear.modes: time stepping finds only the fastest mode"),
    ],
)
def test_flow_shear_has_no_eigenvalues(overrides, said):
    with pytest.raises(InputError, match=said):
        alfven.load("cyclone-itg", overrides | {"plasma.shearing_rate": 0.1})


def test_a_stop_does_not_wait_for_a_mode(load, run_example):
    run = run_example(load("four_species"), walltime=1)
    assert (run.status, set(run["mode"])) == ("stopped", {"unsolved"})


def test_figures_show_every_field_and_are_not_flattened_by_one_error(run_example):
    case = alfven.load("kinetic-ballooning", {"grid.nky": 2, "linear.tolerance": 0.1})
    run = run_example(case)
    run.results["growth_rate_error"][1] = 100 * max(run["growth_rate"])
    axes = {plot.name: plot.figure.axes[0] for plot in MODEL.figures(case, run)}
    assert 1 < axes["spectrum"].get_ylim()[1] / max(run["growth_rate"]) < 2
    assert len(axes["eigenfunctions"].lines) == 3 + 2  # phi's modulus and parts; A and dB

"""Real divertors beside UEDGE's, and a density scan through detachment."""

import json

import numpy as np
import pytest
from pytest import approx

import alfven

pytestmark = pytest.mark.usefixtures("no_figures")

SIDES, UPSTREAM = ("inner", "outer"), ("n_up", "Te_up", "Ti_up", "power_in")


@pytest.fixture
def machines(shared):
    return shared / "reference" / "edge" / "machines"


def test_a_real_divertor_agrees_with_uedge(machines, run_example):
    due = json.loads((machines / "uedge_d3d.json").read_text())
    run = run_example(machines / "uedge_d3d.toml")
    upstream = [*(due[f"mid_{x}"][4] for x in ("ne", "Te", "Ti")), due["power_in"]]
    assert [run[name] for name in UPSTREAM] == approx(upstream, rel=0.05)
    assert run["flux_target"] == approx(due["flux_inner"] + due["flux_outer"], rel=0.1)
    for name in (f"{side}_{x}" for side in SIDES for x in ("Te", "ne")):
        assert max(run[name]) == approx(max(due[name]), rel=0.2)


def test_tilted_plates_agree_with_uedge(machines, run_example):
    """UEDGE 8.1.2 on 64 x 32 cells, with plates on DIII-D's floor at 42 degrees to the legs.

    The density is that of the hottest cell. Its peak lies in the cold corner with the last flux
    surface, and there UEDGE's doubles or trebles with each refinement.
    """
    floor = [[0.85, -1.3659], [2.5, -1.3659], [2.5, 1.4], [0.85, 1.4]]
    keys = {"single_null.leg_length": None, "single_null.vessel": floor, "grid.nx": 64}
    run = run_example(machines / "uedge_d3d.toml", keys)
    upstream = [run[name] for name in ("n_up", "Te_up", "power_in")]
    assert upstream == approx([1.587e19, 54.41, 1.429e6], rel=0.05)
    assert run["Ti_up"] == approx(86.88, rel=0.07)  # ours lies 5% above it
    assert run["flux_target"] == approx(7.73e22, rel=0.1)
    hottest = [[run[f"{s}_{x}"][np.argmax(run[f"{s}_Te"])] for x in ("Te", "ne")] for s in SIDES]
    assert np.ravel(hottest) == approx([33.2, 1.39e19, 39.3, 9.84e18], rel=0.2)
    assert [max(run[f"{s}_load_plasma"]) for s in SIDES] == approx([6.83e5, 1.656e6], rel=0.2)


def test_a_density_scan_rolls_over_with_each_point_from_the_last(shared, tmp_path):
    case, densities = shared / "faults" / "tokamak" / "no_rollover.toml", [3e19, 6e19, 1e20, 2e20]
    vary, coarse = {"species[0].core_density": densities}, {"grid.nx": 48, "grid.ny": 8}
    scan = alfven.scan.run(case, vary, tmp_path / "scan", overrides=coarse, threads=1, quiet=True)
    assert scan.status == "finished"
    assert 0 < np.argmax(scan["flux_target"]) < 3
    assert scan["peak_heat_load"][-1] < scan["peak_heat_load"][0] / 3
    assert scan["Te_target"][-1] < 1
    guesses = [alfven.open(scan.directory / d).summary.get("guess") for d in scan["directory"]]
    assert guesses == [None, "0000", "0001", "0002"]

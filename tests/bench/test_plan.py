import json
import math

import pytest
from pytest import approx

import alfven
from alfven.bench import plan_run
from alfven.bench.machine import load_machine
from alfven.errors import InputError
from alfven.models.registry import all_models

LAYOUT = {"xy": 8, "z": 3, "v": 2, "mu": 2, "species": 2}
ON_K = {"machine": "k-computer", "overrides": {"parallel.ranks": LAYOUT}}
SMALL = "cores = 4\nmemory = 8e9\ncore_flops = 1e10\ncore_bandwidth = 5e9\n"


@pytest.fixture
def machine_file(tmp_path):
    def write(text):
        (path := tmp_path / "machine.toml").write_text(text, newline="")
        return path

    return write


@pytest.mark.parametrize("model", list(all_models()), ids=lambda model: model.name)
def test_every_model_has_a_plan_that_is_called_a_prediction(model, tmp_path):
    study = plan_run(model.timing_case[0], torus="2x1x2", machine="k-computer")
    assert "prediction" in study.parts[0]
    assert study["core_hours"] == approx(32 * study["steps"] * study["seconds_per_step"] / 3600)
    assert 0 < study["seconds_per_step_with_overlap"] <= study["seconds_per_step_without_overlap"]
    assert {path.name for path in study.save(tmp_path)} == {
        "plan.json",
        "plan.png",
        "ranks-2x1x2.txt",
    }
    assert json.loads((tmp_path / "plan.json").read_text())["prediction"] is True


def test_the_segmented_mapping_puts_each_transpose_in_a_box_and_shortens_the_routes():
    """The layout of the paper's figure 2, with two species."""
    study = plan_run("multiscale-turbulence", torus="6x2x16", **ON_K)
    nodes = [
        tuple(map(int, line.strip("()").split(",")))
        for line in study.files["ranks-6x2x16.txt"].split()
    ]
    assert len(set(nodes)) == len(nodes) == 192
    for first in range(0, 192, 8):
        assert [len(set(along)) for along in zip(*nodes[first : first + 8], strict=True)] == [2] * 3
    segmented, default = (study["mapping"][order] for order in ("segmented", "default"))
    # In a cube of 2 x 2 x 2, three nodes are one hop away, three are two, and one is three.
    assert segmented["messages"]["transpose"]["mean_hops"] == approx(12 / 7, rel=0.01)
    assert segmented["messages"]["transpose"]["most_hops"] == 3
    assert segmented["busiest_link_bytes"] < default["busiest_link_bytes"]
    assert segmented["seconds_per_step"] < default["seconds_per_step"]


def test_a_halo_on_a_slow_link_takes_its_bytes_over_the_bandwidth(machine_file):
    keys = {"parallel.ranks": {"z": 4}, "grid.nv": 32, "grid.nmu": 8, "grid.nkx": 11, "grid.nky": 5}
    slow = machine_file(SMALL + "latency = 0.0\nlink_bandwidth = 1e6\n")
    study = plan_run("cyclone-turbulence", 4, overrides=keys, machine=slow)
    sent = 4 * 2 * 2 * (7 * 6 * 11 * 32 * 8)  # stages, sides, levels; floats, without u = 0
    assert study["messages"]["z halo"]["busiest_rank"]["bytes"] == sent
    assert study["messages"]["z halo"]["seconds"] == approx(sent / 1e6, rel=1e-3)
    hidden = study["seconds_per_step_without_overlap"] - study["seconds_per_step_with_overlap"]
    assert hidden == approx(study["phases"]["bracket"] + study["phases"]["linear_terms"])


def test_a_calibrated_plan_gives_back_its_measurement_and_scales_from_it():
    same = plan_run("multiscale-turbulence", 192, calibrate="192=40.5", **ON_K)
    assert (same["seconds_per_step"], same["efficiency"]) == (approx(40.5), approx(1))
    more = plan_run("multiscale-turbulence", 192, calibrate="48=160", **ON_K)
    assert more["calibration"]["layout"] == LAYOUT | {"xy": 2}
    assert more["efficiency"] == approx(160 / 4 / more["seconds_per_step"])
    assert any("Add nodes" in warning for warning in more.warnings)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"nodes": 5}, "cannot fill 5 nodes"),
        ({"nodes": 5, "torus": "2x2"}, "--torus: has 4 nodes"),
        ({"nodes": 192, "calibrate": "48"}, "--calibrate: must be"),
        ({"nodes": 192, "calibrate": "48=nan"}, "--calibrate: must be"),
        ({"nodes": 192, "calibrate": "48=1e-9"}, "messages alone"),
        ({"nodes": 192, "calibrate": "7=1"}, "cannot be scaled"),
        ({"nodes": 10**9, "overrides": None}, "the limit is 1,048,576"),
        ({"machine": "k-computr"}, 'Did you mean "k-computer"'),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        plan_run("multiscale-turbulence", **ON_K | options)


def test_a_machine_file_is_read_like_a_case(machine_file):
    messy = "\ufeff" + SMALL.replace("\n", "\r\n").replace("1e10", "1.0D10")
    assert load_machine(machine_file(messy)) == load_machine(machine_file(SMALL))
    with pytest.raises(InputError, match=r'machine.toml: link: unknown key. Did you mean "links"'):
        load_machine(machine_file(SMALL + "link = 2"))
    study = plan_run("double-harris", 2, machine=machine_file(SMALL))
    assert any("network is not known" in warning for warning in study.warnings)


@pytest.mark.usefixtures("known_machine", "no_figures")
def test_check_and_plan_give_the_same_time(cli):
    options = "screw-pinch-itg", "--ranks=2", "--threads=1"
    planned, checked = cli("plan", *options), cli("check", *options)
    (seconds,) = (
        line.split(maxsplit=2)[2] for line in planned.stdout.splitlines() if "all steps" in line
    )
    assert f"about {seconds} on 2 cores (a prediction)" in checked.stderr


@pytest.mark.slow
@pytest.mark.parametrize("model", list(all_models()), ids=lambda model: model.name)
def test_the_predicted_memory_is_within_15_percent_of_a_run(model, cli, tmp_path):
    name, keys = model.timing_case
    keys = {**keys, **model.enlarged(alfven.load(name, keys), 2)}
    steps = [] if model.name in ("edge", "equilibrium") else ["--steps=3"]
    settings = (f"--set={key}={json.dumps(value)}" for key, value in keys.items())
    done = cli("run", name, "-o", "run", "--threads=2", *steps, *settings, timeout=600)
    assert done.returncode == 0, done.stderr
    planned = plan_run(name, overrides=keys, threads=2)["memory_per_rank_bytes"]
    assert math.isclose(
        planned, alfven.open(tmp_path / "run").summary["peak_memory_bytes"], rel_tol=0.15
    )

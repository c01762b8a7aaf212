"""A project that an earlier version stored opens whole, plots and goes on, from another folder.

Its cases name their input files by absolute paths that do not exist. Never write it again.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from agreement import assert_same_to_rounding
from folders import contents, put, refused_untouched

import alfven
from alfven.bench import history
from alfven.case.inputs import files_read
from alfven.output.history import parse_columns

PROJECT = Path(__file__).with_name("projects") / "1"
MODELS = sorted(path.parent.name for path in PROJECT.glob("runs/*/summary.json"))
pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(PROJECT, tmp_path / "copy")


@pytest.mark.parametrize("model", MODELS)
def test_each_run_opens_and_goes_on_as_if_it_had_never_stopped(project, run_example, model):
    out = project / "runs" / model
    first, before = alfven.open(out), contents(project)
    assert first.results == json.loads((out / "summary.json").read_text())["results"]
    assert all(first.snapshot(step) for step in first.snapshot_steps)
    case = alfven.load(out / "case.toml", {"last_step": 2 * first.summary["steps"]})
    assert all(path.is_relative_to(project) for path in files_read(case))
    assert contents(project) == before

    run = run_example(case, output=out, restart=True)
    assert "changes" not in run.summary
    # Nothing tells whether a G-EQDSK file of that version has been edited, so a copy is kept.
    kept = [path.name for path in out.glob("earlier/**/*") if path.is_file()]
    assert kept == ["equilibrium.geqdsk"] * (model == "equilibrium")
    if model == "edge":  # it goes on towards the steady state of today's interpolation
        for name, values in run_example(project / "edge.toml").fields.items():
            np.testing.assert_allclose(
                run.fields[name], values, atol=1e-5 * abs(values).max().item()
            )
        return
    # The case now names the defaults of the version that began the run.
    assert_same_to_rounding(run, whole := run_example(out / "case.toml"))
    np.testing.assert_array_equal(run.columns["step"], whole.columns["step"])
    if model == "gyrokinetic":
        for name, values in parse_columns((project / f"{model}-unbroken.csv").read_text()).items():
            np.testing.assert_allclose(run.columns[name], values, rtol=1e-9, err_msg=name)


def test_a_history_gains_the_columns_that_are_newer_than_its_run(project, run_example):
    options = {"output": project / "runs/pic", "restart": True}
    before = alfven.open(options["output"]).columns
    for steps in (4, 5):
        run = run_example(project / "pic.toml", steps=steps, **options)
        assert not any("history.csv" in text for text in run.warnings)
    assert list(np.isnan(run.columns["momentum_x"])) == [True] * 4 + [False] * 2
    for name, values in before.items():
        np.testing.assert_array_equal(run.columns[name][:4], values)


def test_the_users_own_case_keeps_the_defaults_that_its_run_began_with(project, run_example):
    options = {"output": project / "runs/gyrokinetic", "restart": True}
    for steps in (8, 12):
        run = run_example(project / "gyrokinetic.toml", steps=steps, **options)
        assert any("keeps the defaults" in text for text in run.warnings)
    unbroken = parse_columns((project / "gyrokinetic-unbroken.csv").read_text())
    np.testing.assert_allclose(run.columns["phi2"], unbroken["phi2"], rtol=1e-9)
    with refused_untouched(project, r"numerics\.z_scheme: .* a restart cannot change it"):
        run_example(project / "gyrokinetic.toml", {"numerics.z_scheme": "upwind"}, **options)


@pytest.mark.parametrize(
    "name",
    [
        "gyrokinetic",
        *(pytest.param(name, marks=pytest.mark.slow) for name in MODELS if name != "gyrokinetic"),
        pytest.param("scan/points/0001", marks=pytest.mark.slow),
    ],
)
def test_each_run_plots(project, name):
    out = project / "runs" / name
    page = alfven.plot(out).read_text()
    assert page.count("<img") == len(list(out.glob("plots/*.png"))) > 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda rows: [row.replace(",", ";") for row in rows],
        lambda rows: rows[:-1],
        lambda rows: [rows[0], *rows[2:]],
        lambda rows: [*rows[:3], *rows[4:]],
        lambda rows: [row.rpartition(",")[0] for row in rows],
        lambda rows: [
            rows[0],
            *(",".join(f"{float(x):.9g}" for x in r.split(",")) for r in rows[1:]),
        ],
        lambda _: [],
    ],
    ids=[
        "semicolons",
        "cut short",
        "no first row",
        "a gap",
        "a column less",
        "fewer digits",
        "empty",
    ],
)
def test_a_history_that_is_not_whole_is_refused(project, run_example, damage):
    file = project / "runs/pic/history.csv"
    put(file, "".join(row + "\n" for row in damage(file.read_text().splitlines())))
    with refused_untouched(project, r"history\.csv: is not as the run wrote it"):
        run_example(project / "pic.toml", output=file.parent, restart=True)


def test_a_parameter_changed_in_the_stored_case_is_recorded(project, run_example):
    file = project / "runs/edge/case.toml"
    first, text = alfven.open(file.parent), file.read_text()
    put(file, text.replace("recycling = 0.95", "recycling = 0.9"))
    (change,) = run_example(file, output=file.parent, restart=True, steps=7).summary["changes"]
    assert change["keys"] == {"species[0].recycling": {"from": 0.95, "to": 0.9}}
    kept = file.parent / change["earlier"]
    assert ((kept / "case.toml").read_text(), alfven.open(kept).results) == (text, first.results)


def test_force_replaces_a_stored_run(project, run_example):
    out = project / "runs/equilibrium"
    run_example(project / "pic.toml", output=out, force=True, steps=1)
    assert sorted(path.name for path in out.glob("data/*_*")) == ["snapshot_0.h5", "snapshot_1.h5"]
    assert not (out / "data/equilibrium.geqdsk").exists()


def test_the_scan_keeps_its_points_and_continues_them(project, run_example):
    case, out = project / "pic.toml", project / "runs/scan"
    scan = {"vary": {"time.step": [0.3, 0.4]}, "output": out, "restart": True, "quiet": True}
    scan["overrides"] = {"output.snapshot_steps": 100}
    table, runs = (out / "scan.csv").read_text(), contents(out / "points/0001")
    alfven.scan.run(case, steps=2, **scan)
    assert ((out / "scan.csv").read_text(), contents(out / "points/0001")) == (table, runs)

    longer = alfven.scan.run(case, steps=4, **scan)
    assert (longer.status, longer["directory"]) == ("finished", ["points/0000", "points/0001"])
    run = alfven.open(out / "points/0001")
    assert alfven.checkpoint.steps(run.directory / "checkpoints") == [2, 4]
    assert_same_to_rounding(run, run_example(run.directory / "case.toml"))


def test_the_benchmark_history_is_read_and_added_to(project, monkeypatch):
    from alfven.bench.study import Study

    monkeypatch.setenv("ALFVEN_HISTORY", str(project / "history.sqlite"))
    stored = history.measurements()
    assert stored
    history.record(Study("replay", {}, [], None), [history.Metric("step", 2.0)])
    assert history.measurements()[:-1] == stored
    assert alfven.bench.compare_history().save(project / "runs/bench")[0].name == "history.json"


def test_a_restart_keeps_a_geqdsk_file_that_the_user_has_replaced(run_example, tmp_path):
    case, out = Path(__file__).with_name("projects") / "1/equilibrium.toml", tmp_path / "out"
    for _ in range(2):
        run_example(case, output=out, restart=True)
    assert not (out / "earlier").exists()
    (out / "data/equilibrium.geqdsk").write_text("mine")
    run_example(case, output=out, restart=True)
    run_example(case, output=out, force=True, steps=1)
    assert (out / "earlier/1/equilibrium.geqdsk").read_text() == "mine"

import json
import shutil

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.case.schema import Output
from alfven.driver.stopping import parse_walltime
from alfven.errors import InputError, RunError
from alfven.parallel import machine

pytestmark = pytest.mark.usefixtures("toy")


def test_history_and_fields_hold_the_exact_solution(run_example):
    run = run_example("waves")
    history = run.history
    assert history["mean"].sel(wave="a").values == approx(3 * np.cos(2 * history["time"].values))
    assert run["mean"] == approx([3 * np.cos(2), 3 * np.exp(-1)])
    assert run.fields["f"].sel(z=9.0, y=0.5, x=1.0).item() == approx(4 * np.exp(2j))
    assert run.snapshot(0)["real"].dims == ("z", "y", "x")


def test_rounding_of_the_time_adds_no_step_to_an_output(run_example):
    run = run_example("waves")
    assert list(run.history["step"]) == list(range(0, 101, 10))
    assert run.snapshot_steps == [0, 50, 100]


def test_the_default_cadence_gives_500_rows_and_20_snapshots(run_example):
    run = run_example("waves", {"output": {}, "dt": 1e-3})
    assert (run.history.sizes["time"], len(run.snapshot_steps)) == (501, 21)


def test_a_models_snapshot_periods_add_to_the_default_cadence(run_example, monkeypatch):
    monkeypatch.setattr(Output, "snapshot_periods", (7, 9))
    run = run_example("waves", {"output": {}}, steps=22)
    assert run.snapshot_steps == [0, 5, 7, 9, 10, 14, 15, 18, 20, 21, 22]


@pytest.mark.parametrize(("steps", "rows"), [(0, [0]), (1, [0, 1]), (17, [0, 7, 14, 17])])
def test_the_first_and_last_step_always_have_output(run_example, steps, rows):
    run = run_example("waves", {"output": {"history_steps": 7, "snapshot_steps": 7}}, steps=steps)
    assert list(run.history["step"]) == run.snapshot_steps == rows
    assert (run.status, run.summary["steps"]) == ("finished", steps)


def test_the_summary_is_strict_json_and_times_all_steps_but_the_first(run_example):
    run = run_example("waves", threads=1)
    summary = json.loads((run.directory / "summary.json").read_text(), parse_constant=pytest.fail)
    assert summary["results"]["undefined"] is None
    assert [summary[key] for key in ("format", "model", "ranks", "threads")] == [1, "toy", 1, 1]
    assert summary["peak_memory_bytes"] > 1e7
    assert {"version", "commit", "compiler", "cpu"} <= set(summary["provenance"])
    timing = summary["timing"]
    assert (timing["timed_steps"], timing["unit"], timing["units"]) == (99, "point", 160)
    assert timing["ns_per_unit_step"] == approx(1e9 * timing["seconds_per_step"] / 160)


def test_the_resolved_case_reproduces_the_run(run_example):
    first = run_example("waves", {"dt": 0.003}, steps=33)
    assert run_example(first.directory / "case.toml").history.identical(first.history)


def test_a_run_is_not_overwritten_and_force_spares_the_users_files(run_example):
    folder = run_example("waves", {"title": "with plots"}).directory
    with pytest.raises(InputError, match=r"already holds a run.*--restart.*--force"):
        run_example("waves", output=folder)
    own = [folder / name for name in ("notes.txt", "plots/mine.png", "data/fit.h5")]
    for path in own:
        path.write_text("mine")
    run = run_example("waves", output=folder, force=True, steps=3)
    assert run.snapshot_steps == [0, 3]
    assert alfven.checkpoint.steps(folder / "checkpoints") == [3]
    assert all(path.read_text() == "mine" for path in own)
    assert not (folder / "plots" / "mean.png").exists()


def test_the_default_directory_is_named_after_the_case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = alfven.run(alfven.load("waves"), steps=1, quiet=True)
    again = alfven.run("runs/waves/case.toml", steps=2, restart=True, quiet=True)
    assert first.directory == again.directory == tmp_path / "runs" / "waves"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overrides": {"grid.nx": 10**7}}, "waves: needs .* of memory"),
        ({"overrides": {"checkpoint.staging": __file__}}, "checkpoint.staging: cannot write"),
        ({"walltime": "soon"}, "--walltime"),
        ({"threads": 0}, "--threads"),
        ({"ranks": 6}, "waves: grid.nz: cannot be split"),
        ({"restart": True, "force": True}, "Give one of them"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        alfven.run("waves", tmp_path / "new" / "run", **options)
    assert not list(tmp_path.iterdir())


def test_a_failed_run_says_so_and_keeps_its_last_checkpoint(run_example, tmp_path):
    fault = {"fault": {"kind": "non-finite", "step": 45}, "checkpoint.steps": 20}
    with pytest.raises(RunError, match="non-finite in step 46"):
        run_example("waves", {**fault, "checkpoint.staging": tmp_path}, output=tmp_path / "run")
    run = alfven.open(tmp_path / "run")
    assert (run.status, run.summary["steps"]) == ("failed", 45)
    assert alfven.checkpoint.steps(run.directory / "checkpoints") == [20, 40]
    assert "non-finite in step 46" in alfven.plot(run.directory).read_text()


def test_a_failed_figure_loses_no_result(run_example):
    run = run_example("waves", {"fault.kind": "figure"})
    assert (run.status, len(run["mean"])) == ("finished", 2)
    assert "no ink" in run.warnings[0]
    assert "no ink" in (run.directory / "report.html").read_text()


@pytest.mark.usefixtures("no_figures")
def test_figures_that_a_run_left_out_are_drawn_later(run_example):
    run = run_example("waves", {"title": "With a figure"})
    assert "<img" not in (run.directory / "report.html").read_text()
    assert "<img" in alfven.plot(run.directory).read_text()


def test_a_models_warning_is_on_screen_and_in_the_summary(run_example, capsys):
    run = run_example("waves", {"dt": 0.5}, quiet=False, threads=1)
    assert run.warnings == ["the step is long"]
    assert capsys.readouterr().err == "warning: the step is long\n"


def test_more_threads_than_cores_get_a_warning(run_example):
    run = run_example("waves", steps=0, threads=len(machine.CORES) + 1)
    assert "more threads" in run.warnings[0]


def test_the_report_is_self_contained_escaped_and_can_be_drawn_again(run_example):
    folder = run_example("waves", {"title": "<script>", "waves[0].name": "<b>"}).directory
    page = (folder / "report.html").read_text()
    assert page.count("src=") == page.count('src="data:image/png;base64,') == 1
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script>", "<b>", "<f>"))
    shutil.rmtree(folder / "plots")
    assert alfven.plot(folder).read_text() == page
    assert (folder / "plots" / "mean.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("2.5s", 2.5), ("1h30m", 5400), ("10:00", 600), ("1-02:00:05", 93605)],
)
def test_wall_times_are_read_as_batch_systems_write_them(text, seconds):
    assert parse_walltime(text) == seconds

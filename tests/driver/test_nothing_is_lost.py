import fcntl
import json
import shutil
from pathlib import Path

import pytest
from agreement import assert_same_bits
from folders import put, refused_untouched

import alfven
from alfven.errors import InputError, RunError

pytestmark = pytest.mark.usefixtures("toy")

DIES = {"fault": {"kind": "non-finite", "step": 45}}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("overrides", [{}, {"dt": 0.02}])
def test_a_restart_spares_a_finished_run_that_has_no_checkpoint(run_example, out, overrides):
    run_example("waves", output=out, steps=20)
    shutil.rmtree(out / "checkpoints")
    with refused_untouched(out, "no checkpoint to continue from.*--force"):
        run_example("waves", overrides, output=out, restart=True)


def test_only_the_same_case_starts_afresh_where_it_died_before_a_checkpoint(run_example, out):
    with pytest.raises(RunError):
        run_example("waves", DIES, output=out, steps=60)
    with refused_untouched(out, r"changes dt from 0\.01 to 0\.02"):
        run_example("waves", DIES | {"dt": 0.02}, output=out, restart=True, steps=60)
    with refused_untouched(out, "changes last_step from 60 to 2"):
        run_example("waves", DIES, output=out, restart=True, steps=2)
    with pytest.raises(RunError):
        run_example("waves", DIES | {"checkpoint.steps": 40}, output=out, restart=True)
    assert alfven.checkpoint.steps(out / "checkpoints") == [40]
    shutil.rmtree(out / "checkpoints")
    with refused_untouched(out, "no checkpoint to continue from"):
        run_example("waves", DIES, output=out, restart=True)


def test_a_restart_starts_afresh_only_in_an_empty_directory(run_example, out):
    run_example("waves", output=out, steps=1)
    for path in out.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    notes = put(out / "notes.txt")
    with refused_untouched(out, r"is not empty \(notes\.txt\)"):
        run_example("waves", output=out, restart=True)
    notes.unlink()
    assert run_example("waves", output=out, restart=True, steps=2).snapshot_steps == [0, 2]


@pytest.mark.parametrize("options", [{}, {"force": True}, {"restart": True}])
@pytest.mark.parametrize(
    "name", ["case.toml", "history.csv", "summary.json", "report.html", "data/snapshot_0.h5"]
)
def test_a_users_file_is_not_overwritten_for_its_name(run_example, out, name, options):
    put(out / name, '{"format": 1}')
    with refused_untouched(out, f"{name}: is not on record"):
        run_example("waves", output=out, **options)


def test_the_users_files_outlive_a_run_a_restart_a_plot_and_force(run_example, out):
    names = "data/equilibrium.geqdsk", "checkpoints/step_5/weights", ".draft.partial"
    own = [put(out / name) for name in names]
    case = {"title": "With a figure", "checkpoint.steps": 2}
    run_example("waves", case, output=out, steps=2)
    own.append(put(out / "checkpoints/step_000000002/notes.txt"))
    copy = Path(shutil.copy(out / "plots/mean.png", out / "plots/before.png"))
    run_example("waves", case, output=out, restart=True, steps=7)
    run_example("waves", output=out, force=True, steps=1)
    assert [path.name for path in out.glob("plots/*")] == [copy.name]

    own.append(put(out / "plots/mean.png"))
    run = run_example("waves", case, output=out, restart=True, steps=3)
    assert "mean.png is not the run's" in run.warnings[-1]
    with pytest.raises(RunError, match="only in the report"):
        alfven.plot(out)
    assert [path.read_text() for path in own] == ["mine"] * len(own)


def test_a_case_file_that_is_the_input_keeps_its_notes(run_example, out):
    file = run_example("waves", output=out, steps=2).directory / "case.toml"
    put(file, text := "# my notes\n" + file.read_text().replace("last_step = 2", "last_step = 4"))
    with refused_untouched(out, "is an input"):
        run_example(file, {"dt": 0.02}, output=out, force=True)
    for options in ({"restart": True}, {"force": True}):
        assert run_example(file, output=out, **options).summary["steps"] == 4
        assert file.read_text() == text
    run_example(file, output=out, restart=True, steps=6)
    assert (out / "earlier/1/case.toml").read_text() == text


def test_a_second_run_is_kept_out_by_a_lock_on_a_regular_file(run_example, out):
    run_example("waves", output=out, steps=1)
    with (out / ".alfven-lock").open("r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with refused_untouched(out, "in use by another run"):
            run_example("waves", output=out, restart=True)
        assert alfven.open(out).snapshot_steps == [0, 1]


DAMAGES = {
    "semicolons": lambda path: put(path, path.read_text().replace(",", ";")),
    "cut short": lambda path: put(path, "".join(path.read_text().splitlines(True)[:3])),
    "deleted": Path.unlink,
    "a number changed": lambda path: put(path, path.read_text().replace("3.0", "4.0", 1)),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_restart_makes_the_history_whole_and_keeps_the_other_version(run_example, out, damage):
    file = run_example("waves", output=out, steps=55).directory / "history.csv"
    DAMAGES[damage](file)
    other = file.read_text() if damage in ("semicolons", "a number changed") else None
    if damage != "a number changed":
        with pytest.raises(InputError, match=r"history\.csv: .*--restart restores it"):
            alfven.plot(out)
    run = run_example("waves", output=out, restart=True)
    assert_same_bits(run, run_example("waves"))
    assert "has been restored" in run.warnings[0]
    assert [path.read_text() for path in out.glob("earlier/*/*")] == [other] * bool(other)


def test_a_restart_is_refused_if_the_copy_of_the_history_is_damaged_too(run_example, out):
    run_example("waves", output=out, steps=55)
    for path in out.rglob("history.csv"):
        DAMAGES["cut short"](path)
    with refused_untouched(out, r"history\.csv: is not as the run wrote it up to step 55"):
        run_example("waves", output=out, restart=True)


def test_a_history_that_is_deleted_during_the_run_ends_whole(run_example, out, monkeypatch):
    from toy_model import Toy

    whole = run_example("waves")
    monkeypatch.setattr(Toy, "_misbehave", lambda _: (out / "history.csv").unlink(missing_ok=True))
    assert_same_bits(run_example("waves", output=out), whole)


@pytest.mark.parametrize("kind", ["hdf5", "adios2"])
def test_a_changed_parameter_is_recorded_and_the_earlier_result_kept(run_example, out, kind):
    case = {"output.format": kind}
    first = run_example("waves", case, output=out, steps=33)
    fields, file = first.fields, out / "case.toml"
    put(file, file.read_text().replace("frequency = 2.0", "frequency = 5.0"))
    run_example(file, output=out, restart=True, steps=40)
    run = run_example(file, {"end": 2.0}, output=out, restart=True, steps=45)

    (change,) = run.summary["changes"]
    keys = {"waves[0].frequency": {"from": 2.0, "to": 5.0}}
    assert (change["step"], change["keys"]) == (33, keys)
    assert "waves[0].frequency" in (out / "report.html").read_text()
    kept = alfven.open(out / change["earlier"])
    assert kept.summary == first.summary
    assert kept.history.identical(first.history)
    assert kept.fields.identical(fields)
    assert alfven.load(kept.directory / "case.toml").waves[0].frequency == 2.0

    run_example("waves", output=out, force=True, steps=1)
    assert not (out / "earlier").exists()
    assert "changes" not in json.loads((out / "summary.json").read_text())


def test_verify_replaces_earlier_runs_only_by_force(tmp_path):
    from alfven.verify import verify_case

    rows = verify_case("toy", "final", tmp_path)
    with refused_untouched(tmp_path, "already holds a run.*--force"):
        verify_case("toy", "final", tmp_path)
    assert verify_case("toy", "final", tmp_path, force=True) == rows


def test_a_finished_run_is_not_cut_back_to_an_earlier_end(run_example, out):
    case = {"checkpoint.at_end": False, "checkpoint.steps": 4}
    time = run_example("waves", case, output=out, steps=6).summary["time"]
    with refused_untouched(out, "already reached step 6"):
        run_example("waves", case, output=out, restart=True, steps=4)
    end = {alfven.load("waves").end_key: time * 5 / 6}
    with refused_untouched(out, "already reached"):
        run_example("waves", case | end, output=out, restart=True)


def test_a_hidden_file_leaves_a_directory_empty(run_example, out):
    hidden = put(out / ".DS_Store")
    assert run_example("waves", output=out, restart=True, steps=1).status == "finished"
    assert hidden.exists()

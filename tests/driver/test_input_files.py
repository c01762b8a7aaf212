"""Runs that read files: they can be moved, and never remove or replace one."""

import shutil
from pathlib import Path

import pytest
from agreement import assert_same_bits
from folders import put, refused_untouched

import alfven
from alfven.errors import InputError

pytestmark = pytest.mark.usefixtures("no_figures")

STORED = Path(__file__).parents[1] / "contract/projects/1"
OTHER_FIELD = "x,value\n0,0.5\n2.7,0.5\n"


@pytest.fixture
def project(tmp_path):
    ignored = shutil.ignore_patterns("runs")
    return shutil.copytree(STORED, tmp_path / "home/study", ignore=ignored)


@pytest.fixture
def begun(project, run_example):
    return run_example(project / "pic.toml", output=project / "runs/r", steps=3).directory


@pytest.mark.parametrize("moved", ["the project", "the run alone", "both"])
@pytest.mark.parametrize("own_case", [False, True])
def test_a_moved_run_plots_restarts_and_is_reproduced(
    project, begun, run_example, tmp_path, moved, own_case
):
    first, whole = alfven.open(begun), run_example(project / "pic.toml")
    if moved == "the run alone":
        out = begun.rename(tmp_path / "elsewhere")
        put(tmp_path / "bz.csv", OTHER_FIELD)
    else:
        project = project.rename(tmp_path / "renamed")
        out = project / "runs/r"
        out = out.rename(project / "kept") if moved == "both" else out
    assert run_example(out / "case.toml").history.identical(first.history)
    case = out / "case.toml" if own_case else project / "pic.toml"
    run = run_example(case, output=out, restart=True, steps=6)
    assert_same_bits(run, whole)
    assert "changes" not in run.summary


def test_an_input_that_is_lost_or_is_another_gets_one_clear_message(project, begun, tmp_path):
    project = project.rename(tmp_path / "renamed")
    (project / "bz.csv").unlink()
    with pytest.raises(InputError, match=r"fields\.bz.*home/study/bz\.csv, which is not there"):
        alfven.plot(project / "runs" / begun.name)
    put(project / "bz.csv", OTHER_FIELD)
    with refused_untouched(project, r"renamed/bz\.csv is not known to be the same"):
        alfven.run(project / "runs/r/case.toml", restart=True)
    with refused_untouched(project, "has changed since the checkpoint"):
        alfven.run(project / "pic.toml", project / "runs/r", restart=True)


@pytest.mark.slow
def test_new_ranks_restart_a_moved_run_and_spare_its_case(project, begun, run_example, tmp_path):
    out = project.rename(tmp_path / "renamed") / "runs" / begun.name
    with refused_untouched(out, "is an input"):
        run_example(out / "case.toml", output=out, force=True, steps=2, ranks=2)
    run = run_example(out / "case.toml", output=out, restart=True, steps=6, ranks=2)
    assert list(run.columns["step"]) == list(range(7))


def test_edge_knows_a_table_by_its_content(project, run_example, tmp_path):
    first = run_example(project / "edge.toml", output=project / "r")
    fields = first.fields
    project = project.rename(tmp_path / "renamed")
    options = {"output": project / "r", "restart": True}
    again = run_example(project / "edge.toml", **options)
    assert again.history.identical(first.history)
    assert "changes" not in again.summary

    header, *rows = (project / "source.csv").read_text().splitlines()
    rows[0] = rows[0].rpartition(",")[0] + ",3.0"
    put(project / "source.csv", "\n".join([header, *rows]))
    later = run_example(project / "edge.toml", **options)
    assert later.results != first.results
    (change,) = later.summary["changes"]
    assert list(change["keys"]) == ["sources.shape.file"]
    kept = alfven.open(project / "r" / change["earlier"])
    assert kept.results == first.results
    assert kept.fields.identical(fields)
    assert later.snapshot(first.summary["steps"]).identical(fields)


def test_force_never_takes_an_input_that_an_earlier_run_wrote(project, run_example):
    out = shutil.copytree(STORED / "runs/equilibrium", project / "r")
    file = out / "data/equilibrium.geqdsk"
    written = file.read_bytes()
    again = put(project / "again.toml", f'model = "equilibrium"\nfile = {{ name = "{file}" }}')
    with refused_untouched(out, r"equilibrium\.geqdsk: is an input"):
        run_example(again, output=out, force=True)
    run_example(project / "gyrokinetic.toml", {"geometry.file": file}, output=out, force=True)
    run_example(project / "pic.toml", output=out, force=True, steps=0)
    with refused_untouched(out, r"equilibrium\.geqdsk: is not on record"):
        run_example(project / "equilibrium.toml", output=out, force=True)
    assert file.read_bytes() == written

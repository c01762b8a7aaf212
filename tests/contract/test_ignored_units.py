"""Version 0.1.0 ignored the units of tables. Its runs keep their meaning, or do not go on."""

import json
import shutil
from pathlib import Path

import pytest
from folders import contents, put, refused_untouched

import alfven
from alfven.output.record import Record
from alfven.scan.directory import ScanDirectory

pytestmark = pytest.mark.usefixtures("no_figures")

TABLE = "plasma.collision_rate"


@pytest.fixture
def case(tmp_path):
    def with_header(header):
        table = put(tmp_path / "nu.csv", f"{header}\n-1,1000\n1,1000\n")
        source = Path(__file__).with_name("cases") / "full-wave.toml"
        profile = {"file": str(table), "interpolation": "linear"}
        return source, {TABLE: profile, "numerics.cell_average": False}

    return with_header


def as_if_earlier(out):
    """Take away the entry by which a summary of a later version is known."""
    summary = json.loads((out / "summary.json").read_text())
    del summary["earlier_defaults"]
    put(out / "summary.json", json.dumps(summary))


@pytest.mark.parametrize(
    ("header", "named"), [("x,nu [MHz]", "is in MHz"), ("# x [cm], nu", "is in cm")]
)
def test_a_run_whose_table_would_be_converted_does_not_go_on(
    case, run_example, tmp_path, header, named
):
    source, keys = case(header)
    run_example(source, keys, output=(out := tmp_path / "out"), steps=2)
    as_if_earlier(out)
    with refused_untouched(out, rf"nu\.csv: .* {named}.* Start again"):
        run_example(source, keys, output=out, restart=True, steps=4)


def test_a_run_with_a_unit_that_is_now_refused_plots_and_goes_on(tmp_path):
    project = shutil.copytree(Path(__file__).with_name("projects") / "1", tmp_path / "copy")
    out, file = project / "runs/edge", project / "source.csv"
    put(file, file.read_text().replace("x,value", "# x [furlong],value"))
    with pytest.raises(alfven.InputError, match="furlong"):
        alfven.load(project / "edge.toml")
    assert alfven.plot(out).exists()
    for steps in (7, 8):
        run = alfven.run(out / "case.toml", restart=True, steps=steps, quiet=True)
        assert run.summary["steps"] == steps


def test_a_unit_that_changes_no_number_may_be_added(case, run_example, tmp_path):
    source, keys = case("x,nu_100ms")
    run_example(source, keys, output=(out := tmp_path / "out"), steps=2)
    as_if_earlier(out)
    options = {"output": out, "restart": True, "steps": 4}
    with refused_untouched(out, "Start again"):
        run_example(source, keys | {f"{TABLE}.unit": "kHz"}, **options)
    assert "changes" not in run_example(source, keys | {f"{TABLE}.unit": "1/s"}, **options).summary


@pytest.mark.parametrize(("header", "number"), [("x,nu [MHz]", 1), ("x,nu [1/s]", 0)])
def test_a_scan_keeps_only_a_point_that_means_the_same(case, tmp_path, header, number):
    source, keys = case(header)
    (tmp_path / "scan").mkdir()

    def enter(steps):
        cases = [alfven.load(source, keys | {"last_step": steps})]
        return ScanDirectory(tmp_path / "scan").enter(cases, ["title"], True, False)

    enter(2)
    first = ScanDirectory(tmp_path / "scan").run_of(0)
    alfven.run(first.path.with_suffix(".toml"), first.path, quiet=True)
    as_if_earlier(first.path)
    before = contents(first.path)
    assert enter(2) == enter(2) == enter(4) == [number]
    assert Record(first).holds_run
    assert contents(first.path) == before

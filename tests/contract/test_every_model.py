"""What users' scripts may rely on, whatever the model."""

import json
import re
import signal
import tomllib
from pathlib import Path
from unittest.mock import patch

import pytest
from agreement import assert_same_bits, assert_same_to_rounding

import alfven
from alfven.errors import InputError
from alfven.models.registry import MODULES
from alfven.parallel import machine

CASES = Path(__file__).with_name("cases")
ENORMOUS = {
    "gyrokinetic": {"grid.nkx": 2047, "grid.nky": 1024, "grid.nv": 256, "grid.nz": 512},
    "pic": {"grid.nx": 2**24, "grid.ny": 2**24},
    "hybrid-vlasov": {"grid.nx": 2**26},
    "full-wave": {"grid.cells": [10**6, 10**6]},
    "equilibrium": {"grid.rings": 1024},
    "drift-kinetic": dict.fromkeys(["grid.nr", "grid.ntheta", "grid.nz", "grid.nv"], 1024),
    "edge": {"grid.nx": 512, "grid.ny": 128},
}

pytestmark = [pytest.mark.parametrize("model", MODULES), pytest.mark.usefixtures("no_figures")]


@pytest.fixture
def case(model):
    return CASES / f"{model}.toml"


@pytest.fixture
def unbroken(run_example, case):
    return run_example(case, threads=1)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_the_checked_case_and_the_stored_one_reproduce_the_run(
    cli, run_example, case, unbroken, tmp_path
):
    checked = cli("check", case)
    assert checked.returncode == 0
    assert all(f"\n{fact} " in checked.stderr for fact in ("size", "memory", "expected time"))
    stored = (unbroken.directory / "case.toml").read_text()
    assert tomllib.loads(checked.stdout) == tomllib.loads(stored)
    (tmp_path / "moved.toml").write_text(stored)
    assert_same_bits(run_example(tmp_path / "moved.toml", threads=1), unbroken)


def test_threads_change_no_bit(run_example, case, unbroken):
    assert_same_bits(run_example(case, threads=3), unbroken)


def test_a_run_stops_at_its_wall_time_and_goes_on_with_two_ranks(cli, case, unbroken, out):
    command = "run", case, "-o", out, "--restart", "--threads=1"
    stopped = cli(*command, "--walltime=0.001s")
    assert (stopped.returncode, alfven.open(out).status) == (75, "stopped")
    assert stopped.stdout.count("--restart") == 1
    assert cli(*command, "--ranks=2").returncode == 0
    assert alfven.open(out).summary["ranks"] == 2
    assert_same_to_rounding(alfven.open(out), unbroken)


def test_a_killed_run_restarts_bit_for_bit(python, run_example, case, unbroken, out):
    every = max(1, unbroken.summary["steps"] // 5)
    killed = python(
        "-m", "sabotage", "kill", "run", case, "-o", out, f"--set=checkpoint.steps={every}"
    )
    assert killed.returncode == -signal.SIGKILL
    assert alfven.open(out).status == "running"
    assert alfven.checkpoint.steps(out / "checkpoints") == [every, 2 * every]
    assert_same_bits(run_example(case, output=out, restart=True), unbroken)


def test_the_directory_has_its_summary_history_and_valid_openpmd(model, unbroken):
    from openpmd_validator.check_h5 import check_file

    text = (unbroken.directory / "summary.json").read_text()
    summary = json.loads(text, parse_constant=pytest.fail)
    assert [summary[key] for key in ("format", "model", "status")] == [1, model, "finished"]
    assert summary["results"]
    assert summary["peak_memory_bytes"] > 0
    assert {"version", "commit", "compiler", "cpu"} <= set(summary["provenance"])
    timing = summary["timing"]
    assert all(timing[key] for key in ("seconds_per_step", "unit", "units", "phases"))
    assert timing["ns_per_unit_step"] == pytest.approx(
        1e9 * timing["seconds_per_step"] / timing["units"]
    )

    assert list(unbroken.columns)[:2] == ["step", "time"]
    assert list(unbroken.columns["step"][[0, -1]]) == [0, summary["steps"]]
    assert unbroken.snapshot_steps[-1] == summary["steps"]
    files = list(unbroken.directory.rglob("*.h5"))
    assert len(files) > len(unbroken.snapshot_steps)
    assert not any(check_file(str(path))[0] for path in files)


def test_the_report_holds_every_figure_and_needs_no_other_file(unbroken):
    page = alfven.plot(unbroken.directory).read_text()
    figures = list((unbroken.directory / "plots").glob("*.png"))
    assert 0 < len(figures) == page.count('src="data:image/png;base64,')
    assert len(re.findall(r"\b(?:src|href)=", page)) == len(figures)
    assert "figure" not in " ".join(alfven.open(unbroken.directory).warnings)


def test_a_misspelt_key_exits_with_2_and_one_message(cli, case, out):
    refused = cli("run", case, "-o", out, "--set=checkpoint.step=2")
    assert refused.returncode == 2
    assert refused.stderr == f'{case}: checkpoint.step: unknown key. Did you mean "steps"?\n'
    assert not out.exists()


def test_a_full_disk_exits_with_1_and_one_message(python, case, out):
    failed = python("-m", "sabotage", "full-disk", "run", case, "-o", out, "--quiet")
    assert failed.returncode == 1
    assert re.fullmatch(r".*cannot be written: File too large.*\n", failed.stderr)
    assert alfven.open(out).status == "failed"


def test_a_case_beyond_memory_is_reported_by_check_and_refused_by_run(model, case, out, capsys):
    from alfven.cli.check import check

    settings = [f"{key}={value}" for key, value in ENORMOUS[model].items()]
    with patch.object(machine, "memory_limit", return_value=10**8):
        check(str(case), settings)
        assert "too large for this machine" in capsys.readouterr().err
        with pytest.raises(InputError, match="of memory on a node that has 100 MB"):
            alfven.run(case, out, overrides=ENORMOUS[model])
    assert not out.exists()

import os
import pty
import tomllib

import pytest

import alfven


def test_help_imports_nothing_heavy(python):
    ended = python("-X", "importtime", "-m", "alfven", "--help")
    assert all(name in ended.stdout for name in ("run", "check", "examples", "plot", "verify"))
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert not imported & {"numpy", "pydantic", "mpi4py", "matplotlib"}


def test_run_prints_plain_progress_the_result_and_the_report_once(toy_cli, tmp_path):
    ended = toy_cli("run", "waves", "--ranks", "2")
    assert ended.returncode == 0
    for text in ("100%  step 100", "-1.2484", "Report: runs/waves/report.html"):
        assert ended.stdout.count(text) == 1
    assert "\x1b" not in ended.stdout
    assert alfven.open(tmp_path / "runs" / "waves").summary["ranks"] == 2
    assert toy_cli("plot", "runs/waves").stdout == "Report: runs/waves/report.html\n"


def test_a_terminal_gets_a_bar_with_the_remaining_time(toy_cli):
    screen, terminal = pty.openpty()
    options = {"stdout": terminal, "env": {"TERM": "xterm", "COLUMNS": "100"}}
    toy_cli("run", "waves", "--steps=3", "--set=pause=0.15", **options)
    os.close(terminal)
    with os.fdopen(screen, "rb") as file:
        shown = file.read1().decode()
    assert "━" in shown
    assert "remaining" in shown


@pytest.mark.parametrize(
    ("arguments", "ranks", "message"),
    [
        (
            ["run", "waves", "--set=grid.nzz=1"],
            2,
            'waves: grid.nzz: unknown key. Did you mean "nz"',
        ),
        (["run", "waves", "--set=grid.nz=1", "--ranks=2"], None, "waves: grid.nz: cannot be split"),
        (["run", "waves", "--ranks=3"], 2, "--ranks: is 3, but the launcher started 2"),
        (["run", "waves", "--steps=many"], 2, "Invalid value for '--steps'"),
        (["check", "absent/case.toml"], 2, "absent/case.toml: no such file"),
        (["check", "x" * 300], None, "cannot be read: File name too long"),
        (["examples", "wave"], None, 'wave: no such example. Did you mean "waves"?'),
        (["plot", "."], None, ".: holds no run"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(toy_cli, tmp_path, arguments, ranks, message):
    ended = toy_cli(*arguments, ranks=ranks)
    assert (ended.returncode, ended.stdout) == (2, "")
    assert ended.stderr.count(message) == 1
    assert "Traceback" not in ended.stderr
    assert not list(tmp_path.iterdir())


def test_a_launcher_of_another_mpi_is_refused(toy_cli):
    ended = toy_cli("run", "waves", env={"SLURM_STEP_NUM_TASKS": "2"})
    assert ended.returncode == 2
    assert "another MPI" in ended.stderr


def test_check_converts_a_deck_and_reports_a_case_that_is_too_large(toy_cli, tmp_path):
    (tmp_path / "deck").write_text("TOY DECK 0.05")
    ended = toy_cli("check", "deck", "--set=grid={nz=4, nx=10000000}", "--ranks=4")
    assert (ended.returncode, tomllib.loads(ended.stdout)["dt"]) == (0, 0.05)
    for text in ("COLOUR has no effect", "6.4 PB", "too large", "z = 4", "expected time"):
        assert ended.stderr.count(text) == 1


def test_examples_are_listed_and_printed(toy_cli):
    assert "waves" in toy_cli("examples").stdout
    assert tomllib.loads(toy_cli("examples", "waves").stdout)["dt"] == 0.01


def test_info_shows_the_build_and_the_threads_of_the_environment(toy_cli):
    ended = toy_cli("info", env={"OMP_NUM_THREADS": "3"})
    facts = {line[:15].strip(): line[16:] for line in ended.stdout.splitlines()}
    assert (facts["version"], facts["ranks"], facts["threads"]) == (alfven.__version__, "1", "3")
    assert {"compiler", "vector width", "mpi", "rank 0"} <= set(facts)


def test_verify_exits_with_1_only_if_a_check_fails(toy_cli):
    quick, normal = toy_cli("verify", "toy", "--quick"), toy_cli("verify", "toy")
    assert (quick.returncode, normal.returncode) == (0, 1)
    assert "All 5 checks passed" in quick.stdout
    assert "[1] 3 exp(-t)" in quick.stdout
    assert "Skipped (add --long): blows_up" in normal.stdout
    assert "4 of 9 checks failed, in wrong" in normal.stderr

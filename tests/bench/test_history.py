import sqlite3

import pytest

import alfven
from alfven.bench import compare_history, history
from alfven.bench.history import Metric
from alfven.bench.study import Study
from alfven.errors import InputError, RunError


def measure(*values, noise=0.0, unit="s", case=None, commit="abc", **options):
    for value in values:
        study, place = Study("roofline", {}, [], None), history.here() | {"commit": commit}
        history.record(study, [Metric("step", value, noise, unit)], case, place=place, **options)
    return study


@pytest.mark.parametrize(
    ("values", "options", "verdict"),
    [
        ((1.0,), {}, "first"),
        ((1.0, 1.01, 0.99, 1.03), {}, "same"),
        ((1.0, 1.01, 0.99, 1.1), {}, "slower"),
        ((1.0, 1.01, 0.99, 0.8), {}, "faster"),
        ((1.0, 1.2, 0.8, 1.3), {}, "same"),
        ((1.0, 1.01, 0.99, 1.3), {"noise": 0.1}, "same"),
        ((1.0, 1.1), {}, "same"),
        ((1.0, 1.5), {}, "slower"),
        ((9e9, 9e9, 9e9, 7e9), {"unit": "B/s"}, "slower"),
    ],
)
def test_only_a_change_beyond_the_noise_is_flagged(values, options, verdict):
    measure(*values, **options)
    study = compare_history()
    assert [row["verdict"] for row in study["metrics"]] == [verdict]
    assert len(study.warnings) == study["slowdowns"] == (verdict == "slower")


def test_another_case_is_not_compared_and_a_commit_can_be_the_baseline():
    case = alfven.load("weibel")
    measure(1.0, case=case, commit="f00")
    measure(2.0, 2.0, 2.0, 2.0, case=alfven.load(case, {"title": "the same"}))
    measure(9.0, case=alfven.load(case, {"grid.nx": 32}))
    assert [row["verdict"] for row in compare_history()["metrics"]] == ["same", "first"]
    assert compare_history(against="f0")["metrics"][0]["change"] == 1.0
    assert compare_history(case="landau")["metrics"] == []
    with pytest.raises(InputError, match="--against"):
        compare_history(against="999")


def test_the_command_lists_any_name_and_can_fail_on_a_slowdown(cli, tmp_path):
    measure(1.0, 2.0, label="[red]$\\bad{$'); DROP TABLE metrics;--")
    done = cli("bench", "history", "--fail")
    assert (done.returncode, done.stdout.count("DROP TABLE"), "SLOWER" in done.stdout) == (
        1,
        3,
        True,
    )
    assert (tmp_path / "runs/bench/history.png").exists()


def test_a_history_that_cannot_be_used_is_left_alone_and_costs_no_result():
    history.location().write_text("notes of mine, and more of them " * 9)
    assert "ALFVEN_HISTORY" in measure(1.0).warnings[0]
    assert history.location().read_text().startswith("notes")
    history.location().unlink()
    with sqlite3.connect(history.location()) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RunError, match="format 99"):
        compare_history()

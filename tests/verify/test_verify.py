import math

import pytest

from alfven.case.origin import Origin
from alfven.case.validate import validate
from alfven.errors import InputError
from alfven.verify import Verifier, select, verify_case
from alfven.verify.expected import Check, KnownCase

pytestmark = pytest.mark.usefixtures("toy")


def test_right_answers_pass_and_equal_cases_run_once(tmp_path):
    verifier = Verifier(tmp_path)
    rows = [row for model, case in select("toy", "quick")[0] for row in verifier.check(model, case)]
    assert [row.passed for row in rows] == [True] * 5
    assert [path.name for path in (tmp_path / "toy").iterdir()] == ["final"]


def test_history_columns_can_be_added_up(tmp_path):
    check = Check(history=["mean[wave=a]", "time"], time=[0.5], expected=2.3196, absolute=1e-4)
    case = KnownCase(name="sum", file="decay.toml", source="3 exp(-t) + t", check=[check])
    (row,) = Verifier(tmp_path).check("toy", case)
    assert (row.quantity, row.passed) == ("mean[wave=a] + time at t = 0.5", True)


@pytest.mark.parametrize(("turns", "passes"), [(0, True), (3, True), (-1, True), (0.5, False)])
def test_a_phase_may_differ_by_whole_turns(tmp_path, turns, passes):
    expected = 0.5 + math.tau * turns
    check = Check(history="time", time=[0.5], expected=expected, phase=True, absolute=1e-9)
    case = KnownCase(name="phase", file="decay.toml", source="t", check=[check])
    (row,) = Verifier(tmp_path).check("toy", case)
    assert row.passed == passes


def test_wrong_and_missing_answers_fail():
    wrong, *missing = verify_case("toy", "wrong")
    assert (wrong.obtained, wrong.tolerance, wrong.passed) == (2.0, 0.05, False)
    assert [math.isnan(row.obtained) and not row.passed for row in missing] == [True] * 3


def test_a_failed_run_is_a_failed_row():
    (row,) = verify_case("toy", "blows_up")
    assert (row.passed, row.problem) == (False, "f went non-finite in step 1")


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"result": "a"}, "give a tolerance"),
        ({"relative": 0.1}, "either result or history"),
        ({"history": "a", "time": [1.0, 2.0], "relative": 0.1}, "one value for each"),
    ],
)
def test_a_check_that_could_not_be_made_is_refused(check, message):
    with pytest.raises(InputError, match=message):
        validate(Check, {"expected": 1.0, **check}, Origin())

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfven import InputError
from alfven.scan.table import Point, as_csv, rows
from alfven.scan.values import combinations, varied


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("16, 32", [16, 32]),
        ("miller,s-alpha,none,true", ["miller", "s-alpha", None, True]),
        ("[0.1],[0.2, 0.3]", [[0.1], [0.2, 0.3]]),
        ("{z=2, v=1},{}", [{"z": 2, "v": 1}, {}]),
        ('"a,b",max(x, 1)', ["a,b", "max(x, 1)"]),
        ("8:32:4", [8, 16, 24, 32]),
        ("4:5:3", [4, 4.5, 5]),
        ("-0.1:0.3:5", [-0.1, 0.0, 0.1, 0.2, 0.3]),
        ("0,1.d-4:1e-2:3:log", [0, 1e-4, 1e-3, 1e-2]),
        ("64:16:3:log", [64, 32, 16]),
    ],
)
def test_values_are_read_with_their_types(text, values):
    assert repr(varied(f"species.0.mass={text}")) == repr({"species[0].mass": values})


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("a", "has no values"),
        ("a=1,,2", "empty value"),
        ("a=4:8", "FIRST:LAST:COUNT"),
        ("a=4:8:0.5", "FIRST:LAST:COUNT"),
        ("a=4:0.5:8:lin", "FIRST:LAST:COUNT"),
        ("a=0:8:3:log", "cannot reach zero"),
        ("a=0:1:99999999999", "over 10,000 points"),
        (["a=0:1:101", "b=0:1:100"], "over 10,000 points"),
        (["a[0]=1", "a.0=2"], "varied twice"),
        ({"a": 3}, "needs a list"),
        ({"a": []}, "has no values"),
        ({}, "is missing"),
    ],
)
def test_bad_values_are_refused(vary, message):
    with pytest.raises(InputError, match=message):
        combinations(varied(vary), together=False)


@given(st.text("019.:,-e[]{}\"'= logd", max_size=14))
def test_any_text_gives_values_or_a_message(text):
    try:
        assert varied(f"a={text}")["a"]
    except InputError as error:
        assert error.key  # noqa: PT017


def test_keys_combine_or_go_together():
    values = varied({"a": np.arange(2), "b": (3, 4)})
    assert [(p["a"], p["b"]) for p in combinations(values, False)] == [
        (0, 3),
        (0, 4),
        (1, 3),
        (1, 4),
    ]
    assert combinations(values, True) == [{"a": 0, "b": 3}, {"a": 1, "b": 4}]
    with pytest.raises(InputError, match="a has 2, b has 1"):
        combinations(values | {"b": [3]}, True)


def test_the_table_has_a_column_for_each_short_result_and_no_formulas():
    results = {"rate": [-1.5, None], "in": {"m": 2}, "profile": [0.0] * 65, "status": 7}
    points = [Point({"title": "=1+1"}, "finished", results=results), Point({"title": "a,\nb"})]
    first, second = csv.DictReader(io.StringIO(as_csv(rows(points))))
    assert list(first.items())[:6] == [
        ("title", "'=1+1"),
        ("status", "finished"),
        ("rate[0]", "-1.5"),
        ("rate[1]", ""),
        ("in.m", "2"),
        ("results.status", "7"),
    ]
    assert (second["title"], second["status"], second["rate[0]"]) == ("a,\nb", "waiting", "")

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfven.output.history import (
    append_row,
    as_dataset,
    as_plain,
    parse_columns,
    rows_until,
    widened,
)


@given(st.floats())
def test_values_read_back_exactly(tmp_path, value):
    path = tmp_path / "history.csv"
    path.unlink(missing_ok=True)
    append_row(path, 0, 0.0, {"x": np.float64(value)})
    assert repr(float(parse_columns(path.read_text())["x"][0])) == repr(value)


def test_labelled_columns_become_arrays(tmp_path):
    row = {"energy": 1, "rate[ky=0.1]": 2, "rate[ky=0.2]": 3, "flux[species=ion,ky=0.2]": 4}
    append_row(tmp_path / "history.csv", 7, 0.5, row)
    history = as_dataset(parse_columns((tmp_path / "history.csv").read_text())).sel(time=0.5)
    assert (history["step"], history["energy"], history["rate"].sel(ky=0.2)) == (7, 1, 3)
    np.testing.assert_equal(history["flux"].sel(species="ion").values, [np.nan, 4])


@pytest.mark.parametrize(
    "part", [{"time": -1}, {"time": slice(1, None), "ky": 0}, {"time": np.arange(3) > 0, "m": 1}]
)
def test_a_part_of_the_plain_history_is_that_of_xarray(part):
    names = ["step", "time", *(f"rate[ky={ky},m={m}]" for ky in (0.1, 0.2) for m in range(4))]
    columns = dict(zip(names, np.arange(30.0).reshape(10, 3), strict=True))
    plain, labelled = as_plain(columns).isel(**part), as_dataset(columns).isel(**part)
    assert (list(plain), plain.sizes) == (list(labelled), dict(labelled.sizes))
    assert plain.axes("rate") == labelled["rate"].dims
    for name in labelled.variables:
        np.testing.assert_array_equal(plain[name], labelled[name].values, strict=True)


def test_a_half_written_row_is_neither_read_nor_kept(tmp_path):
    path = tmp_path / "history.csv"
    path.write_text("step,time\n0,0.0\n10,1.0\n2")
    assert list(parse_columns(path.read_text())["step"]) == [0, 10]
    assert rows_until(path.read_bytes(), 10) == b"step,time\n0,0.0\n10,1.0\n"
    assert rows_until(path.read_bytes(), 0) == b"step,time\n0,0.0\n"
    assert rows_until(path.read_bytes(), 2) is None


def test_only_columns_that_are_newer_than_a_run_are_added_to_its_rows():
    rows, columns = b'step,"f[a=1,b=2]"\n0,0.1\n', ["step", "momentum_x", "f[a=1,b=2]"]
    assert widened(rows, columns, ["momentum_*"]) == b'step,momentum_x,"f[a=1,b=2]"\n0,nan,0.1\n'
    assert widened(rows, columns, []) == rows
    assert widened(rows, [*columns, "energy"], ["momentum_*"]) == rows

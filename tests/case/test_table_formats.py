import h5py
import numpy as np
import openpyxl
import pytest
import xarray as xr
from pydantic import TypeAdapter
from pytest import approx

from alfven.case.profile import Profile, ProfileFile, check_profile, evaluate
from alfven.errors import InputError

X, Y = np.array([0.0, 1, 3]), np.array([2.0, 1, -1])
AT = {"x": np.linspace(0, 3, 5)[None, None], "y": np.linspace(-1, 2, 4)[None, :, None], "z": 0.0}


def bilinear(x, y):
    return (1 + 2 * x) * (3 - y) + x


YX = bilinear(X, Y[:, None])
EXPECTED = bilinear(AT["x"], AT["y"])


def read(path, variable=None):
    profile = ProfileFile(file=str(path), variable=variable)
    check_profile("key", profile, AT, {})
    return evaluate("key", profile, AT, {})


def test_classic_netcdf_gives_the_order_of_dimensions_and_is_unpacked(tmp_path):
    data = xr.Dataset(
        {"ne": (("time", "y", "x"), YX[None].copy())}, {"x": X, "y": Y, "time": [4.0]}
    )
    packing = {"dtype": "int16", "scale_factor": 0.5, "add_offset": 3.0, "_FillValue": -99}
    data.to_netcdf(tmp_path / "a.cdf", engine="scipy", encoding={"ne": packing})
    assert read(tmp_path / "a.cdf") == approx(EXPECTED)
    data.ne[0, 0, 0] = np.nan
    data.to_netcdf(tmp_path / "b.nc", engine="scipy", encoding={"ne": packing})
    with pytest.raises(InputError, match="ne has missing values"):
        read(tmp_path / "b.nc")


def test_coordinates_may_lie_along_dimensions_of_other_names(tmp_path):
    data = xr.Dataset({"ne": (("j", "i"), YX), "te": ("i", 2 * X), "X": ("i", X), "Y": ("j", Y)})
    data.to_netcdf(path := tmp_path / "a.nc", engine="scipy")
    assert read(path, "ne") == approx(EXPECTED)
    assert read(path, "te") == approx(2 * AT["x"])
    with pytest.raises(InputError, match="Choose the values with variable"):
        read(path)
    with pytest.raises(InputError, match=r'no array "nee"\. Did you mean "ne"'):
        read(path, "nee")


@pytest.mark.parametrize("record", ["nothing", "labels", "scales"])
def test_hdf5_gives_the_order_of_dimensions_or_has_them_alphabetical(tmp_path, record):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        x = "plasma/x" if record == "scales" else "grid/x"
        file[x], file["y"], file["shot"], file["note"] = X, Y, 12, "fitted"
        file["plasma/ne"] = YX.T if record == "nothing" else YX
        for axis, name in zip(file["plasma/ne"].dims, ("y", x), strict=True):
            if record == "labels":
                axis.label = name[-1]
            if record == "scales":
                file[name].make_scale()
                axis.attach_scale(file[name])
    for variable in (None, "ne", "/plasma/ne"):
        assert read(path, variable) == approx(EXPECTED)


def test_a_netcdf4_dimension_without_points_is_no_coordinate(tmp_path):
    with h5py.File(path := tmp_path / "a.nc", "w") as file:
        file["x"], file["y"], file["ne"] = X, np.zeros(3), YX
        file["x"].make_scale("x")
        file["y"].make_scale("This is a netCDF dimension but not a netCDF variable.         3")
        for axis, name in zip(file["ne"].dims, "yx", strict=True):
            axis.attach_scale(file[name])
    with pytest.raises(InputError, match="ne varies along y, for which there is no coordinate"):
        read(path)


def test_an_array_over_the_limit_is_not_read(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["x"] = file["y"] = np.arange(20000.0)
        file.create_dataset("ne", (20000, 20000), "f4", chunks=True)
    with pytest.raises(InputError, match="ne holds over 2 GB"):
        read(path)


def test_a_coordinate_or_a_chunk_over_the_limit_is_not_read(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        x = file.create_dataset("x", (1 << 34,), "f8", compression="gzip")
        x.make_scale()
        file.create_dataset("ne", x.shape, "f8", compression="gzip").dims[0].attach_scale(x)
        file["y"] = Y
        file.create_dataset("te", (3,), "f4", maxshape=(None,), chunks=(1 << 29,))
    with pytest.raises(InputError, match="x holds over 2 GB"):
        read(path, "ne")
    with h5py.File(path, "a") as file:
        del file["ne"], file["x"]
    with pytest.raises(InputError, match="a chunk of te holds over 2 GB"):
        read(path, "te")


def test_a_workbook_reads_from_the_sheet_that_has_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Fitted on Monday"])
    for name, factor in (("early", 2), ("late", 3)):
        sheet = book.create_sheet(name)
        for row in (["Shot 12"], [], [None, "x", "ne", name], [None, "cm"]):
            sheet.append(row)
        for x in X:
            sheet.append([None, 100 * x, factor * x, -x])
    book.save(path := tmp_path / "a.xlsx")
    assert read(path, "early") == approx(-AT["x"])
    assert read(path, "late/ne") == approx(3 * AT["x"])
    with pytest.raises(InputError, match=r'early, late\. Choose one, as in variable = "early/ne"'):
        read(path, "ne")
    (broken := tmp_path / "b.xlsx").write_text("x,ne")
    with pytest.raises(InputError, match=r"is not a sound \.xlsx workbook"):
        read(broken)


@pytest.mark.parametrize("start", [b"\x89HDF\r\n\x1a\n", b"CDF\x01\0\0", b"0 1\n1 2\n"])
def test_a_damaged_file_is_named_so(tmp_path, start):
    (path := tmp_path / "a.nc").write_bytes(start)
    with pytest.raises(InputError, match=r"is not a sound (HDF5|netCDF) file"):
        read(path)


def test_a_variable_picks_a_column_or_an_array(tmp_path):
    (text := tmp_path / "a.csv").write_text("x,ne,Te,note\n0,1,0,axis\n3,nan,6,\n")
    np.savez(archive := tmp_path / "a.npz", x=X, ne=X, te=2 * X)
    assert read(text, "te") == approx(2 * AT["x"])
    assert read(archive, "te") == approx(2 * AT["x"])
    with pytest.raises(InputError, match='as in variable = "ne"'):
        read(text)
    with pytest.raises(InputError, match='has no column "Ti"'):
        read(text, "Ti")


@pytest.mark.parametrize(
    "given", [{"file": "/a.h5"}, {"file": "/a.h5", "variable": "ne"}, 1.0, "x"]
)
def test_a_profile_is_written_back_with_the_keys_that_it_was_given(given):
    adapter = TypeAdapter(Profile)
    assert adapter.dump_python(adapter.validate_python(given), warnings="error") == given

"""A table's values arrive in the unit of the key that names it. Factors are CODATA's, by SciPy."""

import re

import h5py
import numpy as np
import pytest
import xarray as xr
from pytest import approx
from scipy import constants

from alfven.case.conversion import Units
from alfven.case.profile import ProfileFile, evaluate
from alfven.errors import InputError

KELVIN_PER_KEV = 1e3 * constants.e / constants.k


@pytest.fixture
def factor(tmp_path):
    """What a column of ones under this header becomes in a key of the unit `wanted`."""

    def read(header, wanted, **keys):
        mark = "," if "," in header else " "
        (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.csv").write_text(
            f"{header}\n0{mark}1\n1{mark}1\n"
        )
        profile = ProfileFile(file=str(path), **keys).in_units(Units(wanted))
        return float(evaluate("key", profile, {"x": 0.5}, {}))

    return read


@pytest.mark.parametrize(
    "header",
    [
        *("x,Te [keV]", "x,Te (keV)", "x,Te(KeV)", "x,Te_keV", "x,T_e_kev", "x,Te/keV"),
        *("x,Te keV", "x,Te in keV", "x,Te-keV", "x,Te..keV.", 'x,"Te, keV"', "% x [m] Te [keV]"),
        *(
            "x,Te\nm,keV",
            "x,Te\n,[keV]",
            "# x Te\n# (m) (keV)",
            "x,Te_keV\nm,keV",
            "x,Te [keV]\n-,-",
            "x\tTe\n\tkeV",
        ),
    ],
)
def test_kev_is_read_however_it_is_written(factor, header):
    assert factor(header, "eV", variable="Te") == factor(header, "eV") == 1000
    assert factor(header, "keV") == 1
    assert factor(header, "K") == approx(KELVIN_PER_KEV, rel=1e-15)


@pytest.mark.parametrize(
    ("titles", "wanted", "expected"),
    [
        (["n [1e19 m^-3]", "n [10^19/m^3]", "n (10¹⁹ m⁻³)", "n [x10^19 m-3]"], "m^-3", 1e19),
        (["n [$10^{19}$ m$^{-3}$]", "n [1E+19/m3]", "n [10**13 cm**-3]"], "m^-3", 1e19),
        (["n_1e19", "n_1e19_m3", "n_1e19m-3", "n/1e19 [m^-3]", "n [1e19]"], "m^-3", 1e19),
        (["n [cm^-3]", "n_cm3", "n_per_cm3", "n [#/cm3]", "n [N/CM**3]", "n (/cc)"], "m^-3", 1e6),
        (["n [m^-3]", "n_m3", "n_T", "n_RE", "n_e", "n(x)", "n_1", "n_T [1/m^3]"], "m^-3", 1),
        (["B [nT]", "B_nT", "B (nanotesla)"], "T", 1e-9),
        (["B [kG]"], "T", 0.1),
        (["v [km/s]", "v_km_s", "v_kms", "v (km s-1)"], "m/s", 1e3),
        (["T_K", "T [kelvin]"], "keV", 1 / KELVIN_PER_KEV),
        (["p' [kPa/(Wb/rad)]"], "Pa/Wb", 1e3),
        (["dn/n [%]"], "1", 0.01),
        (["n [n0]", "B_T", "n [-]"], "1", 1),
        (["S [MW/m^3]"], None, 1),
    ],
)
def test_other_units_are_converted(factor, titles, wanted, expected):
    assert [factor(f"x,{one}", wanted) for one in titles] == approx(
        [expected] * len(titles), 1e-15, 0
    )


@pytest.mark.parametrize(
    ("title", "wanted", "keys", "expected"),
    [
        ("Te", "eV", {"unit": "keV"}, 1e3),
        ("Te (fit)", "eV", {"unit": "keV"}, 1e3),
        ("Te [keV]", "eV", {"unit": "keV", "variable": "Te [keV]"}, 1e3),
        ("ne [1e13]", "m^-3", {"unit": "cm^-3"}, 1e19),
        ("ne [1e19]", "m^-3", {"unit": "1e19 m^-3"}, 1e19),
        # A scale that converts keeps its meaning.
        ("Te", "eV", {"scale": 1e3}, 1e3),
        ("Te [keV]", "eV", {"scale": 1e3}, 1e3),
        ("Te [keV]", "eV", {"scale": 1100.0}, 1100),
        ("Te [eV]", "K", {"scale": 11600.0}, 11600),
        ("ne [1e19 m^-3]", "m^-3", {"scale": 2e17}, 2e17),
        ("B [nT]", "T", {"scale": -1e-9}, -1e-9),
        ("n [n0]", "m^-3", {"scale": 3e19}, 3e19),
        ("Te [keV]", "1", {"scale": 0.5}, 0.5),
        # Another multiplies the converted values.
        ("Te [keV]", "eV", {"scale": 1.1}, 1100),
        ("Te [keV]", "eV", {"scale": 30.0, "unit": "keV"}, 3e4),
        ("Te [keV]", "keV", {"scale": 30.0}, 30),
    ],
)
def test_the_keys_unit_and_scale(factor, title, wanted, keys, expected):
    assert factor(f"x,{title}", wanted, **keys) == approx(expected, 1e-15, 0)


@pytest.mark.parametrize(
    ("title", "wanted", "keys", "message"),
    [
        ("ne [m^-3]", "eV", {}, 'cannot convert the unit "m^-3" of `ne [m^-3]` to eV'),
        ("Te_keV", "m^-3", {}, 'cannot convert the unit "keV"'),
        ("Te [-]", "eV", {}, 'cannot convert the unit "-"'),
        ("Te [mev]", "eV", {}, 'cannot understand the unit "mev"'),
        ("Te [furlong]", "eV", {"scale": 1.1}, 'cannot understand the unit "furlong"'),
        ("Te_keV\nm,eV", "eV", {}, 'cannot understand the unit "keV or eV"'),
        ("B [nT]", "1", {}, "this key has no SI unit"),
        ("Te", "eV", {"unit": "nT"}, 'cannot convert unit = "nT" to eV'),
        ("Te", "eV", {"unit": "hot"}, 'cannot understand unit = "hot"'),
        ("Te [keV]", "eV", {"unit": "eV"}, 'is in keV, and the case says unit = "eV"'),
        ("Te [keV]", "eV", {"scale": 30.0}, "unclear whether scale = 30 includes that"),
    ],
)
def test_a_unit_that_does_not_fit_is_refused_by_name(factor, title, wanted, keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        factor(f"x,{title}", wanted, **keys)


@pytest.mark.parametrize("engine", ["scipy", "h5netcdf", "npz"])
def test_arrays_have_their_units_in_attributes_or_names(tmp_path, engine):
    if engine == "npz":
        np.savez(path := tmp_path / "a.npz", x_cm=[0, 200], Te_keV=[1, 3])
    else:
        x, te = ("x", [0.0, 200], {"units": "cm"}), ("x", [1.0, 3], {"units": "keV"})
        xr.Dataset({"Te": te}, {"x": x}).to_netcdf(path := tmp_path / "a.nc", engine=engine)
    profile = ProfileFile(file=str(path), variable="Te").in_units(Units("eV"))
    assert evaluate("key", profile, {"x": 0.5}, {}) == 1500


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        *((label, 1) for label in ("ne (Thomson)", "ne [Thomson]", "ne (fit)", "ne (run 3)")),
        *((label, 1) for label in ("ne_100ms", "ne at 10 ms", "ne_1MA", "ne_10kHz", "ne_min")),
        *((label, 1) for label in ("ne (250 ms)", "ne [100 ms]", "ne (t = 1.5 s)", "ne_1keV")),
        *((unit, 1e6) for unit in ("ne_100ms_cm3", "ne_cm3_100ms", "ne_min_cm3", "ne [#/cc]")),
        *((unit, 1e6) for unit in ("ne..cm..3.", "ne (Thomson) [cm^-3]", "ne_cm3 (100 ms)")),
        ("ne..10.19.m..3.", 1e19),
        ("ne/1000 [m^-3]", 1e3),
        ("ne [m^-3]/1000", 1e3),
    ],
)
def test_a_label_is_no_unit_and_hides_none(factor, title, expected):
    assert factor(f"x,{title}", "m^-3") == expected


@pytest.mark.parametrize(
    "title",
    ["Te (kve)", "Te (mev)", "Te (keV fit)", "Te (a.u.)", "Te (erg)", "Te*1e-3 [eV]", "Te_cm"],
)
def test_a_doubtful_header_is_refused_until_the_key_unit_settles_it(factor, title):
    with pytest.raises(InputError, match="the unit"):
        factor(f"x,{title}", "eV")
    assert factor(f"x,{title}", "eV", unit="keV") == 1000


def test_the_key_unit_overrides_a_subscript_but_no_unit_in_square_brackets(factor):
    assert factor("x,T_K", "eV", unit="keV") == 1000
    assert factor("x,ne [1e19]", "m^-3", unit="x1e19 m^-3") == 1e19
    with pytest.raises(InputError, match="is in nT"):
        factor("x,B [nT]", "eV", unit="keV")


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{head}\n0,1\n1,3"
            for head in (
                *("# psi_n,Te\n# a.u.,keV", "# psi_n,Te\n# flux,keV", "psi_n,Te\nNA,keV"),
                *("# units: -, keV\npsi_n,Te", "psi_n,Te\n# units: -, keV", "-,keV\npsi_n,Te"),
                *("psi_n,Te # [keV]", "# density, m^-3\npsi_n,Te [keV]"),
            )
        ),
        "# x cm Te keV\n0 1\n100 3",
        "psi_n\tTe [keV]\n0,0\t1,0\n1,0\t3,0",
    ],
)
def test_units_are_found_beside_above_and_below_the_names(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(text)
    profile = ProfileFile(file=str(path)).in_units(Units("eV"))
    assert evaluate("key", profile, {"x": 0.5, "psi_n": 0.5}, {}) == 2000


def test_a_long_name_gives_the_unit_of_arrays_that_matlab_wrote_as_rows(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["x"], file["Te"] = [[0.0, 1]], [[1.0, 3]]
        file["Te"].attrs["long_name"] = "Te [keV]"
    profile = ProfileFile(file=str(path)).in_units(Units("eV"))
    assert evaluate("key", profile, {"x": 0.5}, {}) == 2000


def test_a_pressure_may_be_in_newtons_per_square_metre(factor):
    assert factor("x,pprime [N/m^2/Wb]", "Pa/Wb") == 1

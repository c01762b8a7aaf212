"""An inflow's file gives the same wind in every form that users get it in."""

import numpy as np
import pytest
from pytest import approx
from scipy import constants
from vlasov_cases import PLASMA, alone, box

import alfven
from alfven.case.as_written import as_written
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.setup.wind.file import read_wind
from alfven.models.hybrid_vlasov.setup.wind.inflows import Inflows

WIND = [120, 2e6, 10 * constants.e / constants.k, -4e5, 0, 0, 1e-9, 2e-9, 3e-9]
IN_SI = " ".join(map(str, WIND))
SPEEDS = "vx[km/s] vy[km/s] vz[km/s]"


@pytest.fixture
def read(tmp_path):
    def rows(text):
        (path := tmp_path / "wind.dat").write_text(text)
        return read_wind(path, "key").rows

    return rows


@pytest.mark.parametrize(
    "text",
    [
        IN_SI,
        f"# The wind at t = 0, with n and T from ACE\n{IN_SI}",
        f"# t rho T vx vy vz Bx By Bz\n{IN_SI}",
        f"# t[min] n[cm^-3] T[eV] {SPEEDS} bz[nT] by[nT] bx[nT]\n2 2 10 -400 0 0 3 2 1",
        "T,t,n,vx,vy,vz,bx,by,bz\neV,s,/cc,km/s,km/s,km/s,nT,nT,nT\n10,120,2,-400,0,0,1,2,3",
        "# min cm^-3 eV km/s km/s km/s nT nT nT\n2 2 10 -400 0 0 1 2 3",
    ],
)
def test_the_header_gives_units_and_order(read, text):
    assert read(text) == [approx(WIND, 1e-14, 0)]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("t n T vx[nT] vy vz bx by bz", 'cannot convert the unit "nT"'),
        ("t n T bx by bz u v w", "Name each of t n T"),
    ],
)
def test_a_header_that_cannot_be_followed_is_refused(read, header, message):
    with pytest.raises(InputError, match=message):
        read(f"# {header}\n{IN_SI}")


def test_a_run_that_ignored_the_header_does_not_go_on_with_it(read):
    with as_written("continue"), pytest.raises(InputError, match=r"km/s.*Start again"):
        read(f"# t n T {SPEEDS} bx by bz\n{IN_SI}")


NOON = 1444996800  # 2015-10-16 12:00 UTC, which is day 289
MEASURED = [
    [NOON, 5e6, 2e5, -4.5e5, 1e4, 0, 2e-9, 0, -5e-9],
    [NOON + 60, 6e6, 2e5, -4.5e5, 1e4, 0, 2e-9, 1.5e-9, -0.5e-9],
    [NOON + 120, 7e6, 2e5, -4.5e5, 1e4, 0, 2e-9, 3e-9, 4e-9],
]
LISTING = """\
2015 289 12  0    2.00    0.00   -5.00  -450.0    10.0     0.0   5.00  200000.
2015 289 12  1 9999.99 9999.99 9999.99 99999.9 99999.9 99999.9 999.99 9999999.
2015 289 12  2    2.00    3.00    4.00  -450.0    10.0     0.0   7.00  200000.
"""
ITEMS = [
    "Field magnitude average, nT",
    "BX, nT (GSE, GSM)",
    "BY, nT (GSE)",
    "BZ, nT (GSE)",
    "BY, nT (GSM)",
    "BZ, nT (GSM)",
    "Speed, km/s",
    "Vx Velocity,km/s",
    "Vy Velocity, km/s",
    "Vz Velocity, km/s",
    "Proton Density, n/cc",
    "Temperature, K",
]
WIDE = """\
2015 289 12 0 5.4 2 1 1 0 -5 450.1 -450 10 0 5 200000.
2015 289 12 1 1.6 2 1 1 1.5 -0.5 99999.9 99999.9 99999.9 99999.9 999.99 9999999.
2015 289 12 2 5.4 2 1 1 3 4 450.1 -450 10 0 7 200000.
"""
HEADING = "".join(f"{n:2} {item}\n" for n, item in enumerate(ITEMS, 1))
HEADER = "time,n[cm^-3],T[K],vx[km/s],vy[km/s],vz[km/s],BX_GSE[nT],BY_GSM[nT],BZ_GSM[nT]\n"
DAY, HOLED = "2015-10-16", "999.99,2e5,-450,10,0,2,9999.99,9999.99\n"
UNITLESS = "Epoch,proton_density,T,Vx,Vy,Vz,BX_GSE,BY_GSM,BZ_GSM\n"
CDAWEB = "EPOCH_TIME,PROTON_DENSITY,TEMPERATURE,VX__GSE,VY__GSE,VZ__GSE,BX__GSE,BY__GSM,BZ__GSM"
FLOATS = "999.989990234375,1.00000e+07,99999.8984375,10,0,2,9999.990234375,-1e31\n"
FIRST, LAST = "5,2e5,-450,10,0,2,0,-5\n", "7,2e5,-450,10,0,2,3,4\n"


def whole_records():
    for clock, rest in ((line.split()[:4], line.split()[4:]) for line in WIDE.splitlines()):
        yield " ".join([*clock, *["1"] * 9, *rest[:6], "1", "1", *rest[6:], *["1"] * 19])


@pytest.mark.parametrize(
    "text",
    [
        LISTING,
        f"<pre>Selected parameters:\n{HEADING}\nYYYY DOY HR MN 1 2 3\n{WIDE}</pre><hr>",
        "\n".join(whole_records()),
        f"{HEADER}{DAY} 12:00:00,{FIRST}{DAY} 12:01:00,,,,,,,,\n{DAY} 12:02:00,{LAST}",
        f"{HEADER}{DAY}T12:00Z,{FIRST}{DAY}T14:01+02:00{',NaN,-1e31' * 4}\n{NOON + 120},{LAST}",
        f"{NOON},{FIRST}{NOON + 60},{HOLED}{NOON + 120},{LAST}".replace(",", " "),
        "\n".join(" ".join(map(str, row)) for row in MEASURED).replace("1.5e-09", "9999.99e-9"),
        f"{UNITLESS}{NOON},{FIRST}{NOON + 60},{FLOATS}{NOON + 120},{LAST}",
        f"#\n{CDAWEB}\n{DAY}T12:00:00.000Z,{FIRST}{DAY}T12:01Z,{FLOATS}{DAY}T12:02Z,{LAST}",
        CDAWEB.replace(",", " ").replace("__", ",_")
        + "\ndd-mm-yyyy hh:mm:ss.ms n/cc K\n"
        + "".join(
            f"16-10-2015 12:0{n}:00.000 {row}" for n, row in enumerate([FIRST, FLOATS, LAST])
        ).replace(",", " "),
    ],
    ids=[
        "listing",
        "heading",
        "whole",
        "pandas",
        "dates",
        "their units",
        "SI",
        "floats",
        "csv",
        "txt",
    ],
)
def test_measured_winds_are_read_with_their_dates_units_and_gaps(read, text):
    assert read(text) == [approx(row, 1e-12, 1e-22) for row in MEASURED]


def test_an_hourly_listing_has_its_format_file_and_the_flow_as_speed_and_angles(read, tmp_path):
    items = ["YEAR", "DOY", "Hour", *ITEMS[1:4], "SW Plasma Temperature, K"]
    items += ["SW Proton Density, N/cm^3", "SW Plasma Speed, km/s", "SW Plasma flow long. angle"]
    items += ["sigma-T,K"]
    lines = (f"{n:2} {item:30}F6.1" for n, item in enumerate(items, 1))
    (tmp_path / "wind.fmt").write_text("  FORMAT OF THE SUBSETTED FILE\n\n" + "\n".join(lines))
    rows = read(
        "2015 289 12 2 0 -5 200000. 5.0 400. 30.0 1\n2015 289 13 2 0 -5 200000. 999.9 9999. 999.9 1"
    )
    wind = [5e6, 2e5, -4e5 * 0.75**0.5, 2e5, 0, 2e-9, 0, -5e-9]
    assert rows == [approx([NOON + lapse, *wind], 1e-12, 1e-22) for lapse in (0, 3600)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WIDE, "does not say what its columns are"),
        (HEADING.replace("Temperature", "Pressure") + WIDE, "lists no temperature"),
        (LISTING[:-20], "line 3: is not a row of 12 numbers"),
        (LISTING.replace("  5.00", "999.99").replace("  7.00", "999.99"), "fill values for n"),
        (f"{HEADER}2015-13-16,{FIRST}", "line 2: `2015-13-16` is not a date"),
        (f"{HEADER}10/11/2015 12:00,{FIRST}", "line 2: `10/11/2015` is not a date"),
    ],
)
def test_a_measured_wind_that_cannot_be_used_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def channel(rows, overrides=()):
    peak = {"density": 5e6, "velocity": [-4.5e5, 0, 0], "temperature": 2e5}
    case = alone([peak], box(14, 1.1e6), inflows=[{"rows": rows}]) | {
        "grid": {"nx": 8, "x": [0, 8e6]},
        "boundaries": {"x_low": "outflow", "x_high": "inflow"},
        "fields": {"bx": 2e-9, "bz": -5e-9},
        "time.end": 30.0,
    }
    return alfven.load(PLASMA, case | dict(overrides))


@pytest.mark.parametrize(
    ("start", "first"), [(None, 0), ("2015-10-16T12:01", -60), (NOON + 5.0, -5)]
)
def test_a_dated_wind_starts_at_its_first_row_or_at_the_given_time(start, first):
    (inflow,) = Inflows(channel(MEASURED, {"time.start": start})).of[0].values()
    assert inflow.table[:, 0] == approx([first, first + 60, first + 120])


@pytest.mark.parametrize(
    ("start", "message"), [("2015-10-17", "after the rows"), (60.0, "must be a date")]
)
def test_a_start_outside_the_table_is_refused(start, message):
    with pytest.raises(InputError, match=f"time.start: .*{message}"):
        estimate(channel(MEASURED, {"time.start": start}))


def test_seconds_of_the_day_need_a_start():
    rows = [[row[0] - NOON + 43200, *row[1:]] for row in MEASURED]
    with pytest.raises(InputError, match=r"Set time\.start = 43200,"):
        estimate(channel(rows))
    assert Inflows(channel(rows, {"time.start": 43200.0})).of[0][1].table[1, 0] == 60


def test_only_the_rows_that_a_run_reaches_must_fit_its_velocity_box():
    storm = [NOON + 3600, 5e6, 2e5, -2e6, 0, 0, 9e-9, 0, 0]
    assert not estimate(channel([*MEASURED, storm])).warnings


def test_a_normal_field_that_cannot_enter_is_refused_unless_it_was_measured():
    rows = np.array(MEASURED)
    rows[1, 6] = -4e-9
    (warning,) = estimate(channel(rows.tolist())).warnings
    assert "bx from -1e-09 to 2e-09 T, but div B = 0 keeps bx at x_high" in warning
    rows[:, 0] -= NOON
    with pytest.raises(InputError, match="Make bx constant"):
        estimate(channel(rows.tolist()))
    held = channel(rows.tolist(), {"boundaries.hold_normal_field": True})
    assert Inflows(held).of[0][1].table[:, 6] == approx(2e-9, abs=0)
    with pytest.raises(InputError, match=r"Set fields\.bx = 2e-09"):
        estimate(channel(MEASURED, {"fields.bx": 0.0}))


def test_a_field_that_is_given_twice_has_its_sum_stated():
    (warning,) = estimate(channel(MEASURED, {"fields.bz": 0.0, "background.bz": -5e-9})).warnings
    assert "has (2, 0, -10) nT" in warning

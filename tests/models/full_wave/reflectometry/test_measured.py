import numpy as np
import pytest
import xarray as xr
from pytest import approx

from alfven.errors import InputError
from alfven.models.full_wave.reflectometry.measured import read_measured

F = np.linspace(30e9, 50e9, 2001)
DELAY = 1e-9 * (F / 40e9) ** 2
PHASE = 2 * np.pi * F * DELAY / 3
R = np.exp(1j * PHASE)


@pytest.fixture
def saved(tmp_path):
    def save(header, *columns):
        np.savetxt(path := tmp_path / "sweep.txt", np.column_stack(columns), header=header)
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "frequency,delay\n3e10,1.5e-9\n4e10,2e-9\n",
        "Shot 12\r\n\r\nFrequency (GHz);Group delay (ns);note\r\n40;2;good.\r\n30;1,5;\r\n",
        "# f [MHz]  tau [ps]  delay_error\n3d4 1500 1\n4d4 2000 1\n",
        "% f_GHz delay_ns\n30 1.5\n30 1.5\n40 2\n",
        '"f_GHz" "delay_ns"\n"1" 30 1.5\n"2" 40 2\n',
        "f\tdelay\nGHz\tns\n30\t1.5\n40\t2\n",
    ],
)
def test_delays_read_as_people_write_them(tmp_path, text):
    (path := tmp_path / "a.csv").write_bytes(text.encode())
    assert np.array(read_measured(path)) / [[1e9], [1e-9]] == approx(np.array([[30, 40], [1.5, 2]]))


def test_delays_read_from_a_workbook_and_from_netcdf(tmp_path):
    delays = xr.DataArray([1.5, 2], {"f": ("f", [30.0, 40], {"units": "GHz"})}, name="delay")
    delays.assign_attrs(units="ns").to_netcdf(tmp_path / "a.nc", engine="h5netcdf")
    delays.rename(f="f (GHz)").to_dataframe("delay (ns)").to_excel(tmp_path / "a.xlsx")
    for name in ("a.nc", "a.xlsx"):
        f, delay = read_measured(tmp_path / name)
        assert [*f / 1e9, *delay * 1e9] == approx([30, 40, 1.5, 2])


def test_the_delay_is_the_slope_of_the_phase(saved, tmp_path):
    np.savez(archive := tmp_path / "a.npz", frequency_GHz=F / 1e9, I=R.real, Q=R.imag)
    for f, delay in (
        read_measured(archive),
        read_measured(saved("f phase", F[::100], PHASE[::100]), smoothing=1),
        read_measured(saved("f phase_deg", F, np.angle(R, deg=True))),
        read_measured(saved("f I Q", F, R.real, -R.imag), "exp(+iwt)"),
    ):
        assert delay == approx(np.interp(f, F, DELAY), rel=1e-3, abs=0)


def test_noise_is_smoothed_to_about_one_per_cent(saved):
    noisy = R + 0.1 * np.random.default_rng(0).standard_normal((len(F), 2)) @ [1, 1j]
    _, delay = read_measured(saved("f I Q", F, noisy.real, noisy.imag))
    assert np.std(delay / DELAY) < 0.02


@pytest.mark.parametrize(
    ("header", "columns", "message"),
    [
        ("f I Q", (F, R.real, -R.imag), "opposite sign convention"),
        ("f delay", (F, -DELAY), "opposite convention"),
        ("f I Q", (F[::50], R.real[::50], R.imag[::50]), "undersampled"),
        ("f phase", (F, np.angle(R, deg=True)), "phase_deg"),
        ("f delay", (F / 1e9, DELAY), "as in frequency_GHz"),
        ("f delay", (F, DELAY * 1e9), "as in delay_ns"),
        ("f delay_min", (F, DELAY), "cannot use the unit"),
        ("f phase", ([3e10, 3e10], [0, 1]), "repeats 30 GHz"),
        ("", (F, DELAY), "has no header"),
    ],
)
def test_a_bad_sweep_is_refused(saved, header, columns, message):
    with pytest.raises(InputError, match=rf"inversion\.file: .*sweep\.txt: .*{message}"):
        read_measured(saved(header, *columns))

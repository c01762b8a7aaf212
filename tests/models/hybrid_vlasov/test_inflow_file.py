"""An inflow's file gives the same wind in any units and in any order of its columns."""

import pytest
from pytest import approx
from scipy import constants

from alfven.case.as_written import as_written
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.wind.file import read_wind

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

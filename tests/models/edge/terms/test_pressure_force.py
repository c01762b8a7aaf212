from pytest import approx
from scipy.constants import e


def test_an_ion_feels_its_own_pressure_and_its_charge_times_the_field(slab):
    s = slab({"species": [{"element": name, "source": 1e-9} for name in ("D", "He")]})
    s.n[1], s.n[4], s.t[1] = s.density * (1 + 0.01 * s.s), 1e12 * (1 - 0.03 * s.s), 35.0
    field = -s.temperature * 0.01
    due = e * 1e12 * (0.03 * 35 + 2 * field) * s.volume
    assert s["force"][4, s.along] == approx(due, rel=1e-5, abs=0)

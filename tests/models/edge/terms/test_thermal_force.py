import pytest
from pytest import approx
from scipy.constants import e


@pytest.fixture
def tungsten(slab):
    """A trace of its twentieth charge state, with no limit on the heat fluxes to speak of."""
    keys = {"species": [{"element": name, "source": 1e-9} for name in ("D", "W")]}
    s = slab(keys | {"transport.electron_limit": 100.0, "transport.ion_limit": 100.0})
    s.n[22] = 1e10
    return s


def test_electrons_push_an_impurity_towards_where_they_are_hotter(tungsten):
    s = tungsten
    s.t[0] = s.temperature + 0.1 * s.s
    due = e * 1e10 * (0.71 * 20**2 - 1.71 * 20) * 0.1 * s.volume  # with the electric field
    assert s["force"][22, s.along] == approx(due, rel=1e-3, abs=0)


def test_ions_push_a_heavy_impurity_with_beta_of_2_65_z_squared(tungsten):
    s = tungsten
    s.t[1] = s.temperature + 0.1 * s.s
    due = e * 1e10 * (2.65 * 20**2 - 1) * 0.1 * s.volume  # with its own pressure
    assert s["force"][22, s.along] == approx(due, rel=0.02, abs=0)

from pytest import approx
from scipy.constants import e

from alfven.models.edge.setup.atomic.rates import simple_ionisation


def test_ionisation_turns_atoms_into_ions_at_30_ev_each(slab):
    s = slab()
    s.n[0] = 1e17
    ionised = s.volume * 1e17 * s.density * simple_ionisation(s.t[0, :1])[0, 0]
    assert s["particles"][:, s.cell] == approx([-ionised, ionised], rel=1e-5)
    assert s["energy"][0, s.cell] == approx(-30 * e * ionised, rel=1e-5)


def test_charge_exchange_drags_on_the_ions_like_ionisation(slab):
    s = slab()
    s.n[0], s.u[1] = 1e17, 1e4
    frequency = (s["ionisation"] + s["charge_exchange"])[0, s.cell]
    assert s["force"][1, s.along] == approx(-s.mass * 1e17 * frequency * 1e4 * s.volume)

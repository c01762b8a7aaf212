from pytest import approx


def test_the_flow_carries_its_momentum(slab):
    s = slab()
    s.u[1] = 1e4 + s.face_s
    assert s["force"][1, s.along] == approx(-s.mass * s.density * 1e4 * s.volume, rel=1e-3)


def test_a_source_at_rest_slows_the_flow_and_heats_it(slab):
    s = slab()
    s.u[1], s.plasma.views["ion_source"][:] = 1e4, 1e19
    assert s["force"][1, s.along] == approx(-s.mass * 1e19 * 1e4)
    assert s["energy"][1, s.cell] == approx(s.mass * 1e19 * 1e4**2 / 2)

"""What the terms of the eigenvalue solver do to the free energy, on any distribution."""

import numpy as np
import pytest
from pytest import approx

from alfven.models.gyrokinetic.modes.line import Lines
from alfven.models.gyrokinetic.modes.pencil import TERMS, Pencil, assembled
from alfven.models.gyrokinetic.modes.phase_space import PhaseSpace
from alfven.models.gyrokinetic.modes.resolution import Resolution

ROTATING = {"plasma.rotation_frequency": 0.4, "plasma.rotation_gradient": 2.0}
CASES = {
    "collisionless": ("spherical_tokamak", {}),
    "colliding": ("carbon_tem", {"species[1].temperature": 2.0}),
    "rotating": ("carbon_tem", ROTATING | {"grid.ballooning_angle": 0.4}),
    "periodic": ("carbon_tem", ROTATING | {"geometry.shear": 0.0, "grid.twist_phase": 0.3}),
    "stellarator": ("stellarator-itg", {"species[0].collision_frequency": 0.3}),
}


@pytest.fixture(params=CASES)
def pencil(request, load):
    case = load(*CASES[request.param])
    lines = Lines(case, (case.grid.ballooning_angle or [0.0])[0])
    return Pencil(
        PhaseSpace(lines, case.ky_min, lines.parities[-1], Resolution(3, 8, 5, 4, 4, 6, 7))
    )


def noise(pencil):
    values = np.random.default_rng(1).normal(size=2 * pencil.size).view(complex)
    return values * (pencil.space.root > 0).ravel()


def gain(pencil, terms, y):
    fields = pencil.fields(y)
    return assembled(pencil.space, terms).gain(y, fields, pencil.response(fields))


def test_streaming_drifts_and_trapping_keep_the_free_energy(pencil):
    y = noise(pencil)
    for term in TERMS["conserving"]:
        assert gain(pencil, [term], y) == approx(0, abs=1e-11 * pencil.size)


def test_collisions_and_the_ends_only_take_free_energy(pencil):
    y = noise(pencil)
    smooth = pencil.response(pencil.fields(y))
    for term in (*TERMS["collisional_dissipation"], *TERMS["numerical_dissipation"]):
        assert max(gain(pencil, [term], y), gain(pencil, [term], smooth)) <= 0


def test_the_resolvent_solves_the_equations_that_the_terms_state(pencil):
    """The product of (K - shift) y + (shift - omega_*) U f = h with y."""
    h, shift, resolvent = noise(pencil), 0.7 + 0.4j, pencil.resolvent()
    resolvent.factorise(shift)
    resolvent.solve(y := pencil.packed(h).flatten())
    y = pencil.unpacked(y)
    total = sum(gain(pencil, terms, y) for terms in TERMS.values())
    expected = np.vdot(y, h + shift * (y - pencil.response(pencil.fields(y)))).imag
    assert total == approx(expected, rel=1e-7)


def test_collisions_leave_a_heated_and_moving_maxwellian_alone(load):
    case = load("carbon_tem")
    space = PhaseSpace(Lines(case, 0.0), 1e-7, "tearing", Resolution(1, 8, 7, 8, 9, 5, 6))
    flow = space.speed * space.pitches.middle[..., None] / space.thermal_speed
    y = space.root * np.where(space.odd, flow, 1 + space.speed**2) + 0j
    pencil, terms = Pencil(space), TERMS["collisional_dissipation"]
    rough = gain(pencil, terms, (y * space.speed).ravel())
    assert abs(gain(pencil, terms, y.ravel())) < 1e-9 * abs(rough)

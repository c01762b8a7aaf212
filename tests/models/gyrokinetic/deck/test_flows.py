"""The box of another code's nonlinear deck, and the flows of its plasma."""

import pytest
from code_decks import DECKS, MI, MINOR, NONLINEAR, OURS, SHEARING, UNITS, WHOLE_FRAME, A, C, Q, R
from pytest import approx

fusion = pytest.mark.fusion


@fusion
@pytest.mark.parametrize("code", DECKS)
def test_a_nonlinear_deck_keeps_its_box_and_its_flow_shear(code, read):
    case = read(code, NONLINEAR[code])
    assert (case.mode, case.grid.nkx, case.grid.nky, case.grid.twist) == ("nonlinear", 21, 7, 4)
    assert case.grid.ky_min * case.units.deck.ky == approx(0.1)
    assert case.plasma.shearing_rate == approx(SHEARING / (C * OURS.rate))
    assert not case.has_rotation


OMEGA, OMEGA_R = 4e4, -SHEARING * Q / MINOR
"""A rotation along the current, and its derivative by r."""


def rotating(code, sign=1):
    """Edits that give a nonlinear deck that rotation. `sign` is that of CGYRO's current."""
    rate, edits = UNITS[code].rate, dict(NONLINEAR[code])
    if code == "CGYRO":
        keys = {"MACH": sign * OMEGA * R / A / rate, "GAMMA_P": -sign * OMEGA_R * R / rate}
        keys |= {"IPCCW": -sign, "ROTATION_MODEL": 2}
        return edits | {"RMIN": "".join(f"{key}={value}\n" for key, value in keys.items()) + "RMIN"}
    if code == "GENE":
        frame = f"Omega0_tor={OMEGA / rate}, {WHOLE_FRAME}, R0_tor=-2"
        return edits | {"ExBrate": f"pfsrate=-1111, {frame}, ExBrate"}
    return edits | {"omprimfac=0,": f"mach={OMEGA / rate}," * (code == "GS2")}


@fusion
@pytest.mark.parametrize(
    ("code", "sign"), [("CGYRO", 1), ("CGYRO", -1), ("GENE", 1), ("GS2", 1), ("stella", 1)]
)
def test_one_rotation_gives_one_case_with_the_terms_that_each_code_has(code, sign, read):
    case, theirs = read(code, rotating(code, sign)), UNITS[code]
    plasma, deck = case.plasma, case.units.deck
    assert plasma.rotation_frequency == approx(OMEGA / OURS.rate * (code != "stella"))
    assert plasma.rotation_gradient == approx(-OMEGA_R * R / (C * OURS.rate))
    assert plasma.shearing_rate == approx(case.pitch * plasma.rotation_gradient)
    assert plasma.centrifugal == (code in ("CGYRO", "GENE"))
    momentum = deck.momentum_flux / deck.particle_flux * theirs.mass * theirs.speed * theirs.length
    assert momentum == approx(sign * MI * OURS.speed * R, rel=1e-6, abs=0)


@fusion
def test_flow_shear_on_one_mode_gets_a_chain_of_kx(read):
    case = read("GENE", {"kx_center=": "/\n&external_contr ExBrate=0.1 /\n!"})
    assert case.grid.nkx > 1
    assert case.ky_min * case.units.deck.ky == approx(UNITS["GENE"].ky)

"""The nonlinear decks of stella and GX in a stellarator."""

import numpy as np
import pytest
from code_decks import NONLINEAR, UNITS
from pytest import approx

import alfven
from alfven.errors import InputError
from alfven.models.gyrokinetic.setup.grids import Grids

pytestmark = [pytest.mark.fusion, pytest.mark.usefixtures("no_figures")]

CODES = ["stella", "GX"]


def in_stellarator(code, keys=""):
    """Edits for a box in the example's equilibrium: four field periods, and iota = 0.51."""
    file = alfven.load("stellarator-itg").geometry.file
    surface = f'torflux = 0.5\n{keys}\nvmec_file{"name" * (code == "stella")} = "{file}"'
    edits = {
        "stella": {"&geometry_miller": f"&geo_knobs geo_option='vmec'\n{surface}\n"},
        "GX": {'"miller"': f'"vmec"\n{surface}'},
    }
    return NONLINEAR[code] | edits[code]


@pytest.mark.parametrize(
    ("code", "keys", "turns"),
    [
        ("stella", "", 1),
        ("stella", "nfield_periods = 15.6", 2),
        ("GX", "", 1),
        ("GX", "npol = 3", 3),
    ],
)
def test_the_deck_keeps_its_modes_and_about_its_length(code, keys, turns, read):
    case = read(code, in_stellarator(code, keys))
    assert (case.mode, case.grid.nkx, case.grid.nky) == ("nonlinear", 21, 7)
    assert case.grid.ky_min * case.units.deck.ky == approx(0.1)
    grids = Grids(case)
    assert -grids.z[0] == approx(np.pi * turns, rel=0.25)
    assert np.diff(grids.kx) == approx(case.grid.ky_min)


@pytest.mark.parametrize("code", CODES)
def test_fluxes_are_per_area_of_the_tubes_surface(code, read):
    """Both codes divide by the mean of |grad r|, with the tube's Jacobian for its weight."""
    case, theirs = read(code, in_stellarator(code)), UNITS[code]
    line, deck = Grids(case).line, case.units.deck
    grad_r = np.average(np.sqrt(line.gxx), weights=line.jacobian)
    speed = deck.rate / case.units.minor_radius
    flux = theirs.species()[1][2] * speed * (case.units.minor_radius / deck.ky) ** 2
    assert grad_r > 1.05
    assert deck.particle_flux == approx(flux / grad_r, rel=1e-3)


@pytest.mark.parametrize("code", CODES)
def test_the_deck_runs(code, read, run_example):
    small = {"grid.nkx": 5, "grid.nky": 2, "grid.nv": 8, "grid.nmu": 4, "last_step": 3}
    run = run_example(read(code, in_stellarator(code), small | {"collisions.operator": "sugama"}))
    fluxes = np.array(run.results["heat_flux_deck"])
    assert np.isfinite(fluxes).all()
    assert fluxes.all()


@pytest.mark.parametrize(
    ("code", "keys", "message"),
    [
        ("stella", "alpha0 = 0.7", "vmec_filename: has no stellarator symmetry.*alpha = 0"),
        ("GX", "alpha = 0.7", "vmec_file: has no stellarator symmetry.*alpha = 0"),
        ("GX", "npol = 1e6", "poloidal turns. Shorten it"),
    ],
)
def test_a_tube_that_cannot_be_made_is_refused(code, keys, message, read):
    with pytest.raises(InputError, match=message):
        read(code, in_stellarator(code, keys))

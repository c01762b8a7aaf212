"""The plasma, the surface and the units that another code's deck gives."""

import warnings

import numpy as np
import pytest
from code_decks import (
    ANGLE,
    BY_LTI,
    DECKS,
    DELTA,
    DELTA_R,
    GRAD_R,
    KAPPA,
    KAPPA_R,
    MINOR,
    MODE,
    NU_EE,
    OUR_COLLISIONS,
    OURS,
    SHEAR,
    SHIFT,
    TE,
    TI,
    UNITS,
    A,
    C,
    N,
    Q,
    R,
    numbers,
)
from pytest import approx

import alfven

fusion = pytest.mark.fusion


@fusion
@pytest.mark.parametrize("code", DECKS)
def test_one_plasma_gives_one_case_in_every_code(code, read):
    case = read(code)
    assert case.grid.ky == approx([MODE * Q / MINOR * OURS.rho])
    assert case.grid.ballooning_angle == (None if code == "GX" else approx([ANGLE]))
    geometry = case.geometry
    assert (geometry.q, geometry.shear, geometry.epsilon) == approx((Q, SHEAR, MINOR / R))
    shape = list(geometry.miller.model_dump().values())
    assert shape == approx([KAPPA, KAPPA_R * R, DELTA, DELTA_R * R, SHIFT])
    assert (geometry.pressure_gradient, geometry.grad_b_drift) == (None, "true")
    assert case.plasma.beta == approx(OURS.beta / 2)
    for one, (z, m, n, t, by_ln, by_lt, nu) in zip(case.species, OURS.species(), strict=True):
        assert (one.charge, one.mass, one.density, one.temperature) == approx((z, m, n, t))
        assert (one.density_gradient, one.temperature_gradient) == approx((by_ln / C, by_lt / C))
        assert (one.collision_frequency, one.scattering) == (approx(nu), None)
    assert case.units.minor_radius == approx(A / R)


@fusion
@pytest.mark.parametrize("code", DECKS)
def test_the_factors_give_the_same_physical_results(code, read):
    case, theirs = read(code), UNITS[code]
    deck = case.units.deck
    assert deck.ky * case.grid.ky[0] == approx(theirs.ky)
    assert deck.rate * theirs.rate == approx(OURS.rate)
    assert deck.ion_direction == (-1 if code == "CGYRO" else 1)
    across_r = OURS.flux / C / (1 if code in ("CGYRO", "GENE") else GRAD_R)
    assert deck.particle_flux * theirs.flux == approx(across_r)
    assert deck.heat_flux * theirs.flux * theirs.temperature == approx(across_r * TI)
    chi = deck.heat_diffusivity * theirs.rho**2 * theirs.rate
    assert chi == approx(across_r * R / (N * C))


@fusion
@pytest.mark.parametrize("code", ["CGYRO", "GENE", "GX"])
def test_pyrokinetics_own_translation_of_a_shaped_deck_gives_the_same_case(code, tmp_path):
    changes = {"geometry.grad_b_drift": "curvature"} | OUR_COLLISIONS
    with warnings.catch_warnings(action="ignore"):
        from pyrokinetics import Pyro, template_dir

        text = (template_dir / "input.gs2").read_text()
        for key, value in {"akappri": 0.3, "tri": 0.3, "tripri": 0.4, "shift": -0.2}.items():
            text = text.replace(f" {key} = 0.0", f" {key} = {value}")
        (tmp_path / "first").write_text(text.replace("akappa = 1.0", "akappa = 1.6"))
        Pyro(gk_file=tmp_path / "first", gk_code="GS2").write_gk_file(tmp_path / "second", code)
    first, second = (alfven.load(tmp_path / name, changes) for name in ("first", "second"))
    assert first.geometry.miller.triangularity_slope > 1
    assert second.grid.ky == approx(first.grid.ky, rel=1e-3)
    physics = {"geometry", "species", "plasma"}
    assert numbers(second, physics) == approx(numbers(first, physics), rel=1e-3)


@fusion
@pytest.mark.parametrize(
    ("code", "edits"),
    [
        ("CGYRO", {"N_FIELD=2": "N_FIELD=3"}),
        ("GS2", {"fbpar=0.0": "fbpar=1.0"}),
        ("GENE", {"beta=": "bpar=T, beta="}),
        ("stella", {"include_bpar=.false.,": ""}),
        ("GX", {"fbpar = 0.0": ""}),
    ],
)
def test_a_deck_has_the_third_field_only_if_it_asks_for_it(code, edits, read):
    assert (read(code).compressible, read(code, edits).compressible) == (False, True)


@fusion
def test_cgyros_lorentz_operator_scatters_only_the_electrons(read):
    case = read("CGYRO", {"NU_EE": "COLLISION_MODEL=5\nZ_EFF_METHOD=1\nZ_EFF=2\nNU_EE"}, None)
    ion, electron = case.species
    assert (case.collisions.operator, ion.collision_frequency) == ("lorentz", 0)
    assert electron.scattering == {"ion": approx(2 * NU_EE / OURS.rate)}


@fusion
@pytest.mark.parametrize(
    ("code", "edits"),
    [
        ("CGYRO", {"N_FIELD=2": "N_FIELD=1"}),
        ("GS2", {"fapar=1.0": "fapar=0.0"}),
        (
            "stella",
            {"include_electromagnetic=.true.": "", "include_bpar=.false.": "include_apar=T"},
        ),
    ],
)
def test_an_electrostatic_run_keeps_the_pressure_of_its_equilibrium(code, edits, read):
    case = read(code, edits)
    assert case.plasma.beta == 0
    assert case.geometry.pressure_gradient == approx(OURS.beta_slope / (2 * C))


@fusion
@pytest.mark.parametrize(
    ("code", "edits"),
    [
        ("CGYRO", {"N_SPECIES=2": "N_SPECIES=1", "N_FIELD=2": "N_FIELD=1"}),
        ("GS2", {"&knobs": "&species_knobs nspec=1 /\n&knobs tite=3.0", "fapar=1.0": "fapar=0"}),
        (
            "stella",
            {
                "&gyro": "&species_options nspec=1 /\n"
                "&adiabatic_electron_response tite=0.75 /\n&gyro",
                "include_electromagnetic=.true.": "",
            },
        ),
        (
            "GX",
            {
                "nspecies = 2": "nspecies = 1",
                "[Physics]": "[Boltzmann]\nadd_Boltzmann_species = true\ntau_fac = 0.75\n"
                "[Physics]\nfapar = 0.0",
            },
        ),
    ],
)
def test_adiabatic_electrons_keep_their_temperature(code, edits, read):
    assert read(code, edits).plasma.adiabatic_temperature_ratio == approx(TI / TE)


@fusion
@pytest.mark.parametrize(
    ("code", "edits"),
    [
        ("CGYRO", {"PX0": "N_TOROIDAL=4\n#", "KY=": "KY=0.1\n#"}),
        ("GS2", {"'single'": "'range' /\n&kt_grids_range_parameters naky=4, aky_max=0.3"}),
        ("GENE", {"kymin=": "kymin=0.2 !scanrange: 0.1, 0.1, 0.3\n/\n!"}),
        ("GENE", {"kymin=": "kymin=0.2 !scanlist: 0.3, 0.1, 0.2\n/\n!"}),
        ("stella", {"aky_min=": "naky=3, aky_max=0.3, aky_min=0.1 /\n!"}),
        ("GX", {"nky = 2": "nky = 4", "y0 = ": "y0 = 10.0 #"}),
    ],
)
def test_lists_of_ky(code, edits, read):
    case = read(code, edits)
    assert np.multiply(case.grid.ky, case.units.deck.ky) == approx([0.1, 0.2, 0.3])


@fusion
@pytest.mark.parametrize(
    ("code", "edits"),
    [
        (
            "GS2",
            {
                "&theta_grid_eik": "&theta_grid_knobs equilibrium_option='s-alpha' /\n!",
                "shift=-0.15": f"shift=0.5, eps=0.2, epsl={2 * A / R}, "
                f"pk={2 * A / (Q * R)}, shat=1.1",
            },
        ),
        ("GENE", {"'miller'": "'s_alpha', dpdx_pm=0", "amhd=": "amhd=0.5 !"}),
        ("GX", {'"miller"': '"s-alpha"\neps = 0.2', "shift = -0.15": "shift = 0.5"}),
    ],
)
def test_s_alpha_keeps_its_alpha(code, edits, read):
    geometry = read(code, edits).geometry
    assert (geometry.kind, geometry.q, geometry.epsilon) == ("s-alpha-shift", approx(Q), 0.2)
    assert 2 * Q**2 * geometry.pressure_gradient == approx(0.5)


@fusion
@pytest.mark.parametrize("code", ["stella", "GX"])
def test_a_stellarators_deck_measures_in_the_files_minor_radius(code, read):
    example = alfven.load("stellarator-itg").geometry
    surface = f'torflux = 0.25\nvmec_file{"name" * (code == "stella")} = "{example.file}"'
    edits = {
        "stella": {
            "akx_min=": "/\n!",
            "&geometry_miller": f"&geo_knobs geo_option='vmec'\n{surface}\n",
        },
        "GX": {'"miller"': f'"vmec"\n{surface}'},
    }
    case = read(code, edits[code])
    aspect_ratio = 0.5 / case.geometry.epsilon
    assert case.geometry.kind == "vmec"
    assert case.species[0].temperature_gradient == approx(BY_LTI * A * aspect_ratio)
    assert case.units.deck.rate == approx(OURS.speed / UNITS[code].speed / aspect_ratio)

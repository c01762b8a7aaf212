"""What a deck of another code may ask for that alfven lacks."""

import pytest
from code_decks import NONLINEAR, WHOLE_FRAME

from alfven.errors import InputError

fusion = pytest.mark.fusion


@fusion
@pytest.mark.parametrize(
    ("code", "old", "new", "message"),
    [
        ("CGYRO", "Q=", "ROTATION_MODEL=4\nMACH=1\nQ=", "line 19: ROTATION_MODEL: .*partial"),
        ("CGYRO", "Q=", "S_ZETA=0.1\nQ=", "S_ZETA: asks for shaping"),
        ("CGYRO", "Q=", "SHAPE_COS5=0.1\nQ=", "SHAPE_COS5: asks for shaping"),
        ("CGYRO", "Q=", "DZMAG=0.1\nQ=", "DZMAG: asks for shaping"),
        ("CGYRO", "Q=", "GLOBAL_FLAG=1\nQ=", "GLOBAL_FLAG: asks for a global run"),
        ("CGYRO", "Q=", "PROFILE_MODEL=2\nQ=", "PROFILE_MODEL: .*input.gacode"),
        ("CGYRO", "Q=", "EQUILIBRIUM_MODEL=3\nQ=", "EQUILIBRIUM_MODEL: .*`3`"),
        ("CGYRO", "Q=", "AE_FLAG=1\nQ=", "AE_FLAG: does not go with"),
        ("CGYRO", "Q=", "Q ", "line 19: is not one assignment"),
        ("CGYRO", "Q=1.8", "Q=1,8", "Q: takes one value"),
        ("CGYRO", "KAPPA=1.6", "KAPPA=0", "the surface at line 17.*elongation"),
        ("GS2", "fapar=1.0", "fapar=0.5", "fapar: asks for a term that is scaled"),
        ("GS2", "z=-1", "z=-1, uprim=1", "line 10: uprim: asks for a parallel flow of one"),
        ("GS2", "bishop=4", "bishop=1", "bishop: .*Use bishop = 4"),
        ("GS2", "bishop=4", "bishop=4, iflux=1", "iflux: .*numerical equilibrium"),
        ("GS2", "qinp=1.8", "qinp=1.8, shiftvert=0.1", "shiftvert: asks for shaping"),
        ("GS2", "qinp=1.8", "qinp=9/5", "line 3: has a fraction"),
        ("GS2", "qinp=1.8", "qinp=99999999*1.8", "line 3: has too large an array"),
        ("GS2", "&knobs", "!include more.in\n&knobs", "line 7: includes another file"),
        ("GS2", "adiabatic_option", "boundary_option='periodic', adiabatic_option", "periodic"),
        ("stella", "aky_min", "naky=2, aky_max=1, aky_min", "akx_min: .*that several ky share"),
        ("GS2", "qinp=1.8", "qinp=nan", "qinp: `nan` is not a finite number"),
        ("GENE", "beta=", "x_local=F, beta=", "x_local: asks for a global run"),
        ("GENE", "'miller'", "'tracer_efit'", "magn_geometry: .*`tracer_efit`"),
        ("GENE", "q0=", "s_zeta=0.1, q0=", "s_zeta: asks for shaping"),
        ("GENE", "q0=", "dpdx_pm=0, q0=", "dpdx_pm: asks for a pressure term"),
        ("GENE", "beta=", "Omega0_tor=1, with_coriolis=T, beta=", "omega0_tor: .*only some"),
        ("GENE", "beta=", f"Omega0_tor=1, {WHOLE_FRAME}, beta=", "Use R0_tor = -2"),
        ("GENE", "beta=", "pfsrate=1, sign_Ip_CW=-1, beta=", "sign_ip_cw: .*reversed field"),
        ("GENE", "&general", "&external_contr ExBrate=1 /\n&general", "exbrate .*moves each mode"),
        ("GENE", "charge=-1", "charge=-1, passive=T", "line 8: passive"),
        ("stella", "include_el", "include_mirror=F, include_el", "include_mirror: .*left out"),
        ("stella", "include_el", "include_full_flux_annulus=T, include_el", "a global run"),
        ("GX", "nspecies = 2", "nspecies = 3", "has 2 values for 3 species"),
        ("GX", "nspecies = 2", "nspecies = 1", "add_Boltzmann_species: must be true"),
    ],
)
def test_what_alfven_lacks_or_cannot_read_is_refused_by_name(code, old, new, message, read):
    with pytest.raises(InputError, match=message):
        read(code, {f"\n{old}" if code == "CGYRO" else old: f"\n{new}" if code == "CGYRO" else new})


@fusion
@pytest.mark.parametrize(
    ("code", "edits", "name"),
    [
        ("CGYRO", {"NU_EE": "COLLISION_MODEL=2\nNU_EE"}, "Connor"),
        ("GENE", {"sugama": "landau"}, "landau"),
        ("stella", None, "dough"),
        ("GX", None, "Dough"),
    ],
)
def test_another_collision_operator_needs_the_users_word(code, edits, name, read):
    with pytest.raises(InputError, match=f"{name}.*--set collisions.operator=sugama"):
        read(code, edits, overrides=None)


@fusion
@pytest.mark.parametrize("code", ["CGYRO", "GENE", "GS2"])
def test_sugamas_collisions_need_no_word(code, read):
    case = read(code, overrides=None)
    assert (case.coulomb, case.collisions.operator) == (True, "sugama")


@fusion
def test_sugamas_operator_without_its_conservation_is_refused(read):
    with pytest.raises(InputError, match=r"COLLISION_MOM_RESTORE.*a part left out"):
        read("CGYRO", {"NU_EE": "COLLISION_MOM_RESTORE=0\nNU_EE"})


@fusion
def test_a_nonlinear_deck_is_refused_the_wrong_zonal_response(read):
    ions_alone = {"&knobs": "&species_knobs nspec=1 /\n&knobs", "fapar=1.0": "fapar=0"}
    with pytest.raises(InputError, match=r"adiabatic_option: .*respond to the zonal potential"):
        read("GS2", NONLINEAR["GS2"] | ions_alone)

"""The decks of CGYRO, GS2, GENE, stella and GX.

One plasma is given in SI units, and written in each code's form from that code's definitions, with
other references for each.
"""

import json
import sys
import warnings
from math import asin, pi, sqrt

import numpy as np
import pytest
from pytest import approx
from scipy.constants import e, m_e, m_p, mu_0

import alfven
from alfven.case.overrides import flattened
from alfven.case.validate import to_toml
from alfven.errors import InputError
from alfven.models.gyrokinetic.deck.codes import code_of

fusion = pytest.mark.fusion
COARSE_IN_V = pytest.mark.xfail(reason="the frequency needs grid.nv = 96", strict=True)

R, A, MINOR, B0, Q, SHEAR, MODE = 2.5, 0.9, 0.5, 2.0, 1.8, 1.1, 30
KAPPA, KAPPA_R, DELTA, DELTA_R, SHIFT = 1.6, 0.3, 0.3, 0.5, -0.15
N, TE, TI, MI, NU_EE = 4e19, 2000 * e, 1500 * e, 2 * m_p, 3e4
BY_LN, BY_LTI, BY_LTE, ANGLE = 1.1, 3.2, 2.4, 0.4
NU_II = NU_EE * sqrt(m_e / MI) * (TE / TI) ** 1.5
PRESSURE_SLOPE = N * (TI * (BY_LN + BY_LTI) + TE * (BY_LN + BY_LTE))


def _surface(step=1e-6):
    """B_unit and the mean of |grad r|, from the areas between neighbouring surfaces."""
    theta = np.linspace(0, 2 * pi, 512, endpoint=False)

    def point(dr, dt):
        r, t = MINOR + dr, theta + dt
        major = R + SHIFT * dr + r * np.cos(t + asin(DELTA + DELTA_R * dr) * np.sin(t))
        return major + 1j * (KAPPA + KAPPA_R * dr) * r * np.sin(t)

    across = (point(step, 0) - point(-step, 0)) / (2 * step)
    along = (point(0, step) - point(0, -step)) / (2 * step)
    area, major = (across.conj() * along).imag, point(0, 0).real
    return R * B0 * np.mean(area / major) / MINOR, np.mean(abs(along) * major) / np.mean(
        area * major
    )


B_UNIT, GRAD_R = _surface()
PSI_R = MINOR * B_UNIT / Q


class References:
    def __init__(self, length, field, density, temperature, mass, factor):
        self.length, self.field, self.density = length, field, density
        self.temperature, self.mass = temperature, mass
        self.speed = sqrt(factor * temperature / mass)
        self.rho, self.rate = mass * self.speed / (e * field), self.speed / length
        self.beta = 2 * mu_0 * density * temperature / field**2
        self.beta_slope = 2 * mu_0 * PRESSURE_SLOPE * length / field**2
        self.ky = MODE * field / PSI_R * self.rho
        self.flux = density * self.speed * (self.rho / length) ** 2

    def species(self):
        """Charge, mass, density, temperature, their two gradients, and collision frequency."""
        return [
            (z, m / self.mass, N / self.density, t / self.temperature, BY_LN * self.length,
             by_lt * self.length, nu / self.rate)
            for z, m, t, by_lt, nu in ((1, MI, TI, BY_LTI, NU_II), (-1, m_e, TE, BY_LTE, NU_EE))
        ]  # fmt: skip


UNITS = {
    "CGYRO": References(A, B_UNIT, N, TE, MI, 1),
    "GS2": References(A, 1.7, 1e19, TI, m_p, 2),
    "GENE": References(R, B0, 2e19, TE, m_p, 1),
    "stella": References(A, 2.2, N, 1000 * e, MI, 2),
    "GX": References(A, 1.9, N, TI, MI, 1),
}
OURS = References(R, B0, N, TI, MI, 1)
C = B_UNIT / B0


def cgyro(u=UNITS["CGYRO"]):
    names = "Z", "MASS", "DENS", "TEMP", "DLNNDR", "DLNTDR"
    species = [
        f"{name}_{n}={value}"
        for n, one in enumerate(u.species(), 1)
        for name, value in zip(names, one, strict=False)
    ]
    return "\n".join(species) + f"""
N_SPECIES=2
N_FIELD=2
KY={MODE * Q / MINOR * u.rho}
PX0={-ANGLE / (2 * pi)}
RMIN={MINOR / A}
RMAJ={R / A}
Q={Q}
S={SHEAR}
SHIFT={SHIFT}
KAPPA={KAPPA}
S_KAPPA={MINOR * KAPPA_R / KAPPA}
DELTA={DELTA}
S_DELTA={MINOR * DELTA_R}
BETAE_UNIT={u.beta}
NU_EE={NU_EE / u.rate}
"""  # fmt: skip


def _species_groups(u, collisions):
    return "".join(
        f"&species_parameters_{n} z={z}, mass={m}, dens={d}, temp={t}, fprim={f}, tprim={g}"
        + f", vnewk={nu}" * collisions
        + " /\n"
        for n, (z, m, d, t, f, g, nu) in enumerate(u.species(), 1)
    )


def gs2(u=UNITS["GS2"]):
    return f"""&kt_grids_knobs grid_option='single' /
&kt_grids_single_parameters aky={u.ky}, theta0={ANGLE} /
&theta_grid_parameters rhoc={MINOR / A}, rmaj={R / A}, r_geo={R * B0 / (A * u.field)}, qinp={Q}
 shift={SHIFT}, akappa={KAPPA}, akappri={KAPPA_R * A}
 tri={asin(DELTA)}, tripri={DELTA_R * A / sqrt(1 - DELTA**2)} /
&theta_grid_eik_knobs bishop=4, s_hat_input={SHEAR}, beta_prime_input={-u.beta_slope} /
&knobs fphi=1.0, fapar=1.0, fbpar=0.0, beta={u.beta} /
&dist_fn_knobs adiabatic_option='iphi00=2' /
{_species_groups(u, True)}"""


def stella(u=UNITS["stella"]):
    nu = NU_II / u.rate * sqrt(MI / u.mass) * (TI / u.temperature) ** 1.5 * u.density / N
    return f"""&kxky_grid_range aky_min={u.ky}, akx_min={u.ky * SHEAR * ANGLE} /
&geometry_miller rhoc={MINOR / A}, rmaj={R / A}, rgeo={R * B0 / (A * u.field)}, qinp={Q}
 shat={SHEAR}, shift={SHIFT}, kappa={KAPPA}, kapprim={KAPPA_R * A}, betaprim={u.beta_slope / 2}
 tri={asin(DELTA)}, triprim={DELTA_R * A / sqrt(1 - DELTA**2)} /
&gyrokinetic_terms include_electromagnetic=.true. /
&electromagnetic include_bpar=.false., beta={u.beta} /
&dissipation_and_collisions_options include_collisions=.true., vnew_ref={nu} /
{_species_groups(u, False)}"""


def gene(u=UNITS["GENE"]):
    species = "".join(
        f"&species charge={z}, mass={m}, dens={d}, temp={t}, omn={f}, omt={g} /\n"
        for z, m, d, t, f, g, _ in u.species()
    )
    coll = NU_EE / u.rate * sqrt(m_e / u.mass) * u.density / N / 4
    kx = MODE * Q * SHEAR / MINOR * ANGLE * u.rho
    return f"""&box n_spec=2, nky0=1, kymin={u.ky}, kx_center={-kx} /
&general beta={u.beta}, collision_op='sugama', coll={coll} /
&geometry magn_geometry='miller', major_R=1.0, minor_r={A / R}, trpeps={MINOR / R}, q0={Q}
 shat={SHEAR}, drR={SHIFT}, kappa={KAPPA}, s_kappa={MINOR * KAPPA_R / KAPPA}, delta={DELTA}
 s_delta={MINOR * DELTA_R / sqrt(1 - DELTA**2)}, amhd={Q**2 * u.beta_slope}
 dpdx_term='full_drift' /
{species}"""


def gx(u=UNITS["GX"]):
    names = "z", "mass", "dens", "temp", "fprim", "tprim", "vnewk"
    columns = zip(names, zip(*u.species(), strict=True), strict=True)
    return f"""[Dimensions]
nspecies = 2
nkx = 1
nky = 2
[Domain]
y0 = {1 / u.ky}
[Physics]
beta = {u.beta}
fbpar = 0.0
[Geometry]
geo_option = "miller"
rhoc = {MINOR / A}
Rmaj = {R / A}
R_geo = {R * B0 / (A * u.field)}
qinp = {Q}
shat = {SHEAR}
shift = {SHIFT}
akappa = {KAPPA}
akappri = {KAPPA_R * A}
tri = {DELTA}
tripri = {DELTA_R * A}
betaprim = {-u.beta_slope}
[species]
""" + "".join(f"{name} = {list(map(float, column))}\n" for name, column in columns)


DECKS = {"CGYRO": cgyro(), "GS2": gs2(), "GENE": gene(), "stella": stella(), "GX": gx()}
OUR_COLLISIONS = {"collisions.operator": "sugama"}
WHOLE_FRAME = "with_coriolis=T, with_centrifugal=T, with_comoving_other=T, with_bxphi0=T"


def numbers(case, tables):
    values = flattened(case.model_dump(include=tables))
    return {key: value for key, value in values.items() if isinstance(value, int | float)}


@pytest.fixture
def read(tmp_path):
    """`read(code, {old: new})` loads that code's deck with edits."""

    def case(code, edits=None, overrides=OUR_COLLISIONS):
        text = DECKS[code]
        for old, new in (edits or {}).items():
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "deck.in").write_bytes(text.encode())
        return alfven.load(tmp_path / "deck.in", overrides)

    return case


@pytest.mark.parametrize("code", DECKS)
def test_without_the_extra_the_message_names_the_code_and_the_install(code, read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrokinetics", None)
    with pytest.raises(InputError, match=rf"deck.in: is a deck of {code}.*pip install.*fusion"):
        read(code)


@pytest.mark.parametrize(
    "text",
    ["N_ENERGY=6\nN_XI=17\nN_SPECIES=2", "KY=0.3\nNS=2", "[species]\nname = 'ion'", "&box /"],
)
def test_the_inputs_of_neo_and_tglf_and_other_text_are_no_decks(text):
    assert code_of(text) is None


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


def _box(rate):
    return f"nx=32, ny=24, y0=10, jtwist=4 /\n&dist_fn_knobs omprimfac=0, g_exb={-rate} /\n!"


SHEARING = 5e4
NONLINEAR = {
    "CGYRO": {
        "KY=": "NONLINEAR_FLAG=1\nN_RADIAL=22\nN_TOROIDAL=8\nBOX_SIZE=4\nKY=0.1\n"
        f"GAMMA_E={SHEARING / UNITS['CGYRO'].rate}\n#"
    },
    "GS2": {
        "'single' /": "'box' /\n&nonlinear_terms_knobs nonlinear_mode='on' /\n"
        f"&kt_grids_box_parameters {_box(SHEARING / UNITS['GS2'].rate)}"
    },
    "GENE": {
        "nky0=1": f"nky0=8, nx0=22, kymin=0.1, lx={4 / (0.1 * SHEAR * C)} /\n!",
        "&general": f"&external_contr ExBrate={SHEARING / UNITS['GENE'].rate} /\n"
        "&general nonlinear=T",
    },
    "stella": {
        "&gyrokinetic_terms": "&kxky_grid_option grid_option='box' /\n"
        f"&kxky_grid_box {_box(SHEARING / UNITS['stella'].rate)}\n"
        "&gyrokinetic_terms include_nonlinear=T"
    },
    "GX": {
        "nkx = 1\nnky = 2": "nx = 32\nny = 24",
        "y0 = ": "jtwist = 4\ny0 = 10.0 #",
        "fbpar": f"nonlinear_mode = true\ng_exb = {-SHEARING / UNITS['GX'].rate}\nfbpar",
    },
}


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


@fusion
def test_a_nonlinear_deck_is_refused_the_wrong_zonal_response(read):
    ions_alone = {"&knobs": "&species_knobs nspec=1 /\n&knobs", "fapar=1.0": "fapar=0"}
    with pytest.raises(InputError, match=r"adiabatic_option: .*respond to the zonal potential"):
        read("GS2", NONLINEAR["GS2"] | ions_alone)


@fusion
@pytest.mark.parametrize("code", DECKS)
def test_a_deck_as_people_save_it_and_its_resolved_case_read_alike(code, read, tmp_path):
    clean = read(code)
    text = (
        DECKS[code].replace("1.8", "1.8D0").replace("-0.15", "\u22120.15").replace("=", "\t= ", 2)
    )
    (tmp_path / "saved").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert alfven.load(tmp_path / "saved", OUR_COLLISIONS) == clean
    (tmp_path / "case.toml").write_text(to_toml(clean))
    assert alfven.load(tmp_path / "case.toml") == clean


@fusion
def test_one_rank_reads_a_deck_and_its_run_needs_no_extra(tmp_path, python):
    (tmp_path / "deck.in").write_text(DECKS["GS2"])
    (tmp_path / "run.py").write_text(
        "import sys, alfven\n"
        "from mpi4py import MPI\n"
        "if MPI.COMM_WORLD.rank or sys.argv[1] != 'deck.in':\n"
        "    sys.modules['pyrokinetics'] = None\n"
        "run = alfven.run(sys.argv[1], 'out', steps=int(sys.argv[2]), restart=True, quiet=True)\n"
        "assert abs(run.results['ky_deck'][0] / float(sys.argv[3]) - 1) < 1e-6\n"
    )
    for case, steps, ranks in (("deck.in", 1, 2), ("out/case.toml", 2, None)):
        arguments = case, steps, UNITS["GS2"].ky
        done = python("run.py", *arguments, ranks=ranks, env={"ALFVEN_FIGURES": "0"})
        assert done.returncode == 0, done.stderr


@fusion
@pytest.mark.parametrize("name", ["itg_adiabatic", "itg_kinetic", "nonlinear_kinetic"])
def test_cgyros_decks_give_the_cases_that_were_written_for_them(name, shared):
    folder = shared / "reference/gyrokinetic/cgyro" / name
    ours = alfven.load(folder / "input.cgyro")
    written = alfven.load(folder / "case.toml", {"plasma.b_parallel": False})
    physics = {"species": True, "plasma": True, "grid": {"nkx", "nky", "twist"}}
    assert numbers(ours, physics) == approx(numbers(written, physics), rel=1e-5)
    assert ours.ky_min == approx(written.ky_min, rel=1e-5)


@fusion
@pytest.mark.parametrize(
    "name",
    [
        "itg_adiabatic",
        "centrifugal",
        pytest.param("parallel_flow_shear", marks=pytest.mark.slow),
        pytest.param("itg_kinetic", marks=[pytest.mark.slow, COARSE_IN_V]),
        pytest.param("kbm_two_fields", marks=pytest.mark.slow),
        pytest.param("kbm_three_fields", marks=pytest.mark.slow),
    ],
)
@pytest.mark.usefixtures("no_figures")
def test_cgyros_decks_give_their_known_answers(name, shared, run_example):
    folder = shared / "reference/gyrokinetic/cgyro"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    known = next(one for one in cases if one["name"] == name)
    results = run_example(folder / known["input"]).results
    for key, tolerance in zip(("growth_rate", "frequency"), known["relative"], strict=True):
        assert results[f"{key}_deck"] == approx([known["results"][key]], rel=tolerance)
        assert results[f"{key}_cs_over_a"] == approx(results[f"{key}_deck"])

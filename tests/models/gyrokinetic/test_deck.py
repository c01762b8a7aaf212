"""GKV namelists become cases, or are refused with the place, the cause and the cure."""

import re
import tomllib

import f90nml
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.integrate import simpson
from scipy.optimize import brentq

import alfven
from alfven.models.gyrokinetic.deck import read_deck
from alfven.models.gyrokinetic.deck.keys import Keys
from alfven.models.gyrokinetic.deck.namelist import read_groups
from alfven.models.gyrokinetic.setup.collisions import scatterers
from alfven.models.gyrokinetic.setup.geometry.equilibria import field_line
from alfven.tokamak import Solovev, write_geqdsk

pytestmark = pytest.mark.usefixtures("no_figures")

IONS = """\
 &cmemo memo="Ions & adiabatic electrons / Cyclone!", &end
 &calct calc_type="lin_freq", z_bound="mixed", art_diff=0.2d0, init_random=.true., &end
 &equib equib_type="analytic" /
 &run_n inum=%%%, ch_res=.false. /
 &files f_log="%%DIR%%/log/" /
 &times tend=5.d1, dtout_ptn=2.d0, dtout_eng=0.5d0, dtout_dtc=0.25d0 /
 &deltt dt_max=0.02d0, adapt_dt=.true., courant_num=0.5d0, time_advnc="auto_init" /
 &physp R0_Ln=2.d0, R0_Lt=7.d0, nu=1.d0, Anum=1.d0, Znum=1.d0, fcs=1.d0, sgn=1.d0, tau=1.d0,
        dns1=1.d-2, tau_ad=0.5d0, lambda_i=0.d0, beta=0.d0, vmax=4.d0, nx0=2 /
 &rotat mach=0.d0, gamma_e=0.d0 /
 &nperi n_tht=1, kymin=0.1d0, m_j=4, del_c=0.25d0 /
 &confp eps_r=0.2d0, eps_rnew=1.d0, q_0=2.d0, s_hat=0.6d0, rdeps1_0=1.d0, eps_hor=0.d0 /
 &nu_ref Nref=4.5d19, Lref=1.7d0, Tref=2.d0, col_type="LB", iFLR=1, icheck=0 /
"""
HEADER = """\
! integer, parameter :: nx = 99
  integer, parameter :: nx = 3, global_ny = 2 ! nx = 98
  INTEGER, PARAMETER :: global_nz = 4, global_nv = 6, &
                        global_nm = 5
  integer, parameter :: nprocs = {species}
  integer, parameter :: nz = global_nz / 2
"""
GRID = {"grid.nkx": 7, "grid.nky": 2, "grid.nz": 8, "grid.nv": 12, "grid.nmu": 6}


def edited(text=IONS, **values):
    for key, value in values.items():
        text, count = re.subn(rf"\b{key}=[^,\s]+", f"{key}={value}", text)
        assert count == 1
    return text


CARBON = edited(
    R0_Ln="3*2.d0",
    R0_Lt="5, 6, 7",
    nu="1, 0, 1",
    Anum="5.d-4, 2, 12",
    Znum="1, 1, 6",
    fcs="1, 0.7, 0.3",
    sgn="-1, 1, 1",
    tau="3*1",
    dns1="3*1d-3",
    beta="1d-3",
)


@pytest.fixture
def load(tmp_path):
    def load_text(text, overrides=GRID):
        path = tmp_path / "run" / "gkvp_namelist"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return alfven.load(path, overrides)

    return load_text


def write_header(folder, text=HEADER, species=1):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "gkvp_header.f90").write_text(text.format(species=species))


def test_a_namelist_with_placeholders_becomes_a_case(load):
    case = load(IONS)
    assert (case.title, case.mode) == ("Ions & adiabatic electrons / Cyclone!", "linear")
    grid, geometry, time = case.grid, case.geometry, case.time
    assert (grid.ky_min, grid.twist, grid.twist_phase, grid.v_max) == (0.1, 4, 0.25, 4)
    assert grid.perpendicular == "mu"
    assert (geometry.kind, geometry.q, geometry.shear, geometry.epsilon) == ("s-alpha", 2, 0.6, 0.2)
    assert (time.end, time.step, time.max_step, time.adapt_interval) == (50, None, 0.02, 0.25)
    assert (case.output.history_interval, case.output.snapshot_interval) == (0.5, 2)
    assert (case.numerics.z_boundary, case.numerics.z_diffusion) == ("mixed", 0.2)
    assert (case.adiabatic, case.plasma.adiabatic_temperature_ratio) == ("electrons", 0.5)
    assert (case.initial.random_phases, case.initial.kx_modes) == (True, 2)


def test_without_adapt_dt_the_step_is_fixed(load):
    assert load(edited(adapt_dt="F")).time.step == 0.02


def test_nu_multiplies_the_collision_frequency_of_the_reference_plasma(load):
    assert load(edited(nu="2")).species[0].collision_frequency == approx(2 * 3.2305236e-3, rel=1e-7)


def test_species_get_names_signed_charges_and_number_densities(load):
    case = load(CARBON)
    assert [one.name for one in case.species] == ["electron", "ion", "ion2"]
    assert [one.charge for one in case.species] == [-1, 1, 6]
    assert [one.density for one in case.species] == approx([1, 0.7, 0.05])
    assert case.species[1].collision_frequency == 0
    assert case.plasma.beta == 1e-3


def test_gamma_e_is_the_shearing_rate(load):
    assert load(edited(gamma_e="-0.1")).plasma.shearing_rate == -0.1


@pytest.mark.slow
def test_gamma_e_on_one_kx_gives_the_floquet_growth_rate_of_gkv(load, run_example):
    """Maeyama et al., J. Comput. Phys. 522, 113595 (2025), figure 3, which has nx = 4."""
    text = edited(
        q_0=1.39,
        s_hat=0.8,
        eps_r=0.18,
        R0_Ln=2.2,
        R0_Lt=10,
        gamma_e=0.2,
        kymin=0.5,
        n_tht=9,
        del_c=0,
        vmax=4.5,
        art_diff=0.1,
        tau_ad=1,
        z_bound='"outflow"',
        tend=180,
        dtout_ptn=200,
    )
    grid = {"grid.nkx": 1, "grid.nky": 1, "grid.nz": 9 * 24, "grid.nv": 48, "grid.nmu": 8}
    assert run_example(load(text, grid))["growth_rate"] == approx([0.1314], rel=0.02)


def test_ch_res_starts_afresh_and_says_so(load):
    assert "starts from the initial perturbation" in load(edited(ch_res="T")).origin.notes[0]


def on_surface(kind, **values):
    """With the groups of both kinds, as GKV's own namelist has them."""
    own, other = ("vmecp", "igsp") if kind == "vmec" else ("igsp", "vmecp")
    text = f" &{own} s_input=0.52d0, nss=5{', q_type=1' * (kind == 'eqdsk')} /\n"
    text = edited(IONS + text, equib_type=f'"{kind}"', **values)
    return f"{text} &{other} s_input=0.9d0, nss=101 /\n"


def test_vmec_has_the_metric_that_bzx_gives_gkv(load, shared):
    """The values are of BZX's own test, at theta = zeta = 0. Its wout has only five surfaces."""
    file = shared / "reference/gyrokinetic/experiments/wout_tests.nc"
    case = load(on_surface("vmec"), GRID | {"grid.nkx": 1, "geometry.file": file})
    assert case.geometry.toroidal_flux == 0.25
    line = field_line(case, np.zeros(1))
    found = case.geometry.q, case.geometry.epsilon, line.b[0], line.gyy[0], line.drift_y[0]
    assert found == approx((1.32244, 0.043806, 0.99336, 0.27753, -0.66647), rel=0.01)


@pytest.fixture(scope="module")
def solovev(tmp_path_factory):
    exact, path = Solovev().equilibrium, tmp_path_factory.mktemp("solovev") / "solovev.geqdsk"
    write_geqdsk(path, exact, (65, 65))
    return exact, path


def test_eqdsk_has_the_units_of_the_axis_and_the_toroidal_flux(load, solovev):
    exact, path = solovev
    case = load(on_surface("eqdsk"), GRID | {"geometry.file": path})
    field, levels = abs(exact.f(0)) / exact.axis.r, np.linspace(0, 1, 101)
    flux = simpson(exact.q(levels), x=levels) * abs(exact.psi_boundary - exact.psi_axis)
    a, near = np.sqrt(2 * flux / field), case.geometry.psi_n + np.array([-0.01, 0, 0.01])
    rho, q = exact.label("rho_tor", near), exact.q(near)
    outer = brentq(
        lambda r: exact.psi_n(r, exact.axis.z) - near[1], exact.axis.r, exact.boundary.r.max()
    )
    b = np.array(exact.field(outer, exact.axis.z))
    grad_psi_n = outer * np.hypot(b[0], b[2]) / abs(exact.psi_boundary - exact.psi_axis)
    line = field_line(case, np.array([0, 2 * np.pi]))
    assert rho[1] == approx(0.5, rel=1e-3)
    assert case.geometry.epsilon == approx(0.5 * a / exact.axis.r, rel=2e-3)
    assert case.geometry.shear == approx(np.log(q[2] / q[0]) / np.log(rho[2] / rho[0]), rel=0.01)
    assert line.b[0] == approx(np.linalg.norm(b) / field, rel=1e-3)
    assert line.gxx[0] == approx((a * np.ptp(rho) / np.ptp(near) * grad_psi_n) ** 2, rel=5e-3)
    assert np.diff(line.gxy / line.gxx)[0] == approx(2 * np.pi * case.geometry.shear, rel=1e-4)


@pytest.mark.slow
def test_the_growth_rate_in_seconds_does_not_depend_on_the_units(load, solovev, run_example):
    exact, path = solovev
    grid = {"ky": [0.3], "nkx": 1, "nky": 1, "nz": 16, "nv": 12, "nmu": 5, "turns": 1}
    grid["perpendicular"] = "speed"  # the points of mu depend on the unit of B
    case = {"grid": grid, "geometry.file": path, "numerics.z_diffusion": 0.0, "time.end": 8.0}
    theirs = load(on_surface("eqdsk", nu=0), case | {"time.step": 0.04})
    surface = exact.surface(theirs.geometry.psi_n)
    length = surface.major_radius / exact.axis.r
    field = float(exact.f(theirs.geometry.psi_n) / exact.f(0)) / length
    y = theirs.geometry.epsilon * exact.axis.r / surface.minor_radius
    same = {"geometry.units": None, "grid.ky": [0.3 * y / field]}
    same |= {"time.end": 8.0 / length, "time.step": 0.04 / length}
    for name, value in (("density", 2.0), ("temperature", 7.0)):
        same[f"species[0].{name}_gradient"] = value * length * field / y
    first, second = run_example(theirs), run_example(alfven.load(theirs, same))
    for name in ("growth_rate", "frequency"):
        assert second[name][0] / length == approx(first[name][0], rel=0.01)


def test_lorentz_gives_each_pair_of_species_the_frequency_that_gkv_logs(load):
    """For hydrogen it logs nu* = 0.0315022 between ions, and 0.0272863 for the other pairs."""
    text = CARBON.replace("5.d-4, 2, 12", "5.446170221661534d-4, 1, 12").replace("0.7, 0.3", "1, 0")
    text = edited(
        text.replace("1, 0, 1", "1, 1, 1"), col_type='"lorentz"', time_advnc='"imp_colli"'
    )
    electron, ion, tracer = load(text).species
    ratios = [
        electron.scattering["ion"] / electron.collision_frequency,
        ion.scattering["electron"] / ion.collision_frequency,
    ]
    assert ratios == approx([1, 0.0272863 / 0.0315022], rel=1e-5)
    assert tracer.collision_frequency == ion.scattering["ion2"] == 0 < tracer.scattering["ion"]


def test_full_is_sugamas_operator_at_the_frequencies_of_the_reference_plasma(load):
    full = load(edited(CARBON, col_type='"full"'))
    lorentz = load(edited(CARBON.replace("1, 0, 1", "1, 1, 1"), col_type='"lorentz"'))
    assert (full.collisions.operator, full.species) == ("sugama", lorentz.species)
    for species in full.species:
        found = {full.species[one.partner].name: one.frequency for one in scatterers(full, species)}
        assert found == approx(species.scattering | {species.name: species.collision_frequency})


def test_gkvs_adiabatic_ions_scatter_nothing(load):
    assert load(edited(sgn=-1, col_type='"lorentz"')).species[0].scattering == {"adiabatic": 0}


def test_a_tracer_has_no_collisions(load):
    assert load(CARBON.replace("0.7, 0.3", "1, 0")).species[2].collision_frequency == 0


def test_array_elements_count_from_zero(load):
    case = load(CARBON.replace("tau_ad", "tau(2)=3, tau_ad"))
    assert [one.temperature for one in case.species] == [1, 1, 3]


def test_harmonics_make_the_analytic_geometry_helical(load):
    geometry = load(edited(eps_hor="0.4, lprd=2, mprd=10, rdeps3_10=0.1")).geometry
    helical = geometry.helical
    assert (geometry.kind, helical.poloidal_number, helical.field_periods) == ("helical", 2, 10)
    assert (helical.amplitudes, helical.slopes) == ([0, 0.4, 0], [0, 0, 0.1])


def test_a_slab_needs_no_safety_factor_or_shear(load):
    text = re.sub(" &confp.*", "", edited(equib_type='"slab"'))
    assert load(text).geometry.kind == "slab"


@pytest.mark.parametrize(("sign", "beta"), [(1, 0), (-1, 0.01)])
def test_one_species_drops_what_gkv_drops_and_says_so(load, sign, beta):
    case = load(edited(sgn=sign, beta=0.01, lambda_i=0.5))
    notes = " ".join(case.origin.notes)
    assert (case.plasma.beta, case.plasma.debye_length_squared) == (beta, 0)
    assert "lambda_i = 0.5 is taken as 0" in notes
    assert ("beta = 0.01 is taken as 0" in notes) == (sign > 0)


def test_several_ions_alone_have_no_adiabatic_response(load):
    case = load(CARBON.replace("-1, 1, 1", "3*1"), {**GRID, "plasma.beta": 0})
    assert case.plasma.adiabatic_temperature_ratio == 0


def test_keys_without_effect_are_listed_once(load):
    triads = "&triad mxt=1 /\n&triad mxt=2 /\n&mine x=1 /\n"
    assert list(load(IONS + triads).origin.notes) == [
        "These keys have no effect here: f_log, mach, mxt, &mine"
    ]


def test_the_first_groups_triad_become_the_chosen_modes(load):
    triads = "&triad mxt=-1, myt=2 /\n&triad mxt=3 /\n&triad mxt=9, myt=9 /\n"
    text = edited(calc_type='"nonlinear", num_triad_diag=2') + triads
    case = load(text)
    assert (case.output.transfer.triads, case.output.transfer.scales) == ([[-1, 2], [3, 2]], False)
    assert "mxt" not in case.origin.notes[0]
    assert load(edited(text, num_triad_diag=0)).output.transfer is None
    for count, message in ((3, r"\[9, 9\] is not on the grid"), (4, "there are 3 groups")):
        with pytest.raises(alfven.InputError, match=f"num_triad_diag.*{message}"):
            load(edited(text, num_triad_diag=count))


def test_a_later_job_number_is_reported(load):
    assert "starts at time 0" in load(edited(inum=2)).origin.notes[0]


@pytest.mark.parametrize("folder", ["run", "src", "run/src"])
def test_the_grid_comes_from_the_header(load, tmp_path, folder):
    write_header(tmp_path / folder)
    assert load(IONS, None).grid == load(IONS).grid
    assert load(IONS, {"grid.nz": 32}).grid.nz == 32


def test_without_a_header_the_message_says_how_to_give_the_grid(load):
    with pytest.raises(alfven.InputError, match=r"gkvp_header\.f90 .* --set grid\.nkx="):
        load(IONS, None)


def test_an_expression_in_the_header_is_not_guessed_at(load, tmp_path):
    write_header(tmp_path / "src", HEADER.replace("nx = 3", "nx = 3*2"))
    with pytest.raises(alfven.InputError, match="does not give nx as a plain number"):
        load(IONS, None)
    assert load(IONS, {"grid.nkx": 13}).grid.nky == 2


def test_the_header_must_have_as_many_species_as_the_namelist(load, tmp_path):
    write_header(tmp_path / "src", species=2)
    with pytest.raises(alfven.InputError, match=r"has 3 species, but .* nprocs = 2"):
        load(CARBON)


@pytest.mark.parametrize("values", ["3*1.d0", "1, 2*.5, 3,", "1 2, 2*-7e-1"])
def test_an_array_is_read_as_f90nml_reads_it(values):
    text = f"&physp tau = {values} /"
    assert Keys(read_groups(text)).numbers("tau") == f90nml.reads(text)["physp"]["tau"]


def test_a_later_assignment_changes_only_the_entries_that_it_gives():
    text = "&physp tau = 4*1, tau = , 5, tau(3) = 7 /"
    assert Keys(read_groups(text)).numbers("tau") == [1, 5, 1, 7]


REFUSED = [
    (edited(col_type='"full"', time_advnc='"imp_colli"', nu=2), "nu: scales only a part"),
    (edited(equib_type='"ring"'), "equib_type: 'ring' is not supported"),
    (edited(equib_type='"vmec"'), "&vmecp s_input: is missing"),
    (on_surface("vmec"), "reads that file itself. Name it with --set geometry.file=wout"),
    (on_surface("eqdsk", s_input=2), "s_input: is 2. It is rho_tor"),
    (on_surface("eqdsk", q_type=0), "q_type: 0 is not supported. Use 1"),
    (edited(time_advnc='"imp_colli"'), "time_advnc: 'imp_colli' is not supported"),
    (edited(icheck=1), "icheck: the test of GKV's collisions is not supported"),
    (edited(z_bound='"outflwo"'), "z_bound: 'outflwo' is not a valid choice. Use 'outflow'"),
    (edited(Znum=2), "Znum: is 2, but with one species"),
    (edited(fcs=0.5), "fcs: is 0.5, but with one species"),
    (edited(tau=2), "tau: is 2, but with one species"),
    (edited(sgn=2), "sgn: is 2. Use 1 or -1"),
    (edited(Anum=0), "Anum: is 0. It must be positive"),
    (edited(Tref=-2), "Tref: is -2. It must be positive"),
    (edited(eps_r=2), "line 12: eps_r (geometry.epsilon): must be below 1"),
    (edited(nu=-1), "nu(0) (species[0].collision_frequency): must be at least 0"),
    (edited(n_tht=1.5), "n_tht: must be a whole number"),
    (edited(q_0="1d999"), "q_0: `1d999` is not a finite number"),
    (edited(ch_res=1), "ch_res: must be .true. or .false., not `1`"),
    (edited(z_bound=1), "z_bound: must be text in quotes, not 1"),
    (edited(q_0="NaN"), "q_0: cannot read 'NaN'"),
    (edited(q_0="1,4"), "q_0: takes one value, and has 2: 1 4. Decimals need a point"),
    (edited(s_hat="\N{MINUS SIGN}0.6"), r"s_hat: cannot read '\u22120.6'"),
    (edited(del_c="1/4"), "line 11: 4: comes after the end of &nperi"),
    (edited(calc_type="linear"), "calc_type: cannot read 'linear'"),
    (edited(R0_Lt="6, 7"), "R0_Lt: has 2 values and sgn has 1"),
    (IONS.replace("tau=", "tau(1)="), "tau: has no value at index 0"),
    (IONS.replace("tau=", "tau(-1)="), "tau(-1): cannot read the index"),
    (IONS.replace("kymin", "ky_min"), 'line 11: ky_min: unknown key. Did you mean "kymin"?'),
    (IONS.replace("&rotat", "&rotate"), '&rotate: unknown group. Did you mean "rotat"?'),
    (IONS.replace("mach=", "beta="), "beta: is not a key of &rotat. Move it to &physp"),
    (IONS.replace("mach=", "mach "), "mach: is not an assignment"),
    (IONS.replace("vmax=4.d0,", ""), "&physp vmax: is missing"),
    (IONS.replace("nx0=2 /", "nx0=2"), "line 8: &physp: has no end"),
    (IONS + "beta = 0.1\n", "line 14: beta: comes after the end of &nu_ref"),
    (IONS + "&rotat mach=1 /\n", "line 14: &rotat: is given twice"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_bad_namelist_is_refused_by_name(load, text, message):
    with pytest.raises(alfven.InputError, match=f"gkvp_namelist: .*{re.escape(message)}"):
        load(text)


@pytest.mark.parametrize("text", ["", 'model = "pic"  # not &physp', "&other x=1 /"])
def test_other_files_are_not_taken_for_namelists(tmp_path, text):
    assert read_deck(tmp_path / "file", text) is None


def test_check_converts_a_namelist_to_toml(load, cli, tmp_path):
    write_header(tmp_path / "src")
    case = load(IONS, None)
    done = cli("check", "run/gkvp_namelist")
    assert tomllib.loads(done.stdout)["species"] == case.model_dump(exclude_none=True)["species"]
    assert done.stderr.count("no effect") == 1


@given(
    mark=st.sampled_from(["", "\ufeff", "My run, with q = 2\n"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", " ! it's a / comment\n\n"]),
    comma=st.sampled_from([",", " ,\t", " ", ",\n"]),
    exponent=st.sampled_from("dDeE"),
    recase=st.sampled_from([str.upper, str.lower]),
)
def test_the_way_a_namelist_is_typed_does_not_matter(load, mark, newline, comma, exponent, recase):
    text = re.sub(r"(?<=[0-9.])d", exponent, CARBON)
    text = re.sub(r"&\w+|\w+=", lambda word: recase(word[0]).replace("=", "\xa0= "), text)
    text = mark + text.replace(",", comma).replace("\n", newline)
    assert load(text).model_dump() == load(CARBON).model_dump()


@given(st.floats(-1e6, 1e6))
def test_numbers_are_read_exactly(load, value):
    case = load(edited(R0_Lt=f"{value:.17e}".replace("e", "d")))
    assert case.species[0].temperature_gradient == value


@settings(max_examples=500)
@given(
    start=st.integers(0, len(CARBON)),
    length=st.integers(0, 6),
    insert=st.text("019.,-+*/&$!%='\"():dtx \n", max_size=4) | st.text(max_size=2),
)
def test_a_damaged_namelist_is_read_or_refused_but_never_crashes(load, start, length, insert):
    try:
        outcome = load(CARBON[:start] + insert + CARBON[start + length :]).origin.label
    except alfven.InputError as error:
        outcome = error.file
    assert outcome.endswith("gkvp_namelist")

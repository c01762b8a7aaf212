"""The species of a case, from the files of transport codes."""

import math
import warnings
from functools import partial

import h5netcdf
import h5py
import numpy as np
import pytest
from pytest import approx
from scipy.constants import eV, m_p, mu_0
from scipy.io import netcdf_file

import alfven
from alfven.case.fusion_extra import pyrokinetics
from alfven.case.validate import to_toml
from alfven.errors import InputError
from alfven.models.gyrokinetic.checks import surface_of
from alfven.models.gyrokinetic.setup.file_plasma import FilePlasma
from alfven.models.gyrokinetic.setup.file_rotation import Rotation
from alfven.tokamak import Solovev, write_geqdsk

pytestmark = pytest.mark.usefixtures("no_figures")

# One plasma, against rho_tor, in m^-3, keV and rad/s. Its beam has three times the energy along
# the field that it has across.
RHO = np.linspace(0, 1, 41)
NE, TE, TI = 4e19 * np.exp(-(RHO**2)), 3 * np.exp(-2 * RHO**2), 2 * np.exp(-3 * RHO**2)
NC, NB, TB = 0.02 * NE, 0.05 * NE * np.exp(-(RHO**2)), 20 + 0 * RHO
ND, PB, OMEGA = NE - 6 * NC - NB, NB * TB * 1e3 * eV, 1e5 * (1 - RHO**2)
IONS = (1, 2, "[therm]", ND, TI), (6, 12, "[therm]", NC, TI), (1, 2, "[fast]", NB, TB)


def rows(*columns):
    return "".join(" ".join(f"{x:.9E}" for x in row) + "\n" for row in zip(*columns, strict=True))


def gacode(ions=IONS, unit=1):
    charges, masses, types, densities, temperatures = zip(*ions, strict=True)
    text = f"# nexp\n{len(RHO)}\n# nion\n{len(ions)}\n# type\n{' '.join(types)}\n"
    text += f"# masse\n{5.44617e-4 / unit}\n# z\n{' '.join(map(str, charges))}\n"
    text += f"# mass\n{' '.join(str(mass / unit) for mass in masses)}\n"
    blocks = {"rho | -": [RHO], "w0 | rad/s": [OMEGA], "te | keV": [TE], "ti | keV": temperatures}
    blocks |= {"ne | 10^19/m^3": [NE / 1e19], "ni | 10^19/m^3": np.array(densities) / 1e19}
    return text + "".join(f"# {head}\n{rows(range(1, 42), *v)}" for head, v in blocks.items())


def write_pfile(path, psi_n):
    blocks = {"ne(10^20/m^3)": NE / 1e20, "te(eV)": 1e3 * TE, "ni(10^20/m^3)": ND / 1e20}
    blocks |= {"ti(KeV)": TI, "nb(10^20/m^3)": NB / 1e20, "pb(KPa)": PB / 1e3}
    blocks |= {"omeg(kRad/s)": OMEGA / 1e3, "nz1(10^20/m^3)": NC / 1e20}
    text = "".join(f"41 psinorm {k} d/dpsiN\n{rows(psi_n, v, 0 * v)}" for k, v in blocks.items())
    text += "3 N Z A of ION SPECIES\n6 6 12\n1 1 2\n1 1 2\n"
    path.write_text("\ufeff" + text.replace("E+", "D+").replace(" ", "\t"), newline="\r\n")


def write_transp(path, _psi_n):
    densities = {"NE": NE, "ND": ND, "NIMP_C_6": NC, "BDENS_D": NB, "NH": 0 * NE}
    values = {name: (v / 1e6, "N/CM**3") for name, v in densities.items()}
    values |= {"TE": (1e3 * TE, "EV"), "TI": (1e3 * TI, "EV"), "OMEGA": (OMEGA, "RAD/SEC")}
    for name, share in (("UBPRP_D", 0.25), ("UBPAR_D", 0.75)):
        values[name] = share * 1.5 * PB / 1e6, "JLES/CM3"
    with netcdf_file(path, "w") as file:
        file.createDimension("TIME3", 2)
        file.createDimension("X", len(RHO))
        file.createVariable("TIME3", "d", ("TIME3",))[:] = [1, 2]
        for name, (profile, unit) in (values | {"X": (RHO, "")}).items():
            variable = file.createVariable(name, "d", ("TIME3", "X"))
            variable[:], variable.units = [profile, profile / 2], unit


def imas_profiles():
    ions = {"element[]&a": [[2], [12]], "z_ion": [1, 6], "temperature": [1e3 * TI] * 2}
    ions |= {"density": [ND + NB, NC], "density_fast": [NB, 0 * NB - 9e40]}
    ions |= {"pressure_fast_parallel": [2.25 * PB, 0 * PB], "rotation_frequency_tor": [OMEGA] * 2}
    ions |= {"pressure_fast_perpendicular": [0.375 * PB, 0 * PB]}
    values = {f"ion[]&{name}": value for name, value in ions.items()}
    electrons = {"electrons&density": NE, "electrons&temperature": 1e3 * TE}
    return values | electrons | {"grid&rho_tor_norm": RHO}


def write_imas(path, _psi_n):
    with h5py.File(path, "w") as file:
        file["core_profiles/time"] = [1.0, 2.0]
        for name, value in imas_profiles().items():
            file[f"core_profiles/profiles_1d[]&{name}"] = [value, np.divide(value, 2)]


def write_imas_netcdf(path, _psi_n, occurrences=(0,), clock="time", changes=None):
    """As IMAS-Python does. Each axis has room for one more entry, and the last time is unset."""
    values = imas_profiles() | {"ion[]&z_ion": [1.0], "ion[]&element[]&z_n": [[1], [6]]}
    values |= {"ion[]&density_fast": [NB], "ion[]&element[]&a": [[2.0], [12.0]]} | (changes or {})
    with h5netcdf.File(path, "w") as file:
        for number in occurrences:
            ids = file.create_group(f"core_profiles/{number}")
            ids.dimensions = {"t": 2, "ion:i": 3, "element:i": 2, "rho:i": len(RHO) + 1}
            ids.create_variable(clock, ("t",), data=[1.0, 2.0])
            for name, value in values.items():
                data, parts = np.array(value), name.replace("[]", "").split("&")
                axes = ["t", *(f"{part}:i" for part in parts if f"{part}[]" in name), "rho:i"]
                unset = -2147483647 if data.dtype.kind == "i" else 9.969209968386869e36
                variable = ids.create_variable(
                    ".".join(["profiles_1d", *parts]),
                    tuple(axes[: data.ndim + 1]),
                    data.dtype,
                    fillvalue=unset,
                )
                variable[(0, *map(slice, data.shape))] = data


@pytest.fixture(scope="module")
def solovev(tmp_path_factory):
    exact, path = Solovev().equilibrium, tmp_path_factory.mktemp("solovev") / "solovev.geqdsk"
    write_geqdsk(path, exact, (65, 65))
    return exact, path


@pytest.fixture
def case(tmp_path, solovev):
    """`case(overrides, text)` loads a case whose profiles are that text, or the file as it is."""
    (tmp_path / "case.toml").write_text(
        'model = "gyrokinetic"\ngrid = { ky = [0.3], nz = 8, nv = 8, nmu = 4, turns = 1 }\n'
        'linear.solver = "time-stepping"\n'
        f'geometry = {{ kind = "file", file = "{solovev[1]}", rho_tor = 0.5 }}\n'
        'profiles = { file = "plasma", rotation = false }\n'
    )
    (tmp_path / "plasma").write_text(gacode())

    def load(overrides=None, text=None):
        if text is not None:
            (tmp_path / "plasma").write_text(text)
        return alfven.load(tmp_path / "case.toml", overrides)

    return load


def by_name(case):
    return {one.name: one for one in case.species}


@pytest.mark.parametrize(
    ("write", "time"),
    [
        (lambda path, _: path.write_text(gacode() + "# current\n1\n"), None),
        (lambda path, _: path.write_text(gacode(unit=2) + "# current\n1\n"), None),
        (write_pfile, None),
        (write_transp, 1.0),
        (write_imas, 1.0),
        (write_imas_netcdf, 1.0),
        (partial(write_imas_netcdf, occurrences=[2], clock="profiles_1d.time"), 1.0),
    ],
    ids=["gacode", "gacode in deuterons", "p-file", "TRANSP", "IMAS", "netCDF", "own clock"],
)
def test_each_format_gives_the_plasma_that_was_written(case, solovev, tmp_path, write, time):
    exact, levels = solovev[0], np.linspace(0, 1, 2001) ** 2
    write(tmp_path / "plasma", np.interp(RHO, exact.label("rho_tor", levels), levels))
    loaded = case({"profiles.time": time} if time else None)
    surface, beam = surface_of(loaded), 0.05 * math.exp(-0.25)
    near = exact.label("rho_tor", surface.psi_n + np.array([-1e-3, 1e-3]))
    slope = np.ptp(near) / 2e-3 * surface.psi_n_by_x  # R d rho_tor / dx
    expected = {
        "deuterium": (1, 2, 0.88 - beam, 1, slope * (0.88 - 2 * beam) / (0.88 - beam), 3 * slope),
        "carbon": (6, 12, 0.02, 1, slope, 3 * slope),
        "deuterium_fast": (1, 2, beam, 20 / TI[20], 2 * slope, 0),
        "electron": (-1, 5.44617e-4, 1, TE[20] / TI[20], slope, 2 * slope),
    }
    assert list(by_name(loaded)) == list(expected)
    for one in loaded.species:
        found = one.charge, one.mass, one.density, one.temperature
        assert found == approx(expected[one.name][:4], rel=1e-3)
        gradients = one.density_gradient, one.temperature_gradient
        assert gradients == approx(expected[one.name][4:], rel=2e-3, abs=1e-6)
    assert loaded.plasma.beta == approx(mu_0 * NE[20] * TI[20] * 1e3 * eV / surface.field**2, 1e-3)
    unit = math.sqrt(TI[20] * 1e3 * eV / m_p) / surface.major_radius
    shear = 1e5 * slope / unit
    rotation = 0.75e5 / unit, shear, shear * surface.epsilon / surface.q
    assert Rotation.of(FilePlasma(loaded, surface)) == approx(rotation, rel=2e-3)
    assert not any("neutral" in remark for remark in loaded.remarks)


@pytest.mark.parametrize("label", ["rho_pol", "r_over_a"])
def test_a_surface_may_have_any_label(case, solovev, label):
    psi_n = case({"geometry.rho_tor": None, f"geometry.{label}": 0.6}).geometry.psi_n
    assert solovev[0].label(label, psi_n) == approx(0.6, rel=1e-3)


def test_the_keys_and_species_of_the_case_are_kept_and_the_main_ions_follow(case):
    own = [
        {"name": "electron", "density_gradient": 0.0, "collision_frequency": 0.5},
        {"name": "helium", "charge": 2.0, "mass": 4.0, "density": 0.1},
        {"name": "carbon", "temperature_profile": 1.0},
    ]
    plain, changed = by_name(case()), by_name(case({"species": own}))
    assert list(changed) == ["electron", "helium", "carbon", "deuterium", "deuterium_fast"]
    assert changed["electron"].collision_frequency == 0.5
    assert changed["electron"].temperature == plain["electron"].temperature
    assert changed["carbon"].temperature == approx(1 / TI[20], rel=1e-3)
    assert changed["deuterium"].density == approx(plain["deuterium"].density - 0.2)
    assert sum(s.charge * s.density * s.density_gradient for s in changed.values()) == approx(0)


def test_the_electrons_follow_a_density_gradient_of_the_main_ions(case):
    loaded = case({"species": [{"name": "deuterium", "density_gradient": 7.0}]})
    plain, changed = by_name(case()), by_name(loaded)
    assert changed["deuterium"].density_gradient == 7
    assert changed["carbon"] == plain["carbon"]
    assert sum(s.charge * s.density * s.density_gradient for s in changed.values()) == approx(0)
    assert any("neutral, the electron has" in remark for remark in loaded.remarks)


def test_a_stellarator_takes_the_species_and_ignores_the_rotation(case):
    geometry = {"kind": "vmec", "file": "wout_small_stellarator.nc", "rho_tor": 0.5}
    for rotation in (True, False):
        loaded = case({"geometry": geometry, "profiles.rotation": rotation})
        assert any("rotation is ignored" in text for text in loaded.remarks) == rotation
    aspect, electron = 0.5 / loaded.geometry.epsilon, by_name(loaded)["electron"]
    gradients = electron.density_gradient, electron.temperature_gradient
    assert gradients == approx((aspect, 2 * aspect), rel=1e-3)
    assert electron.temperature == approx(TE[20] / TI[20])


def test_a_resolved_case_follows_its_surface(case, tmp_path):
    own = {"species": [{"name": "electron", "temperature_gradient": 1.0}]}
    for first in (case(), case(own)):
        (tmp_path / "resolved.toml").write_text(to_toml(first))
        assert alfven.load(tmp_path / "resolved.toml").species == first.species
    moved = {"geometry.rho_tor": 0.7}
    assert alfven.load(case(own), moved).species == case(own | moved).species


def test_species_that_are_left_out_are_adiabatic_or_give_way_to_the_main_ions(case):
    loaded = case({"profiles.leave_out": ["electron", "carbon", "deuterium_fast"]})
    assert (loaded.adiabatic, loaded.plasma.beta) == ("electrons", 0)
    assert [one.density for one in loaded.species] == approx([1])
    assert loaded.plasma.adiabatic_temperature_ratio == approx(TI[20] / TE[20], rel=1e-3)


def test_a_trace_is_left_out_unless_it_is_named(case):
    loaded = case(text=gacode([*IONS, (10, 20, "[therm]", 1e-5 * NE, TI)]))
    assert "neon" not in by_name(loaded)
    assert "neon left out" in loaded.remarks[0]
    assert case({"species": [{"name": "neon"}]}).species[0].density == approx(1e-5)


def test_a_small_lack_of_ions_is_made_up_and_a_large_one_refused(case):
    loaded = case(text=gacode(IONS[:2]))
    assert loaded.species[0].density == approx(0.88)
    assert "has density 0.88 and" in loaded.remarks[0]
    with pytest.raises(InputError, match=r"have 84.1% of .*neutrality_tolerance=0.17"):
        case(text=gacode(IONS[:1]))
    assert case({"profiles.neutrality_tolerance": 0.17}).species[0].density == approx(1)


@pytest.mark.parametrize(("current", "sign"), [("1.0", 1), ("-1.0", -1), ("0.0", -1)])
def test_the_rotation_is_the_files_and_counts_along_the_current(case, current, sign):
    """Without a current of its own, GACODE's clockwise angle is against the equilibrium's."""
    assert not case().has_rotation
    loaded = case({"profiles.rotation": None}, gacode() + f"# current | MA\n{current}\n")
    unit = math.sqrt(TI[20] * 1e3 * eV / m_p) / surface_of(loaded).major_radius
    assert loaded.plasma.rotation_frequency == approx(sign * 0.75e5 / unit, rel=2e-3)
    assert loaded.plasma.shearing_rate == 0
    assert "E x B shear is left out" in loaded.remarks[-1]


def test_turbulence_gets_the_shear_of_the_files_own_e_cross_b_rotation(case, tmp_path):
    write_pfile(tmp_path / "plasma", RHO**2)
    with (tmp_path / "plasma").open("a") as file:
        file.write(f"41 psinorm omgeb(kRad/s) d/dpsiN\n{rows(RHO**2, OMEGA / 2e3, 0 * RHO)}")
    keys = {"mode": "nonlinear", "grid.ky": None, "grid.nkx": 5, "profiles.rotation": None}
    loaded = case(keys)
    assert loaded.plasma.shearing_rate == approx(loaded.pitch * loaded.plasma.rotation_gradient / 2)


@pytest.mark.parametrize(
    ("overrides", "text", "message"),
    [
        ({}, "rho,ne\n0,1\n", "profiles.file: .*is no p-file, input.gacode"),
        ({}, gacode()[:-300], r"profiles.file: .*ni has \d+ rows, and needs 41"),
        ({}, gacode().replace("3.000000000E+00\n", "NaN\n"), r"line \d+: te needs 2 finite"),
        ({}, gacode().replace("# te ", "# tee "), "without the block te"),
        ({}, gacode().replace("te | keV", "te | m"), "te is in 'm'"),
        ({}, gacode().replace("10^19/m^3", "m^-3"), "which no tokamak has"),
        ({"profiles.file": "absent"}, None, "profiles.file: .*cannot be read"),
        ({"profiles.time": 1.0}, None, "profiles.time: .*one time alone"),
        ({"profiles.leave_out": ["carbn"]}, None, 'Did you mean "carbon"'),
        ({"species": [{"name": "ion"}]}, None, "which are deuterium, carbon"),
        ({"species": [{"name": "carbon", "density": 1.0}]}, None, "leave no room"),
        ({"species": [{"name": "electron", "temperature_profile": 3e3}]}, None, "eV"),
        ({"geometry.psi_n": 0.3}, None, "geometry.rho_tor: cannot go with geometry.psi_n"),
        ({"geometry.rho_tor": 1e-4}, None, "geometry.rho_tor: must be between"),
        ({"geometry": {}}, None, 'profiles: profiles need geometry.kind = "file"'),
        ({"profiles": None}, None, "species: is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_bad_input_is_refused(case, overrides, text, message):
    with pytest.raises(InputError, match=message):
        case(overrides, text)


@pytest.mark.parametrize("write", [write_transp, write_imas, write_imas_netcdf])
def test_a_file_of_several_times_needs_one_of_them_and_must_be_whole(case, tmp_path, write):
    write(file := tmp_path / "plasma", None)
    for overrides in ({}, {"profiles.time": 1500.0}):
        with pytest.raises(InputError, match=r"profiles\.time: .*times from 1 to 2 s"):
            case(overrides)
    file.write_bytes(file.read_bytes()[:2000])
    with pytest.raises(InputError, match=r"profiles\.file: .*is not a sound"):
        case({"profiles.time": 1.0})


@pytest.mark.parametrize(
    ("options", "time", "message"),
    [
        ({"occurrences": [1, 2]}, 1.0, "occurrences 1, 2 of core_profiles, and not 0"),
        ({"occurrences": []}, 1.0, "IMAS file with core_profiles"),
        ({"changes": {"ion[]&element[]&z_n": [[1]]}}, 1.0, "without profiles_1d.ion.element.z_n"),
        ({"changes": {"electrons&density": NE[:30]}}, 1.0, "electrons.density has missing values"),
        ({}, 2.0, "without profiles_1d.grid.rho"),
    ],
)
def test_what_an_imas_netcdf_file_lacks_is_named(case, tmp_path, options, time, message):
    write_imas_netcdf(tmp_path / "plasma", None, **options)
    with pytest.raises(InputError, match=message):
        case({"profiles.time": time})


@pytest.mark.slow
def test_a_run_has_physical_units_and_restarts_only_with_the_same_file(case, run_example, tmp_path):
    options = {"output": tmp_path / "run"}
    run = run_example(case({"last_step": 2}), **options)
    assert "growth_rate_per_s" in run.results
    assert any("Maxwellian of the same energy" in warning for warning in run.warnings)
    run_example(case({"last_step": 3}), restart=True, **options)
    with pytest.raises(InputError, match=r"profiles\.file: .*has changed since the checkpoint"):
        run_example(case({"last_step": 4}, gacode(IONS[:2])), restart=True, **options)


@pytest.fixture
def diii_d(shared):
    folder = shared / "reference/gyrokinetic/experiments"
    return folder, {"geometry.file": folder / "g128913.01500"}


def test_diii_d_is_the_same_from_input_gacode_and_from_its_table(case, diii_d):
    folder, geometry = diii_d
    ours = case(geometry | {"profiles.file": folder / "input.gacode"})
    columns = {"electron": ("ne", "Te"), "carbon": ("nC", "Ti"), "deuterium": ("nD", "Ti")}
    species = [
        {"name": one.name, "charge": one.charge, "mass": one.mass}
        | {
            f"{key}_profile": {"file": str(folder / "d3d.csv"), "variable": column}
            for key, column in zip(("density", "temperature"), columns[one.name], strict=True)
        }
        for one in ours.species
    ]
    species[0] |= {"density": ours.species[0].density}
    table = case(geometry | {"profiles": None, "species": species})
    assert [one.mass for one in ours.species] == approx([1.999, 12, 5.446e-4], rel=1e-3)
    assert ours.plasma.beta == approx(table.plasma.beta, rel=1e-3)
    keys = "density", "temperature", "density_gradient", "temperature_gradient"
    for one, other in zip(ours.species[1:], table.species[1:], strict=True):
        for key in (*keys, "collision_frequency"):
            assert getattr(one, key) == approx(getattr(other, key), rel=0.01)


@pytest.mark.fusion
@pytest.mark.parametrize(
    ("file", "equilibrium", "time"),
    [
        ("pfile.txt", "test.geqdsk", None),
        ("input.gacode", "transp_eq.geqdsk", None),
        ("transp.cdf", "transp_eq.geqdsk", 0.2),
    ],
)
def test_thermal_species_agree_with_those_of_pyrokinetics(case, file, equilibrium, time):
    pyro = pyrokinetics("a test")
    files = {"profiles.file": pyro.template_dir / file, "profiles.time": time}
    files["geometry.file"] = pyro.template_dir / equilibrium
    loaded = case({key: value for key, value in files.items() if value})
    surface = surface_of(loaded)
    with warnings.catch_warnings(action="ignore"):
        options = {"time": time} if time else {}
        if file == "pfile.txt":
            options["eq"] = pyro.read_equilibrium(files["geometry.file"])
        theirs = pyro.read_kinetics(files["profiles.file"], **options).species_data
    plasma, near = FilePlasma(loaded, surface), surface.psi_n + np.array([-1e-3, 0, 1e-3])
    carbon = next(name for name in theirs if name.startswith("impurity"))
    for ours, name in (("electron", "electron"), ("carbon", carbon)):
        one = by_name(loaded)[ours]
        density = theirs[name].get_dens(near).to("m^-3").m / plasma.density
        kev = theirs[name].get_temp(near).to("keV").m / plasma.temperature
        assert (one.density, one.temperature) == approx((density[1], kev[1]), rel=0.01)
        slopes = [-np.log(v[2] / v[0]) / 2e-3 * surface.psi_n_by_x for v in (density, kev)]
        assert [one.density_gradient, one.temperature_gradient] == approx(slopes, 0.03, 0.03)

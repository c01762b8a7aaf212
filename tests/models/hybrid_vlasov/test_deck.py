import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import alfven
from alfven.case.origin import Origin
from alfven.case.profile import evaluate
from alfven.case.text import read_text
from alfven.case.validate import to_toml, validate
from alfven.errors import InputError
from alfven.models.gyrokinetic.deck import read_deck as read_gkv
from alfven.models.hybrid_vlasov import MODEL
from alfven.models.hybrid_vlasov.deck import read_deck
from alfven.models.hybrid_vlasov.deck.names import known_keys
from alfven.models.hybrid_vlasov.deck.translate import PROJECTS
from alfven.models.hybrid_vlasov.keys.case import NOISE, VlasovCase
from alfven.models.hybrid_vlasov.setup.wind.file import read_wind
from alfven.models.pic.deck import read_deck as read_ipic3d
from alfven.parallel.launcher import world

MU0, PROTON = 4e-7 * np.pi, 1.672622e-27
BASE = {
    "project": "Flowthrough",
    "ParticlePopulations": "H",
    "gridbuilder.t_max": 10,
    **{f"gridbuilder.{a}_{k}": v for a in "xyz" for k, v in (("min", -4e6), ("max", "+4e6"))},
    **{f"gridbuilder.{a}_length": 8 for a in "xyz"},
    **{f"H_vspace.v{a}_{k}": v for a in "xyz" for k, v in (("min", -1e6), ("max", 1e6))},
    "H_Flowthrough.rho": 1e6,
    "H_Flowthrough.T": 1e5,
}
OPEN = {
    "boundaries.periodic_x": "no",
    "boundaries.boundary": ["Outflow", "Maxwellian"],
    "H_outflow.face": "x-",
    "maxwellian.face": "x+",
    "H_maxwellian.file_x+": "wind.dat",
}
WIND = "# t n T v B\n-1 1e6 1e5 -4e5 0 0 0 0 0\n\n3 5e6 1e5 -4e5 0 0 0 0 4e-9  # a gust\n"
EARTH = {"project": "Magnetosphere", "H_Magnetosphere.rho": 1e6, "H_Magnetosphere.T": 5e5}


def write(changes=()):
    sections = {"": []}
    for key, value in (BASE | dict(changes)).items():
        section, _, name = key.rpartition(".")
        values = value if isinstance(value, list) else [] if value is None else [value]
        sections.setdefault(section, [f"[{section}]"]).extend(f"{name} = {v}" for v in values)
    return "".join(f"{line}\n" for lines in sections.values() for line in lines)


def parse(text, path=Path("deck.cfg")):
    deck = read_deck(path, text)
    origin = Origin(None, path, deck.notes, deck.sources)
    with origin.blamed():
        return validate(VlasovCase, deck.tables, origin)


def read(changes=()):
    return parse(write(changes))


def at(case, profile, **place):
    values = case.box_names | dict.fromkeys([*"xyz", *NOISE], 0.0) | place
    if isinstance(profile, list):
        return [at(case, part, **place) for part in profile]
    return evaluate("profile", profile, values, case.constants)


def notes(case):
    return "\n".join(case.origin.notes)


@pytest.fixture
def wind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "wind.dat").write_text(WIND)
    return path


def test_reference_decks_become_cases_that_stand_alone(shared):
    paths = sorted((shared / "reference/hybrid-vlasov").glob("*.cfg"))
    assert paths
    for path in paths:
        case = parse(text := read_text(path), path)
        assert validate(VlasovCase, tomllib.loads(to_toml(case)), Origin()) == case
        assert ".dat" not in to_toml(case)
        assert read_ipic3d(path, text) is None
        assert read_gkv(path, text) is None


def test_reference_magnetosphere(shared):
    path = shared / "reference/hybrid-vlasov/magnetosphere_2d.cfg"
    case = parse(read_text(path), path)
    assert case.boundaries.faces == ["outflow", "inflow", *["periodic"] * 2, *["outflow"] * 2]
    assert case.boundaries.precedence == ["inflow", "outflow", "body"]
    assert (case.boundaries.body.shape, case.boundaries.body.radius) == ("cylinder", 2.1e6)
    dipoles = [(d.kind, d.strength, d.centre[0]) for d in case.background.dipoles]
    assert dipoles == [("line", 0.00255, 0), ("line", 0.00255, 2.88e7)]
    assert (case.background.by, case.background.dipoles_in_inflow) == (4e-9, False)
    assert (case.output.snapshot_interval, case.output.history_steps) == (5, 20)


@pytest.mark.parametrize(
    "text",
    [
        'model = "hybrid-vlasov"\nproject = 1\n[gridbuilder]\n',
        "[grid]\nnx = 4\n[time]\nend = 1\n",
        "&cmemo memo='x' /\n&calct calc_type='linear' /\n",
        "Case = GEM\nnxc = 8\ndt = 0.1\n",
        "",
    ],
)
def test_other_files_are_not_claimed(text):
    assert read_deck(Path("deck.cfg"), text) is None


def test_windows_files_and_comments_read_as_clean_ones():
    messy = "\ufeff" + write().replace(" = ", "\t=").replace("\n", " # why = not\r\n\r\n")
    assert parse(messy) == read()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gridbuilder.x_lenght": 3}, r'line \d+: gridbuilder.x_lenght: unknown .*"x_length"'),
        ({"fieldsolvr.maxCFL": 1}, r'no section \[fieldsolvr\]. Did you mean "fieldsolver"'),
        ({"io.dynamic_timestep": 1}, "belongs above all sections"),
        ({"He_sparse.minValue": 1}, "He is not among the ParticlePopulations"),
        ({"gridbuilder.t_max": [1, 2]}, "line 5: gridbuilder.t_max: is also given on line 4"),
        ({"gridbuilder.t_max": "1,5"}, "line 4: .*not a finite number"),
        ({"gridbuilder.t_max": "1\n[io"}, r"line 5: cannot read `\[io`"),
        ({"gridbuilder.t_max": None}, "gridbuilder.t_max .*is missing"),
        ({"gridbuilder.x_length": 2.5}, "whole number"),
        ({"gridbuilder.x_min": 5e6}, r"line 5: gridbuilder.x_min \(grid.x\)"),
        ({"H_properties.charge": 0}, r"line \d+: H_properties.charge .*cannot be 0"),
        ({"H_Flowthrough.T": None}, "H_Flowthrough.T: must be above 0"),
        ({"propagate_field": 2}, "must be 0 or 1"),
        ({"project": "Harris"}, "line 1: project: `Harris` is not supported"),
        ({"AMR.max_spatial_level": 1}, "refinement is not supported"),
        ({"PAD.enable": 1}, "diffusion is not supported"),
        ({"boundaries.boundary": "Ionosphere"}, "ionosphere is not supported"),
        ({"restart.filename": "a.vlsv"}, "restart files cannot be read"),
        ({"boundaries.periodic_x": 1}, "must be yes or no"),
        (OPEN | {"H_outflow.face": None}, "x- has no boundary condition"),
        (OPEN | {"boundaries.periodic_x": "yes"}, "names x-, which is periodic"),
        (OPEN | {"outflow.faceNoFields": "x-"}, "faceNoFields: .*not supported"),
        (OPEN, r"file_x\+: no file `wind.dat`"),
        ({"project": "MultiPeak", "H_MultiPeak.n": 1}, "rho: is given 0 times"),
        ({"project": "IPShock", "IPShock.BX0u": 0}, "perpendicular shock"),
    ],
)
def test_bad_decks_name_the_key_and_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        read(changes)


@given(
    st.sampled_from(sorted(PROJECTS)),
    st.dictionaries(
        st.sampled_from(sorted(known_keys(["H"]))),
        st.sampled_from([None, "", 0, 1, 4, -1, 0.5, 1e300, "x+", "no", [1, 2]]),
        max_size=3,
    ),
)
def test_any_values_give_a_case_or_a_message(project, changes):
    try:
        outcome = read(EARTH | {"project": project} | changes).model
    except InputError as error:
        outcome = error.key
    assert outcome


def test_end_of_the_run():
    steps = {"gridbuilder.timestep_max": 12, "gridbuilder.dt": 0.25}
    fixed = read(steps | {"dynamic_timestep": 0})
    assert (fixed.time.step, fixed.time.end, fixed.last_step) == (0.25, 3, None)
    assert read(steps | {"dynamic_timestep": 0, "gridbuilder.t_max": 2}).time.end == 2
    adaptive = read(steps)
    assert (adaptive.time.step, adaptive.time.end, adaptive.last_step) == (None, 10, 12)


def test_first_output_series_counts():
    series = {"t_interval": [2, 5], "distribution_stride": [7, 0]}
    series |= {f"distribution_{a}line_stride": [n, 0] for n, a in enumerate("xyz", 1)}
    output = read({f"io.system_write_{key}": value for key, value in series.items()}).output
    assert (output.snapshot_interval, output.distribution_stride) == (2, 7)
    assert output.distribution_lines == [1, 2, 3]


def test_surprises_and_idle_keys_are_noted_once():
    case = read({"project": "Fluctuations", "Harris.BX0": 1, "fieldsolver.ohmGradPeTerm": 1})
    assert case.ohm.electrons is None
    for text in ("no Hall term", "gives no force", "1 nT of noise", "Harris.BX0", "Flowthrough.T"):
        assert notes(case).count(text) == 1


def test_second_population_with_a_free_name():
    second = {k.replace("H_", "e-_"): v for k, v in BASE.items() if k.startswith("H_")}
    second |= {"e-_properties.mass_units": "ELECTRON", "e-_properties.charge": -1}
    case = read(second | {"ParticlePopulations": ["H", "e-"]})
    electron = case.populations[1]
    assert (electron.name, electron.mass) == ("em", approx(1 / 1836.153))
    assert "differ in q/m" in notes(case)


@pytest.mark.usefixtures("wind")
def test_inflow_is_held_at_time_zero_unless_dynamic():
    assert read(OPEN).populations[0].inflows[0].rows == [[0, 2e6, 1e5, -4e5, 0, 0, 0, 0, 1e-9]]
    case = read(OPEN | {"H_maxwellian.dynamic": 1, "H_outflow.vlasovScheme_face_x-": "None"})
    assert [row[0] for row in case.populations[0].inflows[0].rows] == [-1, 3]
    assert case.boundaries.faces[:2] == ["frozen", "inflow"]


def test_side_file_beside_the_deck_comes_first(wind):
    (folder := wind.parent / "decks").mkdir()
    (folder / wind.name).write_text("0 7 1e5 0 0 0 0 0 0")
    assert parse(write(OPEN), folder / "a.cfg").populations[0].inflows[0].rows[0][1] == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "has no rows"),
        (WIND + "4 1 1\n", "line 5: has 3 values for 9 columns. .* t n T vx"),
        (WIND + "4 1,5 1 0 0 0 0 0 0\n", "line 5: `1,5` is not a finite number"),
        (WIND + "2 1 1 0 0 0 0 0 0\n", "line 5: times must rise"),
        (WIND + "4 1 0 0 0 0 0 0 0\n", "line 5: .*T must be above 1e-6 K"),
    ],
)
def test_bad_side_files_name_the_file_and_line(wind, text, message):
    wind.write_text(text)
    with pytest.raises(InputError, match=f"key: {re.escape(str(wind))}: {message}"):
        read_wind(wind, "key")


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("Maxwellian", [3, 3, 3]),
        ("SheetMaxwellian", [12, 12, 0]),
        ("Square", [12, 12, 4]),
        ("Triangle", [12, 4 + 8 / 3, 4]),
        ("Sinewave", [12, 6, 4]),
    ],
)
def test_flowthrough_densities(model, expected):
    shape = {"Flowthrough.densityModel": model, "Flowthrough.densityWidth": 6}
    case = read(shape | {"H_Flowthrough.rho": 3, "H_Flowthrough.rhoBase": 1})
    density = case.populations[0].peaks[0].density
    assert [at(case, density, x=x) for x in (0, -2, 4)] == approx(expected)


def test_multi_peak_pairs_its_lists_and_puts_the_wave_on_lower_faces():
    lists = {f"H_MultiPeak.{k}{a}": [1, 2] for k in "VT" for a in "xyz"}
    lists |= {"H_MultiPeak.n": 2, "H_MultiPeak.rho": [5, 6], "H_MultiPeak.rhoPertAbsAmp": [0, 2]}
    wave = {"MultiPeak.dBx": 1, "MultiPeak.dBy": 2, "MultiPeak.lambda": 8e6}
    case = read(lists | wave | {"project": "MultiPeak"})
    peak = case.populations[0].peaks[1]
    assert (at(case, peak.density, r1=0.5), peak.velocity) == (7, [2, 2, 2])
    assert at(case, case.fields.bx, x=0) == approx(1)
    assert at(case, case.fields.by, x=2.5e6) == approx(2)


def test_alfven_wave_obeys_the_walen_relation():
    case = read({"project": "Alfven", "Alfven.By_guiding": 2, "Alfven.Wavelength": 7e6})
    x, y, guide = 1.5e6, 0.5e6, 1e-10 * np.array([1, 2, 0]) / 5**0.5
    places = {"bx": (x - 5e5, y), "by": (x, y - 5e5), "bz": (x, y)}
    b = [at(case, getattr(case.fields, k), x=p[0], y=p[1]) for k, p in places.items()] - guide
    u = at(case, case.populations[0].peaks[0].velocity, x=x, y=y)
    assert np.linalg.norm(b) / 1e-11 == approx(1)
    assert u == approx(-b / np.sqrt(MU0 * 1e8 * PROTON), rel=1e-5)


def test_dispersion_has_independent_noise():
    case = read({"project": "Dispersion", "Dispersion.angleXZ": 0.5, "H_Dispersion.VY0": 3})
    peak = case.populations[0].peaks[0]
    assert at(case, peak.density, r1=0.5) == approx(1.05e7)
    assert at(case, peak.velocity, r2=0.1, r4=-0.2) == approx([1e5, 3, -2e5])
    assert at(case, case.background.bz) / 1e-9 == approx(np.sin(0.5))


def test_shock_conserves_mass_and_tangential_momentum():
    flow = {f"H_IPShock.V{a}0u": -3e5 * n for n, a in enumerate("XYZ", 1)}
    case = read(flow | {"project": "IPShock", "H_IPShock.rhod": 3e7, "IPShock.Width": 2e6})
    x, peak = np.linspace(-2e6, 2e6, 9), case.populations[0].peaks[0]
    n, (vx, _, vz) = at(case, peak.density, x=x), at(case, peak.velocity, x=x)
    bz = at(case, case.fields.bz, x=x + 5e5)
    assert n[[0, 4, -1]] == approx([3e7, 2e7, 1e7])
    assert n * vx == approx(-3e12)
    assert vz / vx == approx(bz / 1e-9)
    stress = MU0 * PROTON * n * vx * vz - 1e-9 * bz
    assert stress / stress[-1] == approx(1, rel=1e-5)


def test_wind_blends_into_the_body():
    body = {"boundaries.boundary": "Copysphere", "copysphere.radius": 1e6, "H_copysphere.rho": 3e6}
    taper = {"H_Magnetosphere.taperOuterRadius": 3e6, "H_Magnetosphere.VX0": -4e5}
    case = read(EARTH | body | taper)
    z, peak = np.array([0.5e6, 2e6, 3.5e6]), case.populations[0].peaks[0]
    assert at(case, peak.density, z=z) == approx([3e6, 2e6, 1e6])
    assert at(case, peak.velocity[0], z=z) == approx([0, -2e5, -4e5])
    assert case.populations[0].body.temperature == 5e5


def test_faded_dipole_leaves_only_the_wind_field_upstream():
    fade = {"Type": 4, "XFull": 1e7, "XZero": 2e7, "InflowBZ": -5e-9}
    case = read(EARTH | {f"Magnetosphere.dipole{key}": value for key, value in fade.items()})

    def bz(x):
        day = at(case, case.fields.ay, x=x + 1) - at(case, case.fields.ay, x=x - 1)
        dax = at(case, case.fields.ax, x=x, y=1) - at(case, case.fields.ax, x=x, y=-1)
        return (day - dax) / 2

    assert bz(9e6) == 0
    assert (bz(3e7) + 8e15 / 3e7**3) / -5e-9 == approx(1, rel=1e-4)


def test_a_deck_that_stores_every_block_runs_in_units_of_its_own(tmp_path):
    grid = {
        f"H_vspace.v{a}_{k}": v for a in "xyz" for k, v in (("min", -2), ("max", 2), ("length", 6))
    }
    plasma = {"H_sparse.minValue": 0, "H_Flowthrough.rho": 3, "H_Flowthrough.T": 1e-5}
    line = {"propagate_field": 0, "gridbuilder.y_length": 1, "gridbuilder.z_length": 1}
    (path := tmp_path / "dense.cfg").write_text(write(grid | plasma | line))
    simulation = MODEL.start(alfven.load(path), world())
    simulation.advance(1, np.inf)
    assert simulation.subdomain.moments(0)["density"] == approx(3, rel=1e-6)

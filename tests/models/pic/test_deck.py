import json
import re
import tomllib
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from alfven.case.origin import Origin
from alfven.case.overrides import assign
from alfven.case.profile import evaluate
from alfven.case.text import read_text
from alfven.case.validate import to_toml, validate
from alfven.errors import InputError
from alfven.models.pic import MODEL
from alfven.models.pic.deck import read_deck
from alfven.models.pic.deck.keys import KNOWN
from alfven.models.registry import examples

DECK = """\
Case = Maxwellian
dt = 0.1
ncycles = 30
Lx = 8
Ly = 12
nxc = 16
nyc = 20
nzc = 1
B0x = 0.1
ns = 2
qom = -25 1
rhoINIT = 2 2
uth = 0.1 0.01
vth = 0.2 0.02
wth = 0.3 0.03
u0 = 0 0
v0 = 0.05 0
w0 = 0.01 0
npcelx = 2 3
npcely = 4 5
npcelz = 1 2
"""


def read(text, overrides=()):
    deck = read_deck(Path("deck.inp"), text)
    tables, origin = deepcopy(deck.tables), Origin(notes=deck.notes, sources=deck.sources)
    for key, value in overrides:
        assign(tables, key, value)
    with origin.blamed():
        return validate(MODEL.schema, tables, origin)


def changed(**keys):
    """A repeated key takes its last value."""
    return read(DECK + "".join(f"{key} = {value}\n" for key, value in keys.items()))


def notes(case):
    return "\n".join(case.origin.notes)


def at(case, profile, x, y):
    values = {"x": x, "y": y, "z": case.grid.lz / 2, **case.box_names}
    return evaluate("key", profile, values, case.constants) + 0 * (x + y)


def points(case, centres):
    grid = case.grid
    cells = zip(grid.cells[:2], grid.spacing, strict=False)
    return np.ix_(
        *((np.arange(n) + 0.5) * d if centres else np.arange(n + 1) * d for n, d in cells)
    )


def corner_mean(case, profile):
    nodal = at(case, profile, *points(case, centres=False))
    return (nodal[1:, 1:] + nodal[1:, :-1] + nodal[:-1, 1:] + nodal[:-1, :-1]) / 4


@pytest.fixture
def folder(shared):
    return shared / "reference" / "pic"


@pytest.mark.parametrize("name", ["cold_sheets_2d", "double_harris"])
def test_double_harris_starts_with_ipic3ds_energies(folder, name):
    answers = {each["name"]: each for each in json.loads((folder / "expected.json").read_text())}
    expected = answers[name]["results"]["cycle_0"]
    case = read(read_text(folder / f"{name}.inp"))
    volume = np.prod(case.grid.spacing) / (4 * np.pi)
    assert case.fields.b_sampling == "nodes"
    for axis in "xyz":
        energy = volume * np.sum(corner_mean(case, getattr(case.fields, f"b{axis}")) ** 2) / 2
        assert energy == approx(expected.get(f"W_B{axis}", 0), rel=1e-10, abs=0)
    for index, species in enumerate(case.species if name.startswith("cold") else []):
        square = sum(at(case, u, *points(case, centres=True)) ** 2 for u in species.drift)
        energy = volume * species.mass * np.sum(corner_mean(case, species.density) * square) / 2
        assert energy == approx(expected[f"W_K{index}"], rel=1e-10, abs=0)


def test_every_deck_of_ipic3d_converts_to_toml_that_reads_back_equal(folder):
    paths = sorted(folder.rglob("*.inp"))
    assert len(paths) >= 11
    for path in paths:
        case = read(read_text(path))
        assert validate(MODEL.schema, tomllib.loads(to_toml(case)), Origin()) == case
        assert "unknown" not in notes(case)


def test_only_a_sheet_far_from_equilibrium_gets_a_note(folder):
    assert "equilibrium" in notes(read(read_text(folder / "upstream/Double_Harris.inp")))
    assert "equilibrium" not in notes(read(read_text(folder / "double_harris.inp")))


def test_turbulence_reads_its_parameters_over_several_lines(folder):
    case = read(read_text(folder / "upstream/Decay_Turb.inp"))
    assert case.fields.turbulence.model_dump() == {
        "seed": 12345,
        "amplitude": approx(0.5 * 0.01 * 2**0.5),
        "lowest": 1,
        "highest": 8,
        "plane": "xy",
        "index": 1.6667,
    }
    assert (case.smoothing.passes, case.solver.tolerance) == (4, 1e-15)


def test_species_and_the_grid_are_ipic3ds_and_the_numerics_ours():
    case = read(DECK)
    electron, ion = case.species
    assert (electron.charge, electron.mass, electron.density, ion.charge) == (-1, 0.04, 2, 1)
    assert (electron.thermal_speed, electron.drift) == ([0.1, 0.2, 0.3], [0, 0.05, 0.01])
    assert (ion.particles_per_cell, ion.density_sampling) == ([3, 5, 2], "corners")
    assert (case.time.steps, case.grid.lengths, case.fields.bx) == (30, (8, 12, 10), 0.1)
    assert (case.solver.theta, case.solver.tolerance, case.gauss.strength) == (0.5, 1e-10, 0.01)
    assert (case.output.snapshot_steps, case.checkpoint.steps) == (100, 5000)
    assert not case.origin.notes


def test_uniform_adds_the_thermal_speed_to_the_drift():
    electron = changed(Case="Uniform").species[0]
    assert (electron.drift, electron.thermal_speed) == (approx([0.1, 0.25, 0.31]), None)


@given(st.integers(0, 2**31 - 1), st.floats(1e-6, 100))
def test_the_run_takes_ncycles_steps(cycles, step):
    assert changed(ncycles=cycles, dt=step).time.steps == cycles


def test_gem_is_harriss_sheet_plus_the_curl_of_a_pinch():
    def flux(x, y):
        p, q = (x - 4) / 0.5, (y - 6) / 0.5
        return 0.04 * 0.5 * np.exp(-p * p - q * q) * np.cos(np.pi * p / 10) * np.cos(np.pi * q / 10)

    case, plain = changed(Case="GEM", delta=0.5), changed(Case="GEMnoPert", delta=0.5)
    (x, y), h = points(case, centres=True), 1e-30
    harris = 0.1 * np.tanh((y - 6) / 0.5) + 0 * x
    assert at(plain, plain.fields.bx, x, y) == approx(harris)
    assert at(case, case.fields.bx, x, y) == approx(harris + flux(x, y + 1j * h).imag / h)
    assert at(case, case.fields.by, x, y) == approx(-flux(x + 1j * h, y).imag / h)
    assert at(case, case.species[0].density, 0, 6.5) == approx(2 / np.cosh(1) ** 2)
    assert (case.species[0].drift[2], case.species[1].density) == (0.01, 2)
    assert (case.diagnostics.sheets, case.diagnostics.reference_field) == ([6], 0.1)


def test_the_hump_gives_each_centre_the_field_of_its_lower_corner():
    case = changed(Case="Double_Harris_Hump", custom_parameters="0.3 0.25")
    x, y = points(case, centres=True)
    p, lower, upper = (x - 0.25 - 4) / 2, y - 0.3 - 3, y - 0.3 - 9
    one, two = (0.06 * np.exp(-p * p - q * q) for q in (lower, upper))
    sheets = 0.1 * (np.tanh(4 * lower) - np.tanh(4 * upper) - 1)
    assert at(case, case.fields.bx, x, y) == approx(sheets - lower * one + upper * two)
    assert at(case, case.fields.by, x, y) == approx(p * (one - two))
    assert at(case, case.species[0].density, 0, 3) == approx(2)
    assert at(case, case.species[0].drift[2], 0, y[0]).tolist() == [0.01] * 9 + [0] + [-0.01] * 10


def test_the_formulas_follow_an_overridden_grid():
    sheets = DECK + "Case = Double_Harris\ncustom_parameters = 0.1 0.5\n"
    overridden, edited = read(sheets, [("grid.nx", 40)]), read(sheets + "nxc = 40")
    assert overridden == edited
    assert edited.diagnostics.sheets == approx([3 - 0.6, 9 - 0.6])


@pytest.mark.parametrize(
    ("keys", "fields", "particles", "injected"),
    [
        ({}, "magnetic", "reflecting", None),
        ({"bcEMfaceYleft": 0, "bcPfaceYleft": 0}, "conducting", "absorbing", None),
        ({"bcEMfaceYleft": 2}, "inflow", "reflecting", None),
        ({"bcPfaceYleft": 2, "rhoINJECT": "0 0"}, "magnetic", "thermal", None),
        ({"bcPfaceYleft": 2, "rhoINJECT": "3 0"}, "inflow", "injecting", 3),
        ({"bcPfaceYleft": 3}, "open", "open", None),
        ({"bcPfaceYleft": 4, "rhoINJECT": "0 0"}, "inflow", "injecting", None),
        ({"PERIODICY_P": "yes", "bcPfaceYleft": 3}, "magnetic", "periodic", None),
        ({"PERIODICY": 1, "PERIODICY_P": "No"}, "periodic", "reflecting", None),
        ({"PERIODICY": 1, "bcEMfaceYleft": 0}, "periodic", "periodic", None),
    ],
)
def test_face_codes(keys, fields, particles, injected):
    case = changed(**{"PERIODICY": 0, **keys})
    assert case.boundaries.rules(1, 0)[1:3] == (fields, particles)
    assert case.species[0].injected_density == injected


def test_faces_across_one_cell_stay_periodic():
    case = changed(PERIODICZ=0)
    assert case.boundaries.rules(2, 0).fields == "periodic"
    assert "across z stay periodic" in notes(case)


@pytest.mark.parametrize(
    ("keys", "passes"),
    [
        ({"Smooth": 1, "num_smoothings": 3}, 3),
        ({"Smooth": "F", "num_smoothings": 3}, 0),
        ({"Smooth": 1}, 0),
        ({"Smooth": 0}, 0),
        ({"Smooth": "1.0", "PartInit": "Maxwell"}, 0),
        ({"Smooth": 0.5, "Nvolte": 8}, 6),
    ],
)
def test_smooth_is_a_switch_or_a_classic_weight(keys, passes):
    assert changed(**keys).smoothing.passes == passes


@pytest.mark.parametrize(("own", "count"), [(0.9, 1), (0.5, 6), (0.2, 6), (0.99, 0)])
def test_a_weight_with_smoothniter_gives_the_variance_of_the_seven_point_filter(own, count):
    smoothing = changed(Smooth=own, SmoothNiter=count).smoothing
    assert 2 * smoothing.weight * smoothing.passes == pytest.approx(count * (1 - own) / 3)


def test_a_wind_gets_the_smoothing_that_it_needs_unless_the_deck_says():
    wind = {"u0": "0.02 0.02", "v0": "0 0", "w0": "0 0", "vth": "0.1 0.01", "wth": "0.1 0.01"}
    assert changed(**wind).smoothing.passes > 0
    assert changed(**wind, Smooth=0).smoothing.passes == 0


def test_output_keys():
    case = changed(
        FieldOutputCycle=0,
        DiagnosticsOutputCycle=2,
        RestartOutputCycle=0,
        CallFinalize=0,
        FieldOutputTag="B+rho_s + E_flux + H_flux",
        output_data_precision="SINGLE",
        TrackParticleID="0 1",
    )
    output = case.output
    assert (output.fields, output.precision) == (["B", "density", "energy_flux"], "single")
    assert (output.history_steps, case.checkpoint.steps, case.checkpoint.at_end) == (2, None, False)
    assert output.snapshot_steps >= 10**9
    assert case.plasma.ids
    assert "not written: H_flux" in notes(case)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, (None, 1)),
        ({"ParticlesOutputCycle": 1}, (1, 1)),
        ({"ParticlesOutputCycle": 1, "PartInit": "Maxwell"}, (None, 1)),
        ({"ParticlesDownsampleFactor": 4}, (5, 4)),
        ({"ParticlesDownsampleFactor": 4, "ParticlesOutputCycle": 10}, (10, 1)),
    ],
)
def test_particle_output(keys, expected):
    output = changed(ParticlesDownsampleOutputCycle=5, **keys).output
    assert (output.particle_steps, output.thinning) == expected


def test_idle_and_unknown_keys_are_listed_once():
    text = notes(read(DECK + "XLEN = 2\nXLEN = 4\nlz = 3\nSaveDirName = 'out'\n\nThe end"))
    assert text.count("XLEN") == text.count("SaveDirName") == 1
    assert "unknown, and are skipped: lz (Lz?)" in text
    assert "skipped: 27" in text


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DECK.replace("\n", "\r\n"),
        DECK.replace(" ", " \t").replace("\n", " # a = b\n\t"),
        DECK.replace(" = ", "=").rstrip(),
        "\n".join(reversed(DECK.splitlines())),
        "A title\n=======\n" + DECK,
        DECK + "qom = -25. # electrons\n# ions = heavy\n  +1 7 surplus\n",
        DECK + "dt = 1.D-1\nB0x = .1\nncycles = 3E1\nqom = \u221225 1",
    ],
)
def test_the_same_deck_written_differently(text):
    assert read(text) == read(DECK)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Case = KHI_FLR", "line 22: Case: KHI_FLR is not supported"),
        ("Case = DoubleHarris", "DoubleHarris is not supported"),
        ("Case = Relativistic_Double_Harris_pairs", "_pairs is not supported"),
        ("Case = maxwelian", 'Did you mean "Maxwellian"?'),
        ("Relativistic = true", "line 22: Relativistic: relativistic particles are not supported"),
        ("c = 2", "line 22: c: only 1 is supported"),
        ("B0z_ext = 1", "--set fields.external.bz"),
        ("PartInit = File", "PartInit: File is not supported"),
        ("uth = 0.1", "line 22: uth: needs 2 values and has 1"),
        ("qom = 0 1", "line 22: qom: cannot be 0"),
        ("ns = 1000000", "line 22: ns: must be from 1 to 64"),
        ("dt = 0,1", "line 22: dt: `0,1` is not a finite number"),
        ("dt =", "line 22: dt: takes one value, and has none"),
        ("dt = 1 ! step", "line 22: dt: takes one value, and has 3"),
        ("dt 0.1", "line 22: dt: has no ="),
        ("\n0.5", "line 23: 0.5 belongs to no key"),
        ("dt = -1", "line 22: dt (time.step): must be at least"),
        ("th = 0.2", "line 22: th (solver.theta): must be at least 0.5"),
        ("nxc = 2.5", "line 22: nxc: must be a whole number"),
        ("npcely = 1 0", "line 22: npcely (species[1].particles_per_cell[1]): must be at least 1"),
        ("PERIODICX = 0\nbcPfaceXright = 7", "line 23: bcPfaceXright: cannot be 7"),
        ("Case = GEM\nDelta = 1", "delta: is missing, and iPIC3D has no default for it. Is Delta"),
        ("Case = GEM\ndelta = 1\nnyc = 1", "line 24: nyc: must be at least 2"),
        ("Case = Double_Harris\ncustom_parameters = 0.1", "needs 2 values and has 1"),
        ("Case = Double_Harris\ncustom_parameters = 0.1 0", "half-thickness must be above 0"),
        ("Case = Decay_Turbulence\ncustom_parameters = 1 1 1 8 3 2", "the plane, value 5, must"),
    ],
)
def test_a_bad_deck_gets_a_message_with_its_line(line, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(DECK + line)


def test_other_files_are_not_claimed():
    texts = [path.read_text() for path in examples().values()]
    texts += ["", "&physp\n qom = 1\n uth = 2\n/", 'model = "pic\n[constants]\nqom = 1\nuth = 2']
    assert [read_deck(Path("deck.inp"), text) for text in texts] == [None] * len(texts)


VALUES = st.sampled_from(["0", "1", "-1", "2", "3", "0.5", "1e308", "1e-320", "2147483647", "no"])


@given(
    st.sampled_from(["Uniform", "Double_Harris", "Double_Harris_Hump", "Decay_Turbulence", "GEM"]),
    st.dictionaries(st.sampled_from(sorted(KNOWN)), st.lists(VALUES, max_size=6).map(" ".join)),
)
def test_any_values_give_a_case_or_a_message(setup, keys):
    usual = {"Case": setup, "delta": 1, "custom_parameters": "1 1 1 8 0 2", "PERIODICY": 0}
    try:
        outcome = changed(**usual | keys).model == "pic"
    except InputError as error:
        outcome = bool(error.key)
    assert outcome

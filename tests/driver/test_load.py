import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import alfven
from alfven.case.validate import keys_of, to_toml
from alfven.driver.manual import with_current_reference
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase

CASE = """\
model = "gyrokinetic"
[grid]
nz = 8
nv = 8
nmu = 4
[[species]]
name = "ion"
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.toml").write_text(CASE)
    return Path("a.toml")


@pytest.mark.parametrize(
    ("setting", "read", "value"),
    [
        ("grid.nkx=41", lambda case: case.grid.nkx, 41),
        ("species[0].mass=2", lambda case: case.species[0].mass, 2.0),
        ("species.0.mass = 2.d0", lambda case: case.species[0].mass, 2.0),
        ("species[1].name=alpha", lambda case: case.species[1].name, "alpha"),
        ("parallel.ranks={z=2}", lambda case: case.parallel.ranks, {"z": 2}),
        ("parallel.ranks.z=2", lambda case: case.parallel.ranks, {"z": 2}),
        ("parallel.overlap=False", lambda case: case.parallel.overlap, False),
        ("geometry.kind=s-alpha-shift", lambda case: case.geometry.kind, "s-alpha-shift"),
        ("grid.ky=[0.1, .2]", lambda case: case.grid.ky, [0.1, 0.2]),
        ("title=a=b, c", lambda case: case.title, "a=b, c"),
    ],
)
def test_a_setting_changes_its_key(file, setting, read, value):
    assert read(alfven.load(file, [setting])) == value


def test_a_loaded_case_can_be_changed_with_numpy_values_and_back_with_none(file):
    case = alfven.load(file)
    changed = alfven.load(case, {"grid.ky": np.array([0.1, 0.2]), "grid.nz": np.int64(16)})
    assert (changed.grid.ky, changed.grid.nz) == ([0.1, 0.2], 16)
    assert alfven.load(changed, ["grid.ky=none", "grid.nz=8"]) == case


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (
            "species[0].temprature=1",
            'species[0].temprature: unknown key. Did you mean "temperature"',
        ),
        ("nkx=3", 'nkx: unknown key. Did you mean "grid.nkx"?'),
        ("grid={nzz=8}", 'grid.nzz: unknown key. Did you mean "nz"?'),
        ("species[0].name=none", "species[0].name: is missing"),
        ("grid.nz=8.5", "grid.nz: must be a whole number, not 8.5"),
        ("grid.nz=true", "grid.nz: must be a whole number, not true"),
        ("grid.nz=2", "grid.nz: must be at least 4, not 2"),
        ("grid.nv=9", "grid.nv: must be even. Use 10"),
        ("grid.ky=[0.1, nan]", "grid.ky[1]: must be a finite number"),
        ("grid.ky=[0.1", "grid.ky: cannot read [0.1"),
        ("geometry.kind=miler", 'geometry.kind: cannot be "miler". Did you mean "miller"?'),
        ("model=gyro-kinetic", 'model: no model is called "gyro-kinetic". Did you mean "gyrok'),
        ("model=none", "model: is missing"),
        ("species.mass=2", "species.mass: species is a list. Say which entry"),
        ("species[3].mass=2", "species[3].mass: species has 1 entries"),
        ('species={name="i"}', "species: must be a list of tables. Head each with [[species]]"),
        ("grid.nz.x=2", "grid.nz.x: grid.nz is not a table"),
        ("grid.nz", "--set grid.nz: has no value"),
        ("output.aggregators=2", "output.aggregators: has no meaning for HDF5"),
    ],
)
def test_bad_input_names_the_file_the_key_and_the_cause(file, setting, message):
    with pytest.raises(InputError) as caught:
        alfven.load(file, [setting])
    assert str(caught.value).startswith(f"a.toml: {message}")


def test_a_file_name_is_relative_to_where_it_was_written(file, tmp_path):
    (tmp_path / "cases").mkdir()
    inner = tmp_path / "cases" / file
    inner.write_text(CASE + '[checkpoint]\nstaging = "fast"')
    assert alfven.load(inner).checkpoint.staging == str(tmp_path / "cases" / "fast")
    assert alfven.load(inner, ["checkpoint.staging=x"]).checkpoint.staging == str(tmp_path / "x")
    whole = alfven.load(inner, ['checkpoint={staging="x"}'])
    assert whole.checkpoint.staging == str(tmp_path / "x")


@pytest.mark.usefixtures("toy")
def test_a_misspelt_example_gets_the_nearest():
    with pytest.raises(InputError, match=r'wavs: no such file or example\. Did you mean "waves"'):
        alfven.load("wavs")


@pytest.mark.usefixtures("toy")
def test_a_deck_is_recognised_by_content_and_errors_use_its_own_names(file):
    file.write_text("TOY DECK 0.25")
    case = alfven.load(file, {"grid.nz": 3})
    assert (case.dt, case.origin.notes) == (0.25, ["COLOUR has no effect"])
    with pytest.raises(InputError, match=r"a\.toml: grid\.nz: give it by --set"):
        alfven.load(file)
    file.write_text("TOY DECK -1")
    with pytest.raises(InputError, match=r"a\.toml: DELTA \(dt\): must be above 0"):
        alfven.load(file, {"grid.nz": 3})


def refused_in_one_line_or_reloads_equal(file, overrides=None):
    try:
        case = alfven.load(file, overrides)
    except InputError as error:
        return str(error).startswith(f"{file}: ") and len(str(error).split("\n")) == 1
    Path("resolved.toml").write_text(to_toml(case), encoding="utf-8")
    return alfven.load("resolved.toml") == case


KEYS = st.sampled_from([k.replace("species.", "species[0].") for k, _ in keys_of(GyrokineticCase)])
VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1, 4, 0.5, 1e308, 5e-324, 10**400, math.nan, "", "hdf5"])
    | st.integers()
    | st.floats()
    | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_value_of_any_key_is_refused_or_survives_the_resolved_case(file, overrides):
    assert refused_in_one_line_or_reloads_equal(file, overrides)


@given(KEYS | st.text(max_size=8), st.text('[]{}=,."#\n -+0123456789deinfa\\é', max_size=10))
def test_any_setting_is_refused_or_read(file, key, value):
    assert refused_in_one_line_or_reloads_equal(file, [f"{key}={value}"])


@given(st.integers(0, len(CASE)), st.integers(0, 12), st.binary(max_size=4))
def test_any_damage_to_a_file_is_refused_or_read(file, start, length, junk):
    file.write_bytes(CASE[:start].encode() + junk + CASE[start + length :].encode())
    assert refused_in_one_line_or_reloads_equal(file)


@pytest.mark.parametrize(
    ("model", "old", "new"),
    [
        ("full-wave", "grid.courant", "time.courant"),
        ("pic", "balance.steps", "parallel.balance_steps"),
        ("pic", "balance.tolerance", "parallel.balance_tolerance"),
    ],
)
def test_a_former_name_of_a_key_is_refused_with_the_present_one(file, model, old, new):
    message = f'{old}: unknown key. Did you mean "{new}"'
    file.write_text(f'model = "{model}"')
    with pytest.raises(InputError, match=message):
        alfven.load(file, [f"{old}=1"])
    file.write_text(f'model = "{model}"\n{old} = 1')
    with pytest.raises(InputError, match=message):
        alfven.load(file)


def test_the_key_reference_is_current():
    page = (Path(__file__).parents[2] / "docs" / "case.md").read_text("utf-8")
    assert page == with_current_reference(page), "run python -m alfven.driver.manual docs/case.md"

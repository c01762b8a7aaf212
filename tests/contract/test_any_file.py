"""Damaged files give an answer or one line: no traceback, hang or misreading."""

import dataclasses
import random
import re
from pathlib import Path

import numpy as np
import pytest

import alfven
from alfven.case.profile import check_profile, evaluate
from alfven.case.table_file import read_table
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.edge.setup.atomic.adf11 import read_adf11
from alfven.models.full_wave.reflectometry.measured import read_measured
from alfven.models.hybrid_vlasov.setup.wind.file import read_wind
from alfven.models.registry import examples
from alfven.solvers.files import read_matrix
from alfven.tokamak import read_geqdsk
from alfven.verify.expected import folder_of

pytestmark = pytest.mark.usefixtures("no_hang")

HERE = Path(__file__).parent
SAMPLES = HERE / "samples"
GKV_GRID = {"grid.nkx": 7, "grid.nky": 2, "grid.nz": 8, "grid.nv": 12, "grid.nmu": 6}


def checked(path, overrides=None):
    estimate(case := alfven.load(path, overrides))
    return case.model_dump()


def flux_map(path):
    equilibrium = read_geqdsk(path)
    return [equilibrium.axis, equilibrium.q(0.5)]


def formula(path):
    check_profile("key", text := path.read_text(), ["x"], {})
    return evaluate("key", text, {"x": np.linspace(1, 2, 3)}, {})


READERS = {
    "gkv": (SAMPLES / "gkv.namelist", lambda path: checked(path, GKV_GRID)),
    "ipic3d": (SAMPLES / "ipic3d.inp", checked),
    "vlasiator": (SAMPLES / "vlasiator.cfg", checked),
    "toml": (HERE / "cases" / "pic.toml", checked),
    "table": (SAMPLES / "profiles.csv", lambda path: read_table(path, ["psi_n"], "Te")),
    "delays": (SAMPLES / "delays.csv", read_measured),
    "inflow": (SAMPLES / "wind.dat", lambda path: read_wind(path, "file").rows),
    "formula": (SAMPLES / "formula.txt", formula),
    "matrix": (SAMPLES / "matrix.mtx", lambda path: read_matrix(path).toarray()),
    "adf11": (folder_of("edge") / "scd_he_synthetic.dat", read_adf11),
    "geqdsk": (examples()["horn-sweep"].with_name("small-tokamak.geqdsk"), flux_map),
}
DECIMAL = re.compile(r"\d+\.\d+(?:[deDE][-+]?\d+)?")
WORD = re.compile(r"[\w.+-]+")
JUNK = [
    *("", "0", "-1", "0.5", "1e308", "-1e308", "1e-320", "1e999", "nan", "inf", "1_0", "0x10"),
    *("2147483648", "9" * 30, "9" * 5000, "999999999*1", "yes"),
    *"x\"'=&/[]()#,;\n\0\té²\u0663",
]
ROUNDS = [25, pytest.param(1000, marks=pytest.mark.slow)]


def damaged(text, dice):
    lines = text.splitlines(keepends=True)
    # Half of the damage is to the head, where a long file says what follows.
    line = dice.randrange(min(len(lines), dice.choice([6, len(lines)])))
    match dice.randrange(8):
        case 0:
            return text[: dice.randrange(len(text))]
        case 1:
            lines[line] *= dice.choice([0, 2])
        case 2:
            place = dice.randrange(len(lines[line]))
            lines[line] = lines[line][:place] + dice.choice(JUNK) + lines[line][place:]
        case _:
            words = list(WORD.finditer(lines[line]))
            start, end = dice.choice(words).span() if words else (0, 0)
            lines[line] = lines[line][:start] + dice.choice(JUNK) + lines[line][end:]
    return "".join(lines)


def outcome(read, path, text):
    """What the reader makes of the text, or None if it refuses."""
    path.write_text(text)
    try:
        found = read(path)
    except InputError as error:
        message = str(error)
    else:
        return dataclasses.astuple(found) if dataclasses.is_dataclass(found) else found
    assert 0 < len(message) < 1000
    return None


@pytest.mark.parametrize("rounds", ROUNDS)
@pytest.mark.parametrize("kind", READERS)
def test_a_damaged_file_is_read_or_refused(tmp_path, kind, rounds):
    sample, read = READERS[kind]
    text, dice = sample.read_text(), random.Random(kind)
    assert outcome(read, tmp_path / sample.name, text) is not None
    for number in range(rounds):
        outcome(read, tmp_path / f"{number}{sample.suffix}", damaged(text, dice))


@pytest.mark.parametrize("rounds", ROUNDS)
@pytest.mark.parametrize("kind", READERS)
def test_a_mistyped_number_is_never_read_as_another(tmp_path, kind, rounds):
    """It is refused, unless nothing depends on it."""
    sample, read = READERS[kind]
    text, dice = sample.read_text(), random.Random(kind)
    clean = outcome(read, tmp_path / sample.name, text)
    slips = [".5.", ".O", ".5x", "..", ".\u0663x"]
    typos = [(number, slip) for number in DECIMAL.finditer(text) for slip in slips]
    for count, (number, slip) in enumerate(dice.sample(typos, min(rounds, len(typos)))):
        typed = text[: number.start()] + number[0].replace(".", slip) + text[number.end() :]
        if (found := outcome(read, tmp_path / f"{count}{sample.suffix}", typed)) is not None:
            np.testing.assert_equal(found, clean, f"{number[0]} at {number.start()}, with {slip}")

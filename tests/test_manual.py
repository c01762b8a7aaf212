"""The commands and the code of the README and the manual work as they are printed."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
from pytest import approx

import alfven
from alfven.case.validate import keys_of
from alfven.models.registry import all_models, examples

ROOT = Path(__file__).parents[1]
TEMPERATURES = ("electron_temperature", "ion_temperature")
pytestmark = pytest.mark.usefixtures("no_figures")


def blocks(page):
    return re.findall(
        r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.fixture
def follow(tmp_path):
    """Runs a block of a page, or saves it if it begins with a file name."""

    def run(language, text):
        if language == "python":
            command = [sys.executable, "-c", text]
        elif language == "sh":
            command = ["sh", "-ec", f'alfven() {{ "$0" -m alfven "$@"; }}\n{text}', sys.executable]
        else:
            (tmp_path / text.splitlines()[0].removeprefix("# ")).write_text(text)
            return
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr

    return run


def test_the_tutorial_gives_the_same_in_the_shell_and_in_python(follow, tmp_path):
    for block in blocks("docs/tutorial.md"):
        follow(*block)
    names = {"stability": "stability", "reflectometer": "echo", "divertor": "divertor"}
    modes, echo, edge = runs = [alfven.open(tmp_path / name) for name in names]
    for run, name in zip(runs, names.values(), strict=True):
        assert alfven.open(tmp_path / "python" / name).results == run.results
    assert any(modes["converged"])
    assert echo["reflection"] == approx([1] * 5, abs=0.02)
    assert edge["converged"]
    typed = {"species[0].core_density": 2.6e19, "core": dict.fromkeys(TEMPERATURES, 150.0)}
    by_hand = alfven.run(
        tmp_path / "divertor.toml", tmp_path / "typed", overrides=typed, quiet=True
    )
    assert edge["peak_heat_load"] == approx(by_hand["peak_heat_load"], rel=1e-6)
    with pytest.raises(alfven.InputError, match=r"ion_temperature: is 0\.015 eV on the core"):
        alfven.run(
            tmp_path / "divertor.toml",
            tmp_path / "low",
            overrides={"core.ion_temperature.scale": 1e-4, "core.ion_temperature.unit": "keV"},
        )


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/scan.md"])
def test_the_commands_and_code_of_a_page(follow, tmp_path, shared, page):
    """But for those that install and test alfven."""
    namelist = shared / "reference" / "gyrokinetic" / "cyclone_itg_coarse.nml"
    (tmp_path / "gkvp_namelist").write_bytes(namelist.read_bytes())
    sizes = "nx = 0, global_ny = 1, global_nz = 24, global_nv = 12, global_nm = 7"
    (tmp_path / "gkvp_header.f90").write_text(f"integer, parameter :: {sizes}\n")
    header = "%%MatrixMarket matrix coordinate real general"
    (tmp_path / "matrix.mtx").write_text(f"{header}\n2 2 2\n1 1 2.0\n2 2 4.0\n")
    for language, text in blocks(page):
        commands = "\n".join(re.findall(r"^alfven .*", text, re.MULTILINE))
        follow(language, commands if language == "sh" else text)


def test_the_json_schema_takes_every_example_and_no_misspelt_key(cli):
    schema = json.loads(cli("schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for name, path in examples().items():
        tables = tomllib.loads(path.read_text("utf-8"))
        assert validator.is_valid(tables), name
        assert not validator.is_valid(tables | {"grid": {"nzz": 4}}), name


def test_the_citation_has_this_version():
    assert f"\nversion: {alfven.__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_no_description_of_a_key_is_the_second_half_of_a_sentence():
    """An editor shows it alone."""
    fragment = re.compile(r"(Of|In|Or|And|At|On|For|Over|Its?|Their|They|The same|By default)\b")
    found = {
        f"{model.name}: {key}": field.description
        for model in all_models()
        for key, field in keys_of(model.schema)
        if fragment.match(field.description or "")
    }
    assert not found

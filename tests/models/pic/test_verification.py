"""The quick known answers hold, and the shipped cases and answers are those of their source."""

import json

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.verify import known_cases, verify_case
from alfven.verify.compare import compare
from alfven.verify.expected import folder_of

pytestmark = pytest.mark.usefixtures("no_figures")

MODEL = "pic"
CASES = {case.name: case for case in known_cases(MODEL)}
COLD = ["cold_oscillation_3d", "cold_sheets_2d", "cold_sheets_2d_full"]
IPIC3D = {"solver.centred_b": False}
RESULTS = {"max_relative_energy_drift": "energy_drift", "time_of_flux_1": "time_of_unit_flux"}


def shipped(name):
    return alfven.load(folder_of(MODEL) / CASES[name].file, CASES[name].overrides)


def columns(name, species):
    """The history columns that add up to one of the reference's quantities."""
    if name.startswith("flux"):
        return [{"flux_lower": "flux_0", "flux_upper": "flux_1"}[name]]
    if name.startswith("W_K"):
        return [f"energy_kinetic_{index}" for index in name[3:] or range(species)]
    if name in ("W_E", "W_B"):
        return [f"energy_{name[2].lower()}{axis}" for axis in "xyz"]
    return [f"energy_{name[2:].lower()}"]


@pytest.fixture
def folder(shared):
    return shared / "reference" / MODEL


@pytest.fixture
def references(folder):
    entries = json.loads((folder / "expected.json").read_text())
    return {entry["name"]: entry for entry in entries if entry["tolerance"]}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.speed == "quick"])
def test_known_answer(name, tmp_path):
    rows = verify_case(MODEL, name, tmp_path)
    assert rows
    assert [row for row in rows if not row.passed] == []


@pytest.mark.parametrize("name", COLD)
def test_cold_decks_follow_ipic3d_in_every_cycle(run_example, folder, references, name):
    run = run_example(folder / f"{name}.inp", IPIC3D)
    theirs = np.genfromtxt(folder / f"{name}_energy.csv", delimiter=",", names=True)
    relative = references[name]["tolerance"]["cycle_20"]["relative"]
    for quantity in theirs.dtype.names[2:]:
        (column,) = columns(quantity, species=0)
        assert run.columns[column] == approx(theirs[quantity], rel=relative, abs=1e-30), quantity


@pytest.mark.parametrize(
    "name",
    [
        "maxwellian_coarse",
        "upstream_double_harris_initial",
        pytest.param("double_harris", marks=pytest.mark.slow),
    ],
)
def test_warm_decks_give_the_known_answers(run_example, folder, references, name):
    overrides = {"time.end": shipped(name).time.end, "output.thinning": 1000} | IPIC3D
    run = run_example(folder / references[name]["input"], overrides | {"checkpoint.at_end": False})
    assert {row.passed for row in compare(CASES[name], run)} == {True}


def reference_checks(entry, case):
    """The quantity, time, value, and relative and absolute tolerance of each answer."""
    for key, value in entry["results"].items():
        bounds = entry["tolerance"][key]
        if key.startswith("cycle_"):
            time = int(key.removeprefix("cycle_")) * case.time.step
            for name, number in value.items():
                relative = bounds.get(name, bounds)["relative"]
                yield tuple(columns(name, len(case.species))), time, number, relative, 0
        elif "at_most" in bounds:
            yield RESULTS[key], None, 0, 0, bounds["at_most"]
        else:
            yield (
                RESULTS.get(key, key),
                None,
                value,
                bounds.get("relative", 0),
                bounds.get("absolute", 0),
            )


def test_every_answer_of_the_reference_is_checked_with_its_tolerance(references):
    for name, entry in references.items():
        ours = {
            (check.result or tuple(check.columns), time, value, check.relative, check.absolute)
            for check in CASES[name].check
            for time, value in zip(check.time or [None], check.values, strict=True)
        }
        assert set(reference_checks(entry, shipped(name))) - ours == set(), name


@pytest.mark.parametrize("name", ["landau_damping", "two_stream", "weibel", "filamentation"])
def test_linear_cases_are_set_up_as_the_reference_says(references, name):
    case, setup = shipped(name), references[name]["setup"]
    assert (case.grid.nx, case.grid.lx) == (setup["nxc"], approx(setup["Lx"]))
    assert (case.time.step, case.time.steps) == (setup["dt"], setup["ncycles"])
    assert case.constants["amplitude"] == setup["perturbation"]["amplitude"]
    assert case.diagnostics.mode.window == setup["measure"]["time_window"]
    for ours, theirs in zip(case.species, setup["species"], strict=True):
        assert ours.count == setup["particles_per_cell_per_species"]
        assert ours.drift == theirs["drift"]
        assert np.broadcast_to(ours.thermal_speed, 3).tolist() == theirs["thermal_speed"]

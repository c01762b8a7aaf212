"""The quick known answers hold, and the shipped cases and answers are those of their source."""

import json

import pytest
from pytest import approx

import alfven
from alfven.models.gyrokinetic.deck.header import COUNTS, Header
from alfven.verify import known_cases, verify_case
from alfven.verify.expected import folder_of

pytestmark = pytest.mark.usefixtures("no_figures")

MODEL = "gyrokinetic"
CASES = {case.name: case for case in known_cases(MODEL)}

# Our names for GKV's outputs.
COLUMNS = {
    "eng_total": "phi2",
    "eng_zonal": "phi2_zonal",
    "men_total": "apar2",
    "ges": "particle_flux_es",
    "gem": "particle_flux_em",
    "qes": "heat_flux_es",
    "qem": "heat_flux_em",
}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.speed == "quick"])
def test_known_answer(name, tmp_path):
    rows = verify_case(MODEL, name, tmp_path)
    assert rows
    assert [row for row in rows if not row.passed] == []


@pytest.fixture
def references(shared):
    folder = shared / "reference" / MODEL
    entries = json.loads((folder / "expected.json").read_text())
    return [entry | {"input": folder / entry["input"]} for entry in entries if entry["input"]]


def physics(case):
    """The keys that decide a case's answer, but for the species."""
    tables = case.model_dump(exclude={"title", "output", "species"})
    tables["grid"]["turns"] = case.first_turns
    tables["plasma"]["b_parallel"] = case.compressible
    limit = tables["initial"]["kx_modes"]
    if limit is not None and limit >= case.grid.nkx // 2:
        tables["initial"]["kx_modes"] = None
    return tables


def test_cases_equal_the_reference_namelists(references, request):
    for entry in references:
        overrides = {key: Header(None, entry["grid"]).count(key) for key in COUNTS}
        if "initial_condition" in entry:
            overrides["initial.shape"] = "zonal"
        if entry["tolerance"]:
            known = CASES[entry["name"]]
            ours = alfven.load(folder_of(MODEL) / known.file, known.overrides)
        else:
            ours = alfven.load(request.config.rootpath / f"benchmarks/cases/{entry['name']}.toml")
        theirs = alfven.load(entry["input"], overrides)
        assert physics(ours) == physics(theirs), entry["name"]
        for one, other in zip(ours.species, theirs.species, strict=True):
            frequency = approx(other.collision_frequency, rel=1e-9)
            assert dict(one) == dict(other) | {"collision_frequency": frequency}, entry["name"]


def reference_checks(results, tolerance):
    """By quantity: the times, the values, and the relative and absolute tolerance."""
    if "residual" in results:
        trace = 0, tolerance["trace_absolute"]
        return {
            "initial_potential": (None, [results["initial_phi_average"]], *trace),
            "zonal_potential": (results["time"], results["phi_average_over_initial"], *trace),
        } | {
            key: (None, [results[key]], tolerance[f"{key}_relative"], 0)
            for key in ("residual", "gam_frequency", "gam_damping")
        }
    bounds = tolerance["relative"], tolerance.get("absolute", 0)
    if "growth_rate" in results:
        return {key: (None, results[key], *bounds) for key in ("growth_rate", "frequency")}
    if "energy_flux" in results:
        return {"heat_flux": (None, [results["energy_flux"]], *bounds)}
    columns = {}
    for key, values in results.items():
        if isinstance(values, dict):
            columns |= {f"{COLUMNS.get(name, name)}_{key}": values[name] for name in values}
        elif key != "time":
            columns[COLUMNS.get(key, key)] = values
    return {name: (results["time"], values, *bounds) for name, values in columns.items()}


def test_answers_and_tolerances_equal_the_reference(references):
    for entry in filter(lambda entry: entry["tolerance"], references):
        ours = {
            check.result or check.history: (
                check.time,
                check.values,
                check.relative,
                check.absolute,
            )
            for check in CASES[entry["name"]].check
        }
        assert ours == reference_checks(entry["results"], entry["tolerance"]), entry["name"]

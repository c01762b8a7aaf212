"""The quick known answers hold, and the shipped answers are those of their source."""

import json
import re

import pytest
from pytest import approx

import alfven
from alfven.models.hybrid_vlasov.results.dispersion import uniform_plasma
from alfven.models.hybrid_vlasov.results.measurements import wavenumber
from alfven.verify import known_cases, verify_case
from alfven.verify.expected import folder_of

MODEL = "hybrid-vlasov"
CASES = {case.name: case for case in known_cases(MODEL)}
TOLERANCES = {
    "ptensor": "ptensor_abs_Pa",
    "scalar_pressure": "scalar_pressure_relative_rise_max",
    "density_sum": "density_sum_rel",
    "density_max_cell": None,
    "sheath_density": "sheath_density_rel",
    "density": "density_(rel|abs)",
    "fastest": None,
    "mean_blocks": None,
    "gamma_5_3": None,
    "gamma_2.compression": "compression_rel",
    "gamma_2": None,
}
"""The tolerance of the first of these that a result's name holds; or else of its own word."""
WORDS = "dt", "blocks", "velocity", "omega", "gamma", "mass_change", "amplitude", "magnetopause"


@pytest.fixture
def references(shared):
    entries = json.loads((shared / "reference" / MODEL / "expected.json").read_text())
    return {entry["name"]: entry for entry in entries if entry["tolerance"]}


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.speed == "quick"])
def test_known_answer(name, tmp_path):
    rows = verify_case(MODEL, name, tmp_path)
    assert rows
    assert [row for row in rows if not row.passed] == []


def leaves(value, name=""):
    if isinstance(value, dict):
        for key, part in value.items():
            yield from leaves(part, f"{name}.{key}")
    else:
        yield from ((name, one) for one in (value if isinstance(value, list) else [value]))


def reference_checks(entry):
    """The tolerance's key, the value and the largest difference of each answer that has one."""
    for name, value in leaves(entry["results"]):
        start = next((TOLERANCES[word] for word in TOLERANCES if word in name), "")
        if start == "":
            start = next((word for word in (*WORDS, "bow_shock") if word in name), None)
        for key, bound in entry["tolerance"].items():
            if not start or not re.match(start, key):
                continue
            if key == "gamma":  # between 1.2 times the damping and 0.001
                yield key, (1.2 * value + 0.001) / 2, (0.001 - 1.2 * value) / 2
            elif key.endswith("_max"):
                yield key, 0, bound
            else:
                yield key, value, bound * abs(value) if key.endswith("_rel") else bound


def test_every_answer_of_the_reference_is_checked_with_its_tolerance_or_less(references):
    for name, entry in references.items():
        ours = [
            (value, max(check.absolute, check.relative * abs(value)))
            for check in CASES[name].check
            for value in check.values
        ]
        wanted = list(reference_checks(entry))
        assert {key for key, *_ in wanted} == set(entry["tolerance"]), name
        for key, *answer in wanted:
            bounds = [bound for value, bound in ours if value == approx(answer[0], 1e-7, 0)]
            assert min(bounds) <= answer[1] * (1 + 1e-7), (name, key)


def test_the_linear_cases_hold_the_plasmas_whose_roots_they_are_compared_with(references):
    linear = {name: e for name, e in references.items() if "k_di" in e.get("setup", {})}
    assert len(linear) == 6
    for name, entry in linear.items():
        case = alfven.load(folder_of(MODEL) / CASES[name].file, CASES[name].overrides)
        plasma, results = uniform_plasma(case, 0), entry["results"]
        k = wavenumber(case, case.diagnostics.mode) * case.diagnostics.mode.number
        assert k * plasma.inertial_length == approx(entry["setup"]["k_di"], rel=1e-5)
        roots = [(entry["setup"]["k_di"], one) for one in results.values() if isinstance(one, dict)]
        for k, root in roots or [(entry["setup"]["k_di"], results)]:
            found = plasma.branches(k)[int(root["omega"] < 0)]
            assert found == approx(complex(root["omega"], root["gamma"]), abs=2e-5), name
        if "fastest_k_di" in results:
            fastest = plasma.branches(results["fastest_k_di"]).imag.max()
            assert fastest == approx(results["fastest_gamma"], rel=1e-4)

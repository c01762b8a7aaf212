"""The quick known answers hold, and the shipped cases and answers are those of their source."""

import json

import pytest

import alfven
from alfven.verify import known_cases, verify_case
from alfven.verify.expected import folder_of

MODEL = "drift-kinetic"
CASES = {case.name: case for case in known_cases(MODEL)}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.speed == "quick"])
def test_known_answer(name):
    rows = verify_case(MODEL, name)
    assert rows
    assert [row for row in rows if not row.passed] == []


def test_every_answer_of_the_reference_is_checked_on_its_case(shared, scheme):
    for entry in json.loads((shared / "reference" / MODEL / "expected.json").read_text()):
        known = CASES[f"{entry['name']}_{scheme['numerics.scheme']}"]
        case = alfven.load(folder_of(MODEL) / known.file, known.overrides)
        geometry, mode, grid = case.geometry, case.perturbation, case.grid
        setup = {"R0": geometry.major_radius, "v_max": grid.v_max, "m": mode.m, "n": mode.n}
        setup |= {"epsilon": mode.amplitude, "w_pert": mode.width}
        setup |= geometry.model_dump(include={"r_min", "r_max", "iota"})
        shapes = {"n": case.density, "Ti": case.ion_temperature, "Te": case.electron_temperature}
        for name, shape in shapes.items():
            setup |= {f"kappa_{name}": shape.kappa, f"w_{name}": shape.width}
        assert setup == entry["setup"]
        assert (case.numerics.scheme, case.time.end) == (scheme["numerics.scheme"], 2000)
        assert grid.nz == 16 or known.speed == "long"

        results, bounds = entry["results"], entry["tolerance"]
        first, *later = results["phi_l2"].values()
        due = [([first], bounds["phi_l2_t0_relative"]), (later, bounds["phi_l2_relative"])]
        checks = known.check
        if "eigenvalue" in results:
            checks = [*checks, *CASES[f"{entry['name']}_eigenvalue"].check]
            for part in ("gamma", "omega"):
                due.append(([results["fit_t1000_to_2000"][part]], bounds[f"fit_{part}_relative"]))
                due.append(([results["eigenvalue"][part]], bounds["eigenvalue_relative"]))
        assert sorted((check.values, check.relative) for check in checks) == sorted(due)

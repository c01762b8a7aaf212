"""The quick known answers hold, and the shipped answers are those of their source."""

import json

import numpy as np
import pytest

from alfven.verify import known_cases, verify_case

pytestmark = pytest.mark.usefixtures("no_figures")

CASES = {case.name: case for case in known_cases("edge")}
NOT_SHIPPED = ("hydrogen_rates", "coronal_W_placeholder")
"""Answers for hydrogen at zero density, and tungsten with radiative recombination."""


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.speed == "quick"])
def test_known_answer(name):
    rows = verify_case("edge", name)
    assert rows
    assert [row for row in rows if not row.passed] == []


def test_every_answer_of_the_reference_is_checked(shared):
    for entry in json.loads((shared / "reference" / "edge" / "expected.json").read_text()):
        if entry["name"] in NOT_SHIPPED:
            continue
        case = CASES[entry["name"]]
        ours = [check.values for check in case.check]
        ours += [np.ravel(values).tolist() for values in case.set.get("known", {}).values()]
        for values in entry["results"].values():
            assert np.ravel(values).tolist() in ours, entry["name"]
        if "relative" in entry["tolerance"]:
            assert max(check.relative for check in case.check) == entry["tolerance"]["relative"]

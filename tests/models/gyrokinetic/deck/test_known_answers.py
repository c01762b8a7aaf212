"""CGYRO's reference decks, against the cases and the answers that go with them."""

import json

import pytest
from code_decks import (
    numbers,
)
from pytest import approx

import alfven

fusion = pytest.mark.fusion


@fusion
@pytest.mark.parametrize("name", ["itg_adiabatic", "itg_kinetic", "nonlinear_kinetic"])
def test_cgyros_decks_give_the_cases_that_were_written_for_them(name, shared):
    folder = shared / "reference/gyrokinetic/cgyro" / name
    ours = alfven.load(folder / "input.cgyro")
    written = alfven.load(folder / "case.toml", {"plasma.b_parallel": False})
    physics = {"species": True, "plasma": True, "grid": {"nkx", "nky", "twist"}}
    assert numbers(ours, physics) == approx(numbers(written, physics), rel=1e-5)
    assert ours.ky_min == approx(written.ky_min, rel=1e-5)


@fusion
@pytest.mark.parametrize(
    "name",
    [
        "itg_adiabatic",
        "centrifugal",
        pytest.param("parallel_flow_shear", marks=pytest.mark.slow),
        "itg_kinetic",
        pytest.param("kbm_two_fields", marks=pytest.mark.slow),
        pytest.param("kbm_three_fields", marks=pytest.mark.slow),
    ],
)
@pytest.mark.usefixtures("no_figures")
def test_cgyros_decks_give_their_known_answers(name, shared, run_example):
    folder = shared / "reference/gyrokinetic/cgyro"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    known = next(one for one in cases if one["name"] == name)
    results = run_example(folder / known["input"]).results
    for key, tolerance in zip(("growth_rate", "frequency"), known["relative"], strict=True):
        assert results[f"{key}_deck"] == approx([known["results"][key]], rel=tolerance)
        assert results[f"{key}_cs_over_a"] == approx(results[f"{key}_deck"])

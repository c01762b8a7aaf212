"""The quick known answers hold, and the shipped cases and answers are those of their source."""

import json

import numpy as np
import ode
import pytest
from pytest import approx
from scipy.constants import c, e
from wave_cases import echo, known

import alfven
from alfven.models.full_wave.setup.problem import Plan
from alfven.verify import known_cases, verify_case
from alfven.verify.expected import folder_of

MODEL = "full-wave"
CASES = {case.name: case for case in known_cases(MODEL)}
EVERYDAY = ["o_mode_pedestal", "x_mode_pedestal", "x_mode_oblique_1", "ec_absorption_o1"]
EVERYDAY += ["ec_absorption_x2", "pml_echo", "pml_echo_at_45_degrees", "o_mode_inversion"]
EVERYDAY += ["x_mode_inversion"]
RESULTS = {
    "phase_rad": "phase",
    "reflection_magnitude": "reflection",
    "group_delay_s": "group_delay",
    "cutoff_position_m": "cutoff_position",
    "coupling_magnitude": "reflection",
    "coupling_phase_rad": "phase",
    "probe_magnitude": "probe_field",
    "rotation_rad": "rotation",
    "transmitted_power_fraction": "transmitted_power",
    "optical_depth_closed_form": "optical_depth_closed_form",
    "optical_depth_weakly_relativistic_wkb": "optical_depth_wkb",
    "optical_depth_loss_model": "optical_depth",
    "deposition_centre_minus_resonance_m": "deposition_centre",
    "deposition_rms_width_m": "deposition_width",
}


def shipped(name):
    return alfven.load(folder_of(MODEL) / CASES[name].file, CASES[name].overrides)


@pytest.fixture
def references(shared):
    return json.loads((shared / "reference" / MODEL / "expected.json").read_text())


def names_for(entry):
    """Each angle is a run of its own."""
    angles = range(len(entry["setup"].get("sin_angle", ())))
    return [f"{entry['name']}_{number}" for number in angles] or [entry["name"]]


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name not in EVERYDAY)) for name in CASES],
)
def test_known_answer(name, tmp_path):
    rows = verify_case(MODEL, name, tmp_path)
    assert rows
    assert [row for row in rows if not row.passed] == []
    if not name.startswith("energy"):  # A closed box never settles.
        assert alfven.open(tmp_path / MODEL / name).summary["warnings"] == []


def test_every_answer_of_the_reference_is_checked_with_its_tolerance(references):
    for entry in references:
        centred = {f"{entry['name']}_time_centred"} & CASES.keys()
        assert centred or "time-centred" not in entry["tolerance"]["resolution"]
        for names in (names_for(entry), *([name] for name in centred)):
            checks = [check for name in names for check in CASES[name].check]
            for key, values in entry["results"].items():
                ours = [
                    one for one in checks if one.result.removeprefix("receiver_") == RESULTS[key]
                ]
                assert [x for check in ours for x in check.values] == np.ravel(values).tolist()
                bounds = entry["tolerance"][key]
                turns = bounds.get("absolute_modulo_2pi", 0)
                due = bounds.get("relative", 0), bounds.get("absolute", turns), bool(turns), 1
                assert {(k.relative, k.absolute, k.phase, k.scale) for k in ours} == {due}


def test_cases_have_the_frequencies_and_resolutions_of_the_reference(references):
    for entry in references:
        setup, cells = entry["setup"], int(entry["tolerance"]["resolution"].split()[0])
        for number, name in enumerate(names_for(entry)):
            case = shipped(name)
            assert case.source.frequencies == setup.get(
                "frequencies_Hz", [setup.get("frequency_Hz")]
            )
            assert (case.grid.cells_per_wavelength, case.grid.cells) == (cells, None)
            assert case.plasma.temperature * e == approx(
                setup.get("electron_temperature_J", 0), abs=0, rel=1e-8
            )
            sine = setup.get("sin_angle", [0])[number]
            assert np.sin(np.radians(case.source.angle)) == approx(sine)
    centred = [name for name in CASES if name.endswith("time_centred") and "mode" in name]
    assert {shipped(name).grid.cells_per_wavelength for name in centred} == {160}


def test_the_closed_box_runs_for_a_million_steps():
    assert Plan(alfven.load(known("cavity"))).steps >= 10**6


@pytest.mark.parametrize("current", ["leapfrog", "time-centred"])
@pytest.mark.parametrize("mode", ["O", "X"])
def test_the_phase_error_falls_fourfold_when_cell_and_step_are_halved(wave, mode, current):
    frequency = {"O": 45e9, "X": 80e9}[mode]
    case = {
        "antenna.polarisation": mode,
        "antenna.frequencies": [frequency],
        "plasma.density": "pedestal",
        "plasma.field": [0.0, 0.0, "toroidal"],
        "plasma.collision_rate": 2e7,
        "grid.x": [-c / frequency, 0.06],
        "numerics.current": current,
    }
    due = ode.reflection(ode.pedestal, ode.tokamak_field, mode, frequency, 2e7, x_max=0.06)
    coarse, fine = (
        np.angle(echo(wave(case | {"grid.cells_per_wavelength": cells}, "reflectometry"))[0] / due)
        for cells in (20, 40)
    )
    assert coarse / fine == approx(4, rel=0.1)

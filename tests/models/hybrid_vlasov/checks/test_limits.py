"""Cases at the edge of the model: each must work, or say what is wrong."""

import pytest
from pytest import approx
from vlasov_cases import PLASMA, alone, box

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError

STILL = {"density": 1e6, "temperature": 5e5}
LINE = {"grid": {"nx": 7, "x": [0, 3e6]}, "time.field_subcycles": 100}
FIELD = {"background.bz": 5e-9}
FAINT = {"by": "density", "values": [0, 1e6], "thresholds": [1e-22, 1e-14]}
HALF_EMPTY = alone([STILL | {"density": "1e6 * (x > lx / 2)"}], box(8, 9e5)) | LINE | FIELD


def test_ions_that_jump_the_wall_within_a_step_stop_the_run(after):
    # Half a turn takes each beam through the vy wall and, were it still there, back inside.
    peaks = [STILL | {"velocity": [speed, 0, 0]} for speed in (-1.2e6, 1.2e6)]
    grid = box(8, 9e5) | {"blocks": [20, 8, 8], "vx": [-2.25e6, 2.25e6]}
    case = alone(peaks, grid) | FIELD | {"time.step": 13.1}
    with pytest.raises(InputError, match=r"ion was thrown out .* in cell \(0, 0, 0\)"):
        after(case)


def test_a_box_that_has_drained_keeps_its_step(after):
    rows = [[0, 0, 5e5, 0, 0, 0, 0, 0, 0]]
    case = alone([STILL | {"velocity": [6e5, 0, 0]}], box(12, 1.4e6), inflows=[{"rows": rows}])
    faces = {"boundaries": {"x_low": "inflow", "x_high": "outflow"}}
    row = after(case | LINE | faces, 100).scalars()
    assert row["number_0"] == 0
    assert row["dt"] < 100


@pytest.mark.parametrize(
    "overrides",
    [
        HALF_EMPTY,
        HALF_EMPTY | {"ohm.least_density": 1e3},
        HALF_EMPTY | {"ohm.hall": False, "numerics.max_wave_speed": 1e8},
        HALF_EMPTY | {"populations[0].charge": -1.0},
        {"time.end": 0.0},
    ],
)
def test_the_expected_step_is_the_first_one(after, overrides):
    expected = float(estimate(alfven.load(PLASMA, overrides)).facts["step"].split()[0])
    assert expected == approx(after(overrides).scalars()["dt"], rel=0.25)


@pytest.mark.parametrize(("drift", "halo"), [(0.0, 1), (1.1e5, 1), (1.1e5, 0), (3e5, 2)])
def test_the_expected_blocks_are_those_that_a_uniform_plasma_stores(after, drift, halo):
    peaks = [STILL | {"velocity": [drift, -drift / 3, 0]}]
    case = alone(peaks, box(8, 9e5)) | {"populations[0].sparse.halo": halo, "time.step": 0.1}
    assert estimate(alfven.load(PLASMA, case), 1).units == after(case, 0).units()


@pytest.mark.parametrize(
    ("overrides", "warning"),
    [
        (HALF_EMPTY | {"ohm.least_density": 1.0}, "set by ohm.least_density = 1 "),
        ({"boundaries.body": {"radius": 1e6}}, "holds the centre of no cell"),
        ({"populations[0].velocity.vy": [-2e5, 8e5]}, "peaks[0] reaches the vy wall"),
        ({"populations[0].sparse.dynamic": FAINT}, "deleted anyway"),
    ],
)
def test_a_likely_mistake_gets_a_warning_before_the_run(overrides, warning):
    (found,) = estimate(alfven.load(PLASMA, overrides)).warnings
    assert warning in found


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"background.bz": 1e-1, "numerics.advance_fields": False}, "gyration.*needs a body"),
        ({"time.min_step": 5.0}, "fastest ions.*widen the cells"),
        ({"time.max_step": 1e-7}, "time.max_step would need a step of 1e-07"),
        (HALF_EMPTY | {"time.min_step": 0.01, "ohm.least_density": 1.0}, "waves.*near vacuum"),
    ],
)
def test_too_short_a_step_names_its_cause_and_that_cure(after, overrides, message):
    with pytest.raises(InputError, match=message):
        after(overrides)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"grid.x": [0, 1e-200]}, "grid.x: gives cells of"),
        ({"time.field_courant": [1e-320, 1e-320]}, "field_courant.*at least"),
        ({"fields.ax": "1e300 * y"}, "Potentials are in T m"),
        ({"output.distribution_stride": 2**70}, "distribution_stride: must be at most"),
        ({"populations[0].inflows[0].rows[0][2]": 1e-300}, "T must be above"),
    ],
)
def test_values_that_would_overflow_are_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        estimate(alfven.load(PLASMA, overrides))

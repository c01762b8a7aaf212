"""What must hold with no numerical key set."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pic_cases import DIMENSIONS, PLASMA, VACUUM, every_kind_of_face, faces
from pytest import approx

import alfven
from alfven.driver.cost import estimate
from alfven.models.pic import MODEL
from alfven.parallel.launcher import world

pytestmark = pytest.mark.usefixtures("no_figures")

directions = st.sampled_from([(1, 0, 0), (0.6, 0, 0.8), (-0.48, 0.64, 0.6), (0.8, -0.6, 0)])
fields = st.sampled_from([(0, 0, 0), (0, 0, 0.05), (0.02, 0, 0), (0.01, -0.02, 0.02)])
machs = st.sampled_from([0.5, 1.0, 3.0, 8.0])


def wind(cells, mach, direction, field, steps, seed=0):
    """On cells of 50 Debye lengths."""
    drift = [0.0085 * mach * part for part in direction]
    electrons = {"name": "e", "charge": -1.0, "mass": 0.04, "thermal_speed": 0.03, "drift": drift}
    grid = {f"n{axis}": n for axis, n in zip("xyz", cells, strict=False)}
    return {
        "grid": grid | {f"l{name[1]}": 0.3 * n for name, n in grid.items()},
        "time": {"step": 0.5, "end": 0.5 * steps},
        "species": [electrons, {"name": "i", "thermal_speed": 0.006, "drift": drift}],
        "fields": dict(zip(("bx", "by", "bz"), map(float, field), strict=True)),
        "plasma": {"seed": seed},
        "solver": {},
        "output": {},
    }


def assert_nothing_happens(overrides):
    simulation = MODEL.start(alfven.load(PLASMA, overrides), world())

    def state():
        sums = [simulation.subdomain.total(simulation.subdomain.moments(s, False)) for s in (0, 1)]
        flows = [one[2:] / one[0] for one in sums]
        heat = [2 * one[1] / one[0] - u @ u for one, u in zip(sums, flows, strict=True)]
        return np.linalg.norm(flows[1]), heat, simulation.scalars()["energy_total"]

    speed, heat, energy = state()
    simulation.advance(10**6, np.inf)
    assert state() == (approx(speed, rel=0.01), approx(heat, rel=0.05), approx(energy, rel=1e-10))


@settings(max_examples=8)
@given(machs, directions, fields, st.integers(0, 99))
def test_a_uniform_wind_keeps_its_speed_and_temperature(mach, direction, field, seed):
    assert_nothing_happens(wind([64], mach, direction, field, 600, seed))


@pytest.mark.parametrize("cells", [(12, 12), (6, 6, 6)])
def test_so_does_a_magnetised_one_in_two_and_three_dimensions(cells):
    assert_nothing_happens(wind(cells, 3.0, (-0.48, 0.64, 0.6), (0.01, -0.02, 0.02), 200))


@pytest.mark.slow
@settings(max_examples=20)
@given(st.sampled_from([(256,), (16, 16), (8, 8, 8)]), machs, directions, fields)
def test_it_does_so_for_a_long_time(cells, mach, direction, field):
    assert_nothing_happens(wind(cells, mach, direction, field, 2000))


@pytest.mark.slow
def test_flute_modes_do_not_grow_on_a_wind_across_a_field_out_of_the_plane():
    case = wind((16, 16), 2.8, (0.96, 0.28, 0), (0, 0, 0.012), 2400)
    case["species"][0] |= {"mass": 0.01, "thermal_speed": 0.086}
    case["species"][1] |= {"thermal_speed": 0.0086}
    assert_nothing_happens(case)


def test_the_history_has_the_momentum_of_particles_and_fields(history):
    case = wind([8], 2.0, (0.6, 0.8, 0), (0, 0, 0.5), 1)
    case["species"] = [one | {"loading": "quiet"} for one in case["species"]]
    rows, inertia = history(case, 0), (1.04 + 0.5**2) * 2.4 / (4 * np.pi)
    momentum = [rows[f"momentum_{axis}"][0] for axis in "xyz"]
    assert momentum == approx(inertia * 0.017 * np.array([0.6, 0.8, 0]), abs=1e-15)


@pytest.mark.parametrize(("more", "warns"), [({}, False), ({"smoothing.passes": 0}, True)])
def test_a_periodic_box_warns_when_its_momentum_changes(run_example, more, warns):
    output = {"output": {"history_steps": 100, "snapshot_steps": 1000}}
    run = run_example(PLASMA, wind([32], 8.0, (1, 0, 0), (0, 0, 0), 600) | output | more)
    assert (len(run.warnings), any("momentum" in one for one in run.warnings)) == (2 * warns, warns)


@pytest.mark.parametrize("name", ["gem-reconnection", "two-stream", "landau-damping"])
def test_currents_and_waves_are_not_smoothed(name):
    case = alfven.load(name, {"grid.nz": 4} if name.startswith("gem") else {})
    assert (case.smoothing.passes, case.gauss.strength) == (0, 0.01)


def test_two_streams_that_a_flow_carries_grow_as_at_rest(run_example):
    beam = {"charge": -1.0, "thermal_speed": 0.002, "particles_per_cell": 64, "loading": "quiet"}
    seeded = "0.5 + 5e-5 * cos(8 * pi * x)"
    case = wind([64], 0.0, (1, 0, 0), (0, 0, 0), 1) | {
        "grid.lx": 1.0,
        "time": {"step": 0.05, "end": 20.0},
        "species": [
            beam | {"name": "fast", "density": 0.5, "drift": [0.125, 0, 0]},
            beam | {"name": "slow", "density": seeded, "drift": [0.075, 0, 0]},
            {"name": "ion", "mass": 1836.0, "drift": [0.1, 0, 0], "loading": "quiet"},
        ],
        "diagnostics": {"mode": {"field": "ex", "number": [4], "window": [10.0, 20.0]}},
    }
    ku = 8 * np.pi * 0.025
    cold = np.sqrt(np.sqrt(2 * ku**2 + 0.25) - ku**2 - 0.5)
    assert run_example(PLASMA, case)["growth_rate"] == approx(cold, rel=0.05)


@pytest.mark.parametrize(
    ("more", "cells"),
    [
        ({"fields.by": "1e-3 * cos(4 * pi * x / lx)"}, 32),
        ({"species[1].density": "1 + 0.01 * sin(2 * pi * x / lx)"}, 64),
        ({"species[1].thermal_speed": [0.003, 0.006, 0.006]}, 2 * np.pi / 0.3),
    ],
)
def test_the_default_filter_leaves_a_cases_own_wave_alone(more, cells):
    passes = alfven.load(
        PLASMA, wind([64], 8.0, (1, 0, 0), (0.02, 0, 0), 1) | more
    ).smoothing.passes
    response = np.cos(np.pi / cells) ** (2 * np.array([passes, passes + 1]))
    assert response[0] > 0.97
    assert response[1] < 0.971 or cells == 64


def test_a_followed_mode_that_the_filter_spoils_is_flagged():
    mode = {"diagnostics": {"mode": {"field": "by", "number": [4]}}}
    case = alfven.load(PLASMA, wind([64], 3.0, (1, 0, 0), (0, 0, 0), 1) | mode)
    assert any("takes 14% off" in warning for warning in estimate(case).warnings)


def test_a_wind_that_blows_into_an_empty_box_is_smoothed_too():
    case = wind([16], 3.0, (1, 0, 0), (0, 0, 0), 1) | {"boundaries.x.fields": "inflow"}
    case["species"] = [one | {"density": 0.0, "injected_density": 1.0} for one in case["species"]]
    assert alfven.load(PLASMA, case).smoothing.passes > 0


def test_a_change_of_the_case_chooses_again():
    moving = alfven.load(PLASMA, wind([8], 3.0, (1, 0, 0), (0, 0, 0), 1))
    resting = alfven.load(moving, {f"species[{s}].drift": [0, 0, 0] for s in (0, 1)})
    assert (moving.smoothing.passes > 0, resting.smoothing.passes) == (True, 0)


@pytest.mark.parametrize("field", [{"bx": 0.1, "by": "pulse"}, {"bz": "0.1 + pulse"}])
def test_alfven_and_fast_waves_leave_through_open_faces(after, field):
    case = wind([100], 0.0, (1, 0, 0), (0, 0, 0), 1) | {"boundaries.x.fields": "open"}
    case["species"] = [
        one | {"thermal_speed": 0.0, "particles_per_cell": 8} for one in case["species"]
    ]
    case |= {"grid.lx": 200.0, "time": {"step": 4.0, "end": 2000.0}, "fields": field}
    end = after(case | {"constants.pulse": "0.002 * exp(-((x - 100) / 15)**2)"}, 500)
    assert np.hypot(end["B/y"], end["B/z"] - 0.1 * ("bz" in field)).max() < 0.05 * 0.002


def separated(shape, amplitude=1e-3):
    electrons = {"name": "e", "charge": -1.0, "density": f"1 - {amplitude} * {shape}"}
    return VACUUM | {"species": [electrons, {"name": "i"}]}


@pytest.mark.parametrize(
    ("low", "high", "shape", "waves"),
    [
        ("periodic", "periodic", np.sin, 1),
        ("conducting", "open", np.sin, 0.5),
        ("magnetic", "magnetic", np.cos, 0.5),
        ("conducting", "magnetic", np.sin, 0.25),
        ("magnetic", "inflow", np.cos, 0.75),
    ],
)
def test_a_charge_separation_gets_its_field_from_gausss_law(after, low, high, shape, waves):
    kx, ky = 2 * np.pi * waves / 3.9, 2 * np.pi / 3.5
    case = separated(f"{shape.__name__}({kx} * x) * cos({ky} * y)") | {"grid.nx": 48, "grid.ny": 48}
    case |= {"boundaries": {"x_low": {"fields": low}, "x_high": {"fields": high}}}
    field = after(case | {f"species[{s}].particles_per_cell": 1 for s in (0, 1)}, 0)
    x, y = np.arange(field["E/x"].shape[1]) * 3.9 / 48, np.arange(48)[:, None] * 3.5 / 48
    size = 1e-3 / (kx**2 + ky**2)
    assert field["E/x"] == approx(
        -size * kx * shape(kx * x + np.pi / 2) * np.cos(ky * y), abs=0.02 * size
    )
    assert field["E/y"] == approx(size * ky * shape(kx * x) * np.sin(ky * y), abs=0.02 * size)


@pytest.mark.parametrize("box", [DIMENSIONS[3], faces(3, "magnetic"), every_kind_of_face(3)])
def test_that_field_is_the_one_of_the_particles_charge(history, box):
    case = box | separated("exp(-(x - 2)**2 - (y - 1.75)**2) * sin(pi * z)", 0.1)
    case |= {"grid.nx": 16, "grid.ny": 16, "grid.nz": 16}
    case |= {f"species[{s}].particles_per_cell": 8 for s in (0, 1)}
    given = history(case | {"fields.ex": "1e-12 * x"}, 0)["gauss_error"]
    assert history(case, 0)["gauss_error"] < 0.03 * given


def test_particle_noise_and_a_given_longitudinal_field_are_left_alone(history):
    assert history({"fields": {}}, 0)["energy_ex"] == 0
    wave = history({"fields": {"ex": "0.01 * sin(2 * pi * x / lx)"}}, 0)["energy_ex"]
    assert wave == approx(0.01**2 / 2 * 3.9 * 3.5 * 2 / (8 * np.pi))


@given(st.integers(1, 3), st.integers(1, 3))
def test_a_field_without_divergence_is_taken_on_any_mesh(m, n):
    waves = {"a": f"2 * pi * {m} / lx", "b": f"2 * pi * {n} / ly"}
    field = {"bx": "0.01 * b * sin(a*x) * cos(b*y)", "by": "-0.01 * a * cos(a*x) * sin(b*y)"}
    assert estimate(alfven.load(PLASMA, {"constants": waves, "fields": field})).steps == 20


def test_so_is_a_table_of_one_on_the_cells_centres(tmp_path):
    x, y = np.meshgrid((np.arange(13) + 0.5) / 13, (np.arange(14) + 0.5) / 14)
    a, b = 2 * np.pi * x.ravel(), 2 * np.pi * y.ravel()
    table = [
        3.9 * x.ravel(),
        3.5 * y.ravel(),
        np.sin(a) * np.cos(b) / 350,
        -np.cos(a) * np.sin(b) / 390,
    ]
    np.savetxt(
        tmp_path / "b.csv", np.transpose(table), delimiter=",", header="x,y,bx,by", comments=""
    )
    field = {name: {"file": str(tmp_path / "b.csv"), "variable": name} for name in ("bx", "by")}
    assert estimate(alfven.load(PLASMA, {"fields": field})).steps == 20

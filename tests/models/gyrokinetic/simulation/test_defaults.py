"""Time stepping with only the physics and a coarse grid gets the right answer, or flags it."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import alfven
from alfven.case.validate import to_toml
from alfven.models.gyrokinetic import MODEL
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.native import core
from alfven.parallel.launcher import world

pytestmark = pytest.mark.usefixtures("no_figures")

ELECTRON = {"name": "electron", "charge": -1.0, "mass": 5.446e-4}
CYCLONE = {"density_gradient": 2.22, "temperature_gradient": 6.92}
SMALL = {"ky": [0.1, 0.3], "nz": 16, "nv": 24, "nmu": 8}
STEPS = {"linear.solver": "time-stepping", "time.end": 300.0}

geometries = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["s-alpha", "circular", "miller"]),
        "q": st.floats(0.8, 5),
        "shear": st.sampled_from([-0.5, 0.0, 0.1, 0.8, 3.0]),
        "epsilon": st.floats(0.01, 0.6),
    }
)
plasmas = st.fixed_dictionaries(
    {
        "geometry": geometries,
        "plasma.beta": st.sampled_from([0.0, 1e-4, 0.01, 0.2]),
        "grid.ky_min": st.sampled_from([0.002, 0.02, 0.1, 1.0, 20.0]),
        "species[0].mass": st.sampled_from([2.7e-4, 0.01]),
        "species[0].temperature": st.sampled_from([0.3, 1.0, 3.0]),
        "species[0].collision_frequency": st.sampled_from([0.0, 0.0, 1.0]),
    }
)


def case_of(overrides):
    """Two kinetic species without gradients, and no other key."""
    case = alfven.load("kinetic-ballooning", {"species": [ELECTRON, {"name": "ion"}], "grid": {}})
    return alfven.load(case, overrides | {"linear.solver": "time-stepping"})


def one_step(simulation):
    """The matrix of a step, on h over the root of the Maxwellian."""
    grids, solver = simulation.grids, simulation.subdomains[0].solver
    shape = tuple(grids.shape.values())
    u = grids.u(slice(None), np.arange(grids.shape["mu"]))[..., None, None]
    root = np.broadcast_to(np.exp(-(u**2 + grids.v**2) / 4), shape).ravel()
    columns = np.diag(root).astype(complex)
    for column in columns:
        solver.write((0, 0, 0, 0), column.reshape(shape))
        solver.solve_for_fields()
        core.gyrokinetic.advance_modes(simulation._modes, simulation.ranks, 1)
        solver.read((0, 0, 0, 0), column.reshape(shape))
    return columns / root


@settings(max_examples=25)
@given(plasmas)
def test_no_eigenmode_grows_without_a_gradient(overrides):
    tiny = {"grid.turns": 1, "grid.nz": 8, "grid.nv": 6, "grid.nmu": 4, "grid.v_max": 3.0}
    case = case_of(overrides | tiny | {"linear.stop_early": False})
    simulation = MODEL.start(case, world())
    gain = abs(np.linalg.eigvals(one_step(simulation))).max()
    assert np.log(gain) / simulation.stepping.step < 1e-4


@settings(max_examples=15)
@given(plasmas, st.sampled_from(["linear", "nonlinear"]))
def test_the_entropy_balance_closes_to_rounding(overrides, mode):
    grid = {"grid.nkx": 5, "grid.nky": 2, "grid.nz": 10, "grid.nv": 12, "grid.nmu": 5}
    driven = {f"species[{i}].{key}": value for i in (0, 1) for key, value in CYCLONE.items()}
    exact = {"mode": mode, "numerics.precision": "double"}
    simulation = MODEL.start(case_of(overrides | grid | driven | exact), world())
    simulation.advance(10, np.inf)
    row = simulation.scalars()
    assert abs(row["balance_residual"]) < 1e-11 * row["free_energy"] / row["dt"]


def test_without_dissipation_streaming_keeps_the_free_energy_at_tight_aspect_ratio():
    tight = {"kind": "miller", "epsilon": 0.5, "miller": {"elongation": 2.0}}
    ideal = {"numerics.z_diffusion": 0.0, "numerics.z_boundary": "zero", "time.courant": 0.05}
    grid = {"ky": [0.3], "turns": 1, "nz": 12, "nv": 12, "nmu": 5}
    simulation = MODEL.start(case_of(ideal | {"geometry": tight, "grid": grid}), world())
    before = simulation.scalars()
    simulation.advance(1000, np.inf)
    after = simulation.scalars()
    assert after["phi2"] != approx(before["phi2"], rel=0.1)
    assert after["free_energy"] == approx(before["free_energy"], rel=1e-5)


def test_each_ky_gets_the_length_that_its_mode_needs(run_example):
    result = run_example("cyclone-itg", STEPS | {"grid": {"ky": [0.1, 0.3], "nz": 24, "nv": 32}})
    assert result["converged"] == [True, True]
    assert result["turns"][0] > result["turns"][1] > 1
    assert result["growth_rate"] == approx([0.0844, 0.2585], rel=0.06)  # GX
    assert result["frequency"] == approx([-0.2228, -0.7833], rel=0.05)


def test_a_line_of_several_kx_grows_too(run_example):
    grid = {"nkx": 3, "ky_min": 0.3, "twist": 4, "nz": 16, "nv": 24, "nmu": 8}
    result = run_example("cyclone-itg", STEPS | {"grid": grid})
    assert (result["converged"], result["turns"]) == ([True], [3])


def test_lengthening_survives_restarts_bit_for_bit(run_example, tmp_path):
    overrides = STEPS | {"grid": SMALL | {"ky": [0.05, 0.3], "nz": 12, "nv": 16, "nmu": 5}}
    whole = run_example("cyclone-itg", overrides)
    steps = whole.summary["steps"]
    for last in (steps // 4, 9 * steps // 10, None):
        run = run_example("cyclone-itg", overrides, output=tmp_path / "r", restart=True, steps=last)
    assert len({run.snapshot(step).sizes["z"] for step in run.snapshot_steps}) > 1
    assert run.results == whole.results
    np.testing.assert_array_equal(run.fields["phi_k"], whole.fields["phi_k"])


@pytest.mark.parametrize("axis", ["z", pytest.param("xy", marks=pytest.mark.slow)])
def test_lengthening_on_ranks_agrees_with_one_rank(cli, run_example, tmp_path, axis):
    grid = SMALL | {"nz": 12, "nv": 16, "nmu": 5}
    alone = run_example("cyclone-itg", STEPS | {"grid": grid, "time.end": 90.0})
    options = "-o", "split", "--set", f"parallel.ranks.{axis}=2"
    done = cli("run", alone.directory / "case.toml", *options, ranks=2)
    assert done.returncode == 0, done.stderr
    split = json.loads((tmp_path / "split/summary.json").read_text())["results"]
    assert split["turns"] == alone["turns"] != [3, 3]
    assert split["growth_rate"] == approx(alone["growth_rate"], rel=1e-9)


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ({"turns": 1}, "reaches the ends"),
        ({"turns": 5, "nz": 24}, "a turn has 4.8 points"),
        ({"ky": [0.5], "nz": 12}, "too narrow"),
    ],
)
def test_a_grid_that_does_not_hold_the_mode_is_never_converged(run_example, grid, cause):
    result = run_example("cyclone-itg", STEPS | {"grid": SMALL | {"ky": [0.3]} | grid})
    assert result["converged"] == [False]
    assert [cause in text for text in result.warnings] == [True]


def test_chosen_defaults_are_in_the_resolved_case_and_follow_a_change():
    linear = case_of({"grid.ky": [0.1]})
    linear = alfven.load(linear, {"time": {}})
    assert "end = 200.0" in to_toml(linear)
    assert alfven.load(linear, {"grid.ky": [0.5]}).time.end == 100
    nonlinear = case_of({"mode": "nonlinear", "grid.nkx": 41, "grid.nky": 15})
    for shear in (0.8, -1.6):
        grids = Grids(alfven.load(nonlinear, {"geometry.shear": shear}))
        assert grids.box[0] == approx(grids.box[1], rel=0.01)
    few = Grids(alfven.load(nonlinear, {"grid.nkx": 15}))
    assert few.kx[-1] >= few.ky[-1]


def test_a_scan_needs_no_end_time(tmp_path):
    case = alfven.load("cyclone-itg", STEPS | {"grid": SMALL, "time": {}})
    options = {"output": tmp_path / "scan", "steps": 2, "quiet": True}
    assert alfven.scan.run(case, {"geometry.q": [2.0]}, **options).status == "finished"


@pytest.mark.slow
def test_a_long_ballooning_mode_gets_the_turns_that_its_tails_need(run_example):
    overrides = STEPS | {
        "plasma.beta": 0.008,
        "time": {},
        "grid": {"ky": [0.05], "nz": 16, "nv": 16, "nmu": 6},
    }
    result = run_example("kinetic-ballooning", overrides)
    long = run_example("kinetic-ballooning", overrides | {"grid.turns": 21, "grid.nz": 21 * 16})
    assert result["growth_rate"] == approx(long["growth_rate"], rel=0.03)


def test_the_report_shows_the_derived_parameters_and_the_parity(run_example):
    grid = {"ky": [0.3], "nz": 12, "nv": 8, "nmu": 4}
    case = alfven.load("iter-core-stability", STEPS | {"grid": grid})
    page = (run_example(case, steps=200).directory / "report.html").read_text()
    for value in (case.geometry.q, case.geometry.shear, case.species[0].temperature_gradient):
        assert f"<td>{value:.4g}</td>" in page
    assert all(word in page for word in ("beta", "<th>parity</th>"))

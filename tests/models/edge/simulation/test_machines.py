"""Runs of a few steps on each topology, for what they write and how they restart."""

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.models.edge import MODEL
from alfven.models.edge.setup.equations import mesh_of


def case_on(shared, name):
    return {
        "model": "edge",
        "grid": {"nx": 36, "ny": 8},
        "single_null": {"file": str(shared / f"reference/equilibrium/machines/{name}.geqdsk")},
        "species": [{"element": "D", "core_density": 2e19}],
        "core": {"electron_power": 2e5, "ion_power": 2e5},
    }


@pytest.mark.parametrize(
    ("name", "target", "rows", "figure"),
    [
        ("compass_13127", "inner", 4, "limiter"),
        ("d3d_184833_efit", "second_outer", 6, "second_divertor"),
    ],
)
def test_a_run_reports_and_draws_all_its_targets(shared, run_example, name, target, rows, figure):
    run = run_example(case_on(shared, name), steps=1)
    assert len(run[f"{target}_Te"]) == rows
    assert np.shape(run["strike_points"]) == (2, 2)
    assert "wall_r" in run.plain_fields
    assert (run.directory / "plots" / f"{figure}.png").is_file()


def test_a_restart_may_widen_a_single_null_into_a_double_one(shared, run_example, tmp_path):
    case, options = case_on(shared, "d3d_184833_efit"), {"output": tmp_path / "run"}
    narrow = run_example(case, {"single_null.wall": 1.012}, steps=1, **options)
    assert narrow["topology"] == "single null"
    wide = run_example(case, steps=2, restart=True, **options)
    assert wide["topology"] == "disconnected double null"


def test_a_run_of_the_first_release_keeps_its_legs(shared):
    case = alfven.load(case_on(shared, "d3d_145419_efit"))
    stored = {"single_null.wall": 1.025, "single_null.private": 0.99}
    earlier = alfven.load(case, MODEL.earlier_defaults(case, stored))
    mesh = mesh_of(earlier, 48, 8)
    leg = np.diff(mesh.ends[mesh.faces[4 * 48 : 4 * 48 + 12, 2]], axis=1)
    size = mesh.equilibrium.boundary.minor_radius
    assert np.linalg.norm(leg, axis=2).sum() == approx(0.4 * size, rel=1e-3)
    assert (earlier.single_null.wall, mesh.wall) == (1.025, None)


def test_legs_end_on_a_flat_floor_wherever_the_header_puts_the_boundary(shared):
    cases = (shared / "faults" / "tokamak" / f"edge_{name}.toml" for name in ("wall", "padded"))
    plain, padded = (mesh_of(alfven.load(path), 96, 16) for path in cases)
    assert plain.ends[np.concatenate(list(plain.targets.values())), :, 1] == approx(-0.68)
    assert padded.corners == approx(plain.corners, abs=1e-4)

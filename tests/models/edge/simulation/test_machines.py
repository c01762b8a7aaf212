"""Runs of a few steps on each topology, for what they write and how they restart."""

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.models.edge import MODEL
from alfven.models.edge.setup.equations import mesh_of
from alfven.tokamak import read_geqdsk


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


MACHINES = (
    *("adx_udn", "aug_gkeyll", "cmod_aurora", "compass_13127", "compassu_baseline", "d3d_udn"),
    *("d3d_145419_efit", "d3d_175816_sas", "d3d_184833_efit", "d3d_192185_negtri", "dnull_105335"),
    *("efitjl_000001", "mast_gkeyll", "sparc_1593", "sparc_dn_freegs", "sparc_lsn_freegs"),
    *("sparc_xpt_lsn", "tcv_65402_x21", "tokamaker_hmode"),
)


@pytest.mark.slow
@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("name", MACHINES)
def test_a_real_machine_converges_from_a_flat_start(shared, run_example, name):
    """At 0.3 of Greenwald's density, and twice Martin's threshold of the H mode."""
    case = case_on(shared, name)
    equilibrium = read_geqdsk(case["single_null"]["file"])
    r, a = equilibrium.axis.r, equilibrium.boundary.minor_radius
    density, field = (
        min(0.3e-6 * abs(equilibrium.current) / (np.pi * a**2), 2),
        equilibrium.f(1) / r,
    )
    threshold = 0.049e6 * density**0.72 * abs(field) ** 0.8 * (4 * np.pi**2 * r * a * 1.3) ** 0.94
    keys = {"grid": {}, "species[0].core_density": float(1e20 * density)}
    run = run_example(
        case, keys | {f"core.{x}_power": float(threshold) for x in ("electron", "ion")}
    )
    assert run["converged"]
    assert max(abs(run["power_error"]), abs(run["particle_error_D"])) < 1e-6

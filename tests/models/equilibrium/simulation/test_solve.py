import json
from dataclasses import replace

import numpy as np
import pytest
from freeqdsk import geqdsk
from pytest import approx

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.registry import examples
from alfven.tokamak import Solovev, read_geqdsk, write_geqdsk
from alfven.verify.expected import known_cases
from alfven.verify.runner import verify_case

pytestmark = pytest.mark.usefixtures("no_figures")
COARSE = {"grid.rings": 24, "output.points": [33, 33]}


@pytest.mark.parametrize("name", [c.name for c in known_cases("equilibrium") if c.speed == "quick"])
def test_known_answer(name):
    assert [row for row in verify_case("equilibrium", name) if not row.passed] == []


def test_every_reference_that_needs_no_file_is_a_known_case(shared):
    entries = json.loads((shared / "reference" / "equilibrium" / "expected.json").read_text())
    names = {case.name.removesuffix("_third") for case in known_cases("equilibrium")}
    assert {entry["name"] for entry in entries if "input" not in entry} <= names


@pytest.mark.parametrize(("x_point", "sign"), [("lower", 1), ("upper", -1)])
def test_the_nonlinear_solve_finds_the_solovev_equilibrium(run_example, x_point, sign):
    plasma = {
        "p_prime": -sign,
        "ff_prime": sign,
        "current": sign * 15e6,
        "axis_pressure": 1224062.0,
    }
    shape = {"shape.minor_radius": 1.984, "shape.x_point": x_point, "grid.rings": 48}
    result = run_example("iter-single-null", shape | {"plasma": plasma | {"toroidal_field": 5.3}})
    assert result["axis"] == approx([6.51753, sign * 0.1705862], abs=3e-3)
    assert result["psi_axis"] == approx(-sign * 8.40216, rel=1e-3)
    assert [result[q] for q in ("q0", "q50", "q95")] == approx(
        [1.586584, 2.027304, 2.887342], rel=0.01
    )

    path = result.directory / result["geqdsk"]
    ours = read_geqdsk(path)
    assert (ours.cocos, ours.warnings) == (1, [])
    assert "extrapolated" in ours.stored["comment"]
    assert list(ours.axis) == approx(result["axis"], abs=2e-3)
    assert ours.q([0.5, 0.95]) == approx([result["q50"], result["q95"]], rel=2e-3)
    assert ours.q(0) == approx(result["q0"], rel=5e-3)
    (x_point,) = ours.x_points
    assert list(x_point) == approx([5.479808, -sign * 3.71008], abs=0.02)
    with path.open() as file:
        theirs = geqdsk.read(file)
    assert [theirs.rmagx, theirs.zmagx, sign * theirs.qpsi[64]] == approx(
        [*result["axis"], result["q50"]], rel=1e-3
    )


def test_solovev_can_write_its_exact_flux_with_the_legs(run_example):
    result = run_example("solovev", {"grid": {"rings": 8}, "output.exact_flux": True})
    written = read_geqdsk(result.directory / result["geqdsk"])
    assert written.psi(4.5, -4.4) == approx(Solovev().equilibrium.psi(4.5, -4.4), rel=1e-5)


@pytest.mark.parametrize(
    ("name", "open_rings", "axis", "q95", "cocos"),
    [
        ("iter_hybrid_chease_cocos17", 0, [6.399049, -0.000129], 4.667822, 17),
        ("d3d_66832_efit", 2, [1.724539, 0.091059], 4.470616, 5),
    ],
)
def test_solving_a_real_file_again_recovers_it(
    run_example, shared, name, open_rings, axis, q95, cocos
):
    file = shared / "reference" / "equilibrium" / f"{name}.geqdsk"
    case = {"disk": None, "file.name": str(file), "grid": {"open_rings": open_rings}}
    result = run_example("disk-poisson", case | {"output.points": [33, 33]})
    assert result["axis"] == approx(axis, abs=0.01)
    assert result["q95"] == approx(q95, rel=0.02)
    assert result["file_cocos"] == cocos
    assert not result.fields["node_source"][result.fields["node_ring"] > result["rings"]].any()


def test_the_gyrokinetic_example_has_the_equilibrium_examples_file(run_example):
    shipped = read_geqdsk(examples()["iter-core-stability"].with_name("iter-single-null.geqdsk"))
    result = run_example("iter-single-null", COARSE)
    assert [*shipped.axis, shipped.q(0.5)] == approx([*result["axis"], result["q50"]], abs=5e-3)


def test_threads_and_restarts_change_no_bit(run_example, tmp_path):
    case = COARSE | {"grid.rings": 44}
    whole = run_example("iter-single-null", case, threads=1)
    options = {"output": tmp_path / "parts", "restart": True, "threads": 2}
    stopped = run_example("iter-single-null", case, steps=1, **options)
    assert not stopped["converged"]
    assert "has not converged" in stopped.warnings[-1]
    assert not list(stopped.directory.rglob("*.geqdsk"))
    assert run_example("iter-single-null", case, **options).history.equals(whole.history)


def test_restarting_a_finished_run_keeps_its_file(run_example, tmp_path):
    case = COARSE | {"grid.rings": 8, "output.snapshot_steps": 1}
    for _ in range(2):
        result = run_example("iter-single-null", case, output=tmp_path / "twice", restart=True)
        assert (result.directory / result["geqdsk"]).exists()


def test_a_pressure_below_zero_gets_a_warning(run_example):
    plasma = {"p_prime": 1e4, "ff_prime": -4.0, "toroidal_field": 5.3}
    result = run_example("iter-single-null", COARSE | {"grid.rings": 8, "plasma": plasma})
    assert "the pressure falls to" in result.warnings[-1]


def test_a_double_null_is_solved_again(run_example, tmp_path):
    lower = Solovev().equilibrium
    top = lower.axis.z

    def mirrored(r, z):
        psi, by_r, by_z = lower.flux(r, top - abs(z - top))
        return np.array([psi, by_r, -np.sign(z - top) * by_z])

    # The lower half and its image have a slight kink between them, which the solve removes.
    window = lower.window._replace(z_max=2 * top - lower.window.z_min)
    nulls = [lower.x_points[0], lower.x_points[0]._replace(z=2 * top - lower.x_points[0].z)]
    write_geqdsk(tmp_path / "g", replace(lower, flux=mirrored, window=window, x_points=nulls))
    found = sorted(read_geqdsk(tmp_path / "g").x_points, key=lambda point: point.z)
    assert np.ravel(found) == approx(np.ravel(nulls), abs=1e-3)

    case = COARSE | {"shape": None, "plasma": None, "file.name": str(tmp_path / "g")}
    result = run_example("iter-single-null", case)
    assert result["axis"][1] == approx(top, abs=5e-3)
    assert result["axis"][0] == approx(lower.axis.r, abs=0.02)
    opened = run_example("iter-single-null", case | {"grid.open_rings": 1})
    assert opened["axis"][1] == approx(top, abs=5e-3)
    assert opened["axis"][0] == approx(lower.axis.r, abs=0.02)


def test_a_solve_that_does_not_converge_says_so_and_exits_with_1(cli):
    done = cli(
        "run", "iter-single-null", "--set=solver.max_iterations=1", "--set=solver.max_steps=3"
    )
    assert done.returncode == 1
    assert "did not converge in 3 steps" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("example", ["iter-single-null", "disk-poisson"])
def test_a_run_on_two_ranks_has_figures_and_valid_files(cli, tmp_path, monkeypatch, example):
    from openpmd_validator.check_h5 import check_file

    monkeypatch.delenv("ALFVEN_FIGURES")
    assert cli("run", example, "--set=grid.rings=12", "-o", "out", ranks=2).returncode == 0
    result = alfven.open(tmp_path / "out")
    assert not any("figure" in warning for warning in result.warnings)
    assert {"surfaces", "grid"} < {path.stem for path in (tmp_path / "out" / "plots").iterdir()}
    assert not any(check_file(str(path))[0] for path in result.directory.rglob("*.h5"))
    assert np.isfinite(result.fields["node_psi"]).all()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"disk": {}}, "exactly one of the tables"),
        ({"plasma.ff_prime": None}, "plasma.ff_prime: is missing"),
        ({"plasma.p_prime": "psi"}, "plasma.p_prime"),
        ({"plasma.p_prime": 0}, "axis_pressure: cannot be met"),
        ({"plasma.p_prime": "1 - 2 * psi_n"}, "axis_pressure: cannot be met"),
        ({"plasma.current": 0}, "cannot be 0"),
        ({"grid.open_rings": 2}, "beyond a separatrix"),
        ({"grid.rings": 5000}, "at most 1024"),
        ({"shape.minor_radius": 7.0}, "of the major radius"),
        ({"shape.triangularity": 0.9, "shape.elongation": 0.3}, "less extreme"),
        ({"shape": None, "polygon.corners": [[1, 0], [3, 1], [3, 0], [1, 2]]}, "once round"),
        ({"shape": None, "file.name": "absent.geqdsk"}, "cannot be read"),
    ],
)
def test_bad_input_is_refused_before_the_solve(overrides, message):
    with pytest.raises(InputError, match=message):
        estimate(alfven.load("iter-single-null", overrides))

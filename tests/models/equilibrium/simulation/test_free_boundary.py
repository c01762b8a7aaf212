"""Equilibria with coils. The comparisons with other codes are known answers, in test_solve.py."""

import json

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.constants import mu_0
from alfven.driver.cost import estimate
from alfven.errors import InputError, RunError
from alfven.models.equilibrium import MODEL
from alfven.tokamak import read_geqdsk
from alfven.tokamak.green import coil_flux, loop_flux

pytestmark = pytest.mark.usefixtures("no_figures")
FOUR_COILS = MODEL.folder / "verification" / "four_coils.toml"
SPHERICAL = MODEL.folder / "verification" / "spherical_tokamak.toml"
SMALL = {"output.points": [17, 17]}
QUICK = SMALL | {"plasma.current_density": None, "plasma.ff_prime": "1 - psi_n"}
OFF_THE_BOUNDARY = {
    "free_boundary.shape": None,
    "free_boundary.x_points": [[1.5, -0.9]],
    "free_boundary.isoflux": [
        [1.5, -0.9, 2.49, 0.0],
        [1.5, -0.9, 0.96, 0.0],
        [1.5, -0.9, 1.7, 1.2],
    ],
    "free_boundary.max_miss": 0.05,
}


def with_currents(result, sign=1):
    currents = enumerate(result["coil_currents"].values())
    return {f"coils[{index}].current": sign * current for index, current in currents}


def test_the_flux_of_a_loop_and_of_a_solenoid():
    assert loop_flux([[0.5, 0], [1.3, 0.04]], [[1, 0], [1, -1.1]]) == approx(
        [-8.731526e-8, -8.537256e-8], rel=1e-6
    )
    near_axis = coil_flux(np.array([[0.01, 0.0]]), [0.5, 0], [0, 2], wire=1e-3)
    assert near_axis == approx(-mu_0 / np.hypot(1, 2) * 0.01**2 / 2, rel=1e-4)


def test_the_known_case_is_the_reference(shared):
    given = json.loads((shared / "reference/equilibrium/free_boundary.json").read_text())["input"]
    case = alfven.load(FOUR_COILS)
    assert {coil.name: [coil.r, coil.z] for coil in case.coils} == given["coils"]
    assert [case.free_boundary.x_points, case.free_boundary.isoflux] == [given["xp"], given["iso"]]


def test_a_design_has_its_shape_and_its_currents_give_it_back(run_example):
    design = run_example("coil-design", QUICK)
    sizes = [design[name] for name in ("major_radius", "minor_radius", "elongation")]
    assert sizes == approx([1.7, 0.55, 1.65], rel=0.02)
    assert design["x_points"][0] == approx([1.7 - 0.3 * 0.55, -1.65 * 0.55], abs=2e-3)
    assert design["topology"] == "lower single null"
    assert design["coil_currents"]["CS2"] == design["coil_currents"]["CS3"]

    # With all currents reversed it is the same plasma.
    given = {"free_boundary.shape": None, "plasma.current": -1.2e6}
    forward = run_example("coil-design", QUICK | given | with_currents(design, -1))
    assert forward["axis"] == approx(design["axis"], abs=1e-4)
    assert [forward["q95"], -forward["psi_axis"]] == approx(
        [design["q95"], design["psi_axis"]], 1e-4
    )


@pytest.mark.parametrize(
    ("shape", "topology"),
    [
        ({"x_point": "both"}, "double null"),
        ({"x_point": "none", "major_radius": 1.61, "elongation": 1.3}, "limited"),
    ],
)
def test_other_shapes_are_designed_too(run_example, shape, topology):
    result = run_example(
        "coil-design", QUICK | {f"free_boundary.shape.{k}": x for k, x in shape.items()}
    )
    assert result["topology"] == topology
    assert result["minor_radius"] == approx(0.55, rel=0.03)


def test_a_current_stops_at_its_limit_and_one_that_is_given_stays(run_example):
    keys = {"coils[9].max_current": 1.1e4, "coils[0].current": 5e3}
    currents = run_example("coil-design", QUICK | keys)["coil_currents"]
    assert [currents["PF6"], currents["CS1"]] == approx([1.1e4, 5e3])


def test_the_plasma_does_not_depend_on_the_box(run_example):
    usual = run_example(FOUR_COILS, SMALL)
    wider = run_example(
        FOUR_COILS, SMALL | {"free_boundary.r": [0.5, 3.0], "free_boundary.z": [-2.0, 1.5]}
    )
    assert wider["axis"] == approx(usual["axis"], abs=usual["axis_error"] + wider["axis_error"])
    assert wider["q95"] == approx(usual["q95"], abs=usual["q95_error"] + wider["q95_error"])


def residuals(written):
    """The largest in the core, and in the vacuum with the legs; over j on the axis."""
    (r, z), psi = written.window.axes(*written.stored["psi"].shape), written.stored["psi"]
    first, second = np.array([[1, -8, 0, 8, -1], [-1, 16, -30, 16, -1]]) / 12
    along_r = np.lib.stride_tricks.sliding_window_view(psi, 5, axis=0)[:, 2:-2]
    along_z = np.lib.stride_tricks.sliding_window_view(psi, 5, axis=1)[2:-2]
    dr, dz = r[1] - r[0], z[1] - z[0]
    r, z = np.meshgrid(r[2:-2], z[2:-2], indexing="ij")
    operator = along_r @ second / dr**2 - along_r @ first / (dr * r) + along_z @ second / dz**2
    due, coils = written.current_density(r, z), alfven.load(SPHERICAL).coils
    error = abs(operator / (mu_0 * r) - due) / due.max()
    away = np.min([np.hypot(r - coil.r, z - coil.z) for coil in coils], axis=0) > 0.25
    vacuum = away & (due == 0) & (abs(written.psi_n(r, z) - 1) > 0.3)
    return np.array([error[written.core_psi_n(r, z) < 0.5].max(), error[vacuum].max()])


def test_the_file_has_the_wall_and_a_flux_that_satisfies_the_equation(run_example):
    found = []
    for cells in (32, 64):
        keys = {"free_boundary.cells": cells, "output.points": [2 * cells + 1, 4 * cells + 1]}
        result = run_example(SPHERICAL, keys | {"free_boundary.axis": [1.0, 0.0]})
        found.append(residuals(written := read_geqdsk(result.directory / result["geqdsk"])))
    assert (
        found[1][0] < found[0][0] / 2**3
    )  # the source has only a first derivative at the boundary
    assert (found[1] < 1e-3).all()
    assert (written.cocos, written.warnings) == (1, [])
    assert np.ravel(written.x_points) == approx(np.ravel(result["x_points"]), abs=1e-4)
    wall = np.column_stack([written.stored["rlim"], written.stored["zlim"]])
    assert wall[:-1] == approx(np.array(alfven.load(SPHERICAL).free_boundary.wall))


def test_threads_and_restarts_change_no_bit(run_example, tmp_path):
    whole = run_example(FOUR_COILS, SMALL, threads=1)
    options = {"output": tmp_path / "parts", "restart": True, "threads": 2}
    stopped = run_example(FOUR_COILS, SMALL, steps=0, **options)
    assert not stopped["converged"]
    assert not list(stopped.directory.rglob("*.geqdsk"))
    assert run_example(FOUR_COILS, SMALL, **options).history.equals(whole.history)
    assert "The worst is isoflux[0]" in whole.warnings[-1]


@pytest.mark.parametrize(
    ("case", "keys", "message"),
    [
        (FOUR_COILS, {"free_boundary.x_points[1]": [1.7, 0.1]}, r"is (x_points|isoflux)\["),
        (FOUR_COILS, {"free_boundary.max_miss": 0.01}, r"worst is isoflux\[0\].* by 0.059 m"),
        (FOUR_COILS, {"coils[0].max_current": 5e4}, r'x_points\[0\].*"P1L" at a limit'),
        ("coil-design", QUICK | OFF_THE_BOUNDARY, r"x_points\[0\].*touches the wall"),
        (SPHERICAL, {"plasma.current": -7e5}, "no plasma was found"),
    ],
)
def test_what_cannot_be_reached_is_named(run_example, case, keys, message):
    with pytest.raises(RunError, match=message):
        run_example(case, SMALL | keys)


@pytest.mark.slow
def test_the_example_has_its_figures(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("ALFVEN_FIGURES")
    assert cli("run", "coil-design", "--set=coils[0].name='$x_{'", "-o", "out").returncode == 0
    assert not alfven.open(tmp_path / "out").warnings
    assert (tmp_path / "out" / "plots" / "surfaces.png").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"coils": None}, "coils: are missing"),
        ({"free_boundary.shape": None}, r"coils\[0\].current: is missing"),
        ({"coils[1].name": "CS1"}, r'coils\[1\].name: "CS1" is taken'),
        ({"coils[1].current": 1.0, "coils[2].current": -1.0}, "negate turns"),
        ({"coils[9].current": 3e4}, "beyond its limits"),
        ({"coils[9].min_current": 3e4}, "no current left"),
        ({"coils[0].width": 2.0}, "reaches R = 0"),
        ({"free_boundary.r": [2.5, 1.0]}, "free_boundary.r: must rise"),
        ({"free_boundary.x_points": [[1.5, -2.0]]}, r"x_points\[0\]: has Z = -2 m"),
        ({"free_boundary.shape.minor_radius": 0.9}, "free_boundary.shape: has R ="),
        ({"free_boundary.wall": [[106, -80], [236, 0], [106, 80]]}, "wall: leaves no room"),
        ({"free_boundary.wall[4]": [2150, 0.75]}, r"wall\[4\]: lies far outside the box"),
        ({"free_boundary.axis": [2.45, 1.2]}, "must lie within the wall"),
        ({"plasma.current": 1200.0}, "far too small for the pressure"),
        ({"grid.rings": 32}, "is for a fixed boundary"),
    ],
)
def test_bad_input_is_refused_before_the_solve(keys, message):
    with pytest.raises(InputError, match=message):
        estimate(alfven.load("coil-design", keys))

"""No result depends on the blocking, the threads, the ranks or a restart."""

import json
from pathlib import Path

import numpy as np
import pytest
from gathering import gathered
from pytest import approx
from wave_cases import TURBULENT, busy, echo, known, warned

import alfven
from alfven.errors import InputError
from alfven.models.full_wave import MODEL
from alfven.output.stored import Stored
from alfven.parallel.launcher import world
from alfven.parallel.threads import start_threads

pytestmark = pytest.mark.usefixtures("no_figures")

SINGLE = {"numerics.precision": "single"}
CENTRED = {"numerics.current": "time-centred"}
PERIODIC = {f"boundaries.{axis}": "periodic" for axis in "xyz"}
ACROSS = {"plasma.field": [0.0, 0.0, "0.93 + 7 * x"]}
O_MODE, X_MODE = (ACROSS | {"antenna.polarisation": mode} for mode in "OX")
SWEEP = {
    "antenna.frequencies": [50e9, 56e9],
    "antenna.waveform": "sweep",
    "antenna.sweep_time": 3e-10,
    "time.end": 1.5e-9,
}
ENSEMBLE = TURBULENT | {"turbulence.realisations": 5}
KEPT = {"checkpoint.at_end": True}


def state_after(overrides, stride, threads=1):
    start_threads(world(), threads)
    simulation = MODEL.start(alfven.load(known("vacuum"), overrides), world())
    while not simulation.finished:
        simulation.advance(stride, np.inf)
    return {name: one.tobytes() for name, one in gathered(simulation.state(), world()).items()}


def final_state(result):
    (file,) = max((result.directory / "checkpoints").iterdir()).glob("*.h5")
    with Stored(file) as stored:
        names = "Ey", "Hz", "cold_Jx", "heard", "echoes", "map0_real_Ey"
        return [stored.read(name).tobytes() for name in names]


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize(
    "physics",
    [{}, SINGLE | PERIODIC, CENTRED | X_MODE, O_MODE],
    ids=["all", "single-periodic", "centred-x", "o"],
)
def test_depth_tiles_and_threads_change_no_bit(dimensions, physics):
    case = busy(dimensions) | physics | {"time.end": 6e-11}
    plain = state_after(case | {"numerics.depth": 1, "numerics.tile": [999] * dimensions}, 1000)
    blockings = (3, [1, 1, 1], 7, 2), (1, [99] * 3, 99, 3), (9, [20, 5, 3], 1000, 1)
    for depth, tile, stride, threads in (*blockings, (256, [9, 99, 2], 31, 1)):
        blocking = {"numerics.depth": depth, "numerics.tile": tile[:dimensions]}
        blocked = state_after(case | blocking, stride, threads)
        assert [name for name in plain if blocked[name] != plain[name]] == [], blocking


@pytest.mark.parametrize("dimensions", [1, 2])
def test_long_rows_of_vacuum_and_plasma_equal_short_ones_to_the_bit(dimensions):
    case = busy(dimensions) | {
        "grid.cells": [1500, 8][:dimensions],
        "plasma.density": "1e19 * (x < 0.012)",
        "plasma.edge": 0.006,
        "time.end": 8e-11,
    }
    short, long = ({"numerics.tile": [length, 4][:dimensions]} for length in (64, 9999))
    assert state_after(case | short, 1000) == state_after(case | long, 1000)


@pytest.mark.parametrize(
    ("dimensions", "physics"), [(1, SWEEP), (2, SWEEP), (3, {}), (2, ENSEMBLE)]
)
def test_threads_and_restarts_change_no_bit(wave, tmp_path, dimensions, physics):
    case = busy(dimensions) | physics | KEPT | {"numerics.tile": [16, 4, 3][:dimensions]}
    whole = wave(case)
    last = whole.summary["steps"]
    for steps, threads in ((0, 2), (last // 5, 3), (last // 2 + 1, 1), (last, 2)):
        parts = wave(case, output=tmp_path / "parts", steps=steps, threads=threads, restart=True)
    assert final_state(parts) == final_state(whole)
    assert parts.results == whole.results


@pytest.fixture
def agree(python):
    def check(ranks, variants, threads=1):
        script = Path(__file__).with_name("compare_wave_layouts.py")
        arguments = "-m", "mpi4py", script, json.dumps(variants)
        done = python(*arguments, ranks=ranks, env={"OMP_NUM_THREADS": str(threads)})
        assert done.returncode == 0, done.stderr

    return check


def split_along_each_axis(ranks, physics):
    return [
        busy(dimensions) | one | {"parallel.ranks": {axis: ranks}, "time.end": 6e-11}
        for dimensions in (1, 2, 3)
        for axis in "xyz"[:dimensions]
        for one in physics
    ]


def test_each_axis_split_in_two_agrees_with_one_rank(agree):
    agree(2, split_along_each_axis(2, [{"numerics.depth": 5}, SINGLE | PERIODIC]))


def test_threads_share_the_work_before_and_after_a_halo_arrives(agree):
    shallow = {"numerics.depth": 2, "numerics.tile": [16, 3, 2], "time.end": 3e-11}
    cases = [busy(3) | shallow | {"parallel.ranks": {axis: 2}} for axis in "xyz"]
    agree(2, [*cases, cases[2] | {"parallel.overlap": False}], threads=2)


@pytest.mark.slow
def test_each_axis_split_unevenly_agrees_with_one_rank(agree):
    deep = {"numerics.depth": 99}
    agree(
        3,
        split_along_each_axis(
            3, [deep, PERIODIC | deep | TURBULENT, SINGLE | CENTRED | X_MODE, O_MODE]
        ),
    )


@pytest.mark.slow
def test_corners_between_ranks_agree_with_one_rank(agree):
    square = [{"x": 2, "y": 2}, {"y": 2, "z": 2}, {"x": 2, "z": 2}]
    short = {"time.end": 6e-11, "numerics.depth": 3}
    cases = [busy(3) | {"parallel.ranks": ranks} for ranks in square]
    cases.append(busy(2) | {"parallel.ranks": square[0]})
    agree(4, [case | short | walls for case in cases for walls in ({}, PERIODIC)])


def assert_same_results(ours, theirs):
    assert ours.results.keys() == theirs.results.keys()
    for name, values in theirs.results.items():
        np.testing.assert_allclose(
            np.array(ours[name], float), np.array(values, float), 1e-8, 1e-12, err_msg=name
        )


@pytest.mark.slow
@pytest.mark.parametrize("ranks", [2, 4])
def test_groups_of_ranks_share_an_ensemble_and_restart(wave, tmp_path, ranks):
    case, groups = busy(2) | ENSEMBLE | KEPT, {"parallel.ranks.members": 2}
    whole = wave(case)
    options = {"output": tmp_path / "groups", "restart": True}
    wave(case | groups, steps=whole.summary["steps"] // 3, ranks=2, **options)
    shared = wave(case | groups, ranks=ranks, **options)
    assert shared.summary["steps"] == whole.summary["steps"] * 3 // 5
    assert_same_results(shared, whole)


@pytest.mark.slow
def test_a_sweep_goes_on_with_other_ranks(wave, tmp_path):
    case = busy(2) | SWEEP | KEPT | {"boundaries.y": "periodic"}
    for ranks, steps in ((2, 300), (3, 700), (1, None)):
        parts = wave(case, output=tmp_path / "parts", ranks=ranks, steps=steps, restart=True)
    assert_same_results(parts, wave(case))


@pytest.mark.parametrize("physics", [{}, SWEEP], ids=["continuous", "sweep"])
def test_a_finished_run_goes_on_to_a_later_end(wave, tmp_path, physics):
    case, later = busy(1) | physics | KEPT, {"time.end": 3e-9}
    wave(case, output=tmp_path / "parts")
    parts, whole = wave(case | later, output=tmp_path / "parts", restart=True), wave(case | later)
    assert echo(parts) == approx(echo(whole), rel=1e-12)
    if physics:
        assert warned(parts, "no field maps")
    else:
        assert parts.results == whole.results


def test_the_end_cannot_change_within_an_ensemble(wave, tmp_path):
    case = busy(1) | ENSEMBLE | KEPT
    wave(case, output=tmp_path / "parts", steps=200)
    with pytest.raises(InputError, match=r"time\.end: cannot change"):
        wave(case | {"time.end": 1e-9}, output=tmp_path / "parts", restart=True)


@pytest.mark.slow
def test_a_member_that_is_too_dense_for_the_step_ends_all_groups(cli, tmp_path):
    np.savez(tmp_path / "dn.npz", x=[0.0, 0.02], frame=[0, 1], value=[[0, 0], [1e5, 1e5]])
    keys = [f"turbulence.file={tmp_path / 'dn.npz'}", "plasma.density=1e19", "plasma.edge=0.01"]
    keys.append("parallel.ranks.members=2")
    done = cli("run", known("vacuum"), *(f"--set={key}" for key in keys), ranks=2, timeout=30)
    assert (done.returncode, done.stderr.count("time.courant")) == (2, 1)

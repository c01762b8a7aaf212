import json

import numpy as np
import pytest
from pic_cases import DIMENSIONS, EXTERNAL, PLASMA, SMOOTHED, every_kind_of_face

import alfven
from alfven.output.stored import Stored

pytestmark = pytest.mark.usefixtures("no_figures")

# The plasma starts in a corner and streams out of it, so the cuts between ranks keep moving.
CLOUD = {
    **{f"species[{s}].density": "(x < 1.5) * (y < 2)" for s in (0, 1)},
    **{f"species[{s}].drift": [0.4, 0.3, 0.1] for s in (0, 1)},
    "parallel.balance_steps": 2,
    "parallel.balance_tolerance": 0.0,
}
FAST = {f"species[{s}].density": 1e-6 for s in (0, 1)} | {"time.step": 9.0, "fields": {}}
CHARGED = {"species[0].density": "1 + 0.01 * cos(x + y + z)"}
RESTARTABLE = SMOOTHED | {"checkpoint.at_end": True}


@pytest.fixture
def agree(python):
    def check(ranks, variants):
        arguments = "-m", "mpi4py", "-m", "compare_pic_layouts", json.dumps(variants)
        done = python(*arguments, ranks=ranks, env={"OMP_NUM_THREADS": "1"})
        assert done.returncode == 0, done.stderr

    return check


@pytest.mark.parametrize("ranks", [pytest.param(2, marks=pytest.mark.slow), 3])
def test_each_axis_split_alone_agrees_with_one_rank(agree, ranks):
    agree(
        ranks,
        [
            physics | {"parallel.ranks": {axis: ranks}}
            for dimensions, shape in DIMENSIONS.items()
            for axis in "xyz"[:dimensions]
            for physics in (shape, every_kind_of_face(dimensions) | SMOOTHED | EXTERNAL | CHARGED)
        ],
    )


@pytest.mark.slow
def test_edges_and_corners_between_ranks_agree_with_one_rank(agree):
    cube = {"parallel.ranks": {"x": 2, "y": 2, "z": 2}, "output.thinning": 3}
    thin = {"parallel.ranks": {"x": 4, "y": 2}, "grid.nx": 4, "diagnostics.sheets": [1.7]}
    solid = [DIMENSIONS[3] | CLOUD, every_kind_of_face(3) | {"parallel.overlap": False}]
    agree(8, [*(case | cube for case in solid), thin | {"boundaries.x.fields": "conducting"}])


def test_particles_migrate_any_distance_and_cuts_move(agree):
    around = {"boundaries.y": {"fields": "conducting", "particles": "periodic"}}
    line = {"parallel.ranks": {"y": 4}}
    agree(4, [FAST | line, around | line, CLOUD | line, CLOUD | every_kind_of_face(2)])


def test_ranks_hold_even_shares_of_a_moving_cloud(run_example):
    case = CLOUD | DIMENSIONS[1] | {"grid.nx": 120, "time.step": 0.1, "time.end": 4.0}
    case["species[0].particles_per_cell"] = 100
    result = run_example(PLASMA, case | {"output.particle_steps": 20}, ranks=3, threads=1)
    for step in (0, 20, 40):
        cuts = np.array(result.snapshot(step).attrs["cuts"][0]) * 3.9 / 120
        places = [result.particles(name, step)["x"] for name in ("electron", "ion")]
        shares = np.histogram(np.concatenate(places), cuts)[0]
        assert shares.max() < 1.1 * shares.mean()


def final_state(result):
    (file,) = max((result.directory / "checkpoints").iterdir()).glob("*.h5")
    with Stored(file) as stored:
        names = "electric", "magnetic", "gauss_means", "counts_0", "rows_0", "rows_1"
        return [stored.read(name).tobytes() for name in names]


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_threads_and_restarts_change_no_bit(run_example, tmp_path, dimensions):
    finer = {1: {"grid.nx": 3000}, 2: {"grid.nx": 50, "grid.ny": 45}, 3: {"grid.nx": 40}}
    case = RESTARTABLE | every_kind_of_face(dimensions) | finer[dimensions] | {"time.step": 0.02}
    whole = run_example(PLASMA, case, steps=8, threads=1)
    for steps, threads in ((0, 2), (3, 3), (8, 2)):
        options = {"steps": steps, "threads": threads, "restart": True}
        parts = run_example(PLASMA, case, output=tmp_path / "parts", **options)
    assert final_state(parts) == final_state(whole)
    assert parts.history.equals(whole.history)


@pytest.mark.slow
def test_a_restart_keeps_the_cuts_and_works_on_other_ranks(run_example, tmp_path):
    case = alfven.load(PLASMA, RESTARTABLE | every_kind_of_face(2) | CLOUD)
    whole = run_example(case, steps=9, ranks=2, threads=1)
    for name, ranks in (("same", 2), ("other", 3)):
        run_example(case, output=tmp_path / name, steps=5, ranks=ranks, threads=1)
    same = run_example(case, output=tmp_path / "same", steps=9, ranks=2, threads=1, restart=True)
    other = run_example(case, output=tmp_path / "other", steps=9, restart=True)
    assert final_state(same) == final_state(whole)
    for name in ("energy_total", "energy_ez", "energy_face_particles", "particles"):
        np.testing.assert_allclose(other.columns[name], whole.columns[name], 1e-9)


def test_a_bad_value_on_one_rank_ends_all_with_one_message(cli):
    done = cli("run", PLASMA, "--set=fields.ez=1 / (y - 3)", "--set=parallel.ranks.y=2", ranks=2)
    assert done.returncode == 2
    assert done.stderr.count("fields.ez: is infinite") == 1

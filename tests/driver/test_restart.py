import json
import os
import random
import resource
import signal
import time

import pytest
from agreement import assert_same_bits
from marks import with_parallel_files

import alfven
from alfven.errors import InputError

pytestmark = pytest.mark.usefixtures("toy", "no_figures")

RUN = ("-m", "toy_model", "run", "waves", "-o", "out")


def settings(overrides):
    return [f"--set={key}={value}" for key, value in overrides.items()]


def wait_for(condition, process):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None, process.finish()
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("kind", ["hdf5", "adios2"])
def test_a_run_in_pieces_equals_the_unbroken_one(run_example, out, kind):
    formats = {"output.format": kind, "checkpoint.format": kind}
    for steps in (0, 13, 50, 50, 77, None):
        run = run_example("waves", formats, output=out, restart=True, steps=steps)
    assert_same_bits(run, run_example("waves", formats))
    assert alfven.checkpoint.steps(out / "checkpoints") == [77, 100]


def test_a_finished_run_is_left_as_it_is_or_extended(run_example, out):
    first = run_example("waves", {"end": 0.555}, output=out)
    assert (
        run_example("waves", {"end": 0.555}, output=out, restart=True).summary["timing"]
        == (first.summary["timing"])
    )
    assert_same_bits(run_example("waves", output=out, restart=True), run_example("waves"))


@pytest.mark.parametrize("kind", ["hdf5", *map(with_parallel_files, ["hdf5", "adios2"])])
def test_a_restart_may_use_other_numbers_of_ranks(run_example, python, out, kind):
    series = {"output.format": kind}
    formats = settings(series | {"checkpoint.format": kind})
    run_example("waves", series, output=out, steps=13)
    assert python(*RUN, *formats, "--restart", "--steps=61", ranks=3).returncode == 0
    phases = alfven.open(out).summary["timing"]["phases"]
    assert phases == {"rotate": {"min": 1, "mean": 2, "max": 3}}
    assert_same_bits(run_example("waves", series, output=out, restart=True), run_example("waves"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overrides": {"grid.nz": 6}}, "waves: grid.nz: is 6, but 5 in the checkpoint"),
        ({"overrides": {"waves[1]": None}}, r'waves: is \["a"\], but \["a", "b"\]'),
        ({"steps": 5}, "--steps: is 5, but the run has already reached step 20"),
        ({"overrides": {"end": 0.1}}, r"waves: the end time is 0\.1, but .* reached 0\.2"),
        ({"overrides": {"output.format": "adios2"}}, 'output.format: .* so far are "hdf5"'),
    ],
)
def test_a_case_that_does_not_fit_is_refused_and_changes_nothing(
    run_example, out, options, message
):
    run_example("waves", output=out, steps=20)
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    with pytest.raises(InputError, match=message):
        run_example("waves", output=out, restart=True, **options)
    assert before == {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("file", ["state_60.h5", "manifest.json"])
@pytest.mark.parametrize("damage", [flip_a_bit, os.unlink, lambda path: os.truncate(path, 99)])
def test_a_damaged_checkpoint_is_named_and_the_previous_used(run_example, out, file, damage):
    run_example("waves", {"checkpoint.steps": 45}, output=out, steps=60)
    damage(out / "checkpoints" / "step_000000060" / file)
    run = run_example("waves", output=out, restart=True, threads=1)
    assert "step_000000060" in run.warnings[0]
    assert "Using the checkpoint of step 45" in run.warnings[0]
    assert_same_bits(run, run_example("waves"))


def test_a_run_whose_checkpoints_are_all_damaged_is_not_thrown_away(run_example, out):
    run_example("waves", output=out, steps=60)
    flip_a_bit(out / "checkpoints" / "step_000000060" / "state_60.h5")
    with pytest.raises(InputError, match=r"no whole checkpoint.*step_000000060.*--force"):
        run_example("waves", output=out, restart=True)


def test_a_checkpoint_of_a_later_format_is_refused(run_example, out):
    run_example("waves", output=out, steps=60)
    manifest = out / "checkpoints" / "step_000000060" / "manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "format": 2}))
    with pytest.raises(InputError, match="format 2, and this alfven reads format 1"):
        run_example("waves", output=out, restart=True)


def test_checkpoints_come_by_elapsed_time(run_example, out):
    run_example("waves", {"checkpoint": {"seconds": 1e-9, "at_end": False}}, output=out, steps=9)
    assert alfven.checkpoint.steps(out / "checkpoints") == [8, 9]


def test_a_job_that_is_always_out_of_time_still_gains_a_step(run_example, out):
    for step in (1, 2):
        run = run_example("waves", output=out, restart=True, walltime=1e-9)
        assert (run.status, run.summary["steps"]) == ("stopped", step)
    assert_same_bits(run_example("waves", output=out, restart=True), run_example("waves"))


@pytest.mark.parametrize(
    ("number", "ranks"), [(signal.SIGTERM, 2), (signal.SIGINT, 2), (signal.SIGUSR1, 1)]
)
def test_a_signal_stops_at_a_checkpoint(run_example, start_python, out, number, ranks):
    job = start_python(*RUN, f"--ranks={ranks}", "--set=pause=0.2")
    wait_for((out / "history.csv").exists, job)
    job.send_signal(number)
    ended = job.finish()
    assert ended.returncode == 75
    assert ended.stdout.count(f"Stopped by {number.name}") == 1
    assert alfven.checkpoint.steps(out / "checkpoints") == [alfven.open(out).summary["steps"]]
    assert_same_bits(run_example("waves", output=out, restart=True), run_example("waves"))


def test_a_signal_to_one_rank_stops_all(python, out):
    ended = python(*RUN, '--set=fault={kind="signal", step=5, ranks=[1]}', ranks=2)
    assert (ended.returncode, alfven.open(out).status) == (75, "stopped")


def test_two_runs_cannot_share_a_directory(run_example, start_python, out):
    job = start_python(*RUN, "--set=pause=1")
    wait_for((out / "history.csv").exists, job)
    with pytest.raises(InputError, match="in use by another run"):
        run_example("waves", output=out, force=True)
    assert alfven.open(out).status == "running"


@pytest.mark.parametrize(
    ("ranks", "overrides"),
    [
        (1, {}),
        pytest.param(
            2, {"checkpoint.staging": "fast", "checkpoint.format": "adios2"}, marks=pytest.mark.slow
        ),
        with_parallel_files(2, {}),
        with_parallel_files(2, {"checkpoint.staging": "fast", "checkpoint.format": "adios2"}),
    ],
)
def test_kills_at_random_moments_change_nothing(
    run_example, start_python, python, out, ranks, overrides
):
    # With a checkpoint at every step, nearly all of the time goes into writing.
    case = {"grid.nx": 32, "output.history_steps": 1, "output.snapshot_steps": 3, "last_step": 60}
    command = (*RUN, "--restart", f"--ranks={ranks}", "--set=checkpoint.steps=1")
    command += (*settings(case | overrides),)
    dice = random.Random(ranks)
    for step in range(0, 25, 5):
        job = start_python(*command, "--set=pause=0.003")
        reached = max([step, *alfven.checkpoint.steps(out / "checkpoints")])
        wait_for((out / "checkpoints" / f"step_{reached + 1:09d}").exists, job)
        time.sleep(dice.uniform(0, 0.02))
        job.kill()
        job.finish()
    assert alfven.open(out).status == "running"
    assert python(*command).returncode == 0
    assert_same_bits(alfven.open(out), run_example("waves", case))
    assert not list(out.parent.glob("fast/*"))


@pytest.mark.parametrize(
    ("kind", "ranks"),
    [
        ("hdf5", None),
        ("adios2", None),
        ("hdf5", 2),
        with_parallel_files("hdf5", 2),
        with_parallel_files("adios2", 2),
    ],
)
def test_a_failed_write_gives_one_message_and_spares_the_last_checkpoint(
    run_example, python, out, kind, ranks
):
    # The limit lets through MPI's shared memory and snapshots of 8 MB, but no checkpoint of 21 MB.
    case = {"grid.nx": 256, "waves[2].name": "c", "waves[3].name": "d", "checkpoint.format": kind}
    run_example("waves", case, output=out, steps=2)
    ended = python(
        *(*RUN, "--restart", "--steps=4", "--threads=1", *settings(case)),
        ranks=ranks,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (16 << 20, 16 << 20)),
    )
    assert ended.returncode == 1
    assert len(ended.stderr.splitlines()) == 1
    assert "state_4" in ended.stderr
    assert "cannot be written: File too large" in ended.stderr
    assert alfven.open(out).status == "failed"
    assert alfven.checkpoint.steps(out / "checkpoints") == [2]
    run = run_example("waves", case, output=out, restart=True, steps=4)
    assert_same_bits(run, run_example("waves", case, steps=4))

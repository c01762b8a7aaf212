"""Runs within a larger Python program: threads, process pools and Ctrl-C."""

import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from agreement import assert_same_bits

import alfven

pytestmark = pytest.mark.usefixtures("no_figures")

CASE = Path(__file__).parents[1] / "contract/cases/pic.toml"

POOL_AFTER_A_THREADED_RUN = """
import multiprocessing, os, sys, time
import alfven

def one(name, **options):
    return alfven.run(sys.argv[1], name, threads=2, quiet=True, **options).results

first = one("first")
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(one, ["a", "b"]).get(60) == [first, first]
    pool.apply_async(one, ["endless"], {"overrides": {"last_step": None, "time.end": 1e9}})
    while not os.path.exists("endless/history.csv"):
        time.sleep(0.01)
"""


def test_a_forked_pool_runs_and_ends_its_workers_at_checkpoints(python, tmp_path):
    ended = python("-c", POOL_AFTER_A_THREADED_RUN, CASE)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert alfven.open(tmp_path / "endless").status == "stopped"


def test_threads_run_and_read_side_by_side(run_example, tmp_path):
    def one(number):
        run = run_example(CASE, output=tmp_path / str(number), threads=1)
        assert_same_bits(run, alone)

    alone = run_example(CASE, threads=1)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(one, range(4)))


@pytest.mark.usefixtures("toy")
def test_ctrl_c_raises_after_the_checkpoint(run_example, tmp_path, monkeypatch):
    from toy_model import Toy

    whole = run_example("waves")
    monkeypatch.setattr(
        Toy, "_misbehave", lambda toy: toy.step == 5 and signal.raise_signal(signal.SIGINT)
    )
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_example("waves", output=tmp_path / "out")
    finally:
        signal.signal(signal.SIGINT, before)
    stopped = alfven.open(tmp_path / "out")
    assert stopped.status == "stopped"
    assert alfven.checkpoint.steps(tmp_path / "out/checkpoints") == [stopped.summary["steps"]]
    assert_same_bits(run_example("waves", output=tmp_path / "out", restart=True), whole)

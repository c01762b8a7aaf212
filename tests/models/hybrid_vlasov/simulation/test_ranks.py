import itertools
import json

import numpy as np
import pytest
from pytest import approx
from vlasov_cases import LEVEQUE, OPEN, PLASMA, SHAPES

from alfven.errors import InputError
from alfven.native import core
from alfven.output.stored import Stored

pytestmark = pytest.mark.usefixtures("no_figures")

LONG = {"grid.nx": 80, "grid.ny": 1, "grid.x": [0, 2e7]}
WIDE = OPEN | {"grid.nx": 17}


@pytest.fixture
def agree(python):
    def check(ranks, variants, threads=1):
        arguments = "-m", "mpi4py", "-m", "compare_vlasov_layouts", json.dumps(variants)
        done = python(*arguments, ranks=ranks, env={"OMP_NUM_THREADS": str(threads)})
        assert done.returncode == 0, done.stderr

    return check


def test_ranks_give_the_same_bits_as_one(agree):
    agree(3, [LONG, SHAPES["z"], SHAPES["xyz"], WIDE, WIDE | LEVEQUE])


def test_so_do_all_ways_to_communicate_and_schedule(agree):
    choices = itertools.product(("funnelled", "multiple"), ("dynamic", "static"))
    ways = [{"parallel.communication": c, "parallel.schedule": s} for c, s in choices]
    agree(2, [*(LONG | way for way in ways), {"parallel.overlap": False}], threads=2)


@pytest.mark.cluster
def test_so_do_zoltans_partitions(agree):
    methods = "rcb", "rib", "hsfc", "graph", "hypergraph"
    agree(3, [WIDE | {"parallel.partitioner": method} for method in methods])


def final_state(result):
    (file,) = max((result.directory / "checkpoints").iterdir()).glob("*.h5")
    with Stored(file) as stored:
        return [stored.read(name).tobytes() for name in ("B1", "keys_0", "f_0", "f_1", "centred_0")]


def test_threads_and_restarts_change_no_bit(run_example, tmp_path):
    whole = run_example(PLASMA, WIDE, steps=5, threads=1)
    for steps, threads in ((0, 2), (2, 3), (5, 2)):
        options = {"steps": steps, "threads": threads, "restart": True}
        parts = run_example(PLASMA, WIDE, output=tmp_path / "parts", **options)
    assert final_state(parts) == final_state(whole)
    assert parts.history.equals(whole.history)
    assert parts.fields.equals(whole.fields)


def test_a_restart_on_other_ranks_changes_no_bit_of_the_state(run_example, tmp_path):
    for steps, ranks in ((2, 3), (4, 2)):
        options = {"steps": steps, "ranks": ranks, "threads": 1, "restart": True}
        parts = run_example(PLASMA, WIDE, output=tmp_path / "parts", **options)
    assert final_state(parts) == final_state(run_example(PLASMA, WIDE, steps=4))
    timing = parts.summary["timing"]
    cpu = timing["compute_cpu_seconds"]
    assert timing["load_imbalance"] == approx(cpu["max"] / cpu["mean"])
    assert timing["phases"]["mpi"]["min"] > 0
    assert "balancing" in timing["phases"]
    blocks = (parts.fields["proton_blocks"] + parts.fields["helium_blocks"]).values.sum()
    assert timing["units"] == approx(64 * blocks, rel=0.05)


def test_snapshots_are_valid_and_hold_the_distributions(run_example):
    from openpmd_validator.check_h5 import check_file
    from openpmd_viewer import OpenPMDTimeSeries

    point = {"output.distribution_points": [[1e6, 0, 1e6]], "numerics.accelerate": False}
    result = run_example(PLASMA, SHAPES["xz"] | point, steps=1)
    assert [check_file(str(path))[0] for path in result.directory.rglob("*.h5")] == [0] * 3

    series = OpenPMDTimeSeries(str(result.directory / "data"))
    density, about = series.get_field("helium_density", iteration=1)
    assert about.axes == {0: "z", 1: "x"}
    assert about.x == approx((np.arange(9) + 0.5) * 3e5)
    assert series.get_field("B", "z", iteration=0)[0].mean() == approx(4e-9)
    x, speed, weight = series.get_particle(["x", "uy", "w"], "helium", iteration=1)
    assert set(x) == {1.05e6}
    assert weight.sum() == approx(density[2, 3] * 3e5 * 2.45e6 * 2.4e6 / 7, rel=1e-3)
    assert np.average(speed, weights=weight) * 299792458 == approx(3e4, rel=0.01)


@pytest.mark.skipif(core.has_zoltan(), reason="needs an installation without Zoltan")
def test_asking_for_an_absent_zoltan_says_how_to_get_it(run_example):
    with pytest.raises(InputError, match="cluster environment"):
        run_example(PLASMA, {"parallel.partitioner": "rcb"})


@pytest.mark.parametrize(
    "methods", ["curve", pytest.param("rcb rib hsfc graph hypergraph", marks=pytest.mark.cluster)]
)
def test_a_partitioner_evens_out_a_lopsided_load(python, methods):
    done = python("-m", "mpi4py", "-m", "balance_vlasov_cells", *methods.split(), ranks=3)
    assert done.returncode == 0, done.stderr

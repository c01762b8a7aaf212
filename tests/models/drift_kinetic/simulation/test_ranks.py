import json

import numpy as np
import pytest
from compare_pinch_layouts import ROUGH

from alfven.errors import InputError

pytestmark = pytest.mark.usefixtures("no_figures")

UNSPLIT, TWISTED = {"numerics.scheme": "unsplit"}, {"geometry.iota": 0.7}


@pytest.mark.parametrize(("ranks", "threads"), [(2, 2), (5, 1)])
def test_ranks_give_the_answer_of_one(python, ranks, threads):
    gentle = UNSPLIT | {"time.step": 0.5, "grid.nv": 33}
    variants = [
        {},
        TWISTED | {"parallel.overlap": False},
        UNSPLIT | {"grid.nv": 8, "time.step": 4.0},
        gentle,
    ]
    arguments = "-m", "mpi4py", "-m", "compare_pinch_layouts", json.dumps(variants)
    done = python(*arguments, ranks=ranks, env={"OMP_NUM_THREADS": str(threads)})
    assert done.returncode == 0, done.stderr


def test_threads_and_restarts_change_no_bit(run_example, tmp_path, scheme):
    case = scheme | TWISTED | {"output.distribution": True, "output.history_steps": 1}
    whole = run_example(ROUGH, case, steps=4, threads=1)
    for steps, threads in ((0, 2), (2, 3), (4, 2)):
        options = {"steps": steps, "threads": threads, "restart": True}
        parts = run_example(ROUGH, case, output=tmp_path / "parts", **options)
    assert parts.history.equals(whole.history)
    assert parts.fields.equals(whole.fields)


@pytest.mark.slow
def test_a_restart_may_have_other_ranks(run_example, tmp_path, scheme):
    case = scheme | {"output.distribution": True, "time.step": 1.0}
    for steps, ranks in ((2, 3), (4, 2)):
        options = {"steps": steps, "ranks": ranks, "threads": 1, "restart": True}
        parts = run_example(ROUGH, case, output=tmp_path / "parts", **options)
    for name, values in run_example(ROUGH, case, steps=4).fields.items():
        np.testing.assert_allclose(parts.fields[name], values, atol=1e-12)


def test_a_restart_refuses_another_plasma(run_example, tmp_path):
    table = tmp_path / "te.csv"
    table.write_text("r,T\n0,1.2\n15,0.8\n")
    case = {"electron_temperature.profile": {"file": str(table)}}
    run_example(ROUGH, case, steps=1, output=tmp_path / "run")
    table.write_text("r,T\n0,1.3\n15,0.8\n")
    with pytest.raises(InputError, match=r"te\.csv has changed"):
        run_example(ROUGH, case, output=tmp_path / "run", restart=True)
    with pytest.raises(InputError, match=r"ion_temperature\.kappa"):
        run_example(
            ROUGH, case | {"ion_temperature.kappa": 0.1}, output=tmp_path / "run", restart=True
        )


def test_the_split_scheme_needs_a_plane_for_each_rank(cli):
    done = cli("check", ROUGH, "--ranks=7")
    assert done.returncode == 2
    assert "7 ranks" in done.stderr

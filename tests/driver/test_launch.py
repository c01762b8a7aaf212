import pytest

import alfven

pytestmark = pytest.mark.usefixtures("no_figures")

EACH_RANK_ITS_OWN_RUN = """
import alfven
from alfven.models.registry import MODULES
from alfven.parallel.launcher import world

MODULES["toy"] = "toy_model"
rank = world().rank
alfven.run("waves", f"run{rank}", steps=5 + rank, quiet=True, comm=world().Split(rank))
"""


def test_python_starts_ranks_and_gets_their_result_or_their_error(run_example):
    run = run_example("zonal-flow", ranks=2, walltime=1e-9)
    assert (run.status, run.summary["ranks"]) == ("stopped", 2)
    with pytest.raises(alfven.InputError, match="already holds a run"):
        run_example("zonal-flow", output=run.directory, ranks=2)


def test_runs_on_separate_communicators_are_independent(python, tmp_path):
    assert python("-c", EACH_RANK_ITS_OWN_RUN, ranks=2).returncode == 0
    summaries = [alfven.open(tmp_path / f"run{rank}").summary for rank in (0, 1)]
    assert [(summary["ranks"], summary["steps"]) for summary in summaries] == [(1, 5), (1, 6)]

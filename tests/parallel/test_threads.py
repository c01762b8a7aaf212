import math

import pytest

from alfven.parallel import machine
from alfven.parallel.threads import crowding, fair_share

pytestmark = pytest.mark.usefixtures("no_figures")

ALL = range(8)


@pytest.mark.parametrize(
    ("allowed", "quota", "threads"),
    [
        ([ALL], math.inf, 8),
        ([ALL] * 3, math.inf, 2),
        ([ALL] * 9, math.inf, 1),
        ([range(4), range(4, 8)], math.inf, 4),
        ([ALL] * 2, 4.5, 2),
    ],
)
def test_a_rank_takes_its_share_of_the_cores(allowed, quota, threads):
    assert fair_share(allowed, 0, quota) == threads


def test_crowded_cores_get_a_warning_and_free_ones_none():
    assert crowding([ALL, ALL], [4, 4], [(), ()], math.inf) == []
    assert "threads (10) than cores (8)" in crowding([ALL, ALL], [5, 5], [(), ()], math.inf)[0]
    assert "threads (2) than cores (1)" in crowding([{0}, ALL], [2, 1], [{0}, ()], math.inf)[0]
    assert "same core" in crowding([ALL, ALL], [1, 1], [{0}, {0}], math.inf)[0]


@pytest.mark.skipif(len(machine.CORES) < 2, reason="needs two cores")
def test_ranks_that_openmp_binds_to_one_core_are_noticed(toy_cli):
    ended = toy_cli("info", "--threads=1", ranks=2, env={"OMP_PROC_BIND": "true"})
    assert ended.stderr.count("bound to the same core") == 1


@pytest.mark.parametrize(
    "files",
    [
        {"memory.max": "1000000", "cpu.max": "150000 100000"},
        {
            "memory/memory.limit_in_bytes": "1000000",
            "cpu/cpu.cfs_quota_us": "150000",
            "cpu/cpu.cfs_period_us": "100000",
        },
    ],
    ids=["version 2", "version 1"],
)
def test_the_limits_of_a_control_group_count(tmp_path, files):
    assert machine.core_quota(tmp_path) == math.inf
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (machine.memory_limit(tmp_path), machine.core_quota(tmp_path)) == (1000000, 1.5)

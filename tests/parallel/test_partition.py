import itertools

from hypothesis import given
from hypothesis import strategies as st

from alfven.native import core

REBALANCE = """
import numpy as np
from alfven.parallel.launcher import world
comm = world()
from alfven.native import core

counts = np.arange(60) ** 2 % 97 * (np.arange(60) > 30)
values = np.arange(counts.sum()) + 0.5
cells = [slice(0, 55), slice(55, 55), slice(55, 60)][comm.rank]
mine = values[counts[: cells.start].sum() : counts[: cells.stop].sum()]
new_counts, new_values = core.rebalance(comm.py2f(), counts[cells].tolist(), mine.tolist())

assert comm.allreduce(new_counts) == counts.tolist()
assert comm.allreduce(new_values) == values.tolist()
assert sum(new_counts) == len(new_values) <= counts.sum() / 3 + counts.max()
"""


@given(st.lists(st.integers(0, 1000), max_size=50), st.integers(1, 9))
def test_no_part_exceeds_the_mean_by_more_than_one_item(weights, parts):
    bounds = core.weighted_partition(weights, parts)
    assert (len(bounds), bounds[0], bounds[-1]) == (parts + 1, 0, len(weights))
    for first, end in itertools.pairwise(bounds):
        assert first <= end
        assert sum(weights[first:end]) <= sum(weights) / parts + max(weights, default=0)


def test_ragged_cells_migrate_in_order_to_an_even_share(python):
    done = python("-m", "mpi4py", "-c", REBALANCE, ranks=3)
    assert done.returncode == 0, done.stderr

import itertools

from hypothesis import given
from hypothesis import strategies as st

from alfven.native import core


@given(st.lists(st.integers(0, 1000), max_size=50), st.integers(1, 9))
def test_no_part_exceeds_the_mean_by_more_than_one_item(weights, parts):
    bounds = core.weighted_partition(weights, parts)
    assert (len(bounds), bounds[0], bounds[-1]) == (parts + 1, 0, len(weights))
    for first, end in itertools.pairwise(bounds):
        assert first <= end
        assert sum(weights[first:end]) <= sum(weights) / parts + max(weights, default=0)

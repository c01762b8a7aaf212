import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfven.errors import InputError
from alfven.parallel.grid import Extent, ProcessGrid, blocks, possible_layouts
from alfven.parallel.launcher import world


@given(st.integers(1, 200), st.integers(1, 40))
def test_shares_cover_an_axis_and_differ_by_one_at_most(total, parts):
    shares = [Extent.share(total, parts, part) for part in range(parts)]
    assert [i for share in shares for i in range(total)[share.owned]] == list(range(total))
    assert {share.count for share in shares} <= {total // parts, shares[-1].count}
    assert shares[-1].count == math.ceil(total / parts)


@given(st.lists(st.integers(1, 7), min_size=1, max_size=4), st.integers(1, 60))
def test_blocks_cover_an_array_once_in_order_within_their_bound(shape, most):
    array = np.arange(math.prod(shape)).reshape(shape)
    parts = [array[tuple(map(slice, at, np.add(at, size)))] for at, size in blocks(shape, most)]
    assert max(part.size for part in parts) <= most
    assert np.concatenate([part.ravel() for part in parts]).tolist() == list(range(array.size))


def test_all_layouts_within_the_limits_are_offered():
    layouts = possible_layouts(6, {"a": 3, "b": 6}, {})
    assert layouts == [{"a": 1, "b": 6}, {"a": 2, "b": 3}, {"a": 3, "b": 2}]


@pytest.mark.parametrize(
    ("ranks", "wanted", "message"),
    [
        (7, {}, "cannot be split over 7 ranks"),
        (2, {"specie": 2}, r'parallel\.ranks\.specie: unknown axis.*"species"'),
        (3, {"species": 3}, r"parallel\.ranks\.species: 3 is too many"),
        (4, {"z": 2}, "needs 2 ranks, and the run has 4"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused(ranks, wanted, message):
    with pytest.raises(InputError, match=message):
        possible_layouts(ranks, {"z": 4, "species": 2}, wanted)


def test_a_collected_grid_calls_no_mpi_and_the_next_one_frees_its_communicator():
    comm = ProcessGrid(world(), {"x": 1}).comm
    assert comm
    ProcessGrid(world(), {"x": 1})
    assert not comm

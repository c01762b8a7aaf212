import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfven.errors import InputError
from alfven.parallel.mapping import hops, machine_shape, segmented_mapping


def hops_along(axis, layout, torus, places):
    """Between all pairs of the first axis; between consecutive ranks of the others."""
    grid = np.moveaxis(places.reshape(layout, order="F"), axis, 0)
    pairs = (grid[:, None], grid[None, :]) if axis == 0 else (grid[:-1], grid[1:])
    return hops(machine_shape(places.size, torus), *np.broadcast_arrays(*pairs))


def test_hops_take_the_short_way_round_and_none_within_a_node():
    machine = (2, 8, 4)
    first, others = np.zeros(4, int), np.array([1, 2 * 3, 2 * 7, 2 * (5 + 8 * 2)])
    assert hops(machine, first, others).tolist() == [0, 3, 1, 3 + 2]


# Figure 2, table 1 and figure 4 of Maeyama et al. (2015), each with a torus that holds cubes.
@pytest.mark.parametrize(
    ("layout", "torus", "side"),
    [
        ((8, 3, 2, 2, 4), (6, 8, 8), 2),
        ((64, 12, 12, 4, 2), (48, 48, 32), 4),
        ((8, 12, 12, 4, 2), (24, 24, 16), 2),
    ],
)
def test_the_papers_layouts_get_cubic_segments_with_neighbours_in_adjacent_ones(
    layout, torus, side
):
    places = segmented_mapping(layout, torus)
    assert hops_along(0, layout, torus, places).max() == 3 * (side - 1)
    for axis in (1, 2, 3):
        assert (hops_along(axis, layout, torus, places) == side).all()


def test_the_papers_largest_run_needs_fewer_hops_than_in_the_default_order():
    layout, torus = (64, 12, 12, 4, 2), (48, 48, 32)
    mapped, default = segmented_mapping(layout, torus), np.arange(math.prod(layout))
    for axis in (0, 1, 2):
        after, before = (hops_along(axis, layout, torus, p).mean() for p in (mapped, default))
        assert after < before / 3


def test_ranks_that_transpose_together_share_a_node_when_they_fit():
    layout, torus = (4, 4, 2, 1, 2), (4, 2, 2)
    assert hops_along(0, layout, torus, segmented_mapping(layout, torus)).max() == 0


@given(st.lists(st.integers(1, 6), min_size=5, max_size=5), st.randoms())
def test_every_place_is_used_once_whatever_the_shapes(layout, random):
    sides = [1, 1, 1, 1]
    for count in layout:
        sides[random.randrange(4)] *= count
    assert sorted(segmented_mapping(layout, sides[1:])) == list(range(math.prod(layout)))


def test_a_torus_that_the_ranks_cannot_fill_is_refused():
    with pytest.raises(InputError, match=r"parallel\.torus: has 8 nodes, which 12 ranks"):
        segmented_mapping((3, 4), (2, 2, 2))

import numpy as np
import pytest

from alfven.parallel.curve import cut_curve, hilbert_keys


def on_curve(cells):
    places = np.indices(cells).reshape(3, -1).T
    return places, np.argsort(hilbert_keys(places, cells))


@pytest.mark.parametrize("cells", [(16, 16, 1), (1, 8, 8), (8, 8, 8), (1, 1, 9)])
def test_the_curve_steps_from_neighbour_to_neighbour(cells):
    places, order = on_curve(cells)
    assert (abs(np.diff(places[order], axis=0)).sum(axis=1) == 1).all()


@pytest.mark.parametrize(("cells", "parts"), [((20, 20, 1), 4), ((36, 1, 44), 2), ((6, 6, 6), 8)])
def test_even_weights_give_boxes(cells, parts):
    places, order = on_curve(cells)
    owners = cut_curve(order, np.ones(len(order), np.int64), parts)
    for part in range(parts):
        assert np.prod(np.ptp(places[owners == part], axis=0) + 1) == len(order) / parts


def test_no_part_exceeds_the_mean_by_more_than_a_cell():
    places, order = on_curve((30, 17, 1))
    weights = 1 + places[:, 0] ** 2
    loads = np.bincount(cut_curve(order, weights, 7), weights)
    assert loads.max() <= loads.mean() + weights.max()

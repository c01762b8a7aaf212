import numpy as np
import pytest

from alfven.errors import InputError
from alfven.numerics import box


def test_a_sample_has_both_walls_and_all_of_a_short_axis():
    x, y, z = box.sample_cells((1001, 1, 4), most=25)
    assert (x.tolist(), y.tolist(), z.tolist()) == ([0, 250, 500, 750, 1000], [0], [0, 1, 2, 3])


def test_a_value_out_of_bounds_is_refused_with_its_place():
    x, y = np.arange(3.0), np.array([[10.0], [20.0]])
    values = np.broadcast_to(y, (2, 3))
    assert box.within("n", values, (10, 20), "Lower it", lambda: [x, y]) is values
    with pytest.raises(InputError, match=r"n: is 20 at x = 0, y = 20\. Lower it"):
        box.within("n", values, (0, 15), "Lower it", lambda: [x, y])


@pytest.mark.parametrize(
    ("axes", "part"),
    [
        ([0], np.s_[3, 2, :]),
        ([2], np.s_[:, 2, 1]),
        ([0, 1], np.s_[3, :, ::2]),
        ([1, 2], np.s_[..., 1]),
    ],
)
def test_a_cut_is_a_strided_slice(monkeypatch, axes, part):
    monkeypatch.setattr(box, "MOST_POINTS", 5)
    whole = np.arange(180.0).reshape(5, 4, 9)

    def read(offset, shape):
        return whole[tuple(slice(i, i + n) for i, n in zip(offset, shape, strict=True))]

    kept, values = box.read_cut(read, (9, 4, 5), axes, (1, 2, 3))
    np.testing.assert_array_equal(values, whole[part])
    assert tuple(map(len, kept)) == values.shape[::-1]

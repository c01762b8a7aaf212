import itertools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.interpolate import Akima1DInterpolator

from alfven.case.profile import ProfileFile, evaluate
from alfven.errors import InputError


@pytest.fixture
def at(tmp_path):
    """Interpolates in a file with this text, or in an archive of these arrays."""
    numbers = itertools.count()

    def interpolate(content, x=0.0, y=0.0, z=0.0):
        path = tmp_path / f"{next(numbers)}.{'npz' if isinstance(content, dict) else 'csv'}"
        if isinstance(content, dict):
            np.savez(path, **content)
        else:
            path.write_bytes(content.encode())
        return evaluate("key", ProfileFile(file=str(path)), {"x": x, "y": y, "z": z}, {})

    return interpolate


def trilinear(x, y, z):
    return (1 + 2 * x) * (3 - y) * (0.5 + z) + x


AXES = st.lists(st.integers(-20, 20), max_size=3, unique=True).map(
    lambda inner: np.array([3.0, *(n / 10 for n in inner), -3.0])
)


@settings(max_examples=20)
@given(AXES, AXES, AXES, st.integers(0, 99))
def test_a_multilinear_function_is_reproduced_from_points_in_any_order(at, x, y, z, seed):
    random = np.random.default_rng(seed)
    points = random.permutation(list(itertools.product(x, y, z))).tolist()
    text = "z,value,x,y\n" + "".join(f"{c},{trilinear(a, b, c)},{a},{b}\n" for a, b, c in points)
    archive = {"z": z, "y": y, "x": x, "value": trilinear(*np.ix_(x, y, z))}
    particles = random.uniform(-3, 3, (3, 20))
    for content, where in itertools.product((text, archive), (particles, np.ix_(*particles))):
        assert at(content, *where) == approx(trilinear(*where), abs=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "0 1.5\n2 2.5",
        "# a note\n  0.\t1.5d0 # first\n\n2E0\t\t2.5\n",
        "# x density\n0 1.5\n2 2.5\n",
        '\ufeff"X","n, measured"\r\n"0","1.5"\r\n2,2.5,\r\n,,\r\n',
        "Shot 12\n\nx;value\n0;1,5\n2;2,5\n",
        "x,z,value\n2,7,2.5\n0,7,1.5\n",
        "x,n,note\n0,1.5,axis\n2,2.5,wall\n",
        "% from MATLAB\n% x n\n0 1.5\n% halfway\n2 2.5\n",
        "x,n\n0,1.5\n0,1.5\n2,2.5\nx,n\n0,1.5\n2,2.5\n",
        ",x,n\n0,0,1.5\n1,2,2.5\n",
        "Unnamed: 0,x,n\n0,0,1.5\n1,2,2.5\n",
        "\tx\tn\n7\t0\t1.5\n9\t2\t2.5\n",
        "   x    n\n0  0  1.5\n1  2  2.5\n",
        '"","x","n"\n"1",0,1.5\n"2",2,2.5\n',
        '"x" "n"\n"4" 0 1.5\n"8" 2 2.5\n',
        "x n\naxis 0 1.5\nwall 2 2.5\n",
        "place,x,n\naxis,0,1.5\nwall,2,2.5\n",
        "# x in metres\n0 1.5\n2 2.5\n",
        "x,n\n-,-\n0,1.5\n2,2.5\n",
        "x [cm],n\n0,1.5\n200,2.5\n",
    ],
)
def test_tables_read_as_people_write_them(at, text):
    assert at(text, x=0.5) == 1.75


def test_a_smooth_table_is_interpolated_as_scipys_modified_akima_spline_does(at):
    x, places = np.linspace(0.1, 1, 12) ** 2, np.linspace(0.011, 1, 99)
    spline = Akima1DInterpolator(x, np.exp(-3 * x), method="makima")
    assert at({"x": x, "value": np.exp(-3 * x)}, places) == approx(spline(places), rel=1e-12)


def test_a_pedestal_has_a_continuous_gradient_and_no_overshoot(at):
    x, n = np.array([0, 0.5, 0.9, 0.92, 0.98, 1, 1.2]), np.array([5, 4.9, 4.8, 4, 0.2, 0, 0])
    found = at({"x": x, "value": n}, np.linspace(0, 1.2, 1201))
    assert (np.diff(found) <= 0).all()
    assert (found.min(), found.max()) == (0, 5)
    below, here, above = at({"x": x, "value": n}, np.add.outer([-1e-8, 0, 1e-8], x[1:-1]))
    assert (above - here) / 1e-8 == approx((here - below) / 1e-8, abs=1e-3)


@pytest.mark.parametrize("shape", [(9, 2, 12), (3, 11, 4)])
def test_a_rough_map_stays_within_its_cells_however_it_is_asked(at, shape):
    random = np.random.default_rng(0)
    axes = [np.append(0, np.sort(random.uniform(size=n - 1))) for n in shape]
    values = random.uniform(size=shape) ** 8
    archive = dict(zip("xyz", axes, strict=True)) | {"value": values}
    places = np.ix_(*(random.uniform(0, axis[-1], 20) for axis in axes))
    on_grid = at(archive, *places)
    assert np.array_equal(at(archive, *np.broadcast_arrays(*places)), on_grid)
    assert at(archive, *(place.flat[3] for place in places)) == on_grid[3, 3, 3]
    cells = [np.searchsorted(axis, place) for axis, place in zip(axes, places, strict=True)]
    corners = [values[corner] for corner in itertools.product(*((i - 1, i) for i in cells))]
    assert (np.min(corners, axis=0) <= on_grid).all()
    assert (on_grid <= np.max(corners, axis=0)).all()


def test_the_result_varies_only_along_the_tables_coordinates(at):
    x, y = np.ogrid[0.0:3, 0.0:2]
    assert at("# y value\n0 1\n1 3\n", x, y).tolist() == [[1, 3]]
    assert at("0 1\n1 3\n", np.empty(0)).shape == (0,)


def test_the_edge_value_holds_for_one_spacing(at):
    text = "1,10\n2,20\n4,0\n"
    assert at(text, np.array([-1e-12, 0.5, 6 + 1e-12])).tolist() == [10, 10, 0]
    with pytest.raises(InputError, match=r"covers x from 1 to 4, and x = 6\.1 is outside"):
        at(text, np.array([3, 6.1]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no row of numbers"),
        ("a\0b", "is not text"),
        ("0,1\n", "fewer than two points"),
        ("0,0,1\n1,0,2\n", "has 3 columns and no header"),
        ("r,value\n0,1\n1,2\n", "line 1: cannot use the header `r,value`"),
        ("x,a,b\n0,1,1\n1,2,2\n", "cannot use the header"),
        ("x,x [cm],n\n0,0,1\n1,100,2\n", "It names a column twice"),
        ("# r[cm] Te[keV]\n0 1\n1 2\n", "cannot use the header"),
        ("x n m\ncm keV\n0 1 1\n1 2 2\n", "cannot use the header"),
        ("x n\nkeV\n0 1\n1 2\n", "line 2: has 1 units for 2 columns"),
        ("x n\n0 1 5\n1 2 5\n", "line 2: has 3 values for 2 columns"),
        ("x [s],n\n0,1\n1,2\n", 'cannot convert the unit "s" of `x [s]`'),
        ("x,value\n0,nan\n1,2\n", "line 2: `nan` is not a finite number"),
        ("x,value\n0,1\n#N/A,2\n3,4\n", "line 3: `#N/A` is not a finite number"),
        ("x,value\n0,1\n1,2,5\n", "line 3: has 3 values for 2 columns"),
        ("x;value\n0;1.234\n1;2,5\n", "line 3: `2,5` is not a finite number"),
        ("0,1\n1,2\n0,3\n", "lines 1 and 3 both give x = 0.0"),
        ("x,y,n\n0,0,1\n0,1,1\n1,0,1\n", "has no row for x = 1.0, y = 1.0"),
        ({"x": [0, 1], "n": [1, 2]}, "holds x, n. Write it with numpy.savez"),
        ({"x": [0, 0], "value": [1, 2]}, "repeats a value of x"),
        ({"x": [0, 1], "value": [1, np.inf]}, "value must hold finite real numbers"),
        ({"x": [0, 1], "value": [1, None]}, "not a sound archive"),
        ({"x": np.eye(2), "value": np.eye(2)}, "x has 2 axes"),
        ({"x": [0, 1], "y": [0, 1, 2], "value": np.ones((3, 2))}, "must have (2, 3)"),
    ],
)
def test_a_bad_table_gets_a_message_with_its_key_and_file(at, content, message):
    with pytest.raises(InputError, match=rf"key: /.*\.(csv|npz): .*{re.escape(message)}"):
        at(content)

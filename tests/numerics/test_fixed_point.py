import numpy as np
import pytest
from pytest import approx

from alfven.numerics.fixed_point import UndefinedError, newton_krylov, picard


def unstable(x):
    """The fixed point is (1, 2), with the eigenvalues 4 and 1/2 there."""
    if x[0] <= 0:
        raise UndefinedError
    return np.array([1 + 4 * np.log(x[0]), 1 + x[0] * x[1] / 2])


@pytest.mark.parametrize("solver", [picard, newton_krylov])
def test_an_unstable_fixed_point_is_found_beside_a_region_where_the_map_has_no_value(solver):
    found = solver(unstable, np.array([0.75, 3.0]), 1e-10, 100)
    assert found.values == approx([1, 2])
    assert found.residual <= 1e-10

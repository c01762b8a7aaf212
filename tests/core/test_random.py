import numpy as np
import pytest
from scipy import stats

from alfven.native import core


def test_philox_gives_the_known_answers_of_random123():
    assert core.philox([0] * 4, [0] * 2) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    counter, key = [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344], [0xA4093822, 0x299F31D0]
    assert core.philox(counter, key) == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]


@pytest.mark.parametrize("law", ["uniform", "norm"])
def test_deviates_follow_their_law_and_depend_only_on_their_indices(law):
    values, some = np.empty((100, 100, 3)), np.empty((2, 10, 2))
    core.fill_random(values, 7, np.arange(100), law == "norm")
    core.fill_random(some, 7, np.array([42, 3]), law == "norm")
    assert stats.kstest(values.ravel(), law).pvalue > 0.01
    assert abs(np.corrcoef(values.reshape(-1, 3).T) - np.eye(3)).max() < 0.04
    assert (some == values[[42, 3], :10, :2]).all()

import numpy as np
import pytest
import scipy.fft

from alfven.native import core

SMOOTH = [n for n in range(1, 1300) if scipy.fft.next_fast_len(n, real=True) == n]


def test_every_length_with_factors_2_3_and_5_agrees_with_scipy():
    random = np.random.default_rng(1)
    for size in SMOOTH:
        values = random.normal(size=size) + 1j * random.normal(size=size)
        for sign, expected in ((-1, scipy.fft.fft(values)), (1, size * scipy.fft.ifft(values))):
            np.testing.assert_allclose(core.fft(values.tolist(), sign), expected, atol=1e-12)


def test_other_lengths_are_refused():
    with pytest.raises(ValueError, match="factors 2, 3 and 5, not 14"):
        core.fft([1] * 14, 1)

import numpy as np
import pytest
from scipy.constants import Boltzmann, e


@pytest.mark.parametrize("index", [1.0, 5 / 3])
def test_the_field_holds_back_the_electrons_pressure(helix, index):
    s = helix({"electrons": {"temperature": 4e5, "density": 2e6, "index": index}}, ripple=0.2)
    n = s.density * (1 + 0.2 * np.sin(s.k * s.x))
    pressure = 2e6 * Boltzmann * 4e5 * (n / 2e6) ** index
    slope = index * pressure / n * s.density * 0.2 * s.k * np.cos(s.k * s.x)
    s.agrees(np.outer([1, 0, 0], -slope / (e * n)))

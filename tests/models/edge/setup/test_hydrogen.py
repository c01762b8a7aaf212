import numpy as np
from pytest import approx
from scipy.constants import e

from alfven.models.edge.keys.species import Species
from alfven.models.edge.setup.atomic.adf11 import read_adf11
from alfven.models.edge.setup.atomic.table import rate_table
from alfven.models.edge.setup.species import DENSITIES, TEMPERATURES

DEUTERIUM = Species(element="D", source=1.0)
RYDBERG = 13.598434599702


def test_rates_agree_with_an_independent_table_of_amjuel(shared):
    kinds = ("scd", "acd", "plt", "prb")
    files = {kind: read_adf11(shared / f"reference/edge/machines/{kind}_h.dat") for kind in kinds}
    ne, te = files["scd"].densities, files["scd"].temperatures[1:]
    up, down, radiation = rate_table(0, DEUTERIUM, ne, te)
    lines = radiation[0] + (RYDBERG - 13.6) * up[0]  # The table rounds the binding energy.
    for kind, rate in zip(kinds, (up[0], down[1], e * lines, e * radiation[1]), strict=True):
        assert rate == approx(files[kind](1, ne, te), rel=1e-3, abs=0), kind


def test_ionisation_and_recombination_of_a_dense_plasma_nearly_obey_saha():
    ne, te = np.array([1e22]), np.array([0.7, 1.0])
    up, down, _ = rate_table(0, DEUTERIUM, ne, te)[:, :, 0]
    saha = 3.019e27 * te**1.5 * np.exp(-RYDBERG / te) / ne
    assert (0.1 * saha < up[0] / down[1]).all()
    assert (up[0] / down[1] < saha).all()


def test_the_coldest_plasma_is_not_cooled_further():
    table = rate_table(0, DEUTERIUM, DENSITIES, TEMPERATURES)
    assert np.isfinite(table).all()
    assert (table >= 0).all()
    up, down, radiation = table[..., TEMPERATURES < 0.05]
    assert (radiation[1] / down[1] - RYDBERG < 1.5 * TEMPERATURES[TEMPERATURES < 0.05]).all()
    assert (radiation[0] + RYDBERG * up[0] < 1e-50).all()

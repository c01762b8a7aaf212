import numpy as np
import pytest
from pytest import approx

from alfven.models.edge.keys.species import ELEMENTS
from alfven.models.edge.setup.atomic.rates import reflection
from alfven.models.edge.setup.atomic.sputtering import SOLIDS, physical_yield, threshold


@pytest.mark.parametrize(
    ("projectile", "energies", "yields"),
    [
        ("D", [1009, 4425, 24278], [3.07e-3, 7.06e-3, 4.44e-3]),
        ("He", [572, 1801, 10168], [0.0114, 0.0286, 0.0356]),
        ("C", [327, 1176, 4236], [0.0765, 0.255, 0.439]),
    ],
)
def test_tungsten_sputters_as_in_yamamura_and_tawaras_figures(projectile, energies, yields):
    assert physical_yield(projectile, "W", np.array(energies)) == approx(yields, rel=0.2)


@pytest.mark.parametrize(
    ("projectile", "target", "yields"),
    [
        ("N", "W", [0.01722, 0.1318, 0.3387]),
        ("Ne", "W", [0.03147, 0.2020, 0.5327]),
        ("Ar", "W", [0.05601, 0.3364, 0.9260]),
        ("W", "W", [0.00954, 0.2281, 1.065]),
        ("D", "Be", [0.03097, 0.03438, 0.02529]),
        ("Be", "Be", [0.07002, 0.1859, 0.2741]),
        ("D", "C", [0.00818, 0.01467, 0.01303]),
        ("C", "C", [0.00884, 0.07163, 0.1778]),
    ],
)
def test_yields_are_within_a_factor_of_two_of_trim(projectile, target, yields):
    """Eckstein, report IPP 9/117, at 100, 300 and 1000 eV."""
    ratio = physical_yield(projectile, target, np.array([100.0, 300.0, 1000.0])) / yields
    assert abs(np.log(ratio)).max() < np.log(2)


@pytest.mark.parametrize("target", SOLIDS)
def test_any_projectile_begins_to_sputter_smoothly(target):
    for projectile in ELEMENTS:
        energies = threshold(projectile, target) * np.array([0, 1, 1.001, 10])
        at_rest, at_threshold, above, far = physical_yield(projectile, target, energies)
        assert at_rest == at_threshold == 0
        assert 0 < above < 1e-6 * far


def test_carbon_reflects_deuterium_as_in_trim():
    energies, table = reflection("D", "C")
    found = np.interp(np.log([10, 100, 1000]), np.log(energies), table[:, 0, 0])
    assert found == approx([0.37391, 0.20669, 0.07998], rel=0.01)


def test_molybdenum_has_tungstens_reflection_at_the_same_reduced_energy():
    """Deuterium's Thomas-Fermi energies are 4768 eV on Mo and 9925 eV on W."""
    on_molybdenum, on_tungsten = reflection("D", "Mo"), reflection("D", "W")
    assert on_molybdenum[0] == approx(on_tungsten[0] * 4768 / 9925, rel=2e-3)
    assert (on_molybdenum[1] == on_tungsten[1]).all()

import numpy as np
import pytest
from pytest import approx
from scipy.constants import e

import alfven
from alfven.errors import InputError
from alfven.models.edge.keys.species import ELEMENTS, SHIPPED, Species
from alfven.models.edge.setup.atomic.published import binding, mavrin
from alfven.models.edge.setup.atomic.rates import charge_states
from alfven.models.edge.setup.atomic.table import rate_table
from alfven.models.edge.setup.species import TEMPERATURES, Mixture

IMPURITIES = [name for name in SHIPPED if ELEMENTS[name][0] > 1]
REFUELLED = 1e16
"""ne times the residence time of an impurity in a divertor, in s/m^3."""


def table(element, te, **keys):
    return rate_table(1, Species(element=element, puff=1.0, **keys), np.ones(1), te)[:, :, 0]


def radiated(element, te, ne_tau=np.inf, **keys):
    return e * (charge_states(element, te, ne_tau) * table(element, te, **keys)[2]).sum(axis=0)


def with_impurity(**keys):
    species = [{"element": "D", "source": 1e20}, {"puff": 1e17, **keys}]
    return alfven.load("divertor-slab", {"species": species})


def test_every_element_has_its_ionisation_energies():
    """That of the last electron is Dirac's, but for 1% from the nucleus and the vacuum."""
    for name, (charge, _) in ELEMENTS.items():
        energies = binding(name)
        assert len(energies) == charge + 1
        assert energies[-2] == approx(510999 * (1 - np.sqrt(1 - (charge / 137.036) ** 2)), rel=0.01)
    assert [ELEMENTS[name] for name in ("Kr", "Xe", "U")] == [(36, 83.8), (54, 131.3), (92, 238.0)]


@pytest.mark.parametrize(
    ("element", "coldest"), [("C", 1), ("N", 1), ("O", 3), ("Ar", 3), ("Ne", 10), ("He", 10)]
)
def test_a_refuelled_impurity_radiates_as_mavrin_found(element, coldest):
    te = np.geomspace(coldest, 100, 40)
    ratio = radiated(element, te, REFUELLED) / mavrin(element, "cooling", te, REFUELLED)
    assert abs(np.log(ratio)).max() < np.log(1.5)


@pytest.mark.parametrize("element", ["He", "Li", "Be", "C", "N", "O", "Ne", "Ar"])
def test_a_refuelled_impurity_has_mavrins_mean_charge(element):
    te = np.geomspace(3, 100, 40)
    shares = charge_states(element, te, REFUELLED)
    expected = mavrin(element, "mean_charge", te, REFUELLED)
    assert np.arange(len(shares)) @ shares == approx(expected, abs=0.5)


@pytest.mark.parametrize("element", ["He", "N", "W"])
def test_coronal_radiation_counts_the_binding_energy_once(element):
    te = np.geomspace(100, 1e4, 9)
    expected = mavrin(element, "cooling", te)
    assert radiated(element, te, radiation="coronal") == approx(expected, rel=1e-6, abs=0)


def test_tungsten_has_mavrins_mean_charge_and_loses_it_in_the_cold():
    te = np.geomspace(100, 2e4, 50)
    mean = np.arange(75) @ charge_states("W", te)
    assert mean == approx(mavrin("W", "mean_charge", te), rel=0.03)
    cold = np.arange(75) @ charge_states("W", np.geomspace(0.1, 100, 50))
    assert cold[0] < 0.01
    assert (np.diff(cold) >= 0).all()


@pytest.mark.parametrize("element", IMPURITIES)
def test_recombination_neither_heats_nor_cools_the_coldest_electrons(element):
    rates = table(element, TEMPERATURES)
    assert np.isfinite(rates).all()
    assert (rates[0, :-1, -1] > 0).all()
    assert (rates[1, 1:] > 0).all()
    loss = rates[2] - np.roll(binding(element), 1)[:, None] * rates[1]
    assert (loss >= -1e-12 * rates[2]).all()
    assert (loss[:, 0] < 0.01 * loss[:, np.searchsorted(TEMPERATURES, 1.0)] + 1e-25).all()


def test_any_element_takes_its_rates_from_files(tmp_path):
    files = {}
    for kind, (cold, hot) in {"scd": (-15, -9), "acd": (-11, -13), "plt": (-32, -26)}.items():
        lines = ["   36    2    2    1   36", "-" * 80, "  10.0  15.0", "   0.0   4.0"]
        for z1 in range(1, 37):
            lines += [f"----/ Z1= {z1} /", f" {cold}.0" * 2, f" {hot}.0" * 2]
        (tmp_path / kind).write_text("\n".join(lines))
        files[kind] = str(tmp_path / kind)
    mixture = Mixture(with_impurity(element="Kr", adf11=files))
    assert mixture.binding[2] == approx(13.9996, rel=1e-5)
    assert np.exp(mixture.rate_table[0, -1, 2:-1, 0]) == approx(1e-15, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"element": "Kr"}, r"species\[1\].adf11: lacks scd, acd, plt.*scd89_kr.dat"),
        ({"element": "ne"}, r'species\[1\].element: .*Did you mean "Ne"'),
        ({"element": "Neon"}, "not the symbol of an element"),
        ({"element": "B", "radiation": "coronal"}, "no coronal fit"),
    ],
)
def test_an_element_without_data_is_refused_with_the_cure(keys, message):
    with pytest.raises(InputError, match=message):
        with_impurity(**keys)

import numpy as np
import pytest
from pytest import approx

from alfven.models.edge.setup.atomic import molecules
from alfven.models.edge.setup.atomic.molecules import OF_MOLECULAR_ION, OF_MOLECULE
from alfven.models.edge.setup.species import DENSITIES, TEMPERATURES


@pytest.mark.parametrize(
    ("reaction", "expected", "tolerance"),
    [
        (OF_MOLECULE["ionisation"], [6.185e-15, 2.932e-14], 0.03),
        (OF_MOLECULE["dissociative_ionisation"], [1.230e-16, 1.081e-15], 0.03),
        (OF_MOLECULAR_ION["dissociation"], [1.116e-13, 1.157e-13], 0.15),
        (OF_MOLECULAR_ION["dissociative_ionisation"], [5.415e-16, 3.804e-15], 0.15),
        (OF_MOLECULAR_ION["dissociative_recombination"], [1.386e-14, 7.143e-15], 0.15),
        (OF_MOLECULE["dissociation"], [8.574e-15, 8.223e-15], 0.5),
    ],
)
def test_a_thin_plasma_has_janevs_rates(reaction, expected, tolerance):
    """At 10 and 30 eV. His dissociation lacks the vibrational states and the singlet channels."""
    rates = reaction.rate(np.array([1e14]), np.array([10.0, 30.0]))[0]
    assert rates == approx(expected, rel=tolerance, abs=0)


def test_a_slow_molecule_has_amjuels_maxwellian_rates_with_ions():
    """Its fits H.2 3.2.3 and 0.3D, which are separate from those that are shipped."""
    ti, slow = np.array([1.0, 2.0, 5.0, 10.0, 100.0]), np.array([0.1])
    converting = [4.034e-16, 1.055e-15, 4.974e-16, 2.565e-16, 1.723e-15]
    assert molecules.ion_conversion(ti, slow, 1.0)[:, 0] == approx(converting, rel=0.1, abs=0)
    scattering = [4.838e-15, 4.550e-15, 3.595e-15, 2.928e-15, 1.682e-15]
    assert molecules.elastic(ti, slow, 1.0)[:, 0] == approx(scattering, rel=0.01, abs=0)


def test_no_rate_runs_away_outside_its_fit():
    for reaction in (*OF_MOLECULE.values(), *OF_MOLECULAR_ION.values()):
        assert reaction.rate(DENSITIES, TEMPERATURES).max() < 1e-12
    for collision in (molecules.ion_conversion, molecules.elastic):
        assert collision(TEMPERATURES, TEMPERATURES, 2.0).max() < 1e-13


def test_a_cold_molecular_ion_recombines_and_a_warm_one_dissociates():
    shares = molecules.branching(np.array([1e19]), np.array([0.1, 20.0]))[:, 0]
    names = np.array(list(OF_MOLECULAR_ION))[shares.argmax(axis=0)]
    assert list(names) == ["dissociative_recombination", "dissociation"]

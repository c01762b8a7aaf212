"""Reactions of hydrogen molecules: AMJUEL's rates, and the energies of EIRENE's default model.

Rates are in m^3/s, densities in m^-3 and energies in eV. Each fit is clamped outside its range.
"""

from dataclasses import dataclass

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.atomic.hydrogen import amjuel
from alfven.models.edge.setup.atomic.published import labelled_rows

COLDEST, HOTTEST = 0.1, 1e3
SLOWEST, FASTEST = 0.1, 100.0
"""The range of a molecule's kinetic energy in the fits of collisions with ions."""
DISSOCIATION_ENERGY, IONISATION_ENERGY = 4.478, 15.426
"""Of H2 in its ground state."""


@dataclass(frozen=True)
class ElectronImpact:
    """A reaction of H2 or H2+ with an electron. What is not a fragment's energy is radiated."""

    fit: str
    atoms: int
    ions: int
    """The numbers of H and H+ that come out; with neither, H2+ does."""
    loss: float
    share: float
    """What the electrons lose, and the kinetic energy of each fragment, in eV."""
    loss_per_te: float = 0.0
    """A further loss, in units of Te, which the two fragments share."""

    def rate(self, ne: Floats, te: Floats) -> Floats:
        """As [ne, Te]."""
        return amjuel(_coefficients(f"H.4 {self.fit}"), ne, np.clip(te, COLDEST, HOTTEST))

    def electron_loss(self, te: Floats) -> Floats:
        return self.loss + self.loss_per_te * te

    def fragment_energy(self, te: Floats) -> Floats:
        """Of each of two equal fragments, which part isotropically in the molecule's frame."""
        return self.share + self.loss_per_te * te / 2


OF_MOLECULE = {
    "dissociation": ElectronImpact("2.2.5g", atoms=2, ions=0, loss=10.5, share=3.0),
    "ionisation": ElectronImpact("2.2.9", atoms=0, ions=0, loss=15.4, share=0.0),
    "dissociative_ionisation": ElectronImpact("2.2.10", atoms=1, ions=1, loss=25.0, share=5.0),
}
OF_MOLECULAR_ION = {
    "dissociation": ElectronImpact("2.2.12", atoms=1, ions=1, loss=10.5, share=4.3),
    "dissociative_ionisation": ElectronImpact("2.2.11", atoms=0, ions=2, loss=15.5, share=0.4),
    "dissociative_recombination": ElectronImpact(
        "2.2.14", atoms=2, ions=0, loss=0.0, share=0.0, loss_per_te=0.896
    ),
}


def branching(ne: Floats, te: Floats) -> Floats:
    """The shares of `OF_MOLECULAR_ION`, for H2+ that breaks up where it is born, as [reaction, ne,
    Te]."""
    rates = np.array([reaction.rate(ne, te) for reaction in OF_MOLECULAR_ION.values()])
    return np.asarray(rates / rates.sum(axis=0))


def ion_conversion(ti: Floats, energy: Floats, mass_number: float) -> Floats:
    """H+ + H2 -> H + H2+ of one isotope, as [Ti, the molecule's energy in the ions' frame].

    The cross-section is taken to depend on the relative speed. The fit's vibrational states are
    those of Te = Ti.
    """
    return _beam_in_maxwellian("3.2.3", ti / mass_number, energy / mass_number)


def elastic(ti: Floats, energy: Floats, mass_number: float) -> Floats:
    """H+ + H2 of one isotope, by the cross-section for momentum transfer, so for scattering that
    is isotropic about the centre of mass. As [Ti, the molecule's energy in the ions' frame].

    The cross-section is taken to depend on the energy about the centre of mass.
    """
    return np.asarray(_beam_in_maxwellian("0.3D", ti, energy) / np.sqrt(mass_number))


def _coefficients(name: str) -> Floats:
    return labelled_rows("molecule_fits", name)[:, 1:]


def _beam_in_maxwellian(fit: str, ti: Floats, energy: Floats) -> Floats:
    x, y = np.log(np.clip(ti, COLDEST, HOTTEST)), np.log(np.clip(energy, SLOWEST, FASTEST))
    logarithm = np.polynomial.polynomial.polygrid2d(x, y, _coefficients(f"H.3 {fit}"))
    return np.asarray(1e-6 * np.exp(logarithm))

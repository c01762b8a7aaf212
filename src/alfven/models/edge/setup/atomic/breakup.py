"""What becomes of a nucleus in a hydrogen molecule, if H2+ breaks up where it is born.

The rates are per nucleus and per electron, as [ne, Te]. Those of collisions with ions are taken at
Ti = Te, for a slow molecule. Ion conversion, H+ + H2 -> H + H2+, neutralises an ion. If the H2+
then gives one back, the two count as an exchange of places, and if not, as a recombination.
"""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.atomic import molecules
from alfven.models.edge.setup.atomic.published import binding, faded


class Breakup(NamedTuple):
    """In m^3/s. The first six are the core's MoleculeProcess."""

    ionising: Floats
    recombining: Floats
    radiating: Floats
    breaking: Floats
    """These two are powers, in eV m^3/s. The second is for the bond and the fragments' motion."""
    exchanging: Floats
    scattering: Floats
    to_ions: Floats
    """The Franck-Condon energy that ionisation and exchange give the ions, in eV m^3/s."""
    to_atoms: Floats
    atom_energies: Floats
    """The rates at which a nucleus becomes an atom, and its energy in eV, as [4, ne, Te]."""

    def for_trajectories(self) -> Floats:
        """The members of the core's MoleculeRates."""
        return np.array(
            [self.ionising, self.scattering, self.exchanging, *self.to_atoms, *self.atom_energies]
        )


def breakup(mass_number: float, ne: Floats, te: Floats) -> Breakup:
    """The electrons pay a reaction's published loss, or what its products need if that is more."""
    slow, potential = np.array([molecules.SLOWEST]), binding("H")[0]
    fading = faded(te, molecules.COLDEST) / 2
    direct = dict(molecules.OF_MOLECULE)
    first = direct.pop("ionisation")
    ionised = first.rate(ne, te) * fading
    converted = molecules.ion_conversion(te, slow, mass_number)[:, 0] * fading
    # Each path has its rate, its last reaction, the loss before that, and the ions that it uses.
    paths = [(one.rate(ne, te) * fading, one, 0.0, 0) for one in direct.values()]
    shares = molecules.branching(ne, te)
    for share, one in zip(shares, molecules.OF_MOLECULAR_ION.values(), strict=True):
        paths += [(share * ionised, one, first.loss, 0), (share * converted, one, 0.0, 1)]

    ionising, recombining, radiating, breaking, exchanging, to_ions = np.zeros((6, *ionised.shape))
    to_atoms = {one: 0 * ionised for _, one, *_ in paths if one.atoms}
    for rate, one, before, used in paths:
        energy, made = one.fragment_energy(te), one.ions - used
        needed = molecules.DISSOCIATION_ENERGY + 2 * energy
        ionising += rate * max(made, 0)
        recombining += rate * max(-made, 0)
        exchanging += rate * min(one.ions, used)
        breaking += rate * needed
        radiating += rate * np.maximum(
            before + one.electron_loss(te) - needed - made * potential, 0
        )
        to_ions += rate * one.ions * energy
        if one.atoms:
            to_atoms[one] += rate * one.atoms
    scattering = molecules.elastic(te, slow, mass_number)[:, 0] + 0 * ionised
    energies = [one.fragment_energy(te) + 0 * ionised for one in to_atoms]
    return Breakup(
        *(ionising, recombining, radiating, breaking, exchanging, scattering, to_ions),
        np.array([*to_atoms.values()]),
        np.array(energies),
    )

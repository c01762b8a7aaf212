"""What an impurity's radiation costs the electrons, in eV m^3/s as [charge, Te].

It leaves out the binding energy, both that which ionisation takes and that which recombination
radiates.
"""

import numpy as np

from alfven.array_types import Floats
from alfven.constants import eV
from alfven.models.edge.setup.atomic import rates
from alfven.models.edge.setup.atomic.published import binding, mavrin

QUENCHING = {"C": 2.0, "N": 3.1, "O": 4.2, "Ne": 4.4}
"""In a cold plasma of zero density, forbidden lines cool up to hundreds of times faster than in a
divertor, whose collisions quench them. So the cooling is divided by 1 + (T0 / Te)^4, with this
T0 in eV, which is fitted to Mavrin's cooling."""
LEAST_SHARE = 0.05
"""Of a published rate, once the binding energy has been taken out by another source's rates."""


def by_charge(element: str, te: Floats) -> Floats | None:
    """Gnat and Ferland's cooling without its ionisation; None if it lacks the element."""
    total = rates.ion_cooling(element, te)
    if total is None:
        return None
    ionising = binding(element)[:, None] * rates.ionisation(element, te)
    cooling = np.maximum(total / eV - ionising, LEAST_SHARE * total / eV)
    first = int(element == "Ne")  # Its atom has no forbidden lines.
    cooling[first:] /= 1 + (QUENCHING.get(element, 0) / te) ** 4
    return np.asarray(cooling)


def coronal(element: str, te: Floats) -> Floats:
    """Mavrin's radiation less what coronal recombination releases, the same for all charges."""
    total, shares = mavrin(element, "cooling", te) / eV, rates.charge_states(element, te)
    released = binding(element)[:-1] @ (shares * rates.recombination(element, te))[1:]
    return np.tile(np.maximum(total - released, LEAST_SHARE * total), (len(shares), 1))

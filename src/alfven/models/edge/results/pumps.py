"""What each of the pumps takes, and the gas in front of it."""

from typing import Any

import numpy as np

from alfven.constants import eV
from alfven.models.edge.results.ledger import sinks
from alfven.models.edge.setup.equations import Impacts, Plasma

IMPURITY_TEMPERATURE = 2.0
"""Of diffusing atoms in eV, as in cpp/models/edge/terms/atom_diffusion.hpp."""


def _of_diffusing_atoms(plasma: Plasma) -> Impacts:
    vessel, mixture = plasma.surfaces.vessel, plasma.mixture
    atoms = [states.start for states in mixture.states]
    hydrogenic = (np.arange(len(atoms)) < plasma.case.hydrogens)[:, None]
    t = eV * np.where(hydrogenic, plasma.t[1, vessel.cell], IMPURITY_TEMPERATURE)
    amount = plasma.n[atoms][:, vessel.cell] * vessel.area * (vessel.cell >= 0)
    arrived = amount * np.sqrt(t / (2 * np.pi * mixture.mass[atoms, None]))
    return Impacts(arrived, amount * t / 2, 0 * amount, np.zeros(len(atoms)))


def pumps(plasma: Plasma) -> list[dict[str, Any]]:
    """The pressure is twice the normal momentum that arrives, as in a gas at rest."""
    surfaces, names = plasma.surfaces, plasma.mixture.names
    impacts = plasma.impacts or _of_diffusing_atoms(plasma)
    taken = impacts.arrived * surfaces.pumped
    balanced = [sinks(plasma, e)["pump"] for e in range(len(names))]
    taken *= (balanced / np.maximum(taken.sum(axis=1), 1e-300))[:, None]
    return [
        {
            "area": (area := surfaces.opening(k)),
            "pressure": float(2 * impacts.pushed.sum(axis=0) @ covered / area),
            "flux_density": dict(
                zip(names, (impacts.arrived @ covered / area).tolist(), strict=True)
            ),
            "pumped": dict(zip(names, (taken @ surfaces.by_pump[k]).tolist(), strict=True)),
        }
        for k, covered in enumerate(surfaces.covered)
    ]

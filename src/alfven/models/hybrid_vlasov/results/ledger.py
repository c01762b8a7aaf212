"""The energy of the plasma cells, and the ledger of what has changed it."""

from collections.abc import Mapping

import numpy as np

from alfven.array_types import Floats
from alfven.constants import Boltzmann, m_p
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.setup.parameters import has_boundaries
from alfven.models.hybrid_vlasov.setup.subdomain import Subdomain

SOURCES = {
    "energy_face_particles": "ions through the boundaries",
    "energy_face_fields": "Poynting flux",
    "energy_electron_flux": "electrons' enthalpy flux",
    "energy_dissipation": "dissipation of B",
    "energy_remap": "velocity remaps and the sparse store",
    "energy_splitting": "splitting of the step",
}
"""The history's columns that add up to the change of `energy_total`."""


def electron_energy(subdomain: Subdomain) -> float:
    """The internal energy of polytropic electrons, or the free energy of isothermal ones."""
    case, plasma = subdomain.case, subdomain.geometry.plasma[subdomain.numbers]
    if (electrons := case.ohm.electrons) is None:
        return 0.0
    density = sum(
        population.charge * subdomain.solver.centred_table(index)[plasma, 0]
        for index, population in enumerate(case.populations)
    )
    ratio, index = np.maximum(density, 1e-30) / electrons.density, electrons.index
    shape: Floats = ratio * np.log(ratio) if index == 1 else ratio**index / (index - 1)
    pressure = electrons.density * Boltzmann * electrons.temperature
    return float(subdomain.comm.allreduce(shape.sum()) * pressure * subdomain.cell_volume)


def _flow_ahead(subdomain: Subdomain) -> float:
    """The energy of the flow in the stored f, less that at the time of the positions."""
    plasma, ahead = subdomain.geometry.plasma[subdomain.numbers], 0.0
    for index, population in enumerate(subdomain.case.populations):
        stored, centred = (
            np.sum(flow[plasma, :1] * flow[plasma, 1:4] ** 2)
            for flow in (
                subdomain.solver.moment_table(index),
                subdomain.solver.centred_table(index),
            )
        )
        ahead += population.mass * m_p / 2 * (stored - centred)
    return float(subdomain.comm.allreduce(ahead) * subdomain.cell_volume)


def _is_closed(case: VlasovCase) -> bool:
    """Whether B can exchange energy with nothing but the plasma."""
    background = case.background
    uniform = all(isinstance(b, float) for b in (background.bx, background.by, background.bz))
    return uniform and not background.dipoles and not has_boundaries(case)


def running_sums(subdomain: Subdomain, row: Mapping[str, float]) -> dict[str, float]:
    """The columns of `SOURCES`, each up to a constant, from the energies in a row. Collective."""
    # In the order of `Ledger` in cpp/models/hybrid_vlasov/setup.hpp.
    carried, remap, on_ions, by_field, lorentz, by_pressure, _ = subdomain.solver.ledger.energy
    sums = (
        carried,
        0.0 if _is_closed(subdomain.case) else row["energy_magnetic"] + by_field,
        row["energy_electrons"] + by_pressure,
        lorentz - by_field,
        remap,
        on_ions - _flow_ahead(subdomain) - lorentz - by_pressure,
    )
    return dict(zip(SOURCES, sums, strict=True))

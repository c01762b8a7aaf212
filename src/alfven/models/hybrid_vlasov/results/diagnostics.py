"""A row of the history. Sums are over the plasma cells."""

from collections.abc import Mapping

import numpy as np

from alfven.array_types import Floats
from alfven.constants import m_p, mu_0
from alfven.models.hybrid_vlasov.results.ledger import electron_energy, running_sums
from alfven.models.hybrid_vlasov.results.measurements import measurements
from alfven.models.hybrid_vlasov.setup.geometry import PLASMA
from alfven.models.hybrid_vlasov.setup.subdomain import Subdomain

BUDGET = ("deleted", "untranslated", "wall", "rescaled", "boundaries")
"""The entries of the mass budget, in the order of cpp/models/hybrid_vlasov/setup.hpp."""


def scalars(subdomain: Subdomain, ledger_start: Mapping[str, float]) -> dict[str, float]:
    """A row of the history. The ledger's columns count from `ledger_start`."""
    clock, fields = subdomain.solver.clock, subdomain.fields()
    row = {
        "dt": clock.dt,
        "field_subcycles": clock.field_subcycles,
        **_of_fields(subdomain, fields),
    }
    for index in subdomain.populations:
        row |= {f"{name}_{index}": value for name, value in _of_ions(subdomain, index).items()}
    row["energy_electrons"] = electron_energy(subdomain)
    row["energy_total"] = sum(value for name, value in row.items() if name.startswith("energy_"))
    row |= {name: x - ledger_start.get(name, 0) for name, x in running_sums(subdomain, row).items()}
    row |= measurements(subdomain, fields)
    return {name: float(value) for name, value in row.items()}


def _of_fields(subdomain: Subdomain, fields: dict[str, Floats] | None) -> dict[str, float]:
    energy = divergence = strongest = 0.0
    if (
        subdomain.box
        and fields
        and (plasma := subdomain.box.kinds.reshape(subdomain.box.shape) == PLASMA).any()
    ):
        squared = np.sum(fields["B"] ** 2, axis=0)[plasma]
        # The solver's energy is that of B1 on the faces, which differ from their mean.
        uneven = np.sum((fields["B1"] - subdomain.solver.mesh.magnetic) ** 2, axis=0)[plasma]
        energy = (squared + uneven).sum() * subdomain.cell_volume / (2 * mu_0)
        divergence, strongest = abs(fields["div"][0][plasma]).max(), np.sqrt(squared.max())
    energies, divergences, strengths = zip(
        *subdomain.comm.allgather((energy, divergence, strongest)), strict=True
    )
    grid = subdomain.case.grid
    cell = min((grid.spacing[axis] for axis in grid.resolved), default=0.0)
    return {
        "energy_magnetic": sum(energies),
        "div_b": max(divergences) * cell / (max(strengths) or 1),
    }


def _of_ions(subdomain: Subdomain, index: int) -> dict[str, float]:
    solver, plasma = subdomain.solver, subdomain.geometry.plasma[subdomain.numbers]
    moments, flow = solver.moment_table(index)[plasma], solver.centred_table(index)[plasma]
    mass = subdomain.case.populations[index].mass * m_p
    own = [
        moments[:, 0].sum(),
        np.sum(mass * flow[:, 0] * np.sum(flow[:, 1:] ** 2, axis=1)) / 2,
        moments[:, [4, 7, 9]].sum() / 2,
        solver.faint_table(index)[plasma].sum(),
        subdomain.blocks(index)[plasma].sum(),
    ]
    number, flowing, thermal, faint, blocks = subdomain.comm.allreduce(np.array(own))
    return {
        "number": number * subdomain.cell_volume,
        **{
            f"gained_{name}": n
            for name, n in zip(BUDGET, solver.budgets[index].gained, strict=True)
        },
        "energy_flow": flowing * subdomain.cell_volume,
        "energy_thermal": thermal * subdomain.cell_volume,
        "blocks": blocks,
        "faint_share": faint / number if number > 0 else 0.0,
    }

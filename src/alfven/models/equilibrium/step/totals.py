"""The figures of an equilibrium. The integrals have the definitions of IMAS."""

import numpy as np

from alfven.constants import mu_0
from alfven.models.equilibrium.setup.currents import Source
from alfven.tokamak import Equilibrium


def landmarks(equilibrium: Equilibrium) -> dict[str, float]:
    row = dict(zip(("r_axis", "z_axis"), equilibrium.axis, strict=True))
    row |= dict(zip(("q0", "q50", "q95"), equilibrium.q([0, 0.5, 0.95]).tolist(), strict=True))
    row |= {"psi_axis": equilibrium.psi_axis, "psi_boundary": equilibrium.psi_boundary}
    return row | {"axis_pressure": float(equilibrium.pressure(0))}


def totals(source: Source, minor: float) -> dict[str, float]:
    """`minor` is the boundary's minor radius."""
    column, current = source.column, source.current
    major, radius = column.middle, source.radius
    volumes, field = 2 * np.pi * column.r * column.areas, abs(source.edge_f) / major
    pressure = source.on_column(source.pressure) @ volumes
    # By parts, the integral of B_p^2 over the volume needs no gradient.
    field_squared = 2 * np.pi * mu_0 * column.depth * (column.areas * source.density)
    beta = 2 * mu_0 * pressure / (volumes.sum() * field**2)
    central = -radius * source.tables[0, 0], -source.tables[1, 0] / (mu_0 * radius)
    values = {
        "current": current,
        "current_density_scale": sum(central),
        "pressure_share": central[0] / (sum(central) or np.inf),
        "least_pressure": source.pressure.min(),
        "stored_energy": 1.5 * pressure,
        "beta_poloidal": 4 * pressure / (mu_0 * major * current**2),
        "beta_toroidal": beta,
        "beta_normalised": 100 * beta * minor * field / abs(current / 1e6),
        "internal_inductance": 2
        * field_squared
        @ (1 - column.psi_n)
        / (mu_0 * current) ** 2
        / major,
    }
    return values | ({"q_scale": source.q_scale} if source.q_scale else {})

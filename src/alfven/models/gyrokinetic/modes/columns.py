"""The history's columns for each mode of an eigenvalue run."""

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.modes.resolution import MOST

KINDS = ("stable", "ITG", "TEM", "ETG", "KBM", "microtearing", "fast-ion", "other")
PARITIES = ("none", "ballooning", "tearing", "mixed")
"""The columns `kind` and `parity` hold places in these."""
EIGENVALUE = ("growth_rate", "frequency", "growth_rate_error", "frequency_error")
REFINED = ("refined_growth_rate", "refined_frequency")
BALANCE = tuple(
    f"{name}_ky"
    for name in (
        "apar2",
        "bpar2",
        "free_energy",
        "free_energy_rate",
        "drive",
        "collisional_dissipation",
        "numerical_dissipation",
    )
)
TRACER = 1e-9
"""The density that stands for 0, at which a tracer's y would vanish."""
PARTS = ("es", "em", "bpar")
"""Of a flux: those from phi, A and dB."""


def weight_names(case: GyrokineticCase) -> dict[str, tuple[int, ...]]:
    """Each with its place in the array [flux][species][field]."""
    names: dict[str, tuple[int, ...]] = {}
    for i, flux in enumerate(case.fluxes):
        for j, species in enumerate(case.species):
            names[f"{flux}_ky_{species.name}"] = i, j
            for k, part in enumerate(PARTS[: 2 + case.compressible]):
                names[f"{flux}_{part}_ky_{species.name}"] = i, j, k
    return names


def column_names(case: GyrokineticCase) -> list[str]:
    own = [*EIGENVALUE, *REFINED * bool(case.fixed_grid_keys), "converged", "kind", "parity"]
    return [*own, *MOST, "phi2_ky", *BALANCE, *weight_names(case)]

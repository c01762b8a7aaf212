"""Kinetic ions in six dimensions with massless fluid electrons; see docs/hybrid-vlasov.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alfven.case.migrations import linear_tables, stored_values
from alfven.case.overrides import flattened
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.protocol import Model, deferred, of_history

PHYSICS = {
    "seed",
    "constants",
    "grid",
    "populations",
    "fields",
    "background",
    "boundaries",
    "diagnostics",
}


def _fixed_keys(case: VlasovCase) -> dict[str, Any]:
    """The keys that a restart may not change. Inflows, steps, Ohm's law and schemes may."""
    tables = case.model_dump(include=PHYSICS)
    for population in tables["populations"]:
        del population["inflows"], population["velocity"]["wall_margin"]
        del population["sparse"]["relative_threshold"]  # A checkpoint has the threshold itself.
    del tables["boundaries"]["hold_normal_field"]
    return {"populations": [one.name for one in case.populations]} | flattened(tables)


def _earlier_defaults(case: VlasovCase, stored: Mapping[str, Any]) -> dict[str, Any]:
    kept = [f"populations[{index}].sparse.threshold" for index in range(len(case.populations))]
    return (
        linear_tables(case, stored)
        | stored_values(stored, kept)
        | {
            "ohm.least_density": 1.0,
            "numerics.conserve_energy": False,
            "numerics.whistler_speed": "isotropic",
            "boundaries.precedence": ["outflow", "inflow", "body"],
        }
    )


def _enlarged(case: VlasovCase, factor: int) -> dict[str, Any]:
    low, high = case.grid.x
    return {"grid.nx": case.grid.nx * factor, "grid.x": [low, low + factor * (high - low)]}


MODEL = Model(
    name="hybrid-vlasov",
    schema=VlasovCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    earlier_defaults=_earlier_defaults,
    newer_columns=(
        "energy_total",
        "energy_electron*",
        "energy_face_*",
        "energy_dissipation",
        "energy_remap",
        "energy_splitting",
    ),
    estimate=deferred(f"{__name__}.cost.estimate", "estimate"),
    start=deferred(f"{__name__}.simulation", "Simulation"),
    analyse=of_history(deferred(f"{__name__}.results.analysis", "analyse")),
    figures=deferred(f"{__name__}.results.plots", "figures"),
    read_deck=deferred(f"{__name__}.deck", "read_deck"),
    enlarged=_enlarged,
    timing_case=("magnetosphere", {}),
    headline=dict.fromkeys(
        (
            "growth_rate",
            "frequency",
            "magnetopause_x",
            "bow_shock_x",
            "densest_density",
            "region_density",
        )
    ),
)

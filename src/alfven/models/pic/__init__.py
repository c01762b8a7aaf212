"""Energy-conserving semi-implicit particle-in-cell; see docs/pic.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alfven.case.migrations import linear_tables
from alfven.case.overrides import flattened
from alfven.models.pic.keys.case import PicCase
from alfven.models.protocol import Model, deferred, of_history

PHYSICS = {"constants", "grid", "species", "plasma", "fields", "boundaries", "diagnostics"}


def _fixed_keys(case: PicCase) -> dict[str, Any]:
    """The plasma, and the history's columns. The solver, smoothing and correction may change."""
    names = {"species": [species.name for species in case.species], "time.step": case.time.step}
    return names | flattened(case.model_dump(include=PHYSICS))


def _earlier_defaults(case: PicCase, stored: Mapping[str, Any]) -> dict[str, Any]:
    now = flattened(case.model_dump(include={"plasma", "smoothing", "gauss", "boundaries"}))
    values = {
        key: stored[key] for key in case.origin.chosen if stored.get(key, now[key]) != now[key]
    }
    values |= {"solver.centred_b": False, "fields.motional": False, "fields.allow_divergence": True}
    return values | linear_tables(case, stored)


MODEL = Model(
    name="pic",
    schema=PicCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    earlier_defaults=_earlier_defaults,
    newer_columns=["momentum_*"],
    estimate=deferred("alfven.models.pic.cost.estimate", "estimate"),
    start=deferred("alfven.models.pic.simulation", "Simulation"),
    analyse=of_history(deferred("alfven.models.pic.results.analysis", "analyse")),
    figures=deferred("alfven.models.pic.results.plots", "figures"),
    read_deck=deferred("alfven.models.pic.deck", "read_deck"),
    enlarged=lambda case, factor: {
        "grid.nx": case.grid.nx * factor,
        "grid.lx": case.grid.lx * factor,
    },
    timing_case=("double-harris", {}),
    headline=dict.fromkeys(("growth_rate", "frequency", "peak_reconnection_rate", "energy_drift")),
)

"""Global drift-kinetic turbulence in a screw pinch. See docs/drift-kinetic.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alfven.case.migrations import linear_tables, stored_values
from alfven.case.overrides import flattened
from alfven.models.drift_kinetic.keys import CHOSEN, PROFILES, DriftKineticCase
from alfven.models.protocol import Model, deferred, of_history


def _fixed_keys(case: DriftKineticCase) -> dict[str, Any]:
    """Both schemes have the same state, so a restart may change from one to the other."""
    physics = {"constants", "grid", "geometry", *PROFILES, "plasma", "perturbation"}
    return flattened(case.model_dump(include=physics)) | {"time.step": case.time.step}


def _earlier_defaults(case: DriftKineticCase, stored: Mapping[str, Any]) -> dict[str, Any]:
    return linear_tables(case, stored) | stored_values(stored, CHOSEN)


MODEL = Model(
    name="drift-kinetic",
    schema=DriftKineticCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    earlier_defaults=_earlier_defaults,
    estimate=deferred("alfven.models.drift_kinetic.cost.estimate", "estimate"),
    start=deferred("alfven.models.drift_kinetic.simulation", "ScrewPinch"),
    analyse=of_history(deferred("alfven.models.drift_kinetic.results.analysis", "analyse")),
    figures=deferred("alfven.models.drift_kinetic.results.plots", "figures"),
    enlarged=lambda case, factor: {"grid.nz": case.grid.nz * factor},
    timing_case=("screw-pinch-turbulence", {}),
    headline=dict.fromkeys(("growth_rate", "heat_flux")),
)

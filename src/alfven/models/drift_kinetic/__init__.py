"""Global drift-kinetic turbulence in a screw pinch. See docs/drift-kinetic.md."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from alfven.case.migrations import linear_tables, stored_values
from alfven.case.overrides import flattened
from alfven.models.drift_kinetic.keys import CHOSEN, PROFILES, DriftKineticCase
from alfven.models.protocol import Model, deferred, of_history


class ResolvedDriftKineticCase(DriftKineticCase):
    """The keys, with the grid and the times that the physics asks for."""

    def dependent_keys(self) -> list[str]:
        return list(CHOSEN)

    def dependent_defaults(self, wanted: list[str]) -> Iterator[tuple[str, float]]:
        yield from deferred(f"{__name__}.checks.resolution", "chosen_keys")(self, wanted)


def _fixed_keys(case: DriftKineticCase) -> dict[str, Any]:
    """Both schemes have the same state, so a restart may change from one to the other."""
    physics = {"constants", "grid", "geometry", *PROFILES, "plasma", "perturbation"}
    return flattened(case.model_dump(include=physics)) | {"time.step": case.time.step}


def _earlier_defaults(case: DriftKineticCase, stored: Mapping[str, Any]) -> dict[str, Any]:
    return linear_tables(case, stored) | stored_values(stored, CHOSEN)


MODEL = Model(
    name="drift-kinetic",
    schema=ResolvedDriftKineticCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    earlier_defaults=_earlier_defaults,
    estimate=deferred(f"{__name__}.cost.estimate", "estimate"),
    start=deferred(f"{__name__}.simulation", "ScrewPinch"),
    analyse=of_history(deferred(f"{__name__}.results.analysis", "analyse")),
    figures=deferred(f"{__name__}.results.plots", "figures"),
    enlarged=lambda case, factor: {"grid.nz": case.grid.nz * factor},
    timing_case=("screw-pinch-turbulence", {}),
    headline=dict.fromkeys(("growth_rate", "heat_flux")),
)

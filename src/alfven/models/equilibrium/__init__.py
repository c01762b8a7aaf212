"""Grad-Shafranov equilibria, within a boundary or with coils; see docs/equilibrium.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alfven.case.migrations import stored_values
from alfven.case.overrides import flattened
from alfven.models.equilibrium.keys.case import PROBLEMS, EquilibriumCase
from alfven.models.protocol import Model, deferred, of_history


def _fixed_keys(case: EquilibriumCase) -> dict[str, Any]:
    return flattened(case.model_dump(include={"constants", "grid", "plasma", "coils", *PROBLEMS}))


def _earlier_defaults(case: EquilibriumCase, stored: Mapping[str, Any]) -> dict[str, Any]:
    rings = stored_values(stored, ["grid.rings"]) if case.file else {}
    return rings | ({} if case.disk else {"grid.order": 2})


MODEL = Model(
    name="equilibrium",
    schema=EquilibriumCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    earlier_defaults=_earlier_defaults,
    newer_columns=("stored_energy", "beta_*", "internal_inductance"),
    writes_geqdsk=True,
    estimate=deferred(f"{__name__}.cost", "estimate"),
    start=deferred(f"{__name__}.simulation", "start"),
    analyse=of_history(deferred(f"{__name__}.results.analysis", "analyse")),
    figures=deferred(f"{__name__}.results.plots", "figures"),
    enlarged=lambda case, factor: {"grid.rings": round(case.grid.rings * factor**0.5)},
    timing_case=("iter-single-null", {"grid.rings": 128}),
    headline=dict.fromkeys(("q95", "q0", "max_error")),
)
